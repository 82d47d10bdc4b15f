// Extracts a service's own error message, which client libraries print after a generic first line.
#include "base/unescape.h"
#include "decode/traces/languages.h"

// These bound the time that one message takes.
constexpr size_t MAX_REASON_BYTES = 1000;
constexpr size_t MAX_SIBLING_DISTANCE = 200;
// A reason that starts this early in the first line is already visible.
constexpr size_t VISIBLE_PREFIX_BYTES = 160;

// One `key: "value"` or `key=value` of a printed object.
typedef struct {
    Slice value;         // still escaped
    Slice before, after; // the text around the field
} PrintedField;

// Consumes a quote with the backslashes that escape it. Returns an empty slice if there is none.
static Slice consume_quote(Slice *text) {
    size_t size = slice_span_of(*text, "\\");
    bool is_quote = size < text->size && is_one_of(text->data[size], "\"'");
    return slice_consume(text, is_quote ? size + 1 : 0);
}

// The closing quote has the same escapes as the opening one. A truncated value has none.
static size_t measure_quoted_value(Slice text, Slice quote) {
    for (size_t index = 0; index < text.size;) {
        Slice rest = slice_skip(text, index);
        if (slice_starts_with(rest, quote) || *rest.data == '\n')
            return index;
        index += slice_span_of(rest, "\\") + 1;
    }
    return text.size;
}

// Java's toString() writes `{location=qty, message=no such field, reason=invalid}`.
static size_t measure_bare_value(Slice text) {
    for (size_t index = 0; index < text.size; index++) {
        Slice rest = slice_skip(text, index);
        if (is_one_of(*rest.data, "}\n") ||
            (slice_strip_prefix(&rest, S(", ")) &&
             slice_starts_with(slice_skip(rest, measure_type_name(rest)), S("="))))
            return index;
    }
    return text.size;
}

// Finds the first field named `key` that starts in `*rest`, and advances `*rest` past it.
static bool consume_field(Slice *rest, Slice key, PrintedField *field) {
    for (size_t index; (index = slice_find(*rest, key)) != SLICE_NOT_FOUND;) {
        Slice before = slice_limit(*rest, index);
        *rest = slice_skip(*rest, index + key.size);
        Slice text = *rest;
        consume_quote(&text);
        text = slice_skip(text, measure_indent(text));
        bool is_assignment = slice_strip_prefix(&text, S("="));
        if (!is_assignment && !slice_strip_prefix(&text, S(":")))
            continue;
        text = slice_skip(text, measure_indent(text));
        Slice quote = consume_quote(&text);
        if (!quote.size && !is_assignment)
            continue;
        size_t size = quote.size ? measure_quoted_value(text, quote) : measure_bare_value(text);
        *rest = slice_skip(text, size);
        *field = (PrintedField){slice_trim(slice_limit(text, size)), before, *rest};
        return true;
    }
    return false;
}

// The value of another field of the object that holds `field`; absent if it has none.
static Slice find_sibling(const PrintedField *field, Slice key) {
    size_t start = field->before.size, end = 0;
    while (start && field->before.size - start < MAX_SIBLING_DISTANCE &&
           !is_one_of(field->before.data[start - 1], "{<"))
        start--;
    while (end < MIN_OF(field->after.size, MAX_SIBLING_DISTANCE) &&
           !is_one_of(field->after.data[end], "}>"))
        end++;
    Slice before = slice_skip(field->before, start), after = slice_limit(field->after, end);
    PrintedField sibling;
    bool is_found = consume_field(&before, key, &sibling) || consume_field(&after, key, &sibling);
    return is_found ? sibling.value : (Slice){};
}

// An element may have a field named `message` too.
static bool is_error_reply(const Exception *exception) {
    static const char *const markers[] = {
        "\"error\"",   "\"errors\"", "\"error\\",   "\"errors\\", "'error'",
        "'errors'",    "errors=[",   "errorResult", "ErrorProto", "BigQueryError",
        "StatusCode.", "debugInfo",  "'reason'",    "\"reason\"", "HttpError"};
    return contains_any(exception->message, markers, COUNT_OF(markers)) ||
           slice_ends_with(exception->type, S("ResponseException"));
}

