#include "export/csv.h"

#include "base/terminal_escape.h"
#include "decode/value/compare.h"
#include "decode/value/field_path.h"
#include "decode/value/json.h"

#include <math.h>

size_t csv_open_chunk(Buffer *out) {
    buffer_reserve(out, sizeof(uint32_t));
    return out->size += sizeof(uint32_t);
}

void csv_close_chunk(Buffer *out, size_t start) {
    uint32_t size = (uint32_t)(out->size - start);
    memcpy(out->data + start - sizeof size, &size, sizeof size);
}

Slice csv_read_chunk(Slice *chunks) {
    uint32_t size;
    memcpy(&size, chunks->data, sizeof size);
    Slice piece = {chunks->data + sizeof size, size};
    *chunks = slice_skip(*chunks, sizeof size + size);
    return piece;
}

// OWASP's list, plus the full-width forms that some spreadsheets accept.
static bool could_be_formula(Slice text) {
    static const char *const starts[] = {"=", "+", "-", "@", "＝", "＋", "－", "＠"};
    if (text.size == 0 || is_word_char(text.data[0]))
        return false;
    if (text.data[0] == '\t' || text.data[0] == '\r' || text.data[0] == '\n')
        return true;
    if (text.data[0] == '-' && is_decimal_text(text))
        return false;
    text = slice_trim(text);
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (slice_starts_with(text, make_slice(starts[i])))
            return true;
    return false;
}

// Some spreadsheets split at semicolons and tabs, and some readers trim spaces.
static bool is_bare(Slice text) {
    for (size_t i = 0; i < text.size; i++) {
        unsigned char byte = (unsigned char)text.data[i];
        if (byte < ' ' || byte >= 0x7f || byte == ',' || byte == '"' || byte == ';')
            return false;
    }
    return text.size && text.data[0] != ' ' && text.data[text.size - 1] != ' ';
}

static void append_run(Buffer *out, Slice text, bool for_screen) {
    for (size_t at; for_screen && (at = slice_find(text, S("\r\n"))) != SLICE_NOT_FOUND;) {
        append_safe(out, slice_limit(text, at), SAFE_KEEP_LINES);
        buffer_append(out, S("\r\n"));
        text = slice_skip(text, at + 2);
    }
    if (for_screen)
        append_safe(out, text, SAFE_KEEP_LINES);
    else
        buffer_append(out, text);
}

void csv_append_text(Buffer *out, Slice text, bool for_screen) {
    Slice guard = could_be_formula(text) ? S("'") : S("");
    if (is_bare(text)) {
        buffer_append(out, guard);
        buffer_append(out, text);
        return;
    }
    buffer_push(out, '"');
    buffer_append(out, guard);
    for (const char *quote; text.size && (quote = memchr(text.data, '"', text.size));) {
        append_run(out, slice_from_range(text.data, quote), for_screen);
        buffer_append(out, S("\"\""));
        text = slice_from_range(quote + 1, slice_get_end(text));
    }
    append_run(out, text, for_screen);
    buffer_push(out, '"');
}

void csv_append_value(Buffer *out, const Value *value, bool for_screen) {
    if (value->kind == VALUE_NULL)
        return;
    // -inf would be a formula; this is a number that reads back as the same.
    if (value->kind == VALUE_FLOAT && isinf(value->real) && value->real < 0) {
        buffer_append(out, S("-1e999"));
        return;
    }
    size_t start = out->size;
    append_plain_value(out, value);
    Slice text = slice_skip(buffer_view(out), start);
    if (value->kind <= VALUE_FLOAT || (is_bare(text) && !could_be_formula(text)))
        return;
    AUTO_FREE char *copy = slice_strdup(text);
    out->size = start;
    csv_append_text(out, (Slice){copy, text.size}, for_screen);
}

typedef struct {
    Buffer *cells;
    bool for_screen;
} CellCollector;

static void add_cell(const CellCollector *collector, Slice path, Slice tag, const Value *value) {
    Buffer *cells = collector->cells;
    slice_strip_prefix(&path, S("."));
    size_t start = csv_open_chunk(cells);
    buffer_append(cells, path);
    buffer_append(cells, tag);
    csv_close_chunk(cells, start);
    start = csv_open_chunk(cells);
    csv_append_value(cells, value, collector->for_screen);
    csv_close_chunk(cells, start);
}

static WalkAction flatten_node(void *context, const WalkNode *node) {
    if (node->is_leaf || is_sequence(node->value, node->depth)) {
        add_cell(context, node->path, S(""), node->value);
        return WALK_SKIP_INSIDE;
    }
    if (node->value->kind == VALUE_OBJECT) {
        Value type = value_make_string(value_get_type(node->value));
        add_cell(context, node->path, S(".$type"), &type);
    }
    return WALK_CONTINUE;
}

void csv_flatten(Buffer *cells, Buffer *path, const Value *value, bool for_screen) {
    path_walk(path, value, WALK_CONTAINERS | WALK_FOLDED, nullptr, flatten_node,
              &(CellCollector){cells, for_screen});
}

