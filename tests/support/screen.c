#include "tests/support/screen.h"

#include "base/utf8.h"

#include <curses.h>
#include <locale.h>
#include <wchar.h>

TestScreen *screen_open_with(TuiOptions options, int columns, int rows) {
    if (!setlocale(LC_CTYPE, "C.UTF-8"))
        assert_non_null(setlocale(LC_CTYPE, "en_US.UTF-8"));
    TestScreen *screen = NEW(TestScreen);
    screen->options = options;
    screen->null_device = fopen("/dev/null", "r+");
    screen->curses = newterm("xterm-256color", screen->null_device, screen->null_device);
    assert_non_null(screen->curses);
    theme_install(THEME_ANY);
    screen_resize(screen, columns, rows);
    screen->runtime = runtime_new(false);
    screen->app = app_new(screen->runtime, &screen->options);
    screen_wait_idle(screen);
    return screen;
}

TestScreen *screen_open(const char *source, int columns, int rows) {
    return screen_open_with((TuiOptions){.run.source.text = source, .jobs.demo = true}, columns,
                            rows);
}

void screen_close(TestScreen *screen) {
    app_free(screen->app);
    runtime_free(screen->runtime);
    endwin();
    delscreen(screen->curses);
    fclose(screen->null_device);
    buffer_free(&screen->text);
    free(screen);
}

void screen_resize(TestScreen *screen, int columns, int rows) {
    set_term(screen->curses);
    resize_term(rows, columns);
}

static void read_row(Buffer *out, int y) {
    wchar_t *row = must_zalloc((size_t)COLS * CCHARW_MAX + 1, sizeof *row);
    mvinnwstr(y, 0, row, COLS * CCHARW_MAX);
    for (const wchar_t *at = row; *at; at++)
        out->size += utf8_encode((uint32_t)*at, buffer_reserve(out, 4));
    while (out->size && out->data[out->size - 1] == ' ')
        out->size--;
    buffer_push(out, '\n');
    free(row);
}

void screen_draw(TestScreen *screen) {
    while (app_draw(screen->app))
        ;
    screen->text.size = 0;
    for (int y = 0; y < LINES; y++)
        read_row(&screen->text, y);
}

void screen_wait_idle(TestScreen *screen) {
    App *app = screen->app;
    do {
        while (app_update(app))
            runtime_wait(screen->runtime, nullptr, 0, 10);
        screen_draw(screen);
    } while (app->session && background_is_busy(app->session->background));
}

void screen_press(TestScreen *screen, const char *keys) {
    for (Slice rest = make_slice(keys), key; slice_split(&rest, ' ', &key);) {
        app_handle_key(screen->app, key);
        screen_wait_idle(screen);
    }
}

void screen_type(TestScreen *screen, const char *text) {
    for (Slice rest = make_slice(text); rest.size;) {
        uint32_t code_point;
        size_t size = utf8_decode(rest, &code_point);
        app_handle_key(screen->app, code_point == ' ' ? S("Space") : slice_limit(rest, size));
        rest = slice_skip(rest, size);
    }
    screen_wait_idle(screen);
}

static Slice find_row_with(const TestScreen *screen, const char *const *texts) {
    for (Slice rows = buffer_view(&screen->text), row; slice_read_line(&rows, &row);) {
        const char *const *text = texts;
        for (Slice rest = row; *text && slice_contains(rest, make_slice(*text)); text++)
            rest = slice_skip(rest, slice_find(rest, make_slice(*text)) + strlen(*text));
        if (!*text)
            return row;
    }
    return (Slice){};
}

Slice screen_find_row(TestScreen *screen, const char *text) {
    return find_row_with(screen, (const char *[]){text, nullptr});
}

void check_row(TestScreen *screen, bool expected, const char *const *texts, const char *file,
               int line) {
    if ((find_row_with(screen, texts).data != nullptr) == expected)
        return;
    fprintf(stderr, "%s%s row has:", buffer_get_text(&screen->text), expected ? "No" : "A");
    for (; *texts; texts++)
        fprintf(stderr, " '%s'", *texts);
    fputc('\n', stderr);
    _fail(file, line);
}
