// The Messages view: job messages and log entries, oldest first, each foldable. Without a filter it
// shows what the diagnosis has read; with one it reads the matching entries itself.
#include "decode/value/abbreviate.h"
#include "report/diagnosis/group.h"
#include "report/logs/entries.h"
#include "tui/views/views.h"

// About 1 ms of work. The document of a longer log is built on a worker.
constexpr size_t MAX_INLINE_ENTRY_COUNT = 1000;

typedef struct {
    View view;
    DocumentView content;
    Buffer filter_words;
    LogFilter filter;
    bool hides_info;
    bool is_stale;      // `hides_info` has changed since the last rebuild began
    LoadedJob *listing; // reads the entries for `filter`; may be nullptr
    uint64_t version;
    const LogSnapshot *logs; // owns `entries`
    LogEntryList entries;
    bool has_selection;      // the cursor has been given its first position
    Buffer sought_text;      // if not empty, that position is the last entry that contains it
    BackgroundTask *pending; // builds the next document; may be nullptr
} MessagesView;

typedef struct {
    BackgroundTask task;
    MessagesView *view;
    const LoadedJob *run;
    LogFilter filter; // a shallow copy of the view's
    bool has_job_failed;
    uint64_t cursor_key;
    // Once applied, `entries` and `document` are the previous ones.
    const LogSnapshot *logs;
    LogEntryList entries;
    Document document;
    size_t cursor_line, initial_line; // `cursor_line` is SIZE_MAX if no line has `cursor_key`
} MessagesDocumentTask;

static LoadedJob *get_entry_source(const MessagesView *self) {
    return self->listing ? self->listing : self->view.app->session->run;
}

static size_t find_last_entry_line(const Document *document) {
    size_t index = document->lines.count;
    while (index > 0 && !document->lines.items[--index].options.tag)
        ;
    return index;
}

// The sought entry, else a failed job's first error, else the last entry.
static size_t find_initial_line(const MessagesDocumentTask *task) {
    const Document *document = &task->document;
    Slice sought_text = buffer_view(&task->view->sought_text);
    size_t found = SIZE_MAX;
    for (size_t i = 0; i < document->lines.count; i++) {
        uint32_t tag = document->lines.items[i].options.tag;
        const JobMessage *message = tag ? &task->entries.items[tag - 1]->message : nullptr;
        if (message && ((sought_text.size && slice_contains(message->text, sought_text)) ||
                        (found == SIZE_MAX && task->has_job_failed &&
                         message->importance == IMPORTANCE_ERROR)))
            found = i;
    }
    return found == SIZE_MAX ? find_last_entry_line(document) : found;
}

static void add_empty_explanation(const MessagesView *self, Document *document) {
    const LoadedJob *run = get_entry_source(self);
    const LoadStatus *status = loaded_job_get_status(run);
    if (status->failure.kind)
        document_add_error(document, 0, STYLE_BAD, &status->failure);
    else if (self->listing && !loaded_job_get_logs(run))
        document_add_paragraph(document, 0, STYLE_FAINT, S("Reading the logs."));
    else if (self->filter_words.size)
        document_add_paragraph(document, 0, STYLE_PLAIN, S("No entry matches. Esc clears it."));
    else if (self->hides_info)
        document_add_paragraph(document, 0, STYLE_PLAIN,
                               S("No warnings or errors. ! shows all messages."));
    else
        write_missing_data_explanation(document, run, MISSING_MESSAGES, nullptr);
}

static void build_document(BackgroundTask *background_task) {
    MessagesDocumentTask *task = (MessagesDocumentTask *)background_task;
    task->entries = log_filter_select(&task->filter, task->logs, loaded_job_get_graph(task->run));
    report_add_log_entries(&task->document, loaded_job_get_resource(task->run), &task->entries,
                           true);
    task->cursor_line = document_find_key(&task->document, task->cursor_key);
    task->initial_line = find_initial_line(task);
}