// BigQuery marks the valid rows of a rejected request `stopped`, and starts a load job's errors
// with a summary.
static bool find_error_field(Slice message, Slice key, PrintedField *result) {
    bool is_found = false;
    for (PrintedField field; consume_field(&message, key, &field);) {
        if (!field.value.size || slice_equal(find_sibling(&field, S("reason")), S("stopped")))
            continue;
        bool is_summary = slice_contains(field.value, S("errors[] collection")) ||
                          slice_contains(field.value, S("encountered too many errors"));
        if (!is_found || !is_summary)
            *result = field;
        is_found = true;
        if (!is_summary)
            break;
    }
    return is_found;
}

// Undoes any depth of escaping, and joins the lines.
static void append_unescaped(Buffer *out, Slice text) {
    while (text.size && (out->size < MAX_REASON_BYTES || (*text.data & 0xC0) == 0x80)) {
        size_t backslash_count = slice_span_of(text, "\\");
        if (!backslash_count || backslash_count == text.size) {
            buffer_push(out, *text.data);
            text = slice_skip(text, MAX_OF(backslash_count, 1));
            continue;
        }
        text = slice_skip(text, backslash_count - 1);
        Slice rest = text;
        char decoded[8];
        size_t size = consume_escape(&rest, ESCAPES_JSON, decoded);
        if (size)
            buffer_append(out, is_space(*decoded) ? S(" ") : (Slice){decoded, size});
        else if (text.data[1] != '\'')
            buffer_push(out, '\\');
        text = size ? rest : slice_skip(text, 1);
    }
}

static Slice format_error_field(const PrintedField *field, Arena *arena) {
    Buffer out = {};
    append_unescaped(&out, field->value);
    // Only the errors of inserted rows have `debugInfo`, and their `location` is a column.
    Slice column = find_sibling(field, S("location"));
    if (column.size && find_sibling(field, S("debugInfo")).data &&
        !slice_contains(field->value, column))
        buffer_format(&out, " (field=%.*s)", SLICE_ARG(column));
    return slice_trim(arena_move(arena, &out));
}

// Returns the line after one that ends in a colon or is an HTTP request, or a labelled line.
static Slice find_reason_line(Slice message) {
    static const char *const labels[] = {"DETAIL: ", "Detail: ", "Details: ", "Reason: "};
    static const char *const requests[] = {"GET http", "POST http", "PUT http", "DELETE http"};
    Slice line = {};
    slice_split(&message, '\n', &line);
    bool is_announced = slice_ends_with(slice_trim_end(line, is_space), S(":"));
    while (slice_split(&message, '\n', &line)) {
        line = slice_trim(line);
        if (starts_with_any(line, labels, COUNT_OF(labels)))
            return slice_trim(slice_skip(line, slice_find(line, S(":")) + 1));
        if (starts_with_any(line, requests, COUNT_OF(requests)))
            is_announced = true;
        else if (line.size && is_announced && is_word_char(*line.data))
            return line;
        else if (line.size)
            is_announced = false;
    }
    return (Slice){};
}

// Pydantic prints a count, the field's name, and then what is wrong with it.
static Slice format_validation_error(Slice message, Arena *arena) {
    Slice header, name, detail;
    if (!slice_split(&message, '\n', &header) || !slice_contains(header, S(" validation error")) ||
        !slice_split(&message, '\n', &name) || !slice_split(&message, '\n', &detail))
        return (Slice){};
    detail = slice_trim(slice_limit(detail, slice_find(detail, S(" [type="))));
    return arena_format(arena, "%.*s (field=%.*s)", SLICE_ARG(detail), SLICE_ARG(slice_trim(name)));
}

Slice extract_reason(const Exception *exception, Arena *arena) {
    static const char *const keys[] = {"details", "message", "error_description"};
    Slice message = exception->message;
    bool is_reply = contains_any(message, keys, COUNT_OF(keys)) && is_error_reply(exception);
    for (size_t i = 0; is_reply && i < COUNT_OF(keys); i++) {
        PrintedField field;
        if (!find_error_field(message, make_slice(keys[i]), &field))
            continue;
        Slice reason = format_error_field(&field, arena);
        Slice visible = slice_limit(get_first_line(message), VISIBLE_PREFIX_BYTES + reason.size);
        visible = slice_limit(visible, (size_t)(field.value.data - message.data));
        return slice_contains(visible, reason) ? (Slice){} : reason;
    }
    Slice reason = format_validation_error(message, arena);
    return reason.data ? reason : find_reason_line(message);
}
