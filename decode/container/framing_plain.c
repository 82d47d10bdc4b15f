// The free-text framing: elements with optional line prefixes, headings, labelled lines and traces.
#include "decode/container/framing.h"
#include "decode/repr/printed.h"

#define MAX_PREFIX_BYTES KIB
#define MAX_START_CANDIDATES 8
#define MAX_LABEL_BYTES 32

typedef struct {
    Framer *framer;
    RecordTree *tree;
    SchemaPath *record;
} PlainEntry;

static void add_field(const PlainEntry *entry, Slice name, Slice text) {
    add_string(entry->tree, get_named_path(entry->tree, entry->record, name), text, false);
}

static bool is_separator(char c) {
    return is_space(c) || is_one_of(c, "|,;:=#*->[]");
}

static Slice strip_separators(Slice text) {
    slice_consume_while(&text, is_separator);
    return slice_trim_end(text, is_separator);
}

// Consumes "name: " or "name=" at the start of `text`.
static bool consume_label(Slice *text, Slice *label) {
    size_t size = 0;
    while (size < text->size && size < MAX_LABEL_BYTES &&
           (is_letter(text->data[size]) || text->data[size] == '_' ||
            (size && (is_digit(text->data[size]) || text->data[size] == ' '))))
        size++;
    Slice rest = slice_skip(*text, size);
    if (size == 0 || !(slice_strip_prefix(&rest, S(": ")) || consume_byte(&rest, '=') ||
                       (rest.size == 1 && consume_byte(&rest, ':'))))
        return false;
    *label = slice_limit(*text, size);
    *text = rest;
    return true;
}

static bool is_pcollection(const PlainEntry *entry, Slice text) {
    return is_go_pcollection(text) || match_pcollection_id(entry->tree->hints, text) != ID_NO_MATCH;
}

// A date and time separated by a space count as one word.
static Slice consume_word(Slice *rest) {
    slice_skip_space(rest);
    size_t size = 0;
    while (size < rest->size &&
           (!is_space(rest->data[size]) ||
            (size == 10 && rest->size > 18 && rest->data[4] == '-' && rest->data[13] == ':')))
        size++;
    return slice_consume(rest, size);
}

// Adds each word of `text` as a field, numbered from `number`. A known id stays one field even if
// it has spaces.
static void add_words(const PlainEntry *entry, Slice text, uint32_t number) {
    for (Slice label = {}; (text = strip_separators(text)).size;) {
        bool is_one_id = match_pcollection_id(entry->tree->hints, text) == ID_KNOWN;
        Slice word = is_one_id ? text : consume_word(&text), own_label;
        if (is_one_id)
            text.size = 0;
        if (!is_pcollection(entry, strip_separators(word)) && consume_label(&word, &own_label))
            label = own_label;
        if ((word = strip_separators(word)).size == 0)
            continue;
        if (label.data)
            add_field(entry, label, word);
        else
            add_string(entry->tree, get_numbered_path(entry->tree, entry->record, number++), word,
                       false);
        label = (Slice){};
    }
}

// A Go element has no start delimiter, so it starts after the last word that is certainly metadata.
static size_t measure_known_prefix(const PlainEntry *entry, Slice line) {
    Slice rest = line, label;
    if (consume_label(&rest, &label) && equals_any_word(label, "element sample value input"))
        return line.size - rest.size;
    size_t size = 0;
    Micros time;
    for (rest = line; rest.size;) {
        Slice word = strip_separators(consume_word(&rest)), value = word;
        bool is_labelled = !is_pcollection(entry, word) && consume_label(&value, &label);
        if (is_labelled && size && equals_any_word(label, "element sample value input"))
            return (size_t)(value.data - line.data);
        // A line that is only "n2 [@…]" is an element whose value is n2.
        if (slice_starts_with(rest, S(" [@")))
            break;
        const ContainerHints *hints = entry->tree->hints;
        bool is_time = parse_sample_time(value, &time);
        bool is_sample_time = (is_time || parse_epoch(value, &time)) &&
                              hints->job_start_time != TIME_UNKNOWN &&
                              is_in_job_lifetime(hints, time);
        // A number or log level without a PCollection id may be the start of the value.
        if (is_pcollection(entry, value) || (is_time && (is_sample_time || size)) ||
            (is_sample_time && size))
            size = line.size - slice_skip(rest, 1).size;
        else if (!is_time && !is_sample_time && !is_log_level(word) && !(size && word.size == 0))
            break;
    }
    return size;
}

