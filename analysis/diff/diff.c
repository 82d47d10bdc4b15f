#include "analysis/diff/changes.h"

typedef struct {
    LoadedJob *run;
    DiagnosisTask *groups;
    Profile *profile;
} DiffInput;

struct Diff {
    DiffInput old_side, new_side;
    const Query *query;
    bool is_done;
    DiffResult result;
};

// `options` lacks only `other_scan`.
static DiffInput start_input(LoadedJob *run, DiagnosisOptions options) {
    loaded_job_request_resources(run, RESOURCE_BIT(RESOURCE_METRICS));
    Profile *profile = profile_start_for_diff(
        run, &(ScanOptions){.query = options.query, .waits_for_final_data = true});
    options.other_scan = profile_get_scan(profile);
    return (DiffInput){run, diagnosis_task_start(run, &options), profile};
}

Diff *diff_start(LoadedJob *old_run, LoadedJob *new_run, const Query *query, bool frees_samples) {
    Diff *diff = NEW(Diff);
    diff->query = query;
    diff->result = (DiffResult){.runs = {old_run, new_run}};
    DiagnosisOptions options = {.query = query,
                                .detail = DETAIL_BASELINE,
                                .only_final = true,
                                .frees_samples = frees_samples};
    diff->old_side = start_input(old_run, options);
    options.detail = DETAIL_COMPARISON;
    options.baseline = old_run;
    options.baseline_task = diff->old_side.groups;
    diff->new_side = start_input(new_run, options);
    return diff;
}

static bool is_loaded(const DiffInput *side) {
    diagnosis_task_update(side->groups);
    return loaded_job_get_graph(side->run) && diagnosis_task_is_final(side->groups) &&
           loaded_job_has_resources(side->run, RESOURCE_BIT(RESOURCE_METRICS)) &&
           scan_is_finished(profile_get_scan(side->profile));
}

// From the job resource, or else from the samples.
static Slice get_job_id(const DiffInput *side, ProfileSummary summary) {
    return loaded_job_get_resource(side->run)->id.data || summary.count == 0
               ? loaded_job_get_resource(side->run)->id
               : summary.items[0].job;
}

// A stable sort.
static void sort_by_kind(DiffResult *result) {
    typeof(result->changes) sorted = {};
    for (ChangeKind kind = 0; kind < CHANGE_KIND_COUNT; kind++)
        for (size_t i = 0; i < result->changes.count; i++)
            if (result->changes.items[i].kind == kind)
                VEC_PUSH(sorted, result->changes.items[i]);
    VEC_FREE(result->changes);
    result->changes = sorted;
}

static void compare_sides(Diff *diff) {
    const DiffInput *before = &diff->old_side, *after = &diff->new_side;
    ProfileSummary old_summary = profile_summarize(before->profile);
    ProfileSummary new_summary = profile_summarize(after->profile);
    const Diagnosis *diagnoses[] = {diagnosis_task_get_result(before->groups),
                                    diagnosis_task_get_result(after->groups)};
    Slice job = get_job_id(before, old_summary);
    compare_jobs(&diff->result, diff->query);
    compare_counts(&diff->result, diff->query);
    if (old_summary.count && new_summary.count)
        diff->result.compared |= COMPARED_SAMPLES;
    compare_profiles(&diff->result, old_summary, new_summary);
    compare_exceptions(&diff->result, diagnoses,
                       job.data && slice_equal(job, get_job_id(after, new_summary)));
    sort_by_kind(&diff->result);
}

const DiffResult *diff_poll_result(Diff *diff) {
    if (!diff->is_done) {
        bool old_is_read = is_loaded(&diff->old_side), new_is_read = is_loaded(&diff->new_side);
        if (!old_is_read || !new_is_read)
            return nullptr;
        compare_sides(diff);
        diff->is_done = true;
    }
    return &diff->result;
}

static void stop_input(DiffInput *side) {
    diagnosis_task_free(side->groups);
    profile_free(side->profile);
}

void diff_free(Diff *diff) {
    if (!diff)
        return;
    stop_input(&diff->new_side);
    stop_input(&diff->old_side);
    VEC_FREE(diff->result.changes);
    VEC_FREE(diff->result.notes);
    arena_free(&diff->result.arena);
    free(diff);
}
