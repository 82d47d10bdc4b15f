#include "decode/repr/python_tokens.h"

#include "base/unescape.h"

// An apostrophe within a word, as in O'Brien, does not start a string.
static bool starts_string(const char *start, const char *at) {
    if (at > start && at[-1] == 'b')
        at--;
    return at == start || !is_identifier_byte(at[-1]);
}

static bool starts_angle_group(const char *start, const char *at, const char *end) {
    return (at == start || !is_identifier_byte(at[-1])) && end - at > 1 &&
           is_identifier_byte(at[1]);
}

OpaqueText python_skip_opaque(const char *at, const char *end, bool is_key) {
    const char *start = at, *first_group_end = nullptr;
    while (at < end && (is_identifier_byte(*at) || *at == '.'))
        at++;
    bool starts_with_group = at < end && is_one_of(*at, "([{<");
    // Any closer matches any opener, as in an interval, so only angle brackets are tracked.
    bool is_angle[LIMIT_NESTING];
    size_t depth = 0;
    for (; at < end; at++) {
        char c = *at;
        bool closes = c == ')' || c == ']' || c == '}';
        if (depth == 0 && (closes || c == ',' || (is_key && c == ':')))
            break;
        if (c == '(' || c == '[' || c == '{' || (c == '<' && starts_angle_group(start, at, end))) {
            if (depth == LIMIT_NESTING)
                return (OpaqueText){.end = at};
            is_angle[depth++] = c == '<';
        } else if (closes && is_angle[depth - 1]) {
            return (OpaqueText){.end = at};
        } else if (closes || (c == '>' && depth && is_angle[depth - 1] && at[-1] != '-')) {
            if (--depth == 0 && !first_group_end)
                first_group_end = at + 1;
        } else if ((c == '\'' || c == '"') && starts_string(start, at)) {
            at = find_closing_quote(at + 1, end, c);
            if (at == end)
                return (OpaqueText){.end = at};
        }
    }
    return (OpaqueText){at, depth == 0, starts_with_group && first_group_end == at};
}

static Slice consume_name(Slice *text, char extra_char) {
    size_t size = 0;
    while (size < text->size &&
           (is_identifier_byte(text->data[size]) || text->data[size] == extra_char))
        size++;
    return slice_consume(text, size);
}

bool python_read_enum(Slice text, Arena *arena, Value *value) {
    if (!slice_strip_prefix(&text, S("<")))
        return false;
    Slice type = consume_name(&text, '_');
    if (!type.size || !slice_strip_prefix(&text, S(".")))
        return false;
    Slice member = consume_name(&text, '|');
    if (!member.size || !slice_starts_with(text, S(": ")))
        return false;
    *value = value_make_typed(arena, type, member);
    return true;
}
