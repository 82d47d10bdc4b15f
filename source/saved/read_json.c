// JSON as an array, as JSON Lines or as API replies. Records are parsed one at a time.
#include "decode/value/json.h"
#include "source/saved/text.h"

// The longest partial token, such as "-Infinit". An error within this distance of the window's end
// may be a truncation.
constexpr size_t MAX_PARTIAL_TOKEN_BYTES = 9;

static bool is_separator(char c) {
    return is_space(c) || c == ',' || c == '[' || c == ']';
}

static Slice skip_separators(Slice text) {
    while (text.size && is_separator(*text.data))
        text = slice_skip(text, 1);
    return text;
}

static bool is_saved_json(SavedReader *reader, Slice head) {
    static LazyRegex known_key = {
        .source =
            "\"(?:logName|insertId|textPayload|jsonPayload|messageText|messageImportance|"
            "sdkPipelineOptions)\"\\s*:|\"(?:currentState|type)\"\\s*:\\s*\"JOB_(?:STATE|TYPE)_"};
    Slice rest = skip_separators(head);
    if (!slice_starts_with(rest, S("{")))
        return false;
    Value record;
    return json_consume(&rest, JSON_PLAIN, &reader->builder, &record)
               ? is_saved_record(&record)
               : saved_find_regex(reader, &known_key, head, nullptr);
}

// Returns the next byte that is no space or comma, or 0 at the end of the file.
static char peek_token(InputStream *input) {
    while (input_fill(input, 1) && (is_space(*input->window.data) || *input->window.data == ','))
        input_drop(input, 1);
    return input->window.size ? *input->window.data : '\0';
}

// Parses the value at the start of the window, and drops nothing.
static bool parse_value(SavedReader *reader, Value *value, Slice *json, bool *is_truncated) {
    InputStream *input = reader->input;
    do {
        Slice rest = input->window;
        saved_reset_record(reader);
        bool is_parsed = json_consume(&rest, JSON_PLAIN, &reader->builder, value);
        *json = slice_limit(input->window, input->window.size - rest.size);
        *is_truncated =
            !is_parsed && rest.size < MAX_PARTIAL_TOKEN_BYTES && !slice_contains(rest, S("}"));
        if (!*is_truncated)
            return is_parsed;
    } while (saved_grow_window(reader));
    return false;
}

// Drops lines up to the next one that opens an object with the indent of the first record.
static void skip_to_next_record(SavedReader *reader, size_t indent) {
    InputStream *input = reader->input;
    for (Slice line; saved_read_line(reader, &line) && input_fill(input, indent + 1);)
        if (input->window.data[indent] == '{' &&
            !slice_trim(slice_limit(input->window, indent)).size)
            return;
}

// If the window starts with an API reply's list, drops the text before the list. Parsed as one
// record, a truncated reply would be lost entirely.
static SavedList *enter_reply(SavedReader *reader) {
    static LazyRegex opening = {.source = "^\\{\\s*\"\\K\\w+(?=\"\\s*:\\s*\\[)"};
    InputStream *input = reader->input;
    Slice key;
    input_fill(input, KIB);
    if (!saved_find_regex(reader, &opening, slice_limit(input->window, KIB), &key))
        return nullptr;
    SavedList *list = saved_find_reply_list(reader->job, key);
    if (list) {
        list->is_present = true;
        input_drop(input, slice_find(input->window, S("[")));
    }
    return list;
}

// Reads the members that follow a reply's list.
static bool leave_reply(SavedReader *reader, SavedList *list) {
    InputStream *input = reader->input;
    Value parts[2];
    while (peek_token(input) == '"') {
        for (size_t i = 0; i < COUNT_OF(parts); i++) {
            Slice json;
            bool is_truncated;
            if (!parse_value(reader, &parts[i], &json, &is_truncated))
                return false;
            parts[i] = value_copy(&reader->job->arena, &parts[i]);
            input_drop(input, json.size);
            if (i == 0 && (peek_token(input) != ':' || !input_skip(input, 1)))
                return false;
        }
        saved_keep_reply_member(list, value_get_chars(&parts[0]), &parts[1]);
    }
    return peek_token(input) == '}' && input_skip(input, 1);
}

static size_t measure_indent(Slice text) {
    Slice before = slice_limit(text, text.size - skip_separators(text).size);
    size_t line_end = slice_find_last(before, S("\n"));
    return line_end == SLICE_NOT_FOUND ? 0 : before.size - line_end - 1;
}

static void read_json(SavedReader *reader) {
    InputStream *input = reader->input;
    SavedList *reply = nullptr;
    size_t indent = measure_indent(input->window), unknown_count = 0;
    bool is_in_array = false, may_be_reply = true, is_truncated = false;
    while (!is_truncated && (peek_token(input) || input->window.size)) {
        char token = *input->window.data;
        Value record;
        Slice json;
        if (token == '[' || token == ']') {
            input_drop(input, 1);
            is_in_array = token == '[';
            if (!is_in_array && reply) {
                is_truncated = !leave_reply(reader, reply);
                reply = nullptr;
            }
        } else if (may_be_reply && !is_in_array && (reply = enter_reply(reader))) {
            indent = measure_indent(input->window);
        } else if (token == '{' && parse_value(reader, &record, &json, &is_truncated)) {
            may_be_reply = reply != nullptr;
            unknown_count += !saved_add_record(reader, &record, json);
            input_drop(input, json.size);
            unknown_count += saved_read_json_records(reader);
        } else if (!is_truncated) {
            saved_report_error(reader, ERROR_CORRUPT, "the record at byte %llu is not valid JSON",
                               (unsigned long long)input->offset);
            skip_to_next_record(reader, indent);
            is_in_array &= input->window.size > indent;
        }
    }
    if (is_truncated || is_in_array)
        saved_report_error(reader, ERROR_CORRUPT,
                           "the JSON is truncated; nothing after byte %llu is read",
                           (unsigned long long)input->offset);
    if (unknown_count)
        saved_report_error(reader, ERROR_CORRUPT,
                           "%zu of its records are neither log entries nor messages",
                           unknown_count);
}

const SavedFormat saved_json_format = {is_saved_json, read_json};
