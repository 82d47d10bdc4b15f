// Finds the end of a printed element in free text. Java and Go escape nothing, so only the header
// delimits it.
#include "decode/container/framing.h"
#include "decode/repr/printed.h"

// Search bounds: a value may quote other panes, and a header ends within a few closing brackets of
// its pane.
#define MAX_PANE_COUNT 8
#define MAX_CLOSING_BRACKETS 6
#define MAX_WRAPPED_BYTES (4 * KIB)

static bool is_element(Arena *scratch, Slice text) {
    return get_element_traits(text, scratch, nullptr) & TRAITS_PRINTED;
}

static bool is_closing_bracket(char c) {
    return c == ')' || c == '}' || c == ']';
}

// Finds an element that begins at `start` and ends before the end of `line`.
static bool find_inner_end(Arena *scratch, const char *start, Slice line, Slice *element) {
    for (int panes = 0; panes < MAX_PANE_COUNT; panes++) {
        size_t at = slice_find(line, S("PaneInfo"));
        if (at == SLICE_NOT_FOUND && (at = slice_find(line, S("]:{"))) == SLICE_NOT_FOUND)
            return false;
        line = slice_skip(line, at + 1);
        for (size_t i = 0, closers = 0; i + 1 < line.size && closers < MAX_CLOSING_BRACKETS; i++) {
            if (!is_closing_bracket(line.data[i]))
                continue;
            closers++;
            *element = slice_from_range(start, line.data + i + 1);
            // Require a delimiter: before a quote, the element is inside a string of another
            // format.
            if (strchr("\t ,;|", line.data[i + 1]) && is_element(scratch, *element))
                return true;
        }
    }
    return false;
}

static bool find_element_end(Arena *scratch, const char *start, Slice line, Slice *element) {
    // A later column may quote the element, so the line's end is not reliable.
    bool has_columns = slice_contains(line, S("\t"));
    if (has_columns && find_inner_end(scratch, start, line, element) &&
        *slice_get_end(*element) == '\t')
        return true;
    line = slice_trim_end(line, is_space);
    *element = slice_from_range(start, slice_get_end(line));
    return is_element(scratch, *element) || find_inner_end(scratch, start, line, element);
}

bool find_element_in_line(Arena *scratch, Slice line, Slice *element) {
    return find_element_end(scratch, line.data, line, element);
}

static bool has_unclosed_brackets(Slice line) {
    ptrdiff_t depth = 0;
    for (size_t i = 0; i < line.size; i++)
        depth += (line.data[i] == '(' || line.data[i] == '<') -
                 (line.data[i] == ')' || line.data[i] == '>');
    return depth > 0;
}

Slice join_wrapped_lines(RecordTree *tree, Slice element) {
    Slice second = element, first;
    if (!slice_read_line(&second, &first) || second.size == 0 ||
        is_element(&tree->scratch, element))
        return element;
    return arena_format(&tree->decoded, "%.*s %.*s", SLICE_ARG(slice_trim(first)),
                        SLICE_ARG(slice_trim(second)));
}

ScanStatus find_element(Framer *framer, Slice text, Slice *element) {
    Arena *scratch = &framer->tree->scratch;
    Slice rest = text, line, own;
    if (!framer_consume_line(framer, &rest, &line))
        return SCAN_INCOMPLETE;
    if (find_element_end(scratch, text.data, line, element))
        return SCAN_FOUND;
    bool may_continue = starts_with_named_element(line) || has_unclosed_brackets(line);
    if (!may_continue || text.data < framer->no_end_until)
        return SCAN_NOT_FOUND;
    bool is_only_prefix = slice_trim(printed_strip_prefix(line)).size == 0;
    size_t panes = 0;
    for (bool is_second = true; framer_consume_line(framer, &rest, &line); is_second = false) {
        panes += slice_contains(line, S("PaneInfo"));
        if (panes > MAX_PANE_COUNT ||
            (!(is_second && is_only_prefix) && starts_with_element(line) &&
             find_element_in_line(scratch, line, &own))) {
            framer->no_end_until = line.data;
            return SCAN_NOT_FOUND;
        }
        if (find_element_end(scratch, text.data, line, element))
            return SCAN_FOUND;
        *element = slice_from_range(text.data, slice_get_end(line));
        if (is_second && element->size < MAX_WRAPPED_BYTES &&
            is_element(scratch, join_wrapped_lines(framer->tree, *element)))
            return SCAN_FOUND;
    }
    framer->no_end_until = slice_get_end(text);
    return framer->is_last ? SCAN_NOT_FOUND : SCAN_INCOMPLETE;
}
