// Rows delimited by tabs, commas, bars or semicolons, with CSV quoting or none.
#include "base/unescape.h"
#include "decode/container/framing.h"

#define MAX_PROBED_ROWS 8
#define MAX_COLUMN_COUNT 256

typedef struct {
    Slice cells[MAX_COLUMN_COUNT];
    size_t count;
    bool has_quoted;
} DelimitedRow;

static bool is_cell_end(const Framer *framer, Slice rest) {
    return rest.size == 0 || rest.data[0] == framer->delimiter || rest.data[0] == '\n' ||
           rest.data[0] == '\r';
}

static ScanStatus consume_quoted_cell(Framer *framer, Slice *rest, Slice *cell) {
    RecordTree *tree = framer->tree;
    Slice after = slice_skip(*rest, 1);
    tree->decoding.size = 0;
    for (;;) {
        size_t quote = slice_find(after, S("\""));
        if (quote == SLICE_NOT_FOUND)
            return SCAN_INCOMPLETE;
        buffer_append(&tree->decoding, slice_limit(after, quote));
        after = slice_skip(after, quote + 1);
        if (!consume_byte(&after, '"'))
            break;
        buffer_push(&tree->decoding, '"');
    }
    if (!is_cell_end(framer, after))
        return SCAN_NOT_FOUND;
    *cell = arena_copy(&tree->decoded, buffer_view(&tree->decoding));
    *rest = after;
    return SCAN_FOUND;
}

// A continuation line of a trace, or of a value in the last column, lacks the first column.
static bool is_cell_continuation(const Framer *framer, Slice line) {
    size_t first = slice_find(line, (Slice){&framer->delimiter, 1});
    return first == SLICE_NOT_FOUND || is_space(line.data[0]) ||
           match_error_text(slice_limit(line, first)) > ERROR_WORDS;
}

static ScanStatus consume_last_cell(Framer *framer, Slice *rest, Slice *cell) {
    Slice later = *rest, line, element;
    if (!framer_consume_line(framer, &later, cell))
        return SCAN_INCOMPLETE;
    bool is_error = match_error_text(*cell) > ERROR_CLASS;
    const char *end = slice_get_end(*cell);
    if (is_error || (cell->data >= framer->no_end_until &&
                     !find_element_in_line(&framer->tree->scratch, *cell, &element))) {
        bool continues = true;
        while (continues && framer_consume_line(framer, &later, &line) &&
               (continues = is_cell_continuation(framer, line))) {
            bool closes = !is_error && find_element_in_line(&framer->tree->scratch, line, &element);
            end = closes || (is_error && line.size) ? slice_get_end(line) : end;
            continues = !closes;
        }
        if (continues && !framer->is_last)
            return SCAN_INCOMPLETE;
        framer->no_end_until = end == slice_get_end(*cell) && later.size ? line.data : later.data;
    }
    *cell = slice_from_range(cell->data, end);
    *rest = slice_skip(*rest, cell->size);
    return SCAN_FOUND;
}

static ScanStatus consume_cell(Framer *framer, Slice *rest, DelimitedRow *row) {
    Slice *cell = &row->cells[row->count++];
    while (framer->delimiter != '\t' && consume_byte(rest, ' '))
        continue;
    ScanStatus status = SCAN_NOT_FOUND;
    if (slice_starts_with(*rest, S("\""))) {
        status = consume_quoted_cell(framer, rest, cell);
        row->has_quoted |= status == SCAN_FOUND;
    } else if (starts_with_element(*rest) &&
               (status = find_element(framer, *rest, cell)) == SCAN_FOUND) {
        *rest = slice_skip(*rest, cell->size);
        while (consume_byte(rest, ' '))
            continue;
    }
    if (status != SCAN_NOT_FOUND)
        return status;
    size_t size = 0;
    while (!is_cell_end(framer, slice_skip(*rest, size)))
        size++;
    *cell = slice_limit(*rest, size);
    bool is_last = row->count == framer->column_count ||
                   (row->count > 1 && slice_starts_with(*cell, S("Traceback ("))) ||
                   row->count == MAX_COLUMN_COUNT;
    if (is_last && size && (framer->delimiter != '\t' || size == get_first_line(*rest).size))
        return consume_last_cell(framer, rest, cell);
    *rest = slice_skip(*rest, size);
    if (framer->delimiter == '|')
        *cell = slice_trim(*cell);
    return SCAN_FOUND;
}

static size_t count_filled_cells(const DelimitedRow *row) {
    size_t filled = 0;
    for (size_t i = 0; i < row->count; i++)
        filled += row->cells[i].size > 0;
    return filled;
}

