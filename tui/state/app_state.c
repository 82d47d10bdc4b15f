#include "tui/state/app_state.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

View *app_get_active_view(const App *app) {
    const TabSet *tabs = app->session ? &app->session->tabs : &app->project_tabs;
    return app->stack.count ? VEC_LAST(app->stack) : tabs->views[tabs->active];
}

bool app_update_view(App *app) {
    View *view = app_get_active_view(app);
    return view && view->ops->update && view->ops->update(view);
}

void app_push_view(App *app, View *view) {
    VEC_PUSH(app->stack, view);
    app_update_view(app);
}

void app_pop_view(App *app) {
    assert(app->stack.count > 0);
    view_free(app->stack.items[--app->stack.count]);
    app_update_view(app);
}

void app_clear_view_stack(App *app) {
    while (app->stack.count)
        view_free(app->stack.items[--app->stack.count]);
}

void app_open_job(App *app, const char *source) {
    assert(!app->session);
    app->session = job_session_open(app->runtime, app->options, source);
}

void app_set_status(App *app, Style style, const char *format, ...) {
    const size_t capacity = 8 * KIB;
    app->message.size = 0;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(buffer_reserve(&app->message, capacity), capacity, format, arguments);
    va_end(arguments);
    app->message.size = strlen(app->message.data);
    app->message_style = style;
}

void app_show_error(App *app, const Error *error) {
    app_set_status(app, STYLE_BAD, "%s%s%s", error->message, *error->advice ? ". " : "",
                   error->advice);
}

void app_open_prompt(App *app, const PromptSpec *spec, Slice text) {
    app->prompt_spec = spec;
    prompt_open(&app->prompt, spec->label, text);
}
