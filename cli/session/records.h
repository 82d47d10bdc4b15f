// Prints a command's records as a table, JSON, JSON Lines or CSV.
#pragma once

#include "cli/session/command.h"

typedef struct {
    const char *title;
    bool is_number;        // aligned to the right
    bool can_truncate;     // truncated if the terminal is too narrow
    bool truncates_middle; // for a job's name, whose end tells runs apart
    bool can_use_own_line; // last column only: moves to its own line instead of being truncated
} TextColumn;

// Cells are added row by row.
typedef struct {
    const TextColumn *columns;
    size_t column_count;
    VEC(Slice) cells;
    Arena arena;
} TextTable;

// A null `text` or a negative `count` prints as a dash.
void text_table_add_cell(TextTable *table, Slice text);
void text_table_add_count(TextTable *table, int64_t count);
// Prints the table with control characters escaped, and frees it.
ExitCode text_table_print(TextTable *table, const Cli *cli);

// Prints `records`, a list of maps, as JSON, JSON Lines or CSV.
ExitCode print_records(const Cli *cli, const Value *records);
