#include "analysis/health/execution.h"

#include "job/api_json.h"

void detect_stragglers(const HealthInput *input, Health *health) {
    json_t *details = loaded_job_get_status(input->run)->resources[RESOURCE_STAGES].json;
    if (!details)
        return;
    health->stages = stages_parse(loaded_job_get_latest(input->run),
                                  loaded_job_get_graph(input->run), details, input->arena);
    for (size_t i = 0; i < health->stages.count; i++) {
        const Stage *stage = &health->stages.items[i];
        bool has_hot_key = stage->stragglers.has_hot_key;
        // Most large jobs have a few stragglers, so one without a cause is a note.
        if (has_hot_key || stage->stragglers.count)
            VEC_PUSH(health->symptoms,
                     (Symptom){has_hot_key ? SYMPTOM_HOT_KEY_STRAGGLER : SYMPTOM_STRAGGLER,
                               .is_note = !has_hot_key, .step = stage_get_first_step(stage),
                               .first_seen = stage->stragglers.start, .last_seen = stage->end,
                               .details = stage});
    }
}

static void add_sdk_note(const HealthInput *input, Health *health, Slice support_status,
                         json_t *bug) {
    Arena *arena = input->arena;
    SdkDetails *details = ARENA_NEW(arena, SdkDetails);
    *details = (SdkDetails){arena_copy(arena, loaded_job_get_latest(input->run)->sdk_version),
                            arena_copy(arena, support_status),
                            arena_copy(arena, api_get_text(bug, "type")),
                            arena_copy(arena, api_get_text(bug, "uri"))};
    VEC_PUSH(health->symptoms, (Symptom){SYMPTOM_SDK, .is_note = true, .first_seen = TIME_UNKNOWN,
                                         .last_seen = TIME_UNKNOWN, .details = details});
}

void detect_sdk_problems(const HealthInput *input, Health *health) {
    json_t *sdk = api_get(loaded_job_get_latest(input->run)->resource, "jobMetadata.sdkVersion");
    Slice status = api_get_text(sdk, "sdkSupportStatus");
    if (slice_is_among(status, "DEPRECATED UNSUPPORTED"))
        add_sdk_note(input, health, status, nullptr);
    size_t i;
    json_t *bug;
    json_array_foreach(api_get(sdk, "bugs"), i, bug) {
        add_sdk_note(input, health, (Slice){}, bug);
    }
}
