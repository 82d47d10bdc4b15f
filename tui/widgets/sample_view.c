#include "tui/widgets/sample_view.h"

typedef struct {
    BackgroundTask task;
    SampleWidget *widget;
    SampleDocumentOptions options;
    const Diagnosis *diagnosis;
    uint64_t cursor_key;   // of the line to select; may be 0
    size_t cursor_line;    // that line's index; SIZE_MAX if there is none
    SampleDocument result; // once applied, the previous document
} SampleDocumentTask;

static const ExceptionGroup *find_input_group(const Diagnosis *diagnosis, Sample *sample) {
    const SampleException *exception = sample_get_exception(sample);
    for (size_t i = 0; exception && i < diagnosis->group_count; i++) {
        const ExceptionGroup *group = &diagnosis->groups[i];
        // The group's annotations do not apply to an upstream element of a fused stage.
        if (group->id == exception->group)
            return group->pcollection != sample->pcollection && group->path_count ? nullptr : group;
    }
    return nullptr;
}

static void build_document(BackgroundTask *task) {
    SampleDocumentTask *self = (SampleDocumentTask *)task;
    if (self->diagnosis)
        self->options.group = find_input_group(self->diagnosis, self->result.sample);
    sample_document_build(&self->result, &self->options);
    self->cursor_line = document_find_key(&self->result.document, self->cursor_key);
}

static void swap_shown_document(SampleWidget *widget, SampleDocumentTask *task) {
    SampleDocument previous = widget->shown;
    widget->shown = task->result;
    document_view_swap_document(&widget->content, &widget->shown.document);
    previous.document = widget->shown.document;
    widget->shown.document = (Document){};
    task->result = previous;
    task->task.is_large |= previous.sample && is_large_sample(previous.sample);
}

static bool is_showing(const SampleWidget *widget, SampleNumber number) {
    return widget->shown.sample && widget->shown.sample->number == number &&
           widget->shown_form == widget->form && !widget->content.is_placeholder;
}

static void show_document(BackgroundTask *task) {
    SampleDocumentTask *self = (SampleDocumentTask *)task;
    SampleWidget *widget = self->widget;
    DocumentView *content = &widget->content;
    bool keeps_cursor = is_showing(widget, self->result.sample->number) && content->cursor.row > 0;
    bool had_placeholder = content->is_placeholder;
    widget->pending = nullptr;
    widget->shown_form = self->options.form;
    swap_shown_document(widget, self);
    if (self->cursor_line != SIZE_MAX)
        (had_placeholder ? document_view_select_line
                         : document_view_follow_line)(content, self->cursor_line);
    for (size_t i = widget->shown.mark_count; !keeps_cursor && i-- > 0;)
        if (widget->shown.marked_lines[i])
            document_view_select_line(content, widget->shown.marked_lines[i] - 1);
}

static void free_document(BackgroundTask *task) {
    sample_document_free(&((SampleDocumentTask *)task)->result);
}

static void discard_shown_sample(SampleWidget *widget) {
    SampleDocumentTask *task = NEW(SampleDocumentTask);
    task->task.free = free_document;
    swap_shown_document(widget, task);
    background_submit(widget->queue, &task->task);
}

static Sample *open_sample(const SampleWidget *widget, SampleNumber number) {
    Sample *sample = sample_new(background_get_job(widget->queue));
    sample_seek(sample, number);
    return sample;
}

static void show_placeholder(SampleWidget *widget, SampleNumber number, uint64_t cursor_key) {
    discard_shown_sample(widget);
    widget->shown = (SampleDocument){.sample = open_sample(widget, number), .stored_size = -1};
    Document *document = document_view_begin_placeholder(&widget->content, cursor_key);
    buffer_format(document_begin_line(document, LINE_TEXT, STYLE_FAINT), "Decoding%s", SYMBOL_MORE);
}

void sample_widget_show(SampleWidget *widget, BackgroundQueue *queue, SampleNumber number,
                        AnnotationSource annotations) {
    widget->queue = queue;
    background_cancel(widget->pending);
    // A sample that is rebuilt for a new diagnosis stays in view, and the cursor stays where it is.
    bool is_rebuild = is_showing(widget, number);
    Sample *sample = open_sample(widget, number);
    SampleDocumentTask *task = NEW(SampleDocumentTask);
    *task = (SampleDocumentTask){
        .task = {.run = build_document,
                 .apply = show_document,
                 .free = free_document,
                 .is_large = is_large_sample(sample),
                 .is_urgent = true,
                 .reads_diagnosis = annotations.group || annotations.diagnosis},
        .widget = widget,
        .options = {widget->form, widget->max_lines, annotations.group, &task->task.task},
        .diagnosis = annotations.diagnosis,
        .cursor_key = is_rebuild ? 0 : document_view_get_cursor_key(&widget->content),
        .result.sample = sample};
    if (task->task.is_large && !is_rebuild)
        show_placeholder(widget, number, task->cursor_key);
    widget->pending = &task->task;
    background_submit(queue, &task->task);
}

const Value *sample_widget_get_selection(SampleWidget *widget, Buffer *path) {
    const DocumentLine *line = document_view_get_selected_line(&widget->content);
    uint32_t tag = line ? line->options.tag : 0;
    if (tag == 0)
        return nullptr;
    const SampleTreeNode *node = &widget->shown.nodes.items[tag - 1];
    if (node->missing)
        buffer_append(path, node->missing->path);
    else
        append_node_path(path, &widget->shown, tag - 1);
    return node->value;
}

void sample_widget_cycle_form(SampleWidget *widget) {
    widget->form = (widget->form + 1) % FORM_COUNT;
    document_view_reset_cursor(&widget->content);
}

const char *get_sample_form_name(SampleForm form) {
    return form == FORM_TEXT ? "stored text" : form == FORM_HEX ? "hex" : "tree";
}

void sample_widget_free(SampleWidget *widget) {
    background_cancel(widget->pending);
    if (widget->shown.sample)
        discard_shown_sample(widget);
    document_view_free(&widget->content);
}
