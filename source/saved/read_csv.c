// The Logs Explorer's CSV: a column for each field of an entry, named by its dotted path.
#include "decode/container/content.h"
#include "source/saved/reader.h"

#define SEVERITIES "DEFAULT|DEBUG|INFO|NOTICE|WARNING|ERROR|CRITICAL|ALERT|EMERGENCY"

typedef VEC(Slice) CsvCellList;

// Returns the header row, which a title may precede, or absent.
static Slice find_header(SavedReader *reader, Slice head) {
    static LazyRegex header = {
        .source = "(?i)^\\s*+(?:.*\\n){0,5}?\\K(?:.*[,;\\t])? *\"?"
                  "(?:textPayload|jsonPayload\\.(?:message|exception))\"? *(?:[,;\\t].*|\\r?\\n)"};
    // Any row of names, above a cell that holds a severity.
    static LazyRegex renamed_header = {
        .source = "(?m)\\A\\s*+(?=[\\w.\" /-]*+([,;\\t]))\\K[\\w.\" /,;\\t-]++(?=\\r?\\n(?s:.*?)"
                  "(?:^|\\1)\"?(?:" SEVERITIES ")\"?(?:\\1|\\r?$))"};
    static LazyRegex frame = {.source = "File \"\".+\"\", line \\d|\\.(?:java|go):\\d"};
    Slice match;
    if (saved_find_regex(reader, &header, head, &match))
        return match;
    // In a directory, such a table without a trace may be a job's output.
    return saved_find_regex(reader, &renamed_header, head, &match) &&
                   (reader->options.is_named || saved_find_regex(reader, &frame, head, nullptr))
               ? match
               : (Slice){};
}

static bool is_saved_csv(SavedReader *reader, Slice head) {
    return starts_as_text(head) && find_header(reader, head).data;
}

// A spreadsheet's user may have changed the letter case of a column's name.
static Slice restore_case(Slice name) {
    static const char known_names[] =
        "insertId logName severity timestamp textPayload "
        "jsonPayload.message jsonPayload.exception jsonPayload.step resource.labels.job_id "
        "resource.labels.job_name resource.labels.project_id resource.labels.region "
        "resource.labels.step_id";
    for (Slice rest = make_slice(known_names), known; slice_split(&rest, ' ', &known);)
        if (slice_equal_nocase(name, known))
            return known;
    return name;
}

static char detect_delimiter(Slice header) {
    size_t index = slice_span_until(header, ",;\t");
    return index < header.size ? header.data[index] : (char)',';
}

// Appends the text before the next quote. Returns whether the cell is still quoted after that.
static bool consume_quoted_text(Slice *line, Buffer *cell) {
    buffer_append(cell, slice_consume(line, slice_find(*line, S("\""))));
    if (!slice_strip_prefix(line, S("\"\"")))
        return !slice_strip_prefix(line, S("\""));
    buffer_push(cell, '"');
    return true;
}

static void end_cell(Buffer *cell, Arena *arena, CsvCellList *cells) {
    VEC_PUSH(*cells, arena_copy(arena, buffer_view(cell)));
    cell->size = 0;
}

// Splits the next row that is not blank. Returns false at the end of the file.
static bool read_row(SavedReader *reader, char delimiter, Arena *arena, CsvCellList *cells) {
    CLEANUP(buffer_free) Buffer cell = {};
    bool is_quoted = false;
    size_t first_line = reader->line_number + 1;
    cells->count = 0;
    for (Slice line; saved_read_line(reader, &line);) {
        if (!is_quoted && !slice_trim(line).size)
            continue;
        while (line.size) {
            if (is_quoted)
                is_quoted = consume_quoted_text(&line, &cell);
            else if (slice_strip_prefix(&line, (Slice){&delimiter, 1}))
                end_cell(&cell, arena, cells);
            else if (!cell.size && slice_strip_prefix(&line, S("\"")))
                is_quoted = true;
            else if (cell.size || !slice_strip_prefix(&line, S(" ")))
                buffer_append(&cell,
                              slice_consume(&line, slice_find(line, (Slice){&delimiter, 1})));
        }
        if (!is_quoted) {
            end_cell(&cell, arena, cells);
            return true;
        }
        buffer_push(&cell, '\n');
    }
    if (is_quoted)
        saved_report_error(reader, ERROR_CORRUPT, "the CSV is truncated in the row at line %zu",
                           first_line);
    return false;
}

