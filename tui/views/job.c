// The Job view: read errors, details, checks and launch options.
#include "report/job/details.h"
#include "tui/views/views.h"

typedef struct {
    View view;
    DocumentView content;
    uint64_t changes;
} JobView;

static bool job_update(View *view) {
    JobView *self = (JobView *)view;
    const LoadedJob *run = view->app->session->run;
    if (self->changes == loaded_job_get_status(run)->changes + 1)
        return false;
    self->changes = loaded_job_get_status(run)->changes + 1;
    report_add_job_details(document_view_clear(&self->content), run);
    return false;
}

static void job_view_free(View *view) {
    document_view_free(view->content);
}

static const ViewOps ops = {
    .hints = (const KeyHint[]){{ACTION_FOLD, "fold"},
                               {ACTION_SEARCH, "search"},
                               {ACTION_COMPARE, "compare"},
                               {ACTION_COPY_VALUE, "copy"},
                               {ACTION_REFRESH, "refresh"},
                               {ACTION_FOLLOW, "follow"},
                               {}},
    .update = job_update,
    .free = job_view_free,
};

View *job_view_new(App *app) {
    JobView *self = view_new(app, &ops, sizeof *self);
    self->view.content = &self->content;
    return &self->view;
}