static void show_document(BackgroundTask *background_task) {
    MessagesDocumentTask *task = (MessagesDocumentTask *)background_task;
    MessagesView *self = task->view;
    DocumentView *content = &self->content;
    bool is_at_end = document_view_get_selected_line(content) ==
                     content->document.lines.items + find_last_entry_line(&content->document);
    bool has_moved = document_view_get_cursor_key(content) != task->cursor_key;
    log_snapshot_release(self->logs);
    self->logs = task->logs;
    task->logs = nullptr;
    LogEntryList previous_entries = self->entries;
    self->entries = task->entries;
    task->entries = previous_entries;
    document_view_swap_document(content, &task->document);
    self->pending = nullptr;
    if (!self->entries.count) {
        add_empty_explanation(self, &content->document);
        return;
    }
    if (!self->has_selection || (is_at_end && !task->has_job_failed))
        document_view_select_line(content, task->initial_line);
    else if (task->cursor_line != SIZE_MAX && !has_moved)
        document_view_follow_line(content, task->cursor_line);
    self->has_selection = true;
    self->sought_text.size = 0;
}

static void free_document(BackgroundTask *background_task) {
    MessagesDocumentTask *task = (MessagesDocumentTask *)background_task;
    log_snapshot_release(task->logs);
    VEC_FREE(task->entries);
    document_free(&task->document);
}

// The previous document stays in view until the new one is built. Requires no pending task.
static void rebuild_messages(MessagesView *self) {
    const LoadedJob *run = get_entry_source(self);
    size_t entry_count;
    log_snapshot_get_entries(loaded_job_get_logs(run), &entry_count);
    MessagesDocumentTask *task = NEW(MessagesDocumentTask);
    *task = (MessagesDocumentTask){.task = {.run = build_document,
                                            .apply = show_document,
                                            .free = free_document,
                                            .is_large = entry_count > MAX_INLINE_ENTRY_COUNT,
                                            .is_urgent = true},
                                   .view = self,
                                   .run = run,
                                   .filter = self->filter,
                                   .has_job_failed = job_has_failed(loaded_job_get_latest(run)),
                                   .cursor_key = document_view_get_cursor_key(&self->content),
                                   .logs = log_snapshot_retain(loaded_job_get_logs(run)),
                                   .document.is_interactive = true};
    if (self->hides_info)
        task->filter.min_importance = MAX_OF(self->filter.min_importance, IMPORTANCE_WARNING);
    Coverage coverage = coverage_compute(run);
    report_add_gaps(&task->document, &coverage);
    self->pending = &task->task;
    self->is_stale = false;
    background_submit(self->view.app->session->background, &task->task);
}

static bool messages_update(View *view) {
    MessagesView *self = (MessagesView *)view;
    LoadedJob *run = get_entry_source(self);
    uint64_t version = loaded_job_get_status(run)->changes + 1;
    bool follows = loaded_job_is_following(view->app->session->run);
    if (self->listing && loaded_job_get_options(run)->follows != follows)
        loaded_job_set_following(run, follows);
    if (self->pending)
        return true;
    if (self->listing && loaded_job_has_new_graph(run) && loaded_job_get_graph(run))
        loaded_job_rebuild_graph(run);
    if (self->is_stale || self->logs != loaded_job_get_logs(run) ||
        (!self->entries.count && self->version != version))
        rebuild_messages(self);
    self->version = version;
    return self->listing && !loaded_job_is_idle(self->listing);
}

static void close_listing(MessagesView *self) {
    background_cancel_and_wait(self->pending);
    self->pending = nullptr;
    log_snapshot_release(self->logs);
    self->logs = nullptr;
    VEC_FREE(self->entries);
    loaded_job_free(self->listing);
    self->listing = nullptr;
    log_filter_free(&self->filter);
}

// Standard input and a local run cannot be opened again, so their loaded entries are filtered.
static LoadedJob *open_listing(const App *app, const LogFilter *filter) {
    LoadOptions options = *loaded_job_get_options(app->session->run);
    if (app->options->local_runs || strcmp(app->session->source, "-") == 0)
        return nullptr;
    options.source.text = app->session->source;
    options.source.log_scope = filter->scope;
    options.resources = RESOURCES_EVIDENCE;
    options.skips_samples = true;
    return loaded_job_open(app->runtime, &options);
}

