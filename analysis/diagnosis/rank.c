// Collects the job's errors, and sorts them and the groups by how well they explain the job's
// state.
#include "analysis/diagnosis/recency.h"

// Lower ranks sort first.
static int get_group_rank(const ExceptionGroup *group) {
    if (!group->is_ongoing)
        return is_harmless(group->cause) ? 4 : 3;
    if (group->is_caught)
        return 2;
    return group->cause && group->cause->role == CAUSE_IS_EFFECT && !group->trace.user_frame;
}

static int compare_groups(const void *a, const void *b) {
    const ExceptionGroup *left = a, *right = b;
    int order = ORDER_OF(get_group_rank(left), get_group_rank(right));
    if (!order)
        order = ORDER_OF(right->count, left->count);
    if (!order)
        order = ORDER_OF(left->first_seen, right->first_seen);
    return order ? order : ORDER_OF(left->id, right->id);
}

static Slice format_advice(DiagnosisBuilder *builder, const KnownCause *cause, Slice text) {
    if (!cause)
        return (Slice){};
    Buffer advice = {};
    append_cause_advice(&advice, cause, loaded_job_get_resource(builder->own.run), text);
    return arena_move(&builder->arena, &advice);
}

static uint64_t find_unread_buckets(const Diagnosis *diagnosis, const JobMessage *message) {
    uint64_t buckets = 0;
    for (size_t i = 0; i < diagnosis->coverage.unread_span_count; i++) {
        const UnreadLogSpan *span = &diagnosis->coverage.unread_spans[i];
        Micros start = MAX_OF(span->start, diagnosis->start);
        Micros end = span->end == TIME_UNKNOWN ? diagnosis->end : MIN_OF(span->end, diagnosis->end);
        if (start >= end || !unread_span_affects_message(span, message))
            continue;
        size_t last = diagnosis_get_bucket(diagnosis, end);
        for (size_t bucket = diagnosis_get_bucket(diagnosis, start); bucket <= last; bucket++)
            buckets |= UINT64_C(1) << bucket;
    }
    return buckets;
}

static ExceptionGroup assess_group(DiagnosisBuilder *builder, const Recency *recency,
                                   const GroupBuilder *source) {
    ExceptionGroup group = source->group;
    const JobMessage *message = source->logged ? &source->logged->message : nullptr;
    // A group with a sampled input is not a startup error, so its message is not passed.
    Recurrence recurrence = {group.input_count ? nullptr : message,
                             group.cause,
                             group.count,
                             group.first_seen,
                             group.last_seen,
                             group.is_caught};
    group.is_ongoing = recency_is_ongoing(recency, &recurrence);
    group.count_is_lower_bound = coverage_is_count_partial(&builder->diagnosis.coverage, message);
    group.unread_buckets = find_unread_buckets(&builder->diagnosis, message);
    group.advice = format_advice(builder, group.cause, group.text);
    return group;
}

static void rank_groups(DiagnosisBuilder *builder, const Recency *recency) {
    Diagnosis *diagnosis = &builder->diagnosis;
    size_t count = builder->groups.count;
    ExceptionGroup *groups = ARENA_ARRAY(&builder->arena, ExceptionGroup, count);
    for (size_t i = 0; i < count; i++) {
        groups[i] = assess_group(builder, recency, &builder->groups.items[i]);
        diagnosis->failure_count += groups[i].count;
        diagnosis->count_is_lower_bound |= groups[i].count_is_lower_bound;
    }
    qsort(groups, count, sizeof *groups, compare_groups);
    for (size_t i = 1; i < count && groups->first_seen != TIME_UNKNOWN; i++) {
        const ExceptionGroup *earliest = diagnosis->earliest ? diagnosis->earliest : groups;
        if (groups[i].first_seen != TIME_UNKNOWN && groups[i].first_seen < earliest->first_seen &&
            get_group_rank(&groups[i]) == get_group_rank(groups))
            diagnosis->earliest = &groups[i];
    }
    diagnosis->groups = groups;
    diagnosis->group_count = count;
}

static int compare_errors(const void *a, const void *b) {
    const JobError *left = a, *right = b;
    int order = ORDER_OF(right->is_ongoing, left->is_ongoing);
    if (!order)
        order = compare_messages(left->first, right->first);
    return order ? order : ORDER_OF(left->first, right->first);
}

static void rank_errors(DiagnosisBuilder *builder, const Recency *recency, JobError *errors) {
    Diagnosis *diagnosis = &builder->diagnosis;
    for (JobError *error = errors; error < errors + diagnosis->error_count; error++) {
        const JobMessage *message = error->first;
        error->is_ongoing =
            recency_is_ongoing(recency, &(Recurrence){message, message->cause, error->count,
                                                      message->time, error->last_seen, false});
        error->count_is_lower_bound =
            message->log.size && coverage_is_count_partial(&diagnosis->coverage, message);
        error->advice = format_advice(builder, message->cause, message->text);
    }
    qsort(errors, diagnosis->error_count, sizeof *errors, compare_errors);
    diagnosis->errors = errors;
}

static void list_messages(DiagnosisBuilder *builder, const Recency *recency) {
    Diagnosis *diagnosis = &builder->diagnosis;
    size_t count;
    const LogEntry *entries = log_snapshot_get_entries(builder->own.logs, &count);
    JobMessage *messages = ARENA_ARRAY(&builder->arena, JobMessage, count);
    AUTO_FREE VEC(JobError) errors = {};
    CLEANUP(id_map_free) IdMap error_numbers = {};
    for (const LogEntry *entry = entries; count && entry < entries + count; entry++) {
        if (!query_allows_time(builder->query, entry->message.time))
            continue;
        JobMessage *message = &messages[diagnosis->message_count++];
        *message = entry->message;
        message->text = slice_trim(message->text);
        bool is_notable =
            message->cause ? !is_harmless(message->cause) || message->importance == IMPORTANCE_ERROR
                           : message->importance == IMPORTANCE_ERROR;
        if (message->is_exception || !is_notable ||
            (entry->step.size &&
             !query_allows_step(builder->query, loaded_job_get_graph(builder->own.run),
                                entry->step)))
            continue;
        uint64_t key = compute_message_signature(message->text) + (uintptr_t)message->cause;
        uint32_t *number = id_map_add(&error_numbers, compute_group_id(entry->step, key));
        if (!*number) {
            VEC_PUSH(errors, (JobError){.first = message, .step = entry->step});
            *number = (uint32_t)errors.count;
        }
        JobError *error = &errors.items[*number - 1];
        error->count++;
        error->last_seen = message->time;
    }
    diagnosis->messages = messages;
    diagnosis->error_count = errors.count;
    VEC_RESERVE(errors, 1);
    rank_errors(builder, recency, ARENA_COPY_VEC(&builder->arena, errors));
}

void diagnosis_rank_results(DiagnosisBuilder *builder) {
    Recency recency = recency_compute(builder);
    builder->diagnosis.as_of = recency.as_of;
    rank_groups(builder, &recency);
    list_messages(builder, &recency);
    diagnosis_decide_verdict(builder, &recency);
}