// Sets `row->count` to 0 for a blank line, a comment or a row of empty cells.
static ParseStatus split_row(Framer *framer, Slice *rest, DelimitedRow *row) {
    Slice line;
    row->count = 0;
    row->has_quoted = false;
    if (rest->data[0] != '#' && rest->data[0] != '\n' && rest->data[0] != '\r') {
        do {
            if (consume_cell(framer, rest, row) == SCAN_INCOMPLETE)
                return PARSED_TRUNCATED;
        } while (row->count < MAX_COLUMN_COUNT && consume_byte(rest, framer->delimiter));
    }
    if (count_filled_cells(row) == 0)
        row->count = 0;
    return framer_consume_line(framer, rest, &line) || framer->is_last ? PARSED_COMPLETE
                                                                       : PARSED_TRUNCATED;
}

// A trace may follow the row of its element, outside any column.
static bool starts_with_trace(const Framer *framer, Slice rest) {
    if (!is_letter(rest.data[0]))
        return false;
    Slice first = slice_limit(rest, 0);
    while (!is_cell_end(framer, slice_skip(rest, first.size)))
        first.size++;
    if (match_error_text(first) <= ERROR_CLASS || starts_with_element(first))
        return false;
    Slice line = get_first_line(rest);
    return !contains_element(line) && !slice_contains(line, S(" [@"));
}

static ParseStatus consume_trace_row(Framer *framer, Slice *rest, DelimitedRow *row) {
    *row = (DelimitedRow){.count = 1};
    return consume_last_cell(framer, rest, row->cells) == SCAN_FOUND ? PARSED_COMPLETE
                                                                     : PARSED_TRUNCATED;
}

enum { ESCAPES_CONFIRMED = 1, ESCAPES_REFUTED = 2 };

// A value's string literals have backslashes too. Only a \n outside them, before indentation or a
// closing brace, proves that the cells are escaped.
static unsigned detect_escapes(Slice text) {
    unsigned evidence = 0;
    char quote = 0;
    for (size_t i = 0; i + 2 < text.size; i++) {
        char c = text.data[i];
        bool is_in_word = i && is_letter(text.data[i - 1]) && text.data[i - 1] != 'b';
        if (c == '\t' || c == '\n' || c == quote) {
            quote = 0;
        } else if (!quote && !is_in_word && (c == '"' || c == '\'')) {
            quote = c;
        } else if (c == '\\' && (c = text.data[++i]) != '\\') {
            if (quote == '\'' || !strchr("ntrN", c))
                evidence |= ESCAPES_REFUTED;
            if (!quote && c == 'n' && strchr(" \\}", text.data[i + 1]))
                evidence |= ESCAPES_CONFIRMED;
        }
    }
    return evidence;
}

static Slice unescape_cell(Framer *framer, Slice cell) {
    if (!slice_contains(cell, S("\\")))
        return cell;
    unsigned evidence = framer->is_escaped              ? ESCAPES_CONFIRMED
                        : slice_contains(cell, S("\n")) ? ESCAPES_REFUTED
                                                        : detect_escapes(cell);
    framer->has_possible_escapes |= evidence == 0;
    return evidence & ESCAPES_CONFIRMED ? unescape_string(cell, ESCAPES_TSV, &framer->tree->decoded)
                                        : cell;
}

ParseStatus consume_row(Framer *framer, Slice *rest) {
    RecordTree *tree = framer->tree;
    DelimitedRow row;
    const char *start = rest->data;
    bool is_trace = starts_with_trace(framer, *rest);
    ParseStatus parsed =
        is_trace ? consume_trace_row(framer, rest, &row) : split_row(framer, rest, &row);
    if (parsed != PARSED_COMPLETE || row.count == 0)
        return parsed;
    SchemaPath *record = get_step_path(tree, tree->root, STEP_RECORD);
    if (framer->delimiter == '\t' && slice_contains(slice_from_range(start, rest->data), S("\\")))
        for (size_t i = 0; i < row.count; i++)
            row.cells[i] = unescape_cell(framer, row.cells[i]);
    size_t index = tree_add_node(tree, record, NODE_OBJECT, (Slice){});
    for (size_t i = 0; i < row.count; i++) {
        SchemaPath *named = i < MAX_NAMED_COLUMNS ? framer->columns[i] : nullptr;
        if (is_trace)
            named = get_named_path(tree, record, S("trace"));
        add_string(tree, named ? named : get_numbered_path(tree, record, (uint32_t)i + 1),
                   row.cells[i], false);
    }
    tree_close_node(tree, index, false);
    return PARSED_COMPLETE;
}

static bool is_heading_row(const Framer *framer, const DelimitedRow *row) {
    for (size_t i = 0; i < row->count; i++) {
        Slice cell = row->cells[i];
        if (cell.size > 40 || (cell.size && !is_letter(cell.data[0])) ||
            match_pcollection_id(framer->tree->hints, cell) != ID_NO_MATCH ||
            is_go_pcollection(cell))
            return false;
        for (size_t at = 0; at < cell.size; at++)
            if (!is_word_char(cell.data[at]) && !is_one_of(cell.data[at], " .-"))
                return false;
    }
    return count_filled_cells(row) > 1;
}

