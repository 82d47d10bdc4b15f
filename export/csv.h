// Values as rows of CSV, with a column for each field. No cell can become a spreadsheet's formula.
#pragma once

#include "base/hash_map.h"
#include "decode/value/value.h"

// A map whose keys are data would otherwise make the table quadratic.
#define CSV_MAX_COLUMNS 2000

// Until the columns are final, a row is stored as pairs of column name and cell.
typedef struct {
    HashMap names;
    bool is_filled[CSV_MAX_COLUMNS]; // for each name, until the columns are final
    HashMap dropped;                 // fields that were only ever null or split into columns
    bool has_overflow; // a last column holds, as JSON, the cells that have none of their own
    VEC(Slice) row;
} CsvColumns;

// With `for_screen`, characters that could control a terminal become escapes.
void csv_append_text(Buffer *out, Slice text, bool for_screen);
// Null is an empty cell, and a container is its JSON.
void csv_append_value(Buffer *out, const Value *value, bool for_screen);

// Appends the value's cells. Objects, KVs and tuples are split; other lists are not. `path` holds
// the root's name, or nothing.
void csv_flatten(Buffer *cells, Buffer *path, const Value *value, bool for_screen);
// Adds the columns of `cells`.
void csv_add_columns(CsvColumns *columns, Slice cells);
// Finalizes the columns. A field that was only ever null or split is replaced by its subfields.
void csv_finalize_columns(CsvColumns *columns);
// These put a comma before each column.
void csv_append_names(Buffer *out, const CsvColumns *columns);
void csv_append_cells(Buffer *out, CsvColumns *columns, Slice cells);
void csv_columns_free(CsvColumns *columns);

// Appends the header and rows for a list of maps; nothing for an empty list.
void csv_append_records(Buffer *out, const Value *records);

// Size-prefixed chunks. `start` is the result of csv_open_chunk.
size_t csv_open_chunk(Buffer *out);
void csv_close_chunk(Buffer *out, size_t start);
Slice csv_read_chunk(Slice *chunks);
