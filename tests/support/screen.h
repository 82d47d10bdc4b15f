// The real UI on an ncurses screen that goes nowhere, for tests that press keys and read it back.
#pragma once

#include "tests/support/unit.h"
#include "tui/app.h"

typedef struct {
    TuiOptions options;
    Runtime *runtime;
    App *app;
    void *curses, *null_device;
    Buffer text; // as last drawn: a line for each row, without trailing spaces
} TestScreen;

// A nullptr source opens the demo's jobs. Both return once everything has been loaded.
TestScreen *screen_open(const char *source, int columns, int rows);
TestScreen *screen_open_with(TuiOptions options, int columns, int rows);
void screen_close(TestScreen *screen);
void screen_resize(TestScreen *screen, int columns, int rows);

// Draws and reads the screen, without running the event loop.
void screen_draw(TestScreen *screen);
// Waits for all work under way, draws, and reads the screen.
void screen_wait_idle(TestScreen *screen);
// Names of keys with spaces between, such as "j j Enter". Settles after each.
void screen_press(TestScreen *screen, const char *keys);
// Each character as a key, and then settles.
void screen_type(TestScreen *screen, const char *text);

// The first row that has the text; absent if there is none.
Slice screen_find_row(TestScreen *screen, const char *text);

// Some row holds all the texts, in this order.
#define assert_row(screen, ...)                                                                    \
    check_row(screen, true, (const char *[]){__VA_ARGS__, nullptr}, __FILE__, __LINE__)
#define assert_no_row(screen, ...)                                                                 \
    check_row(screen, false, (const char *[]){__VA_ARGS__, nullptr}, __FILE__, __LINE__)
void check_row(TestScreen *screen, bool expected, const char *const *texts, const char *file,
               int line);
