#include "store/segments/prefilter.h"

#include "base/number.h"

// Decimal text up to this length converts to a double without collisions.
#define MAX_PLAIN_NUMBER_BYTES 15

static bool has_only_chars(Slice text, const char *characters) {
    return slice_span_of(text, characters) == text.size;
}

bool can_match_synthesized_key(Slice text) {
    return slice_contains_nocase(S(SYNTHESIZED_KEY_NAMES), text) ||
           (slice_strip_prefix(&text, S("_")) && has_only_chars(text, "0123456789"));
}

// A time zone name follows the time in brackets, and also occurs verbatim in the stored text.
bool can_match_synthesized_time(Slice text) {
    return has_only_chars(text, "0123456789-:.+, TtZzDdAaYySs") || slice_contains(text, S("[")) ||
           slice_contains(text, S("]"));
}

bool has_escapable_punctuation(Slice text) {
    for (size_t i = 0; i < text.size; i++)
        if (has_only_chars((Slice){text.data + i, 1}, "\\'\"\n\r\t"))
            return true;
    return false;
}

// A printed window also starts with a bracket and digits, but has at least four digits.
static bool has_byte_list(Slice text) {
    for (const char *bracket; (bracket = memchr(text.data, '[', text.size));) {
        text = slice_from_range(bracket + 1, slice_get_end(text));
        size_t sign = text.size && text.data[0] == '-', end = sign;
        while (end < text.size && end < sign + 4 && is_digit(text.data[end]))
            end++;
        if (end > sign && end < sign + 4)
            return true;
    }
    return false;
}

static bool is_printed_by_python(Slice stored) {
    if (!slice_starts_with(stored, S("(")) || !slice_strip_suffix(&stored, S("))")))
        return false;
    while (is_digit(stored.data[stored.size - 1]) || stored.data[stored.size - 1] == '-')
        stored.size--;
    return slice_ends_with(stored, S("nonspeculative_index: "));
}

static bool is_printed_by_java(Slice stored) {
    return (slice_starts_with(stored, S("TimestampedValueIn")) ||
            slice_starts_with(stored, S("ValueInGlobalWindow{"))) &&
           slice_ends_with(stored, S("}"));
}

// Checks every backslash, escaped or not, since JSON in a string nests escapes.
static bool has_escape(Slice stored, unsigned kinds) {
    for (const char *slash; (slash = memchr(stored.data, '\\', stored.size));) {
        stored = slice_from_range(slash + 1, slice_get_end(stored));
        if (kinds & SYNTHESIZED_PUNCTUATION || !has_only_chars(slice_limit(stored, 1), "\\'\"nrt"))
            return true;
    }
    return false;
}

static bool has_python_synthesized_text(Slice stored, unsigned kinds) {
    // datetime, timedelta and Timestamp; tzutc and tzoffset
    return kinds & (SYNTHESIZED_KEY | SYNTHESIZED_TIME) &&
           (slice_contains(stored, S("ime")) ||
            (kinds & SYNTHESIZED_TIME && slice_contains(stored, S("tz"))) ||
            (kinds & SYNTHESIZED_KEY && slice_contains(stored, S("PubsubMessage("))));
}

bool is_stored_verbatim(Slice stored, unsigned kinds) {
    // Only Java's parenthesized forms omit field names.
    bool plain = is_printed_by_python(stored)
                     ? !has_python_synthesized_text(stored, kinds)
                     : is_printed_by_java(stored) && !has_byte_list(stored) &&
                           !(kinds & SYNTHESIZED_KEY && memchr(stored.data, '(', stored.size));
    return plain && !has_escape(stored, kinds);
}

unsigned find_synthesized_kinds(Slice stored) {
    if (is_stored_verbatim(stored, SYNTHESIZED_KEY | SYNTHESIZED_TIME | SYNTHESIZED_PUNCTUATION))
        return 0;
    if (!is_stored_verbatim(stored, 0))
        return SYNTHESIZED_ANYTHING;
    unsigned kinds = 0;
    for (unsigned kind = 1; kind < SYNTHESIZED_ANYTHING; kind *= 2)
        kinds |= is_stored_verbatim(stored, kind) ? 0 : kind;
    return kinds;
}

// Parses the text after a key, such as ': 12,' or '=1.5}'.
static bool read_plain_number(Slice after, double *number) {
    size_t index = after.size && (after.data[0] == '\'' || after.data[0] == '"');
    if (index == after.size || (after.data[index] != ':' && after.data[index] != '='))
        return false;
    after = slice_skip(after, index + 1);
    slice_strip_prefix(&after, S(" "));
    size_t size = 0;
    for (; size < after.size && size < MAX_PLAIN_NUMBER_BYTES; size++)
        if (!is_digit(after.data[size]) && after.data[size] != '.' && after.data[size] != '-')
            break;
    return size > 0 && size < after.size &&
           (after.data[size] == ',' || after.data[size] == '}' || after.data[size] == ')') &&
           parse_double(slice_limit(after, size), number);
}

bool can_contain_number(Slice stored, Slice key, bool (*test)(const void *context, double number),
                        const void *context) {
    for (size_t index; (index = slice_find(stored, key)) != SLICE_NOT_FOUND;) {
        Slice after = slice_skip(stored, index + key.size);
        stored = slice_skip(stored, index + 1);
        double number;
        bool is_longer_word = after.size && is_word_char(after.data[0]);
        if (!is_longer_word && (!read_plain_number(after, &number) || test(context, number)))
            return true;
    }
    return false;
}
