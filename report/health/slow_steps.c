#include "report/health/slow_steps.h"

#include "analysis/health/slow_step.h"
#include "base/number.h"
#include "base/shell_quote.h"
#include "decode/value/abbreviate.h"

constexpr size_t MAX_KEY_BYTES = 200;

static Slice get_subject(const Symptom *symptom) {
    return symptom->step.size ? symptom->step : S("A step");
}

static void append_known_duration(Buffer *out, const char *prefix, Micros duration) {
    if (!duration)
        return;
    buffer_append(out, make_slice(prefix));
    append_duration(out, duration - duration % MICROS_PER_SECOND);
}

static void describe_slow_stop(const SlowStep *details, Buffer *text, Buffer *advice) {
    buffer_format(text, "The job has been %s", details->is_draining ? "draining" : "cancelling");
    append_known_duration(text, " for ", details->duration);
    buffer_push(text, '.');
    buffer_append(advice, details->is_draining
                              ? S("A drain waits for every bundle and timer, so a failing or stuck "
                                  "step blocks it. Cancelling stops the job, but loses data in "
                                  "flight.")
                              : S("Force it with gcloud dataflow jobs cancel --force, which can "
                                  "leave worker VMs running."));
}

void describe_stuck_step(const Symptom *symptom, const LoadedJob *, Buffer *text, Buffer *advice) {
    const SlowStep *details = symptom->details;
    if (!symptom->error) {
        describe_slow_stop(details, text, advice);
        return;
    }
    buffer_append(advice, symptom->error->advice);
    if (!details) {
        buffer_append(text, make_slice(symptom->error->first->cause->meaning));
        return;
    }
    buffer_format(text, "%.*s %s", SLICE_ARG(get_subject(symptom)),
                  details->has_timed_out ? "exceeded the element timeout" : "has been stuck");
    append_known_duration(text, details->has_timed_out ? " after " : " for at least ",
                          details->duration);
    if (details->frame) {
        buffer_append(text, S(", at "));
        append_frame(text, details->frame);
    }
    buffer_push(text, '.');
}

static void append_job_advice(Buffer *out, const char *advice, const Job *job) {
    append_cause_advice(out, &(KnownCause){.advice = advice}, job, S(""));
}

void describe_hot_key(const Symptom *symptom, const LoadedJob *run, Buffer *text, Buffer *advice) {
    const SlowStep *details = symptom->details ? symptom->details : &(SlowStep){};
    buffer_format(text, "%.*s has a hot key", SLICE_ARG(get_subject(symptom)));
    if (details->key.data)
        buffer_format(text, ", '%.*s'", SLICE_ARG(slice_limit(details->key, MAX_KEY_BYTES)));
    append_known_duration(text, ", with an age of ", details->duration);
    buffer_push(text, '.');
    const Job *job = loaded_job_get_resource(run);
    append_job_advice(advice, "Spread that key's elements, for example with {fanout}.", job);
    if (!details->key.data)
        append_job_advice(advice, " To see the key, set {hot_key_logging}.", job);
    if (!symptom->filter)
        return;
    buffer_append(text, S(" It is the key of "));
    append_count(text, (int64_t)details->key_sample_count);
    buffer_append(text, S(" of "));
    append_counted(text, details->sample_count, "sample");
    buffer_format(text, " of %.*s.", SLICE_ARG(symptom->pcollection->name));
    buffer_append(advice, S(" dfpeek samples shows them with --pcollection "));
    append_shell_word(advice, symptom->pcollection->name);
    buffer_append(advice, S(" --where "));
    append_shell_word(advice, make_slice(symptom->filter));
    buffer_push(advice, '.');
}
