#include "tui/deferred_action.h"

#include "tui/views/focus.h"

typedef struct {
    BackgroundTask task;
    App *app;
    Action action;
    ActionHandler *handler;
    Focus focus; // owns its sample
} DeferredAction;

static bool needs_element(Action action) {
    return action == ACTION_COPY_VALUE || action == ACTION_COPY_RECORD ||
           action == ACTION_FILTER_BY_VALUE || action == ACTION_TRACE_VALUE ||
           action == ACTION_NEXT_EXCEPTION || action == ACTION_EXPORT || action == ACTION_PAGER;
}

static void decode_focus(BackgroundTask *task) {
    Focus *focus = &((DeferredAction *)task)->focus;
    sample_get_element(focus->sample);
    sample_get_exception(focus->sample);
    resolve_focus_path(focus);
}

static void run_action(BackgroundTask *task) {
    DeferredAction *self = (DeferredAction *)task;
    JobSession *session = self->app->session;
    session->deferred_action = nullptr;
    self->app->message.size = 0;
    session->decoded_focus = &self->focus;
    self->handler(self->app, self->action);
    session->decoded_focus = nullptr;
}

static void free_focus(BackgroundTask *task) {
    Focus *focus = &((DeferredAction *)task)->focus;
    sample_free(focus->sample);
    buffer_free(&focus->path);
}

void run_or_defer_action(App *app, Action action, ActionHandler *handler) {
    View *view = app_get_active_view(app);
    Focus focus = view && needs_element(action) ? view_get_focus(view) : (Focus){};
    if (!focus.has_unresolved_path || !is_large_sample(focus.sample)) {
        buffer_free(&focus.path);
        handler(app, action);
        return;
    }
    SampleNumber number = focus.sample->number;
    focus.sample = sample_new(app->session->run);
    sample_seek(focus.sample, number);
    DeferredAction *deferred = NEW(DeferredAction);
    *deferred = (DeferredAction){{.run = decode_focus,
                                  .apply = run_action,
                                  .free = free_focus,
                                  .is_large = true,
                                  .is_urgent = true},
                                 app,
                                 action,
                                 handler,
                                 focus};
    app->session->deferred_action = &deferred->task;
    background_submit(app->session->background, &deferred->task);
    app_set_status(app, STYLE_FAINT, "Decoding the element. Any key cancels.");
}

void cancel_deferred_action(App *app) {
    if (!app->session)
        return;
    background_cancel(app->session->deferred_action);
    app->session->deferred_action = nullptr;
}
