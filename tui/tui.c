#include "tui/tui.h"

#include "tui/app.h"
#include "tui/terminal/time_slice.h"

#include <locale.h>

// Redraw intervals: UPDATE_INTERVAL while loading, and the shorter RESPONSE_INTERVAL for
// RESPONSE_PERIOD after a key press.
#define UPDATE_INTERVAL (200 * MICROS_PER_MILLI)
#define RESPONSE_INTERVAL (15 * MICROS_PER_MILLI)
// The first rows take several updates.
#define STARTUP_INTERVAL (2 * MICROS_PER_MILLI)
#define STARTUP_PERIOD (50 * MICROS_PER_MILLI)
#define RESPONSE_PERIOD (250 * MICROS_PER_MILLI)

// Handles all pending input, so that key repeat or a paste costs one redraw. Returns false if there
// was none.
static bool handle_pending_input(App *app) {
    bool has_input = false;
    for (InputEvent input; !app->has_ended && terminal_read_input(app->terminal, &input);
         has_input = true) {
        if (input.kind == INPUT_END)
            app->has_ended = true;
        if (input.kind == INPUT_CLICK)
            app_handle_click(app, input.x, input.y);
        for (int i = 0; i < input.count; i++)
            app_handle_key(app, make_slice(input.key));
    }
    return has_input;
}

static Micros choose_update_interval(const App *app, Micros since_start, Micros since_key) {
    if (since_start < STARTUP_PERIOD)
        return STARTUP_INTERVAL;
    bool is_idle = pool_is_idle(app->runtime->queries) && pool_is_idle(app->runtime->readers);
    if (since_key < RESPONSE_PERIOD)
        return is_idle ? MICROS_PER_MILLI : RESPONSE_INTERVAL;
    // A diagnosis or a triage advances one step for each update, so nothing else is then running.
    bool awaits_update = is_idle && (!app->session || loaded_job_is_idle(app->session->run));
    return awaits_update ? RESPONSE_INTERVAL : UPDATE_INTERVAL;
}

static void run_loop(App *app) {
    LoopWatch watches[TERMINAL_WATCH_COUNT];
    terminal_get_watches(app->terminal, watches);
    Micros started_at = get_monotonic_time(), pressed_at = started_at, updated_at = 0;
    for (bool is_unfinished = false;;) {
        bool has_input = handle_pending_input(app);
        Micros now = get_monotonic_time();
        // What a key left to a worker is shown as promptly as the key's other results.
        if (has_input || (app->session && background_is_busy(app->session->background)))
            pressed_at = now;
        Micros due = updated_at + choose_update_interval(app, now - started_at, now - pressed_at);
        bool updates = !has_input && now >= due;
        // Draw the result of a key first; other events are processed at the next update.
        int timeout_ms = (int)(MAX_OF(due - now, 0) / MICROS_PER_MILLI) + 1;
        if (updates) {
            timeout_ms = app_update(app) ? (int)(UPDATE_INTERVAL / MICROS_PER_MILLI) : -1;
            updated_at = get_monotonic_time();
        }
        if (app->has_ended)
            return;
        if (has_input || updates || is_unfinished) {
            is_unfinished = app_draw(app);
            terminal_flush_screen();
        }
        runtime_wait(app->runtime, watches, TERMINAL_WATCH_COUNT, is_unfinished ? 0 : timeout_ms);
    }
}

bool tui_run(Runtime *runtime, const TuiOptions *options, Error *error) {
    Theme theme;
    Query *query = parse_theme_name(options->theme, &theme, error)
                       ? query_new(&options->query, error)
                       : nullptr;
    if (!query)
        return false;
    query_free(query);
    setlocale(LC_CTYPE, "");
    Terminal *terminal = terminal_open(theme, options->mouse, error);
    if (!terminal)
        return false;
    pool_lower_priority(runtime->readers);
    pool_lower_priority(runtime->queries);
    request_short_time_slice();
    App *app = app_new(runtime, options);
    app->terminal = terminal;
    run_loop(app);
    terminal_close(terminal);
    *error = app->failure;
    app_free(app);
    return error->kind == ERROR_NONE;
}
