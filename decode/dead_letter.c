#include "decode/dead_letter.h"

#include "base/lookup.h"
#include "decode/value/json.h"

typedef enum {
    FIELD_TRACE,
    FIELD_TYPE,
    FIELD_ERROR,   // a message, or a record of further fields
    FIELD_MESSAGE, // a message only if no FIELD_ERROR is there
    FIELD_PAYLOAD,
    FIELD_ROLE_COUNT,
} DeadLetterField;

// In lower case without underscores, the preferred first.
static const char *const field_names[FIELD_ROLE_COUNT] = {
    [FIELD_TRACE] = "stacktrace exceptionstacktrace errorstacktrace traceback stack trace",
    [FIELD_TYPE] = "classname errortype exceptiontype errorclass exceptionclass",
    [FIELD_ERROR] = "errormessage errormsg exceptionmessage exception error errors err failure "
                    "errorreason failurereason",
    [FIELD_MESSAGE] = "msg message description",
    [FIELD_PAYLOAD] = "originalpayload humanreadablejsonrecord failedrow element inputelement "
                      "originalrecord original input record row payload payloadstring rawmessage "
                      "raw line data",
};

constexpr size_t MAX_FIELD_NAME_BYTES = 32;
constexpr uint32_t NO_FIELD = UINT32_MAX;

typedef struct {
    const Value *trace, *type, *message; // each may be nullptr
} ErrorParts;

bool may_be_dead_letter(Slice stored) {
    return MATCHES_ANY(slice_contains, stored, "Traceback (", "errorMessage", "error_message",
                       "tackTrace", "tacktrace", "\tat ", "reason");
}

static bool is_text(const Value *value) {
    return value && (value->kind == VALUE_STRING || value->kind == VALUE_TEXT);
}

static Slice get_text(const Value *value) {
    return is_text(value) ? value_get_chars(value) : (Slice){};
}

static bool is_named(const Value *key, Slice name) {
    char normalized[MAX_FIELD_NAME_BYTES];
    size_t size = 0;
    Slice text = get_text(key);
    for (size_t i = 0; i < text.size && size < sizeof normalized; i++)
        if (text.data[i] != '_')
            normalized[size++] = text.data[i];
    return slice_equal_nocase((Slice){normalized, size}, name);
}

// An error field that is null, empty, a number or a flag holds no error.
static bool is_present(const Value *member, DeadLetterField role) {
    return role == FIELD_PAYLOAD ? member->kind != VALUE_NULL : member->count > 0;
}

// Returns the index of the pair, or NO_FIELD.
static uint32_t find_field(const Value *record, DeadLetterField role) {
    for (Slice names = make_slice(field_names[role]), name;
         value_has_pairs(record) && slice_split(&names, ' ', &name);)
        for (uint32_t i = 0; i < record->count; i++)
            if (is_named(value_get_key(record, i), name) &&
                is_present(value_get_member(record, i), role))
                return i;
    return NO_FIELD;
}

static const Value *find_member(const Value *record, DeadLetterField role) {
    uint32_t index = find_field(record, role);
    return index == NO_FIELD ? nullptr : value_get_member(record, index);
}

static ErrorParts find_error_parts(const Value *record, bool is_nested) {
    ErrorParts parts = {find_member(record, FIELD_TRACE), find_member(record, FIELD_TYPE),
                        find_member(record, FIELD_ERROR)};
    if (parts.message && !is_nested && value_has_pairs(parts.message))
        return find_error_parts(parts.message, true);
    if (!parts.message && (is_nested || parts.trace || parts.type))
        parts.message = find_member(record, FIELD_MESSAGE);
    return parts;
}

static void append_lines(Buffer *out, const Value *value) {
    buffer_append(out, get_text(value));
    for (size_t i = 0; value && value->kind == VALUE_LIST && i < value->count; i++) {
        buffer_append(out, get_text(&value->items[i]));
        if (out->size && !slice_ends_with(buffer_view(out), S("\n")))
            buffer_push(out, '\n');
    }
}