// A spreadsheet pads the title above its table to the table's width.
static bool is_title_row(const Framer *framer, const DelimitedRow *row) {
    Slice title = row->cells[0];
    return row->count > 2 && count_filled_cells(row) == 1 && title.size &&
           is_letter(title.data[0]) && !starts_with_element(title) &&
           !slice_ends_with(title, S("]")) &&
           match_pcollection_id(framer->tree->hints, title) == ID_NO_MATCH;
}

// A row of column group names above the header row has empty or repeated cells.
static bool is_group_row(Framer *framer, const DelimitedRow *row, Slice rest) {
    bool spans = false;
    for (size_t i = 1; i < row->count; i++)
        spans |= !row->cells[i].size || !row->cells[i - 1].size ||
                 slice_equal(row->cells[i], row->cells[i - 1]);
    DelimitedRow next;
    return spans && rest.size && is_heading_row(framer, row) &&
           split_row(framer, &rest, &next) == PARSED_COMPLETE && is_heading_row(framer, &next) &&
           count_filled_cells(&next) == row->count;
}

// Distinguishes a table from Go elements whose values are CSV lines.
static bool has_real_columns(const Framer *framer, const DelimitedRow *row) {
    for (size_t i = 0; i < row->count; i++) {
        Slice cell = row->cells[i];
        if (starts_with_element(cell) || is_go_pcollection(cell) ||
            match_pcollection_id(framer->tree->hints, cell) != ID_NO_MATCH ||
            (i + 1 < row->count && slice_ends_with(cell, S("}]"))))
            return true;
    }
    return row->has_quoted || !slice_ends_with(row->cells[row->count - 1], S("}]"));
}

static bool probe_rows(Framer *framer, Slice head) {
    DelimitedRow row;
    size_t rows = 0, min_column_count = MAX_COLUMN_COUNT;
    for (Slice rest = head; rest.size && rows < MAX_PROBED_ROWS;) {
        if (split_row(framer, &rest, &row) != PARSED_COMPLETE)
            break;
        if (row.count == 0 ||
            (rows == 0 && (is_title_row(framer, &row) || is_group_row(framer, &row, rest))))
            continue;
        if (rows == 0 && is_heading_row(framer, &row)) {
            SchemaPath *record = get_step_path(framer->tree, framer->tree->root, STEP_RECORD);
            for (size_t i = 0; i < MIN_OF(row.count, MAX_NAMED_COLUMNS); i++)
                framer->columns[i] = row.cells[i].size
                                         ? get_named_path(framer->tree, record, row.cells[i])
                                         : nullptr;
            framer->preamble += head.size - rest.size;
            framer->column_count = row.count;
            return true;
        }
        // The first row may end in a value or a trace of several lines.
        if (row.count < 2 && (rows == 0 || starts_with_element(row.cells[0])))
            return false;
        if (row.count >= 2 && row.cells[0].size && !is_space(row.cells[0].data[0])) {
            if (!has_real_columns(framer, &row))
                return false;
            min_column_count = MIN_OF(min_column_count, row.count);
            rows++;
        }
    }
    framer->column_count = min_column_count;
    return rows > 0;
}

static bool is_delimiter(char c) {
    return c == '\t' || c == ',' || c == '|' || c == ';';
}

// Skips the first cell if it is quoted or an element, since those may contain any delimiter.
static Slice skip_enclosed_cell(Framer *framer, Slice rest) {
    Slice cell, after = rest;
    if (consume_byte(&after, '"')) {
        while (slice_split(&after, '"', &cell) && consume_byte(&after, '"'))
            continue;
        return after;
    }
    if (starts_with_element(rest) && find_element(framer, rest, &cell) == SCAN_FOUND)
        return slice_skip(rest, cell.size);
    return rest;
}

bool probe_columns(Framer *framer, Slice head) {
    Slice rest = head, line;
    while (rest.size && (rest.data[0] == '#' || rest.data[0] == '\n' || rest.data[0] == '\r'))
        slice_read_line(&rest, &line);
    line = get_first_line(skip_enclosed_cell(framer, rest));
    bool has_tab =
        slice_contains(line, S("\t")) && !(line.data > rest.data && is_delimiter(line.data[0]));
    size_t at = 0;
    for (; at < line.size && !is_delimiter(line.data[at]); at++)
        if (!has_tab && (line.data[at] == ' ' || line.data[at] == '=' || line.data[at] == ':') &&
            starts_with_element(slice_skip(line, at + 1)))
            return false;
    if (at == line.size)
        return false;
    framer->delimiter = (char)(has_tab ? '\t' : line.data[at]);
    framer->is_escaped =
        has_tab && slice_contains(head, S("\\")) && detect_escapes(head) == ESCAPES_CONFIRMED;
    return probe_rows(framer, head);
}
