// Copies parsed traces compactly. Occurrences of one bug differ in their messages but rarely in
// their frames, so copies share equal stacks.
#pragma once

#include "base/id_map.h"
#include "decode/traces/trace.h"

// The stacks that were copied to one arena. All zero is empty.
typedef struct {
    IdMap numbers; // a stack's hash to its index, plus one
    VEC(Exception) stacks;
    size_t byte_count;
} StackTable;

// Copies what `trace` holds outside `text`, from which it was parsed, to `arena`. The result may
// point into the texts of earlier calls with `stacks`, and its frames must not be modified.
Trace trace_copy(const Trace *trace, Slice text, StackTable *stacks, Arena *arena);
// The copies stay valid.
void stack_table_free(StackTable *stacks);
