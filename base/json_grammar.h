// JSON's grammar as a pull parser that neither allocates nor decodes. The readers of values, of
// sample files and of Storage's listings each build their own result from it. On failure `rest`
// starts at the error. Unless `is_strict`, a string may hold control characters other than LF.
#pragma once

#include "base/parse_status.h"
#include "base/simd.h"
#include "base/unescape.h"

typedef enum {
    JSON_STRING,
    JSON_INTEGER,
    JSON_REAL,
    JSON_NON_FINITE, // Python's and Java's NaN, Infinity and -Infinity
    JSON_BOOL,
    JSON_NULL,
} JsonScalarKind;

typedef struct {
    JsonScalarKind kind;
    bool is_escaped;
    Slice text; // as written; for a string without its quotes, and up to any truncation
} JsonScalar;

// Returns an absent slice if an escape is invalid.
static inline Slice json_decode_string(JsonScalar string, Arena *arena) {
    return string.is_escaped ? unescape_string(string.text, ESCAPES_JSON, arena) : string.text;
}

// Consumes `mark` and the white space around it.
static inline bool json_consume_char(Slice *rest, char mark) {
    slice_skip_space(rest);
    if (!consume_byte(rest, mark))
        return false;
    slice_skip_space(rest);
    return true;
}

// The index of the first quote, backslash or control character from `index` on, or `text.size`.
static inline size_t json_skip_plain_bytes(Slice text, size_t index) {
    for (; text.size - index >= sizeof(ByteVector); index += sizeof(ByteVector)) {
        ByteVector lanes = load_lanes(text.data + index);
        unsigned bits =
            get_lane_bits((LaneFlags)((lanes == '"') | (lanes == '\\') | (lanes < ' ')));
        if (bits)
            return index + (size_t)__builtin_ctz(bits);
    }
    while (index < text.size && !is_one_of(text.data[index], "\"\\") &&
           (unsigned char)text.data[index] >= ' ')
        index++;
    return index;
}

[[gnu::always_inline]] static inline ParseStatus json_read_string(Slice *rest, bool is_strict,
                                                                  JsonScalar *string) {
    *string = (JsonScalar){.kind = JSON_STRING};
    if (!consume_byte(rest, '"'))
        return get_failure_status(*rest);
    Slice text = *rest;
    size_t size = 0;
    for (; (size = json_skip_plain_bytes(text, size)) < text.size && text.data[size] != '"';
         size++) {
        if (text.data[size] == '\\') {
            string->is_escaped = true;
            size += size + 1 < text.size && is_one_of(text.data[size + 1], "\"\\");
        } else if (is_strict || text.data[size] == '\n') {
            break;
        }
    }
    string->text = (Slice){text.data, size};
    *rest = (Slice){text.data + size, text.size - size};
    return consume_byte(rest, '"') ? PARSED_COMPLETE : get_failure_status(*rest);
}

static inline bool json_skip_digits(Slice *rest) {
    return slice_consume_while(rest, is_digit).size > 0;
}

static inline bool json_consume_number(Slice *rest, JsonScalarKind *kind) {
    consume_byte(rest, '-');
    if (!consume_byte(rest, '0') && !json_skip_digits(rest))
        return false;
    const char *integer_end = rest->data;
    if (consume_byte(rest, '.') && !json_skip_digits(rest))
        return false;
    if (consume_byte(rest, 'e') || consume_byte(rest, 'E')) {
        slice_consume(rest, slice_starts_with_one_of(*rest, "+-"));
        if (!json_skip_digits(rest))
            return false;
    }
    *kind = rest->data == integer_end ? JSON_INTEGER : JSON_REAL;
    return true;
}

[[gnu::always_inline]] static inline ParseStatus json_read_scalar(Slice *rest, bool is_strict,
                                                                  JsonScalar *scalar) {
    const char *start = rest->data;
    if (slice_starts_with(*rest, S("\"")))
        return json_read_string(rest, is_strict, scalar);
    *scalar = (JsonScalar){};
    if (slice_strip_prefix(rest, S("null")))
        scalar->kind = JSON_NULL;
    else if (slice_strip_prefix(rest, S("true")) || slice_strip_prefix(rest, S("false")))
        scalar->kind = JSON_BOOL;
    else if (slice_strip_prefix(rest, S("NaN")) || slice_strip_prefix(rest, S("Infinity")) ||
             slice_strip_prefix(rest, S("-Infinity")))
        scalar->kind = JSON_NON_FINITE;
    else if (!json_consume_number(rest, &scalar->kind))
        return get_failure_status(*rest);
    scalar->text = slice_from_range(start, rest->data);
    return PARSED_COMPLETE;
}

// An array or object that is being read.
typedef struct {
    bool is_object;
    uint32_t count;     // of the members so far
    JsonScalar key;     // the current member's
    ParseStatus status; // once json_next_member has returned false
} JsonContainer;

// Consumes the opening bracket of an array or object. Returns false at anything else.
static inline bool json_enter_container(Slice *rest, JsonContainer *container) {
    *container = (JsonContainer){.is_object = consume_byte(rest, '{')};
    return container->is_object || consume_byte(rest, '[');
}

// Moves to the next member's value, which the caller must consume. Returns false past the closing
// bracket, or at an error.
[[gnu::always_inline]] static inline bool json_next_member(Slice *rest, bool is_strict,
                                                           JsonContainer *container) {
    slice_skip_space(rest);
    container->status = PARSED_COMPLETE;
    if (consume_byte(rest, container->is_object ? '}' : ']'))
        return false;
    bool has_member = (container->count++ == 0 || json_consume_char(rest, ',')) &&
                      (!container->is_object ||
                       (json_read_string(rest, is_strict, &container->key) == PARSED_COMPLETE &&
                        json_consume_char(rest, ':')));
    if (!has_member)
        container->status = get_failure_status(*rest);
    return has_member;
}
