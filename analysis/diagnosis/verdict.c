// Decides the primary cause, the symptoms and the verdict. docs/diagnosing.md has the rules.
#include "analysis/diagnosis/dead_letters.h"
#include "analysis/diagnosis/recency.h"
#include "analysis/diagnosis/slow_steps.h"

// Typical worker startup time.
static constexpr Micros STARTUP_DURATION = 10 * MICROS_PER_MINUTE;

static bool has_cause_role(const ExceptionGroup *group, CauseRole min_role) {
    return group->cause && group->cause->role >= min_role;
}

// A caught error stops nothing.
static bool is_failing(const ExceptionGroup *group) {
    return group->is_ongoing && !group->is_caught;
}

// A dying worker causes exceptions in Beam's own code; those are effects, not root causes.
static bool has_root_cause_group(const Diagnosis *diagnosis, const JobError *error) {
    for (size_t i = 0; i < diagnosis->group_count && is_failing(&diagnosis->groups[i]); i++) {
        const ExceptionGroup *group = &diagnosis->groups[i];
        if (group->input_count || group->trace.user_frame ||
            (has_cause_role(group, CAUSE_BLOCKS_START) && error->first->weight < WEIGHT_CAUSE) ||
            (has_cause_role(group, CAUSE_KILLS) && error->first->cause->role < CAUSE_KILLS))
            return true;
    }
    return false;
}

static void choose_leading_cause(Diagnosis *diagnosis) {
    const ExceptionGroup *group =
        diagnosis->group_count && is_failing(diagnosis->groups) ? diagnosis->groups : nullptr;
    const JobError *error =
        diagnosis->error_count && diagnosis->errors->is_ongoing ? diagnosis->errors : nullptr;
    bool error_stops_job = error && get_fatal_cause(error->first);
    diagnosis->errors_lead = group ? error_stops_job && !has_root_cause_group(diagnosis, error)
                                   : error || (diagnosis->error_count && !diagnosis->group_count);
    // An exception with no known cause is outranked only by a cause that the job's messages report.
    bool job_reports_cause = error && error->first->weight == WEIGHT_CAUSE;
    if (group && !diagnosis->errors_lead && (group->cause || !job_reports_cause))
        diagnosis->cause = group->cause;
    else if (error)
        diagnosis->cause = error->first->cause;
    diagnosis->is_caused_by_exception = group && !diagnosis->cause;
}

// A worker log entry with no known cause may be noise, and so may a single warning.
static bool is_symptom(const JobError *error) {
    const JobMessage *message = error->first;
    if (!error->is_ongoing || !message->cause)
        return error->is_ongoing && !message->log.size;
    return message->importance == IMPORTANCE_ERROR || error->count > 1 ||
           message->cause->role != CAUSE_BLOCKS_START;
}

static SymptomKind get_error_symptom_kind(const JobError *error) {
    Slice id = make_slice(error->first->cause ? error->first->cause->id : "");
    return slice_equal(id, S("stuck"))     ? SYMPTOM_STUCK
           : slice_equal(id, S("hot-key")) ? SYMPTOM_HOT_KEY
                                           : SYMPTOM_ERRORS;
}

static void add_error_symptoms(DiagnosisBuilder *builder, SymptomList *symptoms) {
    const Diagnosis *diagnosis = &builder->diagnosis;
    for (size_t i = 0; i < diagnosis->error_count; i++) {
        const JobError *error = &diagnosis->errors[i];
        if (is_symptom(error) && error->first->slow_step)
            add_slow_step_symptom(builder, symptoms, error);
        else if (is_symptom(error))
            VEC_PUSH(*symptoms, (Symptom){.kind = get_error_symptom_kind(error),
                                          .step = error->step,
                                          .first_seen = error->first->time,
                                          .last_seen = error->last_seen,
                                          .error = error});
    }
}

static void list_symptoms(DiagnosisBuilder *builder) {
    Diagnosis *diagnosis = &builder->diagnosis;
    AUTO_FREE SymptomList symptoms = {};
    // A failed job's exceptions and errors are its cause rather than symptoms, and saved text
    // without a state cannot show a retry loop.
    bool is_alive = builder->job.state.size && !builder->job.has_failed;
    if (diagnosis->errors_lead)
        add_error_symptoms(builder, &symptoms);
    for (size_t i = 0; is_alive && i < diagnosis->group_count; i++) {
        const ExceptionGroup *group = &diagnosis->groups[i];
        if (is_failing(group))
            VEC_PUSH(symptoms, (Symptom){.kind = SYMPTOM_RETRY_LOOP,
                                         .step = group->step,
                                         .first_seen = group->first_seen,
                                         .last_seen = group->last_seen,
                                         .group = group});
    }
    if (!diagnosis->errors_lead)
        add_error_symptoms(builder, &symptoms);
    add_slow_stop_symptom(builder, &symptoms);
    for (size_t i = 0; i < diagnosis->health.symptoms.count; i++) {
        const Symptom *symptom = &diagnosis->health.symptoms.items[i];
        if (symptom->kind != SYMPTOM_HOT_KEY_STRAGGLER ||
            !merge_hot_key_straggler(builder, &symptoms, symptom))
            VEC_PUSH(symptoms, *symptom);
    }
    add_dead_letter_symptoms(diagnosis, &symptoms);
    Symptom *kept = diagnosis->symptoms = ARENA_ARRAY(&builder->arena, Symptom, symptoms.count);
    for (size_t i = 0; i < symptoms.count; i++)
        if (!symptoms.items[i].is_note && (is_alive || symptoms.items[i].kind != SYMPTOM_ERRORS))
            kept[diagnosis->symptom_count++] = symptoms.items[i];
    for (size_t i = 0; i < symptoms.count; i++)
        if (symptoms.items[i].is_note)
            kept[diagnosis->symptom_count + diagnosis->note_count++] = symptoms.items[i];
}