static bool set_filter(MessagesView *self, Slice words) {
    App *app = self->view.app;
    CLEANUP(arena_free) Arena arena = {};
    LogFilter filter;
    Error error;
    words = arena_copy(&arena, slice_trim(words));
    LogFilterOptions options = parse_log_filter_words(words, &arena);
    options.severity = options.severity ? options.severity : words.size ? "info" : "debug";
    const Graph *graph = loaded_job_get_graph(app->session->run);
    bool is_valid = log_filter_init(&filter, &options, &error) &&
                    (!graph->steps.count || query_check_names(filter.query, graph, &error));
    if (is_valid) {
        close_listing(self);
        self->filter = filter;
        self->filter_words.size = 0;
        buffer_append(&self->filter_words, words);
        self->listing = words.size ? open_listing(app, &self->filter) : nullptr;
        self->has_selection = false;
        document_add_paragraph(document_view_begin_placeholder(&self->content, 0), 0, STYLE_FAINT,
                               S("Reading the logs."));
        rebuild_messages(self);
    } else {
        app_show_error(app, &error);
        log_filter_free(&filter);
    }
    return is_valid;
}

static bool accept_filter(App *app, Slice words) {
    return set_filter((MessagesView *)app_get_active_view(app), words);
}

static void open_filter_prompt(MessagesView *self, const char *key) {
    static const PromptSpec spec = {
        "Log filter", "As in: severity:info log:worker step:\"Write rows\" since:15m any text",
        .accept = accept_filter};
    CLEANUP(buffer_free) Buffer words = {};
    buffer_format(&words, "%s%s%s", buffer_get_text(&self->filter_words),
                  self->filter_words.size && *key ? " " : "", key);
    app_open_prompt(self->view.app, &spec, buffer_view(&words));
}

static bool messages_handle_action(View *view, Action action) {
    MessagesView *self = (MessagesView *)view;
    if (action == ACTION_FILTER || action == ACTION_SINCE || action == ACTION_UNTIL) {
        open_filter_prompt(self, action == ACTION_SINCE   ? "since:"
                                 : action == ACTION_UNTIL ? "until:"
                                                          : "");
    } else if (action == ACTION_ONLY_FAILED) {
        self->hides_info = !self->hides_info;
        self->is_stale = true;
        messages_update(view);
    } else if (action == ACTION_BACK && self->filter_words.size) {
        set_filter(self, S(""));
    } else {
        if (action == ACTION_REFRESH && self->listing)
            loaded_job_refresh(self->listing);
        return false;
    }
    return true;
}

static void messages_draw(View *view, Rect area) {
    const MessagesView *self = (MessagesView *)view;
    CLEANUP(buffer_free) Buffer note = {};
    if (self->content.is_placeholder)
        buffer_append(&note, S("loading"));
    else
        append_counted(&note, self->entries.count, "message");
    if (self->filter_words.size)
        buffer_format(&note, "%s%.*s", SYMBOL_DOT, SLICE_ARG(buffer_view(&self->filter_words)));
    buffer_format(&note, "%s%s", SYMBOL_DOT,
                  self->hides_info ? "only warnings and errors" : "times in UTC");
    document_view_draw(view->content, draw_pane(area, false, S("Messages"), buffer_view(&note)),
                       self->entries.count > 0);
}

static void messages_get_focus(View *view, Focus *focus) {
    const DocumentLine *line = document_view_get_selected_line(view->content);
    if (line && line->options.tag)
        focus->text = ((MessagesView *)view)->entries.items[line->options.tag - 1]->message.text;
}

static void messages_free(View *view) {
    MessagesView *self = (MessagesView *)view;
    close_listing(self);
    buffer_free(&self->filter_words);
    buffer_free(&self->sought_text);
    document_view_free(view->content);
}

static const ViewOps ops = {
    .hints = (const KeyHint[]){{ACTION_FOLD, "unfold"},
                               {ACTION_FILTER, "filter"},
                               {ACTION_ONLY_FAILED, "only errors"},
                               {ACTION_SEARCH, "search"},
                               {ACTION_COPY_VALUE, "copy"},
                               {ACTION_PAGER, "pager"},
                               {ACTION_REFRESH, "refresh"},
                               {}},
    .update = messages_update,
    .draw = messages_draw,
    .handle_action = messages_handle_action,
    .get_focus = messages_get_focus,
    .free = messages_free,
};

View *messages_view_new(App *app) {
    MessagesView *self = view_new(app, &ops, sizeof *self);
    self->view.content = &self->content;
    set_filter(self, S(""));
    return &self->view;
}

void messages_view_select(View *view, const JobMessage *message) {
    MessagesView *self = (MessagesView *)view;
    close_listing(self);
    self->sought_text.size = 0;
    buffer_append(&self->sought_text, message->text);
    set_filter(self, S(""));
}
