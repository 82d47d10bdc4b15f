#include "report/health/execution.h"

#include "analysis/health/execution.h"
#include "decode/value/abbreviate.h"

constexpr size_t MAX_LISTED_STEP_COUNT = 6;
constexpr size_t MAX_LISTED_STAGE_COUNT = 5;
constexpr size_t MAX_KEY_BYTES = 200;

static const Step *find_ancestor(const Step *step, unsigned depth) {
    while (step->parent && step->depth > depth)
        step = step->parent;
    return step;
}

static bool is_repeated(const Stage *stage, size_t index, unsigned depth) {
    return index > 0 && find_ancestor(stage->steps[index], depth) ==
                            find_ancestor(stage->steps[index - 1], depth);
}

static size_t count_names(const Stage *stage, unsigned depth) {
    size_t count = 0;
    for (size_t i = 0; i < stage->step_count; i++)
        count += !is_repeated(stage, i, depth);
    return count;
}

void append_stage_steps(Buffer *out, const Stage *stage) {
    buffer_format(out, "Stage %.*s", SLICE_ARG(stage->name.size ? stage->name : stage->id));
    unsigned depth = 0;
    for (size_t i = 0; i < stage->step_count; i++)
        depth = MAX_OF(depth, stage->steps[i]->depth);
    while (depth > 0 && count_names(stage, depth) > MAX_LISTED_STEP_COUNT &&
           count_names(stage, depth - 1) > 1)
        depth--;
    size_t count = 0;
    for (size_t i = 0; i < stage->step_count; i++)
        if (!is_repeated(stage, i, depth) && count++ < MAX_LISTED_STEP_COUNT)
            buffer_format(out, "%s%.*s", i ? ", " : " (",
                          SLICE_ARG(find_ancestor(stage->steps[i], depth)->name));
    if (count > MAX_LISTED_STEP_COUNT)
        buffer_format(out, " and %zu more", count - MAX_LISTED_STEP_COUNT);
    if (count)
        buffer_push(out, ')');
}

static void describe_hot_key(const StageStragglers *stragglers, const LoadedJob *run, Buffer *text,
                             Buffer *advice) {
    buffer_append(text, S(" is slowed by a hot key"));
    // A key has no field name, so --redact cannot rule out that it is a hidden value.
    if (stragglers->hot_key.size && !loaded_job_get_redaction(run))
        buffer_format(
            text, ", '%.*s%s'", SLICE_ARG(slice_limit(stragglers->hot_key, MAX_KEY_BYTES)),
            stragglers->is_key_truncated || stragglers->hot_key.size > MAX_KEY_BYTES ? "..." : "");
    if (stragglers->hot_key_age >= MICROS_PER_SECOND) {
        buffer_append(text, S(", which has been processed for "));
        append_duration(text, stragglers->hot_key_age);
    }
    const Job *job = loaded_job_get_latest(run);
    append_cause_advice(
        advice, &(KnownCause){.advice = "Spread that key's elements, for example with {fanout}."},
        job, S(""));
    if (!stragglers->hot_key.size)
        append_cause_advice(
            advice, &(KnownCause){.advice = " To see the key, set {hot_key_logging}."}, job, S(""));
}

void describe_straggler(const Symptom *symptom, const LoadedJob *run, Buffer *text,
                        Buffer *advice) {
    const Stage *stage = symptom->details;
    append_stage_steps(text, stage);
    if (stage->stragglers.has_hot_key) {
        describe_hot_key(&stage->stragglers, run, text, advice);
    } else {
        buffer_append(text, S(" has had "));
        append_counted(text, (size_t)stage->stragglers.count, "straggler");
        buffer_append(text, S(": work that takes much longer than the rest"));
    }
    buffer_push(text, '.');
}

void describe_sdk_problem(const Symptom *symptom, const LoadedJob *, Buffer *text, Buffer *advice) {
    const SdkDetails *sdk = symptom->details;
    const char *problem = slice_equal(sdk->support_status, S("DEPRECATED")) ? "is deprecated"
                          : sdk->support_status.size                  ? "is no longer supported"
                          : slice_equal(sdk->bug_type, S("DATALOSS")) ? "has a known data loss bug"
                          : slice_equal(sdk->bug_type, S("PERFORMANCE"))
                              ? "has a known performance bug"
                              : "has a known bug";
    buffer_format(text, "Beam %.*s %s%s%.*s", SLICE_ARG(sdk->version), problem,
                  sdk->bug_url.size ? ": " : ".", SLICE_ARG(sdk->bug_url));
    buffer_append(advice, S("Upgrade the SDK."));
}

typedef struct {
    const Stage *stage;
    Micros duration;
} StageDuration;

static int compare_durations(const void *left, const void *right) {
    const StageDuration *a = left, *b = right;
    return a->duration != b->duration ? ORDER_OF(b->duration, a->duration)
                                      : ORDER_OF(a->stage, b->stage);
}

static void add_stage_line(Document *document, StageDuration item) {
    const Stage *stage = item.stage;
    Buffer *out = document_begin_line(document, LINE_TEXT, STYLE_PLAIN);
    append_stage_steps(out, stage);
    buffer_append(out, stage->end == TIME_UNKNOWN                  ? S(": running for ")
                       : slice_equal(stage->state, S("SUCCEEDED")) ? S(": succeeded in ")
                       : slice_equal(stage->state, S("FAILED"))    ? S(": failed after ")
                                                                   : S(": cancelled after "));
    append_duration(out, item.duration);
    if (stage->end == TIME_UNKNOWN && stage->progress >= 0 && stage->progress <= 1)
        buffer_format(out, ", %d%% done", (int)(stage->progress * 100));
}

void report_add_stages(Document *document, const Diagnosis *diagnosis) {
    const StageList *stages = &diagnosis->health.stages;
    AUTO_FREE VEC(StageDuration) durations = {};
    for (size_t i = 0; i < stages->count; i++) {
        const Stage *stage = &stages->items[i];
        Micros end = slice_equal(stage->state, S("RUNNING")) ? diagnosis->as_of : stage->end;
        if (stage->start != TIME_UNKNOWN && end >= stage->start)
            VEC_PUSH(durations, (StageDuration){stage, end - stage->start});
    }
    VEC_SORT(durations, compare_durations);
    if (durations.count)
        document_add_heading(document, "Longest stages");
    for (size_t i = 0; i < MIN_OF(durations.count, MAX_LISTED_STAGE_COUNT); i++)
        add_stage_line(document, durations.items[i]);
}