// Finds an element that starts in `line`.
static ScanStatus find_element_start(const PlainEntry *entry, Slice line, Slice rest,
                                     Slice *element) {
    int candidate_count = 0;
    for (size_t at = 0;
         at < MIN_OF(line.size, MAX_PREFIX_BYTES) && candidate_count < MAX_START_CANDIDATES; at++) {
        Slice text = slice_skip(rest, at);
        if ((at && !is_separator(line.data[at - 1])) || !starts_with_element(text))
            continue;
        candidate_count++;
        ScanStatus status = find_element(entry->framer, text, element);
        // A parenthesis inside a Go value does not start an element.
        if (status == SCAN_FOUND && text.data[0] == '(' && slice_ends_with(*element, S("]")))
            return SCAN_NOT_FOUND;
        if (status != SCAN_NOT_FOUND)
            return status;
        if (has_failure_prefix(text)) {
            *element = slice_skip(line, at);
            return SCAN_FOUND;
        }
    }
    return SCAN_NOT_FOUND;
}

// Whether `line` cannot continue a value from an earlier line.
static bool starts_new_entry(const PlainEntry *entry, Slice line) {
    Slice element;
    return line.size && (starts_with_named_element(line) || measure_known_prefix(entry, line) > 0 ||
                         is_pcollection(entry, strip_separators(line)) ||
                         (starts_with_element(line) &&
                          find_element_in_line(&entry->tree->scratch, line, &element)));
}

// Finds a Go element, whose value may span lines.
static ScanStatus find_go_element(const PlainEntry *entry, Slice text, Slice *element) {
    Framer *framer = entry->framer;
    Slice rest = text, line;
    for (bool is_first = true; framer_consume_line(framer, &rest, &line); is_first = false) {
        if (!is_first && (text.data < framer->standalone_until || starts_new_entry(entry, line))) {
            framer->standalone_until = MAX_OF(framer->standalone_until, line.data);
            return SCAN_NOT_FOUND;
        }
        if (slice_contains(line, S("[@")) &&
            find_element_in_line(&entry->tree->scratch, line, element)) {
            *element = slice_from_range(text.data, slice_get_end(*element));
            return SCAN_FOUND;
        }
    }
    // Do not buffer an entire file of bare values while searching for a header.
    if (!framer->is_last && text.data > framer->start)
        return SCAN_INCOMPLETE;
    framer->standalone_until = slice_get_end(text);
    return SCAN_NOT_FOUND;
}

// A trace continues with lines that are indented, name an exception or link two tracebacks.
static bool consume_trace(const PlainEntry *entry, Slice *rest, Slice *trace) {
    Slice later = *rest, line;
    const char *end = slice_get_end(*trace);
    bool in_frames = false, expects_trace = false;
    while (framer_consume_line(entry->framer, &later, &line)) {
        if (line.size == 0)
            continue;
        if (starts_new_entry(entry, slice_trim(line)))
            break;
        bool joins = slice_starts_with(line, S("During handling of")) ||
                     slice_starts_with(line, S("The above exception"));
        bool is_indented = is_space(line.data[0]);
        bool ends_python = in_frames && slice_starts_with(*trace, S("Traceback"));
        if (!joins && !is_indented && !ends_python && !expects_trace &&
            !slice_starts_with(line, S("Caused by: ")) &&
            !slice_starts_with(line, S("goroutine ")) &&
            !(line.data - end <= 2 && match_error_text(line) > ERROR_WORDS))
            break;
        in_frames = is_indented;
        expects_trace = joins;
        end = slice_get_end(line);
        *rest = later;
    }
    *trace = slice_from_range(trace->data, end);
    return later.size > 0 || entry->framer->is_last;
}

// If the last word of `prefix` is a label, it becomes the name of the element's field.
static void add_element(const PlainEntry *entry, Slice prefix, Slice element) {
    Slice name = S("element"), words = slice_trim(prefix);
    size_t space = slice_find_last(words, S(" "));
    Slice last = slice_skip(words, space == SLICE_NOT_FOUND ? 0 : space + 1), label, after = last;
    if (consume_label(&after, &label) && after.size == 0 && !has_digit(label)) {
        name = label;
        words.size -= last.size;
    }
    add_words(entry, words, 1);
    add_field(entry, name, element);
}

static bool add_trace(const PlainEntry *entry, Slice first_line, Slice *rest) {
    if (!consume_trace(entry, rest, &first_line))
        return false;
    add_field(entry, S("error"), first_line);
    return true;
}

