// Names in --redact that match no field, and the fields that they may be misspellings of.
#include "base/hash.h"
#include "store/redact/rules.h"

static bool is_unmatched(const TypedField *typed) {
    return typed->last_name.size && !atomic_load(&typed->is_matched);
}

bool redaction_has_unmatched_name(const Redaction *redaction) {
    for (size_t i = 0; redaction && i < redaction->hidden.typed.count; i++)
        if (is_unmatched(redaction->hidden.typed.items[i]))
            return true;
    return false;
}

bool redaction_needs_search(const Redaction *redaction, size_t sample_index) {
    return redaction_has_unmatched_name(redaction) &&
           sample_index >= atomic_load(&redaction->searched_sample_count);
}

void redaction_set_searched_count(Redaction *redaction, size_t sample_count) {
    if (redaction && sample_count > atomic_load(&redaction->searched_sample_count))
        atomic_store(&redaction->searched_sample_count, sample_count);
}

// A typed path gets a path as its suggestion.
static char *format_suggestion(const TypedField *typed, const RulePathNode *node) {
    const RulePathNode *parent = node->parent;
    while (parent && parent->is_item)
        parent = parent->parent;
    Slice name = slice_trim(node->name);
    slice_strip_prefix(&name, S("\ufeff"));
    return slice_contains(typed->text, S(".")) && parent && parent->name.size
               ? must_format("%.*s.%.*s", SLICE_ARG(parent->name), SLICE_ARG(name))
               : slice_strdup(name);
}

bool record_near_miss(const Redaction *redaction, const RulePathNode *node) {
    pthread_mutex_t *mutex = (pthread_mutex_t *)&redaction->suggestion_mutex;
    uint64_t hash = hash_bytes(node->name, 0);
    _Atomic uint64_t *slot =
        &((Redaction *)redaction)->dissimilar_names[hash % DISSIMILAR_NAME_SLOT_COUNT];
    if (atomic_load_explicit(slot, memory_order_relaxed) == hash)
        return false;
    bool is_near_miss = false;
    for (size_t i = 0; i < redaction->hidden.typed.count; i++) {
        TypedField *typed = redaction->hidden.typed.items[i];
        unsigned distance =
            is_unmatched(typed) ? compute_name_distance(typed->last_name, node->name) : NOT_SIMILAR;
        is_near_miss |= distance != NOT_SIMILAR;
        if (distance >= atomic_load(&typed->suggestion_distance))
            continue;
        pthread_mutex_lock(mutex);
        if (distance < atomic_load(&typed->suggestion_distance)) {
            free(typed->suggestion);
            typed->suggestion = format_suggestion(typed, node);
            atomic_store(&typed->suggestion_distance, distance);
        }
        pthread_mutex_unlock(mutex);
    }
    // A matched name never becomes unmatched, so the entry stays valid.
    if (!is_near_miss)
        atomic_store_explicit(slot, hash, memory_order_relaxed);
    return is_near_miss;
}

bool redaction_check_names(Redaction *redaction, Error *error) {
    for (size_t i = 0; redaction && i < redaction->hidden.typed.count; i++) {
        const TypedField *typed = redaction->hidden.typed.items[i];
        if (!is_unmatched(typed) || atomic_load(&typed->suggestion_distance) == NOT_SIMILAR)
            continue;
        pthread_mutex_lock(&redaction->suggestion_mutex);
        error_set(error, ERROR_USAGE, "--redact: no sample has a field '%.*s'; did you mean '%s'?",
                  SLICE_ARG(typed->text), typed->suggestion);
        pthread_mutex_unlock(&redaction->suggestion_mutex);
        return error_advise(error, "Correct the name, or remove it from --redact.");
    }
    return true;
}

void append_unseen_fields(Buffer *out, const Redaction *redaction) {
    if (!redaction || !atomic_load(&redaction->was_used))
        return;
    for (size_t i = 0, count = 0; i < redaction->hidden.typed.count; i++) {
        const TypedField *typed = redaction->hidden.typed.items[i];
        if (!atomic_load(&typed->is_matched))
            buffer_format(out, "%s'%.*s'", count++ ? ", " : "", SLICE_ARG(typed->text));
    }
}