static bool has_failure(const Diagnosis *diagnosis) {
    for (size_t i = 0; i < diagnosis->error_count; i++) {
        const JobError *error = &diagnosis->errors[i];
        // The log `output` holds what a client printed below the level of an error.
        if (is_symptom(error) && get_error_symptom_kind(error) == SYMPTOM_ERRORS &&
            !slice_equal(error->first->log, S("output")))
            return true;
    }
    return diagnosis->group_count && is_failing(diagnosis->groups);
}

static bool has_started(const DiagnosisBuilder *builder, const Recency *recency) {
    const JobSnapshot *job = &builder->job;
    Micros created = loaded_job_get_resource(builder->own.run)->created;
    if (job->has_ended || recency->has_started_workers)
        return true;
    return !slice_is_among(job->state, "QUEUED PENDING") &&
           (created == TIME_UNKNOWN || job->observed_at == TIME_UNKNOWN ||
            job->observed_at > created + STARTUP_DURATION);
}

static bool has_read_all_sources(const Coverage *coverage, const Recency *recency) {
    for (size_t i = 0; i < coverage->unread_span_count; i++)
        if (recency_includes_span(recency, &coverage->unread_spans[i]))
            return false;
    const UnreadFiles *files = &coverage->unread_files;
    if (files->count && recency_includes_span(recency, &(UnreadLogSpan){.end = files->newest_time}))
        return false;
    return coverage_includes_counts(coverage) && !coverage_has_errors(coverage) &&
           coverage_includes_lag(coverage) &&
           coverage->sources[DATA_MESSAGES].status == COVERAGE_COMPLETE &&
           coverage->sources[DATA_LOGS].status <= COVERAGE_PARTIAL;
}

static UnknownReason find_unknown_reason(const DiagnosisBuilder *builder, const Recency *recency) {
    if (!builder->diagnosis.is_final)
        return UNKNOWN_LOADING;
    if (builder->job.state.size && !has_started(builder, recency))
        return UNKNOWN_NOT_STARTED;
    if (builder->diagnosis.has_read_errors ||
        !has_read_all_sources(&builder->diagnosis.coverage, recency))
        return UNKNOWN_NOT_READ;
    if (!builder->job.state.size || slice_equal(builder->job.state, S("UNKNOWN")))
        return UNKNOWN_STATE;
    return query_may_exclude_recent(builder->query) ? UNKNOWN_FILTERED : UNKNOWN_NONE;
}

void diagnosis_decide_verdict(DiagnosisBuilder *builder, const Recency *recency) {
    Diagnosis *diagnosis = &builder->diagnosis;
    diagnosis->is_running = builder->job.state.size && !builder->job.has_ended;
    diagnosis->has_failed = builder->job.has_failed;
    diagnosis->has_succeeded = builder->job.has_succeeded;
    choose_leading_cause(diagnosis);
    list_symptoms(builder);
    if (builder->job.has_failed || (!builder->job.state.size && has_failure(diagnosis))) {
        diagnosis->verdict = VERDICT_FAILED;
    } else if (diagnosis->symptom_count) {
        diagnosis->verdict = VERDICT_UNHEALTHY;
        const ExceptionGroup *group = diagnosis->symptoms->group;
        if (group && group->is_caught) {
            diagnosis->cause = group->cause;
            diagnosis->is_caused_by_exception = !group->cause;
        } else if (diagnosis->symptoms->kind == SYMPTOM_HOT_KEY_STRAGGLER) {
            diagnosis->cause = get_hot_key_cause();
            diagnosis->is_caused_by_exception = false;
        }
    } else {
        diagnosis->unknown_reason = find_unknown_reason(builder, recency);
        diagnosis->verdict = diagnosis->unknown_reason ? VERDICT_UNKNOWN : VERDICT_HEALTHY;
        diagnosis->coverage.absence_is_gap = diagnosis->verdict == VERDICT_UNKNOWN;
        if (diagnosis->verdict == VERDICT_HEALTHY)
            diagnosis->cause = nullptr;
    }
}

Slice verdict_get_name(Verdict verdict) {
    static const char *const names[] = {"unknown", "healthy", "unhealthy", "failed"};
    return make_slice(names[verdict]);
}

Slice get_cause_id(const KnownCause *cause, bool is_exception) {
    if (!cause)
        return is_exception ? S("exception") : (Slice){};
    return is_harmless(cause) ? (Slice){} : make_slice(cause->id);
}
