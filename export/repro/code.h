// Generated expressions as a tree, laid out on one line where they fit and else an item to a line.
#pragma once

#include "base/arena.h"
#include "base/buffer.h"

typedef struct Code Code;

struct Code {
    Slice open, close;
    Slice separator; // if present, replaces the comma between items and disables line breaks
    Code *first, *last, *next;
    size_t count;
    size_t width;  // on one line
    size_t weight; // how many expressions it holds, itself included
    bool ends_in_comma;
};

typedef struct {
    size_t columns;
    bool closes_on_own_line; // after a trailing comma
} CodeStyle;

Code *code_new_atom(Arena *arena, Slice text);
// Wraps lines that are already indented for their position.
Code *code_new_lines(Arena *arena, Slice text, size_t weight);
Code *code_new_group(Arena *arena, Slice open, Slice close);
// `item` must be complete and in no other group. Returns `group`.
Code *code_add(Code *group, Code *item);
// NAME(ARGUMENT). If `argument` is nullptr, add the arguments with code_add.
Code *code_new_call(Arena *arena, const char *name, Code *argument);
Code *code_join(Arena *arena, Code *left, Slice separator, Code *right);

// The text starts at the column `indent`.
void code_write(Buffer *out, const Code *code, const CodeStyle *style, size_t indent);
