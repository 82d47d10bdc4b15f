// The Element view: one sample, full screen. The list below it on the stack selects the sample.
#include "base/number.h"
#include "tui/views/views.h"
#include "tui/widgets/sample_view.h"

typedef struct {
    View view;
    View *list;
    SampleWidget tree;
    size_t index, count;
} ElementView;

// With `follow_list`, shows the list's focused sample; otherwise rebuilds the current one.
static void show_sample(ElementView *self, bool follow_list) {
    const JobSession *session = self->view.app->session;
    Focus focus = view_get_focus(self->list);
    buffer_free(&focus.path);
    SampleNumber number =
        follow_list && focus.sample ? focus.sample->number : self->tree.shown.sample->number;
    sample_widget_show(&self->tree, session->background, number,
                       (AnnotationSource){.diagnosis = diagnosis_task_get_result(session->groups)});
    self->index = focus.index;
    self->count = focus.count;
}

static bool on_update(View *view) {
    View *list = ((ElementView *)view)->list;
    return list->ops->update(list);
}

static void on_draw(View *view, Rect area) {
    ElementView *self = (ElementView *)view;
    const JobSession *session = view->app->session;
    CLEANUP(buffer_free) Buffer title = {}, note = {};
    append_pcollection_title(&title, session->run, self->tree.shown.sample->pcollection);
    append_count(&note, (int64_t)self->index + 1);
    buffer_append(&note, S(" of "));
    append_count(&note, (int64_t)self->count);
    buffer_format(&note, "%s%s", SYMBOL_DOT, get_sample_form_name(self->tree.form));
    if (self->tree.shown.stored_size >= 0) {
        buffer_format(&note, "%s", SYMBOL_DOT);
        append_byte_size(&note, (size_t)self->tree.shown.stored_size);
    }
    if (map_get(&session->marks, AS_MAP_KEY(self->tree.shown.sample->number)))
        buffer_format(&note, "%smarked", SYMBOL_DOT);
    document_view_draw(view->content,
                       draw_pane(area, false, buffer_view(&title), buffer_view(&note)), true);
}

static bool on_action(View *view, Action action) {
    ElementView *self = (ElementView *)view;
    if (action == ACTION_NEXT_FORM)
        sample_widget_cycle_form(&self->tree);
    else if (action == ACTION_NEXT_SAMPLE || action == ACTION_PREVIOUS_SAMPLE)
        view_handle_action(self->list, action);
    else
        return false;
    show_sample(self, action != ACTION_NEXT_FORM);
    return true;
}

static void on_get_focus(View *view, Focus *focus) {
    ElementView *self = (ElementView *)view;
    Slice line = focus->text;
    *focus = view_get_focus(self->list);
    focus->path.size = 0;
    focus->has_unresolved_path = false;
    focus->sample = self->tree.shown.sample;
    focus->pcollection = focus->sample->pcollection;
    focus->value = sample_widget_get_selection(&self->tree, &focus->path);
    focus->text = focus->value ? (Slice){} : line;
    focus->is_on_report = false;
}

static void on_free(View *view) {
    sample_widget_free(&((ElementView *)view)->tree);
}

static const ViewOps ops = {
    .title = "Element",
    .hints = (const KeyHint[]){{ACTION_NEXT_SAMPLE, "next"},
                               {ACTION_FOLD, "fold"},
                               {ACTION_NEXT_FORM, "text/hex"},
                               {ACTION_EXPORT, "export"},
                               {ACTION_COPY_VALUE, "copy"},
                               {ACTION_TRACE_VALUE, "trace value"},
                               {ACTION_FILTER_BY_VALUE, "filter by value"},
                               {ACTION_SEARCH, "search"},
                               {ACTION_PAGER, "pager"},
                               {}},
    .update = on_update,
    .draw = on_draw,
    .handle_action = on_action,
    .get_focus = on_get_focus,
    .free = on_free,
};

View *element_view_new(App *app, View *list) {
    ElementView *self = view_new(app, &ops, sizeof *self);
    self->list = list;
    self->view.content = &self->tree.content;
    show_sample(self, true);
    return &self->view;
}