// Appends a line for each of BigQuery's ErrorProtos that `value` holds at any depth.
static void append_row_errors(Buffer *out, const Value *value) {
    Slice reason = get_text(value_find(value, S("reason")));
    Slice location = get_text(value_find(value, S("location")));
    Slice message = get_text(value_find(value, S("message")));
    if (reason.size) {
        buffer_append(out, message.size ? message : reason);
        if (location.size)
            buffer_format(out, " (field=%.*s)", SLICE_ARG(location));
        buffer_push(out, '\n');
    } else if (value->kind >= VALUE_LIST) {
        for (size_t i = 0; i < value->count; i++)
            append_row_errors(out, value_has_pairs(value) ? value_get_member(value, i)
                                                          : &value->items[i]);
    }
}

// Java keeps BigQuery's errors as JSON in a string.
static void append_message(Buffer *out, const Value *message) {
    CLEANUP(arena_free) Arena arena = {};
    CLEANUP(builder_free) ValueBuilder builder = {.arena = &arena};
    Value json;
    size_t start = out->size;
    append_row_errors(out, json_unfold(message, &builder, &json) ? &json : message);
    if (out->size == start)
        append_lines(out, message);
}

static void append_header(Buffer *out, ErrorParts parts) {
    buffer_append(out, get_text(parts.type));
    if (!parts.message)
        return;
    buffer_append(out, is_text(parts.type) ? S(": ") : S(""));
    append_message(out, parts.message);
}

// `frames` is the inside of Arrays.toString(exception.getStackTrace()).
static void append_java_frames(Buffer *out, Slice frames) {
    for (Slice frame; slice_split(&frames, ',', &frame);)
        buffer_format(out, "\n\tat %.*s", SLICE_ARG(slice_trim(frame)));
}

// A trace that has only frames gets the header that its language would print.
static Slice format_error(ErrorParts parts, Arena *arena) {
    CLEANUP(buffer_free) Buffer lines = {}, text = {};
    append_lines(&lines, parts.trace);
    Slice trace = slice_trim(buffer_view(&lines));
    if (slice_starts_with(trace, S("File \""))) {
        buffer_format(&text, "Traceback (most recent call last):\n  %.*s\n", SLICE_ARG(trace));
        append_header(&text, parts);
    } else if (slice_ends_with(trace, S(")]")) && slice_strip_prefix(&trace, S("["))) {
        append_header(&text, parts);
        append_java_frames(&text, slice_limit(trace, trace.size - 1));
    } else if (slice_contains(trace, S("\n"))) {
        buffer_append(&text, trace);
    } else {
        append_header(&text, parts);
        buffer_append(&text, text.size ? S("") : trace);
    }
    Slice error = slice_trim(buffer_view(&text));
    error = error.size ? arena_copy(arena, error) : (Slice){};
    return error;
}

static bool has_keys(const Value *record, const char *names) {
    for (Slice rest = make_slice(names), name; slice_split(&rest, ' ', &name);)
        if (!value_find(record, name))
            return false;
    return true;
}

// The records of Beam and of Google's templates, by their keys: a Row has no class name.
static bool is_known_envelope(const Value *record) {
    static const char *const key_sets[] = {
        "originalPayload errorMessage stacktrace", // FailsafeElement
        "record failure",                          // BadRecord
        "element msg stack",                       // Beam YAML
        "failed_row error_message",                // schema transforms, the Storage Write API
    };
    for (size_t i = 0; i < COUNT_OF(key_sets); i++)
        if (has_keys(record, key_sets[i]))
            return true;
    return record->kind == VALUE_OBJECT &&
           slice_ends_with(value_get_type(record), S("InsertError"));
}

static void enter_item(DeadLetter *letter, uint32_t index) {
    letter->payload_path[letter->payload_depth++] = index;
}

