// Terminal control: modes, input, signals, clipboard and pager.
#pragma once

#include "base/event_loop.h"
#include "tui/terminal/theme.h"

typedef struct Terminal Terminal;

typedef enum { INPUT_KEY, INPUT_CLICK, INPUT_RESIZE, INPUT_END } InputEventKind;

typedef struct {
    InputEventKind kind;
    char key[16]; // a character or key name, as in the binding table
    int count;    // repeat count; above 1 for the mouse wheel
    int x, y;
} InputEvent;

Terminal *terminal_open(Theme theme, bool mouse, Error *error);
void terminal_close(Terminal *terminal);

#define TERMINAL_WATCH_COUNT 2
// Fills `watches` with the descriptors to poll before terminal_read_input.
void terminal_get_watches(const Terminal *terminal, LoopWatch watches[TERMINAL_WATCH_COUNT]);
// Returns false if no input is pending. A hang-up or termination signal yields INPUT_END.
bool terminal_read_input(Terminal *terminal, InputEvent *input);

// Writes the changes since the last call to the terminal.
void terminal_flush_screen();
// Makes the next terminal_flush_screen repaint the whole screen.
void terminal_invalidate_screen();
// Returns after SIGCONT.
void terminal_suspend();
// Uses OSC 52, which works over SSH but is not acknowledged.
void terminal_set_clipboard(Slice text);
// Returns when the pager exits. Control characters in `text` must already be escaped.
bool terminal_run_pager(Terminal *terminal, Slice text, Error *error);
