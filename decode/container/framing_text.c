// Text framings: JSON values, protobuf text format, and one structure per line or paragraph.
#include "base/number.h"
#include "base/unescape.h"
#include "decode/container/framing.h"

#define MAX_PROBED_LINES 16

bool framer_consume_line(const Framer *framer, Slice *rest, Slice *line) {
    if (!slice_read_line(rest, line))
        return false;
    return framer->is_last || rest->size || rest->data[-1] == '\n';
}

static SchemaPath *get_record_path(Framer *framer) {
    return get_step_path(framer->tree, framer->tree->root, STEP_RECORD);
}

static bool starts_with_record(Slice line, Slice opening) {
    // The corrupt record may be an array among objects.
    return slice_starts_with(line, opening) ||
           (slice_strip_suffix(&opening, S("[")) && slice_strip_prefix(&line, opening) &&
            slice_starts_with(line, S("{")));
}

// After a parse error at `failure`, advances `rest` to the next line with the same indentation and
// first character as `record`.
static ParseStatus skip_to_next_record(Framer *framer, Slice record, const char *failure,
                                       Slice *rest) {
    const char *line = record.data;
    while (line > framer->start && (line[-1] == ' ' || line[-1] == '\t'))
        line--;
    *rest = (Slice){};
    if (line == framer->start || line[-1] == '\n') {
        Slice opening = slice_from_range(line, record.data + 1), skipped;
        while (failure > record.data && failure[-1] != '\n')
            failure--;
        Slice later = slice_from_range(failure, slice_get_end(record));
        if (failure == record.data)
            slice_split(&later, '\n', &skipped);
        while (later.size && !starts_with_record(later, opening))
            slice_split(&later, '\n', &skipped);
        if (later.size == 0 && !framer->is_last)
            return PARSED_TRUNCATED;
        *rest = later;
    }
    return PARSED_CORRUPT;
}

// RFC 7464 starts each value with a record separator, and some writers end it with a NUL.
static bool is_json_filler(char c) {
    return is_space(c) || c == ',' || c == '\x1e' || c == '\0';
}

static ParseStatus consume_json(Framer *framer, Slice *rest) {
    Slice record = *rest;
    // Stops short of a line's indentation, which skip_to_next_record needs to see.
    if (record.data[0] == '\n' || record.data[0] == ',' || record.data[0] == ']') {
        *rest = slice_skip(record, 1);
        return PARSED_COMPLETE;
    }
    slice_consume_while(&record, is_json_filler);
    *rest = record;
    if (record.size == 0 || record.data[0] == ']')
        return PARSED_COMPLETE;
    ParseStatus parsed = parse_json_value(framer->tree, get_record_path(framer), rest);
    return parsed == PARSED_CORRUPT ? skip_to_next_record(framer, record, rest->data, rest)
                                    : parsed;
}

// Whether the array that starts the text ends within it.
static bool is_array_complete(Slice text) {
    size_t depth = 0;
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        if (c == '"')
            i = (size_t)(find_closing_quote(text.data + i + 1, slice_get_end(text), '"') -
                         text.data);
        else if (c == '[')
            depth++;
        else if (c == ']' && --depth == 0)
            return true;
    }
    return false;
}

static bool probe_json(Framer *framer, Slice head) {
    Slice rest = head, title;
    // The first line may be a title that names the format.
    if (slice_read_line(&rest, &title) && title.size < 80 && !slice_contains(title, S("\"")) &&
        !slice_contains(title, S("[")) && !slice_contains(title, S("{")) &&
        slice_starts_with(rest, S("{\"")) &&
        match_pcollection_id(framer->tree->hints, title) == ID_NO_MATCH) {
        framer->preamble += head.size - rest.size;
        return true;
    }
    rest = head;
    slice_consume_while(&rest, is_json_filler);
    if (rest.size == 0 || (rest.data[0] != '{' && rest.data[0] != '[' && rest.data[0] != '"'))
        return false;
    // A row of CSV starts with a quote too.
    Slice line = get_first_line(rest);
    if (rest.data[0] == '"') {
        RecordTree *tree = framer->tree;
        ParseStatus parsed = parse_json_value(tree, get_record_path(framer), &line);
        return parsed == PARSED_COMPLETE ? slice_trim(line).size == 0 : !framer->is_last;
    }
    // A long array is read item by item.
    if (rest.data[0] == '[' && !framer->is_last && !is_array_complete(rest))
        framer->preamble += head.size - rest.size + 1;
    return true;
}

static ParseStatus add_text_record(Framer *framer, Slice text, bool is_complete) {
    text = slice_trim(text);
    if (text.size && text.data[0] != '#' && is_complete)
        add_string(framer->tree, get_record_path(framer), text, false);
    return is_complete ? PARSED_COMPLETE : PARSED_TRUNCATED;
}

static bool is_valid_structure(const TreeNode *node) {
    if (node->is_opened && node[1].path->step == STEP_DECODED)
        return is_valid_structure(node + 1);
    return node->is_opened ? !node->is_corrupt
                           : node->path->step == STEP_DECODED && starts_as_text(node->text);
}

static ParseStatus consume_structured_line(Framer *framer, Slice *rest) {
    RecordTree *tree = framer->tree;
    size_t first = tree->nodes.count;
    Slice line;
    bool is_complete = framer_consume_line(framer, rest, &line);
    ParseStatus parsed = add_text_record(framer, line, is_complete);
    if (slice_get_end(line) != rest->data || tree->nodes.count == first ||
        is_valid_structure(&tree->nodes.items[first]))
        return parsed;
    // The file ends within the line.
    tree->nodes.count = first;
    add_string(tree, get_record_path(framer), line, true);
    return PARSED_TRUNCATED;
}

