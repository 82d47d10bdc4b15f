// A line editor with the shell's editing keys and a history.
#pragma once

#include "base/hash_map.h"
#include "tui/widgets/draw.h"

typedef VEC(char *) PromptHistory;

typedef struct {
    Buffer text;
    size_t caret;
    HashMap histories; // a PromptHistory for each topic
    PromptHistory *history;
    size_t history_offset; // history offset from the newest entry; 0 if none is recalled
} Prompt;

void prompt_open(Prompt *prompt, const char *topic, Slice text);
void prompt_insert_text(Prompt *prompt, Slice text);
// Returns true if `key` changed the text.
bool prompt_handle_key(Prompt *prompt, Slice key);
void prompt_add_to_history(Prompt *prompt);
// Scrolls horizontally to keep the caret visible, and leaves the writer at the caret.
void prompt_draw(const Prompt *prompt, RowWriter *writer);
void prompt_free(Prompt *prompt);
