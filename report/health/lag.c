#include "report/health/lag.h"

#include "analysis/health/lag.h"
#include "base/number.h"
#include "report/health/execution.h"

#include <math.h>

static const char *const measure_names[LAG_MEASURE_COUNT] = {
    [LAG_BACKLOG_BYTES] = "backlog",
    [LAG_BACKLOG_TIME] = "backlog time",
    [LAG_SYSTEM_LAG] = "system lag",
    [LAG_WATERMARK_AGE] = "watermark age",
};

// Google documents the causes but not the label's values, so a row matches a part of the value.
static const struct {
    const char *keyword, *advice;
} cause_advice[] = {
    {"hot key", "Spread the elements over more keys, for example with {fanout}."},
    {"partition", "Add source partitions, or redistribute the elements after the read."},
    {"parallelism", "Spread the elements over more keys, or redistribute them after the read."},
    {"processing time", "Look for a slow call or a retried exception in the bottleneck's steps."},
    {"state", "Keep less state per key, or access it less often."},
    {"commit", "Look in the worker logs for a key or an element that exceeds a size limit."},
    {"queue", "Raise {threads}."},
};

static void append_amount(Buffer *out, LagMeasure measure, double amount) {
    constexpr double MAX_SECONDS = 1e12;
    if (measure == LAG_BACKLOG_BYTES)
        append_byte_size(out, (uint64_t)MIN_OF(amount, 1e18));
    else
        append_duration(out, (Micros)round(MIN_OF(amount, MAX_SECONDS)) * MICROS_PER_SECOND);
}

// Returns false if no measure is high.
static bool append_trends(Buffer *out, const LagDetails *lag, const char *prefix) {
    size_t start = out->size;
    for (LagMeasure measure = 0; measure < LAG_MEASURE_COUNT; measure++) {
        const Trend *trend = &lag->trends[measure];
        if (trend->value == 0)
            continue;
        buffer_format(out, "%s%s of ", out->size == start ? prefix : "; ", measure_names[measure]);
        append_amount(out, measure, trend->value);
        if (trend->direction == TREND_STEADY) {
            buffer_append(out, S(", not falling"));
            continue;
        }
        buffer_append(out, trend->direction == TREND_GROWING ? S(", growing ") : S(", falling "));
        append_amount(out, measure, fabs(trend->rate_per_hour));
        buffer_append(out, S(" an hour"));
    }
    return out->size > start;
}

static void append_stage_reference(Buffer *out, StageReference reference) {
    if (reference.stage)
        append_stage_steps(out, reference.stage);
    else if (reference.label.size)
        buffer_format(out, "Stage %.*s", SLICE_ARG(reference.label));
    else
        buffer_append(out, S("The job"));
}

// HOT_KEYS becomes "hot keys". A value that is already a phrase is kept.
static void append_cause_words(Buffer *out, Slice cause) {
    bool is_identifier = !slice_contains(cause, S(" "));
    for (size_t i = 0; i < cause.size; i++) {
        char c = cause.data[i];
        if (c == '_')
            c = ' ';
        else if (is_identifier && is_letter(c))
            c = (char)(c | 0x20);
        buffer_push(out, c);
    }
}

static void append_advice(Buffer *advice, const Job *job, const char *template) {
    if (advice->size)
        buffer_push(advice, ' ');
    append_cause_advice(advice, &(KnownCause){.advice = template}, job, S(""));
}

static void describe_bottleneck(const LagDetails *lag, const Job *job, Buffer *text,
                                Buffer *advice) {
    if (text->size && slice_equal(lag->bottleneck.label, lag->stage.label)) {
        buffer_append(text, S(" It"));
    } else {
        buffer_append(text, text->size ? S(" ") : S(""));
        append_stage_reference(text, lag->bottleneck);
    }
    buffer_append(text, S(" is the bottleneck"));
    CLEANUP(buffer_free) Buffer cause = {};
    append_cause_words(&cause, lag->bottleneck_cause);
    if (cause.size)
        buffer_format(text, "; likely cause: %s", buffer_get_text(&cause));
    buffer_push(text, '.');
    for (size_t i = 0; i < COUNT_OF(cause_advice) && !advice->size; i++)
        if (slice_contains_nocase(buffer_view(&cause), make_slice(cause_advice[i].keyword)))
            append_advice(advice, job, cause_advice[i].advice);
}

static void describe_workers(const WorkerPool *workers, const Job *job, Buffer *text,
                             Buffer *advice) {
    int current = (int)workers->current_count, limit = (int)workers->max_count;
    bool has_advice = advice->size > 0;
    if (workers->is_autoscaling_off) {
        buffer_append(text, S(" Autoscaling is off."));
        append_advice(advice, job, "Add workers, or turn on autoscaling.");
    } else if (limit && current >= limit) {
        buffer_format(text, " The workers are at their maximum of %d.", limit);
        append_advice(advice, job, "If the workers' CPUs are busy, raise {max_workers}.");
    } else if (limit && current) {
        buffer_format(text, " The job uses %d of %d allowed workers.", current, limit);
    }
    if (!has_advice)
        append_advice(advice, job,
                      "Look for a slow call, a retried exception or too few keys: "
                      "more workers do not fix those.");
}

void describe_lag(const Symptom *symptom, const LoadedJob *run, Buffer *text, Buffer *advice) {
    const LagDetails *lag = symptom->details;
    const Job *job = loaded_job_get_latest(run);
    const char *predicate = symptom->is_note     ? " is catching up: "
                            : job_has_ended(job) ? " was behind when the job ended: "
                                                 : " is behind: ";
    append_stage_reference(text, lag->stage);
    if (append_trends(text, lag, predicate))
        buffer_push(text, '.');
    else
        text->size = 0;
    if (lag->bottleneck.label.size)
        describe_bottleneck(lag, job, text, advice);
    if (!symptom->is_note)
        describe_workers(&lag->workers, job, text, advice);
}