static bool is_paragraph_end(Slice line) {
    return slice_trim(line).size == 0 || slice_starts_with(line, S("---"));
}

static ParseStatus consume_paragraph(Framer *framer, Slice *rest) {
    const char *start = rest->data;
    for (Slice line; framer_consume_line(framer, rest, &line);)
        if (is_paragraph_end(line))
            return add_text_record(framer, slice_from_range(start, line.data), true);
    return add_text_record(framer, slice_from_range(start, rest->data), framer->is_last);
}

// Whether most of the first records parse as structures, and not as single fields of a longer one.
static bool has_structured_records(Framer *framer, Slice head, size_t min_record_count) {
    RecordTree *tree = framer->tree;
    size_t records = 0, opened = 0, nested = 0;
    while (head.size && records < MAX_PROBED_LINES) {
        tree_start_batch(tree, nullptr, 0);
        framer->framing->consume(framer, &head);
        if (tree->nodes.count == 1)
            continue;
        const TreeNode *record = &tree->nodes.items[1];
        records++;
        opened += record->is_opened && !record->is_corrupt;
        nested += record->is_opened &&
                  (record->descendants > record[1].descendants + 1 ||
                   record[1].kind >= NODE_OBJECT || record[1].path->step == STEP_DECODED);
    }
    return records >= min_record_count && opened * 4 >= records * 3 && nested * 2 >= records;
}

static bool probe_lines(Framer *framer, Slice head) {
    Framer trial = *framer;
    // A line that is longer than `head` is classified by its start.
    trial.is_last |= get_first_line(head).size == head.size;
    return has_structured_records(&trial, head, 1);
}

static bool probe_paragraphs(Framer *framer, Slice head) {
    return starts_with_text_field(head) && has_structured_records(framer, head, 2);
}

static bool probe_text_fields(Framer *, Slice head) {
    slice_skip_space(&head);
    return starts_with_text_field(head);
}

static ParseStatus consume_text_field(Framer *framer, Slice *rest) {
    skip_text_filler(rest);
    if (rest->size == 0)
        return framer->is_last ? PARSED_COMPLETE : PARSED_TRUNCATED;
    Slice field = *rest;
    ParseStatus parsed = parse_text_field(framer->tree, framer->tree->root, rest);
    if (parsed == PARSED_CORRUPT)
        return skip_to_next_record(framer, field, rest->data, rest);
    return rest->size == 0 && !framer->is_last ? PARSED_TRUNCATED : parsed;
}

// Base64 wrapped at 64 or 76 columns.
static bool probe_base64_file(Framer *, Slice head) {
    Slice first, second;
    return slice_read_line(&head, &first) && (first.size == 64 || first.size == 76) &&
           !slice_contains(first, S("=")) && slice_read_line(&head, &second) &&
           (second.size == first.size || slice_trim(head).size == 0);
}

static ParseStatus consume_base64_file(Framer *framer, Slice *rest) {
    Slice text = *rest;
    *rest = slice_skip(text, text.size);
    size_t last_line = slice_trim(slice_skip(text, slice_find_last(text, S("\n")) + 1)).size;
    if (!framer->is_last || last_line % 4 == 0 || slice_ends_with(text, S("=")))
        return add_text_record(framer, text, framer->is_last);
    add_string(framer->tree, get_record_path(framer), text, true);
    return PARSED_TRUNCATED;
}

// A length in decimal, then a line end, a colon or a space, then the record.
static ParseStatus consume_counted(Framer *framer, Slice *rest) {
    size_t digits = 0;
    while (digits < rest->size && digits < 10 && is_digit(rest->data[digits]))
        digits++;
    Slice record = slice_skip(*rest, digits);
    int64_t size;
    if (digits == 0 && (consume_byte(rest, '\n') || consume_byte(rest, ',')))
        return PARSED_COMPLETE;
    if (!parse_int64(slice_limit(*rest, digits), &size) ||
        !(consume_byte(&record, '\n') || consume_byte(&record, ':') ||
          consume_byte(&record, ' '))) {
        *rest = record.size ? (Slice){} : record;
        return get_failure_status(record);
    }
    size_t overhead = rest->size - record.size;
    *rest = record;
    return add_counted_record(framer, rest, (uint64_t)size, overhead);
}

static bool probe_counted(Framer *framer, Slice head) {
    return is_digit(head.data[0]) && consume_counted(framer, &head) == PARSED_COMPLETE &&
           framer->truncated_size > 24 &&
           (head.size == 0 || is_digit(head.data[0]) || strchr("\n,", head.data[0]));
}

static bool probe_plain_text(Framer *, Slice head) {
    return head.size > 0;
}

const Framing text_framings[] = {
    {"json", probe_json, consume_json, .is_text = true},
    {"counted", probe_counted, consume_counted, .is_text = true},
    {"whole", probe_base64_file, consume_base64_file, .is_text = true, .has_alternatives = true},
    {"lines", probe_lines, consume_structured_line, .is_text = true},
    {"paragraphs", probe_paragraphs, consume_paragraph, .is_text = true},
    {"textproto", probe_text_fields, consume_text_field, .is_text = true, .is_document = true},
    {"columns", probe_columns, consume_row, .is_text = true, .has_alternatives = true},
    {"text", probe_plain_text, consume_plain_entry, .is_text = true},
    {},
};
