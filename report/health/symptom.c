#include "report/health/symptom.h"

#include "decode/value/abbreviate.h"
#include "report/health/caught_error.h"
#include "report/health/execution.h"
#include "report/health/flow.h"
#include "report/health/lag.h"
#include "report/health/slow_steps.h"

constexpr size_t MAX_QUOTED_BYTES = 200;

void append_still_failing(Buffer *out, const ExceptionGroup *group) {
    buffer_append(out, S("still failing"));
    if (group->last_seen - group->first_seen >= MICROS_PER_MINUTE) {
        buffer_append(out, S(" after "));
        append_duration(out, group->last_seen - group->first_seen);
    }
    if (group->input_count) {
        buffer_append(out, S(", on "));
        append_counted(out, group->input_count, "input");
    }
}

static void describe_retry_loop(const Symptom *symptom, const LoadedJob *, Buffer *text,
                                Buffer *advice) {
    const ExceptionGroup *group = symptom->group;
    buffer_format(text, "%.*s is ", SLICE_ARG(group->step.size ? group->step : S("A step")));
    append_still_failing(text, group);
    buffer_format(text, ": %.*s.", SLICE_ARG(get_short_type_name(group->type)));
    buffer_append(advice, group->advice);
}

static void describe_job_error(const Symptom *symptom, const LoadedJob *, Buffer *text,
                               Buffer *advice) {
    buffer_append(text, slice_limit(get_first_line(symptom->error->first->text), MAX_QUOTED_BYTES));
    buffer_append(advice, symptom->error->advice);
}

static const struct {
    const char *name;
    SymptomDescriber *describe;
} kinds[SYMPTOM_KIND_COUNT] = {
    [SYMPTOM_HOT_KEY_STRAGGLER] = {"hot-key", describe_straggler},
    [SYMPTOM_STRAGGLER] = {"straggler", describe_straggler},
    [SYMPTOM_DEAD_LETTERS] = {"dead-letters", describe_dead_letters},
    [SYMPTOM_LOW_OUTPUT] = {"low-output", describe_low_output},
    [SYMPTOM_LATE_DATA] = {"late-data", describe_late_data},
    [SYMPTOM_LAGGING] = {"lagging", describe_lag},
    [SYMPTOM_SDK] = {"sdk-version", describe_sdk_problem},
    [SYMPTOM_RETRY_LOOP] = {"retry-loop", describe_retry_loop},
    [SYMPTOM_ERRORS] = {"errors", describe_job_error},
    [SYMPTOM_STUCK] = {"stuck", describe_stuck_step},
    [SYMPTOM_HOT_KEY] = {"hot-key", describe_hot_key},
    [SYMPTOM_CAUGHT_ERROR] = {"dead-letters", describe_caught_error},
};

SymptomText describe_symptom(const Symptom *symptom, const LoadedJob *run, Arena *arena) {
    Buffer text = {}, advice = {};
    kinds[symptom->kind].describe(symptom, run, &text, &advice);
    return (SymptomText){make_slice(kinds[symptom->kind].name), arena_move(arena, &text),
                         arena_move(arena, &advice)};
}
