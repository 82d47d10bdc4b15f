#include "source/cloud/earlier_runs.h"

#include "base/arena.h"
#include "job/run_name.h"

JobList *list_earlier_runs(Runtime *runtime, const Job *job, const char *source, Error *error) {
    if (!job->name.size || job->created == TIME_UNKNOWN) {
        error_set(error, ERROR_NOT_FOUND, "The job name or start time of these samples is unknown");
        return nullptr;
    }
    CLEANUP(arena_free) Arena arena = {};
    JobListRequest request = {.demo = slice_starts_with(make_slice(source), S("demo:")),
                              .project = arena_copy(&arena, job->project).data,
                              .region = arena_copy(&arena, job->region).data,
                              .state = "terminated",
                              .name = arena_copy(&arena, strip_run_suffix(job->name)).data};
    return job_list_open(runtime, &request);
}

const ListedJob *find_last_successful_run(const JobList *list, const Job *job, Error *error) {
    for (size_t i = 0; i < list->jobs.count; i++) {
        const ListedJob *listed = &list->jobs.items[i];
        if (job_is_earlier_run(&listed->job, job) && job_ended_normally(&listed->job))
            return listed;
    }
    *error = list->problems.count ? list->problems.items[0] : list->failure;
    if (!error->kind)
        error_set(error, ERROR_NOT_FOUND, "No earlier run named %.*s has succeeded",
                  SLICE_ARG(strip_run_suffix(job->name)));
    return nullptr;
}