// Rows usually have the same columns in the same order, so `likely` is tried first.
static size_t find_column(const CsvColumns *columns, Slice name, size_t likely) {
    const HashMap *names = &columns->names;
    return likely < names->entries.count && slice_equal(names->entries.items[likely].key, name)
               ? likely
               : map_find(names, name);
}

void csv_add_columns(CsvColumns *columns, Slice cells) {
    for (size_t index = MAP_ABSENT; cells.size;) {
        Slice name = csv_read_chunk(&cells), cell = csv_read_chunk(&cells);
        index = find_column(columns, name, index + 1);
        if (index == MAP_ABSENT && columns->names.entries.count == CSV_MAX_COLUMNS) {
            columns->has_overflow = true;
            continue;
        }
        if (index == MAP_ABSENT)
            index = map_add(&columns->names, name, nullptr);
        columns->is_filled[index] |= cell.size > 0;
    }
}

static bool is_superseded(const CsvColumns *columns, size_t index) {
    const HashMap *names = &columns->names;
    for (size_t i = 0; !columns->is_filled[index] && i < names->entries.count; i++)
        if (path_is_within(names->entries.items[i].key, names->entries.items[index].key))
            return true;
    return false;
}

void csv_finalize_columns(CsvColumns *columns) {
    const HashMap *names = &columns->names;
    for (size_t i = 0; i < names->entries.count; i++)
        if (is_superseded(columns, i))
            map_add(&columns->dropped, names->entries.items[i].key, nullptr);
    HashMap settled = {};
    for (size_t i = 0; i < names->entries.count; i++) {
        Slice name = names->entries.items[i].key;
        if (map_find(&columns->dropped, name) == MAP_ABSENT) {
            map_add(&settled, name, nullptr);
            continue;
        }
        for (size_t later = i + 1; later < names->entries.count; later++) {
            Slice part = names->entries.items[later].key;
            if (path_is_within(part, name) && map_find(&columns->dropped, part) == MAP_ABSENT)
                map_add(&settled, part, nullptr);
        }
    }
    map_free(&columns->names);
    columns->names = settled;
}

void csv_append_names(Buffer *out, const CsvColumns *columns) {
    for (size_t i = 0; i < columns->names.entries.count; i++) {
        buffer_push(out, ',');
        csv_append_text(out, columns->names.entries.items[i].key, false);
    }
    if (columns->has_overflow)
        buffer_append(out, S(",more"));
}

static void add_to_overflow(Buffer *json, Slice name, Slice cell) {
    buffer_push(json, json->size ? ',' : '{');
    json_write_string(json, name);
    buffer_push(json, ':');
    CLEANUP(buffer_free) Buffer text = {};
    size_t quoted = slice_starts_with(cell, S("\""));
    for (size_t i = quoted; i + quoted < cell.size; i += 1 + (cell.data[i] == '"'))
        buffer_push(&text, cell.data[i]);
    if (cell.size)
        json_write_string(json, buffer_view(&text));
    else
        buffer_append(json, S("null"));
}

void csv_append_cells(Buffer *out, CsvColumns *columns, Slice cells) {
    size_t count = columns->names.entries.count;
    VEC_RESERVE(columns->row, count);
    memset(columns->row.items, 0, count * sizeof(Slice));
    CLEANUP(buffer_free) Buffer overflow = {};
    for (size_t index = MAP_ABSENT; cells.size;) {
        Slice name = csv_read_chunk(&cells), cell = csv_read_chunk(&cells);
        index = find_column(columns, name, index + 1);
        if (index != MAP_ABSENT)
            columns->row.items[index] = cell;
        else if (cell.size || map_find(&columns->dropped, name) == MAP_ABSENT)
            add_to_overflow(&overflow, name, cell);
    }
    for (size_t i = 0; i < count; i++) {
        buffer_push(out, ',');
        buffer_append(out, columns->row.items[i]);
    }
    if (columns->has_overflow)
        buffer_push(out, ',');
    if (overflow.size) {
        buffer_push(&overflow, '}');
        csv_append_text(out, buffer_view(&overflow), false);
    }
}

void csv_columns_free(CsvColumns *columns) {
    map_free(&columns->names);
    map_free(&columns->dropped);
    VEC_FREE(columns->row);
}

static void move_line(Buffer *out, Buffer *line) {
    buffer_append(out, slice_skip(buffer_view(line), 1));
    buffer_push(out, '\n');
    line->size = 0;
}

void csv_append_records(Buffer *out, const Value *records) {
    CLEANUP(csv_columns_free) CsvColumns columns = {};
    CLEANUP(buffer_free) Buffer rows = {}, line = {};
    for (size_t i = 0; i < records->count; i++) {
        size_t start = csv_open_chunk(&rows);
        csv_flatten(&rows, &line, &records->items[i], true);
        csv_close_chunk(&rows, start);
        csv_add_columns(&columns, slice_skip(buffer_view(&rows), start));
    }
    csv_finalize_columns(&columns);
    csv_append_names(&line, &columns);
    if (line.size)
        move_line(out, &line);
    for (Slice rest = buffer_view(&rows); rest.size; move_line(out, &line))
        csv_append_cells(&line, &columns, csv_read_chunk(&rest));
}
