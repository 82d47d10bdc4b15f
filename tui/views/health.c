// The Health view: the verdict, the symptoms and the charts. Enter opens a symptom's evidence.
#include "report/diagnosis/health.h"
#include "report/diagnosis/group.h"
#include "tui/views/views.h"

typedef struct {
    View view;
    DocumentView content;
    uint64_t diagnosis_version;
    bool has_selection; // the cursor has been moved to the first symptom
} HealthView;

static const Diagnosis *get_diagnosis(const View *view) {
    return diagnosis_task_get_result(view->app->session->groups);
}

static const Symptom *get_selected_symptom(View *view) {
    const DocumentLine *line = document_view_get_selected_line(view->content);
    const Diagnosis *diagnosis = get_diagnosis(view);
    uint32_t tag = line ? line->options.tag : 0;
    return tag && tag <= diagnosis->symptom_count + diagnosis->note_count
               ? &diagnosis->symptoms[tag - 1]
               : nullptr;
}

static void rebuild_health(HealthView *self) {
    const JobSession *session = self->view.app->session;
    Document *document = document_view_clear(&self->content);
    const Diagnosis *diagnosis = get_diagnosis(&self->view);
    report_add_verdict(document, session->run, diagnosis);
    report_add_gaps(document, &diagnosis->coverage);
    report_add_health_figures(document, session->run, diagnosis);
    self->diagnosis_version = session->diagnosis_version + 1;
    for (size_t i = 0; !self->has_selection && i < document->lines.count; i++)
        if ((self->has_selection = document->lines.items[i].options.tag))
            document_view_select_line(&self->content, i);
}

static bool health_update(View *view) {
    HealthView *self = (HealthView *)view;
    // The charts are as wide as the document, so the first build waits for the first draw.
    if (self->content.document.width &&
        self->diagnosis_version != view->app->session->diagnosis_version + 1)
        rebuild_health(self);
    return false;
}

static void health_draw(View *view, Rect area) {
    HealthView *self = (HealthView *)view;
    area = draw_pane(area, false, S("Health"), S(""));
    if (document_view_set_width(view->content, area.width))
        self->diagnosis_version = 0;
    health_update(view);
    document_view_draw(view->content, area, true);
}

static bool has_samples(const Symptom *symptom) {
    return symptom->pcollection && symptom->pcollection->sample_count;
}

static bool health_handle_action(View *view, Action action) {
    App *app = view->app;
    const Symptom *symptom = action == ACTION_OPEN ? get_selected_symptom(view) : nullptr;
    if (!symptom)
        return false;
    const Step *step = graph_find_step(loaded_job_get_graph(app->session->run), symptom->step);
    View *target;
    if (symptom->group) {
        app_push_view(app, target = exceptions_view_new(app));
        target->title = "Exceptions";
        exceptions_view_select(target, symptom->group->id);
    } else if (has_samples(symptom)) {
        QueryOptions options = {.where = symptom->filter};
        app_push_view(app, samples_view_new(app, symptom->pcollection, &options));
    } else if (symptom->error) {
        app_push_view(app, target = messages_view_new(app));
        target->title = "Messages";
        messages_view_select(target, symptom->error->first);
    } else if (step) {
        app_push_view(app, target = steps_view_new(app));
        target->title = "Steps";
        steps_view_select(target, step);
    } else {
        app_set_status(app, STYLE_WARNING, "This symptom has no exception, sample or step to open");
    }
    return true;
}

static void health_get_focus(View *view, Focus *focus) {
    const Symptom *symptom = get_selected_symptom(view);
    focus->is_on_report = true;
    focus->pcollection = symptom && has_samples(symptom) ? symptom->pcollection : nullptr;
}

static void health_free(View *view) {
    document_view_free(view->content);
}

static const ViewOps ops = {
    .hints = (const KeyHint[]){{ACTION_OPEN, "evidence"},
                               {ACTION_COPY_RECORD, "copy ticket"},
                               {ACTION_COMPARE, "compare"},
                               {ACTION_SEARCH, "search"},
                               {ACTION_REFRESH, "refresh"},
                               {}},
    .update = health_update,
    .draw = health_draw,
    .handle_action = health_handle_action,
    .get_focus = health_get_focus,
    .free = health_free,
};

View *health_view_new(App *app) {
    HealthView *self = view_new(app, &ops, sizeof *self);
    self->view.content = &self->content;
    return &self->view;
}
