#include "report/health/caught_error.h"

#include "base/number.h"

constexpr size_t MAX_MESSAGE_BYTES = 120;

void append_caught_error(const Symptom *symptom, Buffer *text, Buffer *advice) {
    const ExceptionGroup *group = symptom->group;
    buffer_append(text, S(" Sampled ones carry "));
    buffer_append(text, get_short_type_name(group->type));
    buffer_append(text, group->type.size && group->message.size ? S(": ") : S(""));
    buffer_append(text, slice_limit(group->message, MAX_MESSAGE_BYTES));
    if (group->trace.user_frame) {
        buffer_append(text, S(", from "));
        append_frame(text, group->trace.user_frame);
    }
    buffer_append(text, slice_ends_with(buffer_view(text), S(".")) ? S("") : S("."));
    buffer_append(advice, group->advice.size ? group->advice
                                             : S("Fix that error, and replay the dead letters."));
}

void describe_caught_error(const Symptom *symptom, const LoadedJob *, Buffer *text,
                           Buffer *advice) {
    CaughtCounts counts = symptom->group->caught_counts;
    buffer_format(text, "%.*s sent ", SLICE_ARG(symptom->step.size ? symptom->step : S("A step")));
    if (counts.input_count) {
        append_count(text, counts.letter_count);
        buffer_append(text, S(" of "));
        append_count(text, counts.input_count);
    } else {
        buffer_append(text, S("an unknown number of"));
    }
    buffer_append(text, S(" elements on as dead letters."));
    append_caught_error(symptom, text, advice);
}