// Pushes the cells of the columns under `prefix`. A label's name may hold dots, and is then quoted.
static void push_fields(SavedReader *reader, const CsvCellList *names, const CsvCellList *cells,
                        Slice prefix) {
    for (size_t i = 0; i < MIN_OF(names->count, cells->count); i++) {
        Slice name = names->items[i], cell = cells->items[i];
        if (!cell.size || !slice_strip_prefix(&name, prefix) ||
            (!prefix.size && slice_contains(name, S("."))))
            continue;
        if (slice_strip_prefix(&name, S("\"")))
            slice_strip_suffix(&name, S("\""));
        builder_push_field(&reader->builder, name, value_make_string(cell));
    }
}

static Value build_map(SavedReader *reader, const CsvCellList *names, const CsvCellList *cells,
                       Slice prefix) {
    size_t mark = builder_get_mark(&reader->builder);
    push_fields(reader, names, cells, prefix);
    return builder_close_map(&reader->builder, mark, SHAPE_PLAIN);
}

static bool has_column(const CsvCellList *names, const char *candidates) {
    for (size_t i = 0; i < names->count; i++)
        if (names->items[i].size && slice_is_among(names->items[i], candidates))
            return true;
    return false;
}

// For columns that were renamed, the cells' contents identify the fields.
static void push_inferred_fields(SavedReader *reader, const CsvCellList *names,
                                 const CsvCellList *cells) {
    static LazyRegex severity_regex = {.source = "^(?:" SEVERITIES ")$"};
    bool has_severity = has_column(names, "severity"), has_time = has_column(names, "timestamp");
    bool has_text = has_column(names, "textPayload jsonPayload.message jsonPayload.exception");
    if (has_severity && has_time && has_text)
        return;
    Slice severity = {}, time = {}, text = {};
    for (size_t i = cells->count; i-- > 0;) {
        Slice cell = cells->items[i];
        Micros parsed;
        if (parse_time(cell, &parsed))
            time = cell;
        else if (saved_find_regex(reader, &severity_regex, cell, nullptr))
            severity = cell;
        else if (slice_contains(cell, S(" ")) && cell.size > text.size)
            text = cell;
    }
    if (severity.size && !has_severity)
        builder_push_field(&reader->builder, S("severity"), value_make_string(severity));
    if (time.size && !has_time)
        builder_push_field(&reader->builder, S("timestamp"), value_make_string(time));
    if (text.size && !has_text)
        builder_push_field(&reader->builder, S("textPayload"), value_make_string(text));
}

static Value build_entry(SavedReader *reader, const CsvCellList *names, const CsvCellList *cells) {
    ValueBuilder *builder = &reader->builder;
    builder_push_field(builder, S("labels"),
                       build_map(reader, names, cells, S("resource.labels.")));
    builder_push_field(builder, S("resource"), builder_close_map(builder, 0, SHAPE_PLAIN));
    builder_push_field(builder, S("labels"), build_map(reader, names, cells, S("labels.")));
    builder_push_field(builder, S("jsonPayload"),
                       build_map(reader, names, cells, S("jsonPayload.")));
    push_fields(reader, names, cells, S(""));
    push_inferred_fields(reader, names, cells);
    return builder_close_map(builder, 0, SHAPE_PLAIN);
}

static void read_csv(SavedReader *reader) {
    Slice header = find_header(reader, reader->input->window);
    char delimiter = detect_delimiter(header);
    for (Slice title; reader->input->window.data < header.data && saved_read_line(reader, &title);)
        continue;
    CLEANUP(arena_free) Arena header_arena = {};
    AUTO_FREE CsvCellList names = {}, cells = {};
    read_row(reader, delimiter, &header_arena, &names);
    for (size_t i = 0; i < names.count; i++)
        names.items[i] = restore_case(slice_trim(names.items[i]));
    for (saved_reset_record(reader); read_row(reader, delimiter, &reader->arena, &cells);
         saved_reset_record(reader)) {
        if (cells.count != names.count)
            saved_report_error(reader, ERROR_CORRUPT, "the row at line %zu has %zu cells, not %zu",
                               reader->line_number, cells.count, names.count);
        Value entry = build_entry(reader, &names, &cells);
        saved_add_record(reader, &entry, (Slice){});
    }
}

const SavedFormat saved_csv_format = {is_saved_csv, read_csv};