static bool add_element_line(const PlainEntry *entry, Slice *rest, Slice element) {
    Slice prefix = slice_from_range(rest->data, element.data), tail = {};
    *rest = slice_skip(*rest, prefix.size + element.size);
    if (!framer_consume_line(entry->framer, rest, &tail) && !entry->framer->is_last)
        return false;
    add_element(entry, prefix, join_wrapped_lines(entry->tree, element));
    slice_consume_while(&tail, is_separator);
    if (match_error_text(tail) > ERROR_WORDS)
        return add_trace(entry, tail, rest);
    add_words(entry, tail, 100);
    return true;
}

static bool is_heading(const PlainEntry *entry, Slice line) {
    return line.data[0] == '#' || slice_starts_with(line, S("==")) ||
           slice_starts_with(line, S("--")) || is_pcollection(entry, strip_separators(line)) ||
           (line.data[0] == '[' && slice_ends_with(line, S("]")) && is_letter(line.data[1]) &&
            !slice_contains(line, S(" ")));
}

// Returns false if the entry may continue past the available bytes.
static bool add_entry(const PlainEntry *entry, Slice *rest) {
    Slice text = *rest, line, element, label;
    if (!framer_consume_line(entry->framer, rest, &line))
        return false;
    Slice trimmed = slice_trim(line), value = trimmed;
    if (trimmed.size == 0)
        return true;
    bool is_labelled = consume_label(&value, &label);
    bool is_error =
        !starts_with_element(trimmed) && !slice_ends_with(line, S("}]")) &&
        (match_error_text(trimmed) > ERROR_CLASS || match_error_text(value) > ERROR_CLASS);
    ScanStatus status = find_element_start(entry, line, text, &element);
    if (is_error && !(status == SCAN_FOUND &&
                      (has_failure_prefix(element) ||
                       match_error_text(slice_from_range(line.data, element.data)) <= ERROR_CLASS)))
        return add_trace(entry, match_error_text(value) > ERROR_CLASS ? value : trimmed, rest);
    size_t prefix = status == SCAN_NOT_FOUND ? measure_known_prefix(entry, line) : 0;
    bool is_field = prefix == 0 && is_labelled && !slice_contains(line, S("[@"));
    if (status == SCAN_NOT_FOUND && !slice_contains(line, S("[@")) && is_heading(entry, trimmed)) {
        add_words(entry, trimmed, 200);
        return true;
    }
    if (status == SCAN_NOT_FOUND && !is_field)
        status = find_go_element(entry, slice_skip(text, prefix), &element);
    if (status == SCAN_FOUND) {
        *rest = text;
        return add_element_line(entry, rest, element);
    }
    entry->framer->bare_count += !is_field;
    if (is_field)
        add_field(entry, label, slice_trim(value));
    else
        add_element(entry, slice_limit(line, prefix), slice_skip(line, prefix));
    return status == SCAN_NOT_FOUND;
}

// A last value without a header or a line end is truncated, unless the file has other bare values.
static bool ends_in_truncated_element(Framer *framer, Slice rest) {
    RecordTree *tree = framer->tree;
    const TreeNode *last = &VEC_LAST(tree->nodes);
    while (last->path->depth > 2)
        last--;
    if (rest.size || last->kind != NODE_STRING || slice_get_end(last->text) != rest.data ||
        !slice_equal(last->path->name, S("element")) ||
        get_element_traits(last->text, &tree->scratch, nullptr) & TRAITS_PRINTED)
        return false;
    Slice value = printed_strip_prefix(last->text);
    return starts_with_element(value) || (value.size == last->text.size && framer->bare_count < 2);
}

ParseStatus consume_plain_entry(Framer *framer, Slice *rest) {
    RecordTree *tree = framer->tree;
    PlainEntry entry = {framer, tree, get_step_path(tree, tree->root, STEP_RECORD)};
    size_t index = tree_add_node(tree, entry.record, NODE_OBJECT, (Slice){});
    bool is_complete = add_entry(&entry, rest) && !ends_in_truncated_element(framer, *rest);
    if (tree_close_node(tree, index, !is_complete)->descendants == 0)
        tree->nodes.count = index;
    for (size_t i = index; i < tree->nodes.count && !is_complete; i++)
        tree->nodes.items[i].is_truncated = true;
    return is_complete ? PARSED_COMPLETE : PARSED_TRUNCATED;
}
