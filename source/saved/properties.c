// Extracts a job's id, name, region, project and state from log and message text.
#include "source/saved/reader.h"

#define JOB_ID "\\d{4}-\\d\\d-\\d\\d_\\d\\d_\\d\\d_\\d\\d-\\d{3,}"

Slice saved_find_job_id(SavedReader *reader, Slice text) {
    static LazyRegex job_id = {.source = JOB_ID};
    Slice match;
    return saved_find_regex(reader, &job_id, text, &match) ? match : (Slice){};
}

void saved_extract_state(SavedReader *reader, Slice job_id, Slice text) {
    static LazyRegex final_state = {
        .source = "(?:is in state|[Jj]ob state:|Job (?:\\S+ )?(?:finished|failed) with status|"
                  "pipeline failed\\. State:|in an unexpected terminal state:) (?:JOB_STATE_)?"
                  "\\K(?:DONE|FAILED|CANCELLED|DRAINED|UPDATED)\\b"};
    static LazyRegex failure = {.source = "^(?:Workflow failed|(?:Error: )?Template launch failed|"
                                          "(?:python|java) failed with exit status|"
                                          "Error occurred in the launcher container|"
                                          "Failed to execute job: job \\S+ failed)"};
    static LazyRegex success = {.source = "^Job (?:" JOB_ID " )?succeeded!"};
    Slice state = {};
    text = get_first_line(text);
    if (saved_find_regex(reader, &failure, text, nullptr))
        state = S("FAILED");
    else if (saved_find_regex(reader, &success, text, nullptr))
        state = S("DONE");
    else if (!saved_find_regex(reader, &final_state, text, &state))
        return;
    saved_job_set_property(reader->job, job_id, PROPERTY_STATE, state);
}

Slice saved_extract_properties(SavedReader *reader, Slice job_id, Slice text) {
    // An id in a path or a table's name may be another job's.
    static LazyRegex named_id = {
        .source = "(?:\\b[Jj]ob(?:[ _]?[Ii][Dd]| with id)?\\W{1,4}|/jobs/(?:[\\w-]+/)?)\\K" JOB_ID,
        .needle = "ob"};
    static LazyRegex patterns[] = {
        [PROPERTY_NAME] = {.source =
                               "(?:--job_?[Nn]ame[= ]|(?s:^Create job: <Job\\b.*?\\n\\s?name: "
                               "'))\\K[a-z][\\w-]*"},
        [PROPERTY_REGION] = {.source = "(?:/dataflow/jobs/|/jobsDetail/locations/|--region[= ])"
                                       "\\K[a-z]+-[a-z]+\\d+"},
        [PROPERTY_PROJECT] = {.source =
                                  "(?:" JOB_ID "\\?project=|--project[= ])\\K[a-z][\\w:.-]*\\w"},
    };
    Slice match;
    if (saved_find_regex(reader, &named_id, text, &match) && !slice_equal(match, job_id)) {
        job_id = arena_copy(&reader->job->arena, match);
        saved_job_set_property(reader->job, job_id, PROPERTY_ID, job_id);
    }
    for (JobProperty property = PROPERTY_NAME; property <= PROPERTY_PROJECT; property++)
        if (saved_find_regex(reader, &patterns[property], text, &match))
            saved_job_set_property(reader->job, job_id, property, match);
    saved_extract_state(reader, job_id, text);
    return job_id;
}
