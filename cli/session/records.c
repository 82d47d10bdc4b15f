#include "cli/session/records.h"

#include "base/number.h"
#include "base/terminal_escape.h"
#include "cli/session/session.h"
#include "decode/value/json.h"
#include "export/csv.h"
#include "report/jobs/job_rows.h"

#include <assert.h>

constexpr size_t GAP = 2;
constexpr size_t CONTINUATION_INDENT = 7;
constexpr size_t MIN_TRUNCATED_WIDTH = 12;
constexpr size_t MAX_CELL_WIDTH = 4096;

void text_table_add_cell(TextTable *table, Slice text) {
    VEC_PUSH(table->cells, text.data ? arena_copy(&table->arena, text) : S("-"));
}

void text_table_add_count(TextTable *table, int64_t count) {
    CLEANUP(buffer_free) Buffer text = {};
    append_count(&text, count);
    text_table_add_cell(table, count < 0 ? (Slice){} : buffer_view(&text));
}

// Fills `widths` and returns the number of columns on a row's first line.
static size_t compute_column_widths(const TextTable *table, size_t columns, size_t *widths) {
    size_t count = table->column_count, total = 0;
    for (size_t i = 0; i < count; i++) {
        widths[i] = strlen(table->columns[i].title);
        for (size_t cell = i; cell < table->cells.count; cell += count) {
            size_t width = measure_width(table->cells.items[cell], MAX_CELL_WIDTH, SAFE_ONE_LINE);
            widths[i] = MAX_OF(widths[i], width);
        }
        total += widths[i] + (i ? GAP : 0);
    }
    if (columns > CONTINUATION_INDENT && total > columns &&
        table->columns[count - 1].can_use_own_line) {
        total -= widths[--count] + GAP;
        widths[count] = columns - CONTINUATION_INDENT;
    }
    for (; columns && total > columns; total--) {
        size_t max_width_column = count;
        for (size_t i = 0; i < count; i++)
            if (table->columns[i].can_truncate && widths[i] > MIN_TRUNCATED_WIDTH &&
                (max_width_column == count || widths[i] > widths[max_width_column]))
                max_width_column = i;
        if (max_width_column == count)
            break;
        widths[max_width_column]--;
    }
    return count;
}

static void end_line(Buffer *out) {
    while (out->size && out->data[out->size - 1] == ' ')
        out->size--;
    buffer_push(out, '\n');
}

static void append_cell(Buffer *out, const TextTable *table, size_t column, size_t inline_count,
                        Slice text, size_t width) {
    if (column == inline_count && !text.size)
        return;
    size_t padding = width - measure_width(text, width, SAFE_ONE_LINE);
    size_t before = table->columns[column].is_number ? padding : 0;
    buffer_repeat(out, ' ',
                  before + (column == inline_count ? CONTINUATION_INDENT
                            : column               ? GAP
                                                   : 0));
    CLEANUP(buffer_free) Buffer shortened = {};
    if (table->columns[column].truncates_middle) {
        append_shortened_name(&shortened, text, width);
        text = buffer_view(&shortened);
    }
    size_t used = append_safe_fitted(out, text, width, SAFE_ONE_LINE);
    if (column + 1 < inline_count)
        buffer_repeat(out, ' ', width - used - before);
    else
        end_line(out);
}

ExitCode text_table_print(TextTable *table, const Cli *cli) {
    size_t count = table->column_count, *widths = ARENA_ARRAY(&table->arena, size_t, count);
    assert(count > 0 && table->cells.count % count == 0);
    size_t inline_count = compute_column_widths(table, cli->columns, widths);
    CLEANUP(buffer_free) Buffer out = {};
    for (size_t i = 0; table->cells.count && i < inline_count; i++)
        append_cell(&out, table, i, inline_count, make_slice(table->columns[i].title), widths[i]);
    for (size_t i = 0; count && i < table->cells.count; i++)
        append_cell(&out, table, i % count, inline_count, table->cells.items[i], widths[i % count]);
    ExitCode code = cli_write_output(buffer_view(&out));
    VEC_FREE(table->cells);
    arena_free(&table->arena);
    return code;
}

ExitCode print_records(const Cli *cli, const Value *records) {
    CLEANUP(buffer_free) Buffer out = {};
    if (cli->format == FORMAT_JSON) {
        json_write_indented(&out, records, 0);
        buffer_push(&out, '\n');
    } else if (cli->format == FORMAT_CSV) {
        csv_append_records(&out, records);
    } else {
        for (size_t i = 0; i < records->count; i++) {
            json_write(&out, &records->items[i]);
            buffer_push(&out, '\n');
        }
    }
    return cli_write_output(buffer_view(&out));
}
