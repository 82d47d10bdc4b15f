#include "analysis/diagnosis/slow_steps.h"

#include "store/redact/redact.h"

// Workers repeat a warning every 5 minutes, so a longer pause ends an episode.
constexpr Micros MAX_WARNING_INTERVAL = 30 * MICROS_PER_MINUTE;
constexpr Micros MAX_DRAIN_DURATION = 3 * MICROS_PER_HOUR;
constexpr Micros MAX_CANCEL_DURATION = 30 * MICROS_PER_MINUTE;

static SymptomKind get_symptom_kind(const SlowStepWarning *warning) {
    return warning->kind == SLOW_HOT_KEY ? SYMPTOM_HOT_KEY : SYMPTOM_STUCK;
}

// Reads the step's latest episode, newest entry first.
static void read_warnings(const DiagnosisBuilder *builder, Symptom *symptom, SlowStep *details) {
    size_t count;
    const LogEntry *entries = log_snapshot_get_entries(builder->own.logs, &count);
    while (count--) {
        const LogEntry *entry = &entries[count];
        const SlowStepWarning *warning = entry->message.slow_step;
        Micros time = entry->message.time;
        if (!warning || get_symptom_kind(warning) != symptom->kind ||
            !slice_equal(entry->step, symptom->step) || !query_allows_time(builder->query, time))
            continue;
        if (time != TIME_UNKNOWN && time + MAX_WARNING_INTERVAL < symptom->first_seen)
            break;
        symptom->first_seen = time;
        symptom->last_seen = MAX_OF(symptom->last_seen, time);
        details->has_timed_out |= warning->kind == SLOW_TIMED_OUT;
        details->duration = MAX_OF(details->duration, warning->duration);
        if (!details->frame)
            details->frame = entry->trace->user_frame;
        if (!details->key.data)
            details->key = warning->key;
    }
}

// Sets the symptom's samples to the step's input or output in which most have the key.
static void count_key_samples(DiagnosisBuilder *builder, Symptom *symptom, SlowStep *details) {
    const SampleSnapshot *own = &builder->own;
    const Step *step = find_enclosing_step(loaded_job_get_graph(own->run), symptom->step);
    if (!step)
        return;
    CLEANUP(key_counts_free) KeyCounts counts = {};
    VEC_PUSH(counts.steps, step);
    map_add(&counts.keys, details->key, nullptr);
    for (size_t i = 0;
         !own->retainer && i < own->segments.count && !task_is_cancelled(builder->task); i++)
        key_counts_add_segment(&counts, own->segments.items[i], own->logs, own->sample);
    KeyMatches matches =
        key_counts_find_matches(own->retainer ? &own->retainer->keys : &counts, step, details->key);
    symptom->pcollection = matches.pcollection;
    symptom->filter = arena_copy(&builder->arena, matches.filter).data;
    details->key_sample_count = matches.match_count;
    details->sample_count = matches.sample_count;
}

static void resolve_key(DiagnosisBuilder *builder, Symptom *symptom, SlowStep *details) {
    // A key has no field name that could show it to be safe.
    if (details->key.data && loaded_job_get_redaction(builder->own.run))
        details->key = S(WITHHELD);
    else if (details->key.data)
        count_key_samples(builder, symptom, details);
}

// The legacy runner also warns about the whole bundle of a stuck step, without naming the step.
static bool has_named_warning(const Diagnosis *diagnosis, SymptomKind kind) {
    for (const JobError *error = diagnosis->errors;
         error < diagnosis->errors + diagnosis->error_count; error++)
        if (error->is_ongoing && error->step.size && error->first->slow_step &&
            get_symptom_kind(error->first->slow_step) == kind)
            return true;
    return false;
}

void add_slow_step_symptom(DiagnosisBuilder *builder, SymptomList *symptoms,
                           const JobError *error) {
    SymptomKind kind = get_symptom_kind(error->first->slow_step);
    for (size_t i = 0; i < symptoms->count; i++)
        if (symptoms->items[i].kind == kind && slice_equal(symptoms->items[i].step, error->step))
            return;
    if (!error->step.size && has_named_warning(&builder->diagnosis, kind))
        return;
    SlowStep *details = ARENA_NEW(&builder->arena, SlowStep);
    Symptom symptom = {.kind = kind,
                       .step = error->step,
                       .first_seen = TIME_UNKNOWN,
                       .last_seen = TIME_UNKNOWN,
                       .error = error,
                       .details = details};
    read_warnings(builder, &symptom, details);
    resolve_key(builder, &symptom, details);
    VEC_PUSH(*symptoms, symptom);
}

static bool stage_overlaps_step(const Stage *stage, const Step *step) {
    for (size_t i = 0; step && i < stage->step_count; i++)
        if (step_is_within(stage->steps[i], step))
            return true;
    return false;
}

bool merge_hot_key_straggler(DiagnosisBuilder *builder, SymptomList *symptoms,
                             const Symptom *straggler) {
    const Stage *stage = straggler->details;
    const Graph *graph = loaded_job_get_graph(builder->own.run);
    for (size_t i = 0; i < symptoms->count; i++) {
        Symptom *logged = &symptoms->items[i];
        if (logged->kind != SYMPTOM_HOT_KEY || !logged->details ||
            !stage_overlaps_step(stage, find_enclosing_step(graph, logged->step)))
            continue;
        SlowStep *details = ARENA_NEW(&builder->arena, SlowStep);
        *details = *(const SlowStep *)logged->details;
        logged->details = details;
        if (!details->key.data && stage->stragglers.hot_key.size) {
            details->key =
                arena_format(&builder->arena, "%.*s%s", SLICE_ARG(stage->stragglers.hot_key),
                             stage->stragglers.is_key_truncated ? "..." : "");
            resolve_key(builder, logged, details);
        }
        return true;
    }
    return false;
}

const KnownCause *get_hot_key_cause(void) {
    size_t count;
    const KnownCause *causes = get_known_causes(&count);
    for (size_t i = 0; i < count; i++)
        if (slice_equal(make_slice(causes[i].id), S("hot-key")))
            return &causes[i];
    return nullptr;
}

void add_slow_stop_symptom(DiagnosisBuilder *builder, SymptomList *symptoms) {
    const JobSnapshot *job = &builder->job;
    Micros now = builder->diagnosis.as_of;
    bool is_draining = slice_equal(job->state, S("DRAINING"));
    if ((!is_draining && !slice_equal(job->state, S("CANCELLING"))) ||
        job->state_changed == TIME_UNKNOWN ||
        now <= job->state_changed + (is_draining ? MAX_DRAIN_DURATION : MAX_CANCEL_DURATION))
        return;
    SlowStep *details = ARENA_NEW(&builder->arena, SlowStep);
    *details = (SlowStep){.duration = now - job->state_changed, .is_draining = is_draining};
    VEC_PUSH(*symptoms, (Symptom){.kind = SYMPTOM_STUCK,
                                  .first_seen = job->state_changed,
                                  .last_seen = now,
                                  .details = details});
}
