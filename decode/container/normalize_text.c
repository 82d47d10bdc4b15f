// Undoes the changes that editors, spreadsheets, chats and web pages make to sample text.
#include "base/lookup.h"
#include "base/utf8.h"
#include "decode/container/layout.h"

// A CR is a line end only if an element header precedes it, since a value may contain CRs. A quoted
// cell may contain LFs.
static bool has_cr_lines(Slice head) {
    Slice line = get_first_line(head);
    size_t last = slice_contains(line, S("\r")) ? slice_find_last(line, S("\r")) : 0;
    Slice lines = slice_ends_with(head, S("\r")) ? head : slice_limit(line, last);
    return last && utf8_is_text(lines) && contains_element(lines);
}

// `space` is the suffix of an encoded no-break space.
static bool has_header_after_space(Slice head, Slice space) {
    for (size_t at; (at = slice_find(head, space)) != SLICE_NOT_FOUND;) {
        head = slice_skip(head, at + space.size);
        if (MATCHES_ANY(slice_starts_with, head, "PaneInfo(first:", "[@", "pane=PaneInfo",
                        "paneInfo=PaneInfo"))
            return true;
    }
    return false;
}

bool has_no_break_header(Slice text) {
    return has_header_after_space(text, S("\xa0")) || has_header_after_space(text, S("\\u00a0"));
}

static void normalize_saved_text(FileReader *reader) {
    InputStream *input = reader->input;
    if (!starts_as_text(input->window))
        return;
    if (has_cr_lines(slice_limit(input->window, HEAD_BYTES)))
        input_convert_line_ends(input);
    Slice rest = slice_limit(input->window, 64), line;
    size_t size = rest.size;
    if (slice_read_line(&rest, &line) && rest.size) {
        bool is_fence = slice_starts_with(line, S("```")) && !slice_contains(line, S(" "));
        if (is_fence || (line.size == strlen("sep=,") && slice_starts_with(line, S("sep="))))
            input_drop(input, size - rest.size);
        if (is_fence)
            input_omit_closing_fence(input);
    }
    // No-break spaces inside a value may be data, so they are not replaced.
    if (has_no_break_header(slice_limit(input->window, HEAD_BYTES)))
        report_warning_once(reader, WARNING_NO_BREAK_SPACES);
}

Slice read_normalized_head(FileReader *reader, bool is_text) {
    InputStream *input = reader->input;
    input_fill(input, HEAD_BYTES);
    if (slice_starts_with(input->window, S("\xef\xbb\xbf")))
        input_drop(input, 3);
    input_fill(input, HEAD_BYTES);
    Slice head = slice_limit(input->window, HEAD_BYTES);
    if (is_text && slice_contains(slice_trim(get_first_line(head)), S("\r")) &&
        !memchr(head.data, '\0', head.size))
        input_convert_line_ends(input);
    normalize_saved_text(reader);
    return slice_limit(input->window, HEAD_BYTES);
}

static bool consume_yaml_key(Slice *line, bool may_be_quoted) {
    Slice rest = *line;
    bool is_quoted = may_be_quoted && consume_byte(&rest, '"');
    Slice key = slice_consume_while(&rest, is_word_char);
    rest = slice_skip(rest, is_quoted);
    if (key.size == 0 || is_log_level(key) || !consume_byte(&rest, ':') ||
        (rest.size && !consume_byte(&rest, ' ')))
        return false;
    *line = rest;
    return true;
}

// A leading quote may also belong to a Go value, or to a string value that starts with a
// parenthesis.
static bool is_quoted_element(Slice text, bool is_in_list) {
    if (!(consume_byte(&text, '\'') || consume_byte(&text, '"')) || slice_ends_with(text, S("}]")))
        return false;
    return contains_element(text) || starts_with_named_element(text) ||
           (is_in_list && starts_with_element(text));
}

bool is_yaml_of_elements(Slice head) {
    bool has_begun = false, is_in_list = false, is_yaml = false;
    Slice rest = starts_as_text(head) ? head : (Slice){};
    for (Slice line; !is_yaml && slice_read_line(&rest, &line);) {
        Slice value = slice_trim(line);
        if (value.size == 0 || value.data[0] == '#' || slice_starts_with(value, S("---")))
            continue;
        bool is_item = slice_strip_prefix(&value, S("- "));
        bool is_entry = consume_yaml_key(&value, is_item || is_in_list);
        if (!has_begun && !is_item && !is_entry)
            return false;
        has_begun = true;
        is_in_list |= is_item && is_entry;
        is_yaml = is_item || is_entry ? equals_any_word(value, "| |- > >-") ||
                                            slice_starts_with(value, S("!!binary")) ||
                                            is_quoted_element(value, is_in_list)
                                      : is_in_list && slice_starts_with(line, S("    "));
    }
    return is_yaml && find_element_marker(head) != SLICE_NOT_FOUND;
}
