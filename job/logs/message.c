#include "job/logs/message.h"

static bool is_verdict(const JobMessage *message) {
    return message->importance == IMPORTANCE_ERROR && !message->log.data;
}

static bool is_about_work_item(const JobMessage *message) {
    return message->is_summary && slice_contains(message->text, S(" work item "));
}

// As opposed to "Workflow failed." alone, or with just the steps, the tries or a support code.
static bool has_reason(const JobMessage *message) {
    return message->is_summary && slice_contains(message->text, S("Causes: ")) &&
           !slice_ends_with(slice_trim(message->text), S(" failed.")) &&
           !is_about_work_item(message) && !slice_contains(message->text, S("Internal Issue"));
}

bool shows_workers_ran(const JobMessage *message) {
    return is_verdict(message) && is_about_work_item(message);
}

MessageWeight weigh_message(const JobMessage *message, bool workers_ran) {
    CauseRole role = message->cause ? message->cause->role : CAUSE_SLOWS;
    if (role == CAUSE_IS_HARMLESS)
        return WEIGHT_WARNING;
    if (message->cause && role == CAUSE_SLOWS)
        return WEIGHT_SLOWDOWN;
    if (is_verdict(message))
        return role > CAUSE_IS_EFFECT                   ? WEIGHT_CAUSE
               : role == CAUSE_IS_EFFECT                ? WEIGHT_EFFECT
               : !message->cause && has_reason(message) ? WEIGHT_REASON
                                                        : WEIGHT_BARE_VERDICT;
    if (role == CAUSE_KILLS || (role == CAUSE_BLOCKS_START && !workers_ran))
        return WEIGHT_HINTED_CAUSE;
    return role == CAUSE_IS_EFFECT                   ? WEIGHT_HINTED_EFFECT
           : message->importance == IMPORTANCE_ERROR ? WEIGHT_LOGGED_ERROR
                                                     : WEIGHT_WARNING;
}

const KnownCause *get_fatal_cause(const JobMessage *message) {
    return message->weight > WEIGHT_SLOWDOWN ? message->cause : nullptr;
}

int compare_messages(const JobMessage *a, const JobMessage *b) {
    int order = ORDER_OF(b->weight, a->weight);
    // The table lists causes before their effects.
    return order || !get_fatal_cause(a) ? order : ORDER_OF(a->cause, b->cause);
}

Slice importance_get_name(Importance importance) {
    static const char *const names[] = {"debug", "detailed", "basic", "warning", "error"};
    return make_slice(names[importance]);
}