static bool parse_record(const Value *record, Arena *arena, DeadLetter *letter) {
    letter->error = format_error(find_error_parts(record, false), arena);
    uint32_t index = find_field(record, FIELD_PAYLOAD);
    if (index == NO_FIELD)
        return letter->error.size > 0;
    enter_item(letter, 2 * index + 1);
    const Value *payload = value_get_member(record, index);
    letter->is_payload_json = value_find(payload, S("humanReadableJsonRecord")) &&
                              (index = find_field(payload, FIELD_PAYLOAD)) != NO_FIELD;
    if (letter->is_payload_json)
        enter_item(letter, 2 * index + 1);
    return true;
}

static bool is_list(const Value *value, size_t count) {
    return value->kind == VALUE_LIST && value->count == count;
}

// with_exception_handling: (type, repr, lines of the traceback).
static bool is_python_error(const Value *error) {
    const Value *lines = is_list(error, 3) ? &error->items[2] : nullptr;
    return lines && lines->kind == VALUE_LIST && lines->count &&
           slice_contains(get_text(lines->items), S("Traceback ("));
}

static bool is_row_error_list(const Value *errors) {
    return errors->kind == VALUE_LIST && errors->count && has_keys(errors->items, "reason message");
}

// (input, error), or BigQuery's (destination, row, errors).
static bool parse_tuple(const Value *tuple, bool is_error_output, Arena *arena,
                        DeadLetter *letter) {
    const Value *error = &tuple->items[tuple->count - 1];
    ErrorParts parts = {};
    if (tuple->count == 3 && value_has_pairs(&tuple->items[1]))
        parts.message = is_error_output || is_row_error_list(error) ? error : nullptr;
    else if (tuple->count == 3)
        return false;
    else if (is_python_error(error))
        parts = (ErrorParts){.trace = &error->items[2], .message = &error->items[1]};
    else if (has_keys(error, "className message stackTrace")) // WithFailures
        parts = find_error_parts(error, true);
    else if (is_error_output)
        parts = is_text(error) ? (ErrorParts){.trace = error} : find_error_parts(error, false);
    letter->error = format_error(parts, arena);
    enter_item(letter, tuple->count - 2);
    return letter->error.size > 0;
}

bool dead_letter_parse(const Value *value, bool is_error_output, Arena *arena, DeadLetter *letter) {
    *letter = (DeadLetter){};
    if (is_list(value, 2) || is_list(value, 3))
        return parse_tuple(value, is_error_output, arena, letter);
    return value_has_pairs(value) && (is_error_output || is_known_envelope(value)) &&
           parse_record(value, arena, letter);
}

static Value remove_error_fields(const Value *record, ValueBuilder *builder) {
    uint32_t trace = find_field(record, FIELD_TRACE), type = find_field(record, FIELD_TYPE);
    uint32_t error = find_field(record, FIELD_ERROR);
    size_t mark = builder_get_mark(builder);
    for (uint32_t i = 0; i < record->count; i++)
        if (i != trace && i != type && i != error) {
            builder_push(builder, *value_get_key(record, i));
            builder_push(builder, *value_get_member(record, i));
        }
    return builder_close_map(builder, mark, record->shape);
}

Value dead_letter_get_payload(const DeadLetter *letter, const Value *value, ValueBuilder *builder) {
    if (!letter->payload_depth && value_has_pairs(value))
        return remove_error_fields(value, builder);
    // Redaction may have replaced a container on the path by a placeholder.
    for (size_t i = 0; i < letter->payload_depth && value->kind >= VALUE_LIST; i++)
        value = &value->items[letter->payload_path[i]];
    Value parsed;
    return letter->is_payload_json && is_text(value) &&
                   json_parse(get_text(value), JSON_PLAIN, builder, &parsed, nullptr)
               ? parsed
               : *value;
}

const Coder *dead_letter_get_payload_coder(const DeadLetter *letter, const Coder *coder) {
    coder = coder_get_value_coder(coder);
    if (!coder || letter->payload_depth != 1 ||
        (coder->kind != CODER_KV && coder->kind != CODER_ROW))
        return nullptr;
    size_t index = letter->payload_path[0] / (coder->kind == CODER_ROW ? 2 : 1);
    return index < coder->component_count ? coder->components[index] : nullptr;
}
