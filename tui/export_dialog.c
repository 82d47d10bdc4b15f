#include "tui/export_dialog.h"

#include "base/hash.h"
#include "decode/value/abbreviate.h"
#include "export/export.h"
#include "report/graph_layout.h"
#include "tui/diagnosis_markdown.h"
#include "tui/state/file_selection.h"

#include <sys/stat.h>
#include <unistd.h>

// What the user can export: a set of samples, or the diagnosis.
typedef struct {
    Slice description, file_name;
    VEC(SampleNumber) chosen; // empty if `scan` selects the samples
    ScanOptions scan;
    size_t count; // loaded so far
    bool is_diagnosis;
    bool is_partial; // files that were left out may hold more
} ExportScope;

typedef struct ExportDialog {
    Arena arena;
    ExportScope scopes[4];
    size_t scope_count, scope;
    bool offers_diagnosis;
    Slice page; // Markdown to save; absent for the open job's diagnosis
    Query *query;
    PromptSpec prompt_spec;
    const char *path;
    Export *export;
} ExportDialog;

void export_dialog_close(App *app) {
    ExportDialog *dialog = app->export_dialog;
    if (!dialog)
        return;
    if (dialog->export)
        export_free(dialog->export);
    if (dialog->query)
        query_free(dialog->query);
    for (size_t i = 0; i < dialog->scope_count; i++)
        VEC_FREE(dialog->scopes[i].chosen);
    arena_free(&dialog->arena);
    free(dialog);
    app->export_dialog = nullptr;
}

// Copies and clears `description`.
static ExportScope *add_scope(App *app, Buffer *description, Slice name, size_t count) {
    ExportDialog *dialog = app->export_dialog;
    Slice job = loaded_job_get_resource(app->session->run)->name;
    char *stem = (char *)arena_format(&dialog->arena, "%.*s-%.*s",
                                      SLICE_ARG(job.size ? slice_limit(job, 64) : S("dfpeek")),
                                      SLICE_ARG(slice_limit(name, 64)))
                     .data;
    for (char *at = stem; *at; at++)
        if (!is_word_char(*at) && (*at != '-' || at == stem))
            *at = '_';
    ExportScope *scope = &dialog->scopes[dialog->scope_count++];
    scope->description = arena_copy(&dialog->arena, buffer_view(description));
    scope->file_name = arena_format(&dialog->arena, "%s.%s", stem, count == 1 ? "json" : "jsonl");
    scope->count = count;
    description->size = 0;
    return scope;
}

static void add_diagnosis_scope(App *app, Buffer *text) {
    buffer_append(text, S("the diagnosis"));
    ExportScope *scope = add_scope(app, text, S("diagnosis"), 1);
    slice_strip_suffix(&scope->file_name, S(".json"));
    scope->file_name =
        arena_format(&app->export_dialog->arena, "%.*s.md", SLICE_ARG(scope->file_name));
    scope->is_diagnosis = app->export_dialog->offers_diagnosis = true;
}

static void add_marked_scope(App *app, Buffer *text) {
    const JobSession *session = app->session;
    append_counted(text, session->mark_count, "marked sample");
    ExportScope *scope = add_scope(app, text, S("marked"), session->mark_count);
    for (size_t i = 0; i < session->marks.entries.count; i++) {
        SampleNumber number;
        memcpy(&number, session->marks.entries.items[i].key.data, sizeof number);
        if (session->marks.entries.items[i].value)
            VEC_PUSH(scope->chosen, number);
    }
}

static void add_sample_scope(App *app, Buffer *text, Sample *sample) {
    char id[HASH_DIGITS];
    format_hash(sample_get_id(sample), id);
    buffer_append(text, S("this sample"));
    ExportScope *scope = add_scope(app, text, (Slice){id, 8}, 1);
    VEC_PUSH(scope->chosen, sample->number);
}

static void add_inputs_scope(App *app, Buffer *text, const ExceptionGroup *group) {
    bool is_partial = loaded_job_get_unread_matches(app->session->run).count > 0;
    buffer_append(text, is_partial ? S("the ") : S("all "));
    append_counted(text, group->input_count, "failing input");
    buffer_append(text, is_partial ? S(" (partial)") : S(""));
    ExportScope *scope =
        add_scope(app, text, group->type.size ? get_short_type_name(group->type) : S("inputs"),
                  group->input_count);
    scope->is_partial = is_partial;
    for (size_t i = 0; i < group->input_count; i++)
        VEC_PUSH(scope->chosen, group->inputs[i].sample);
}

static void add_listing_scope(App *app, Buffer *text, const Focus *focus) {
    const PCollection *pcollection = focus->listing ? focus->listed : focus->pcollection;
    size_t count = focus->listing ? focus->count
                   : pcollection  ? pcollection->sample_count
                                  : loaded_job_get_store(app->session->run)->sample_count;
    if (count == 0)
        return;
    app->export_dialog->query = focus->listing ? query_new(focus->listing, nullptr) : nullptr;
    bool is_partial = has_unread_matches(app->session->run, app->export_dialog->query);
    buffer_append(text, is_partial ? S("the ") : S("all "));
    append_counted(text, count, focus->listing ? "listed sample" : "sample");
    if (pcollection && !focus->listing)
        buffer_append(text, S(" of this PCollection"));
    buffer_append(text, is_partial ? S(" (partial)") : S(""));
    CLEANUP(buffer_free) Buffer name = {};
    if (pcollection && pcollection->name.size)
        append_short_pcollection(&name, loaded_job_get_graph(app->session->run), pcollection);
    ExportScope *scope = add_scope(app, text, name.size ? buffer_view(&name) : S("samples"), count);
    scope->is_partial = is_partial;
    scope->scan = (ScanOptions){.query = app->export_dialog->query, .pcollection = pcollection};
}

// Lists only the extensions that are valid for the selected samples.
static const char *format_extension_help(App *app) {
    ExportDialog *dialog = app->export_dialog;
    if (dialog->scopes[dialog->scope].is_diagnosis)
        return "End the name in .md.";
    const LoadedJob *run = app->session->run;
    bool can_be_raw = dialog->scopes[dialog->scope].count == 1 && !loaded_job_get_redaction(run);
    const char *test = loaded_job_get_resource(run)->sdk == SDK_PYTHON ? " .py makes a test."
                       : loaded_job_get_resource(run)->sdk == SDK_JAVA ? " .java makes a test."
                       : loaded_job_get_resource(run)->sdk == SDK_GO
                           ? ""
                           : " .py or .java makes a test.";
    return arena_format(&dialog->arena, "End the name in .json, .jsonl, .csv or .txt.%s%s%s",
                        can_be_raw ? " .bin saves the stored bytes." : "", test,
                        dialog->offers_diagnosis ? " .md saves the diagnosis." : "")
        .data;
}

static void open_file_name_prompt(App *app, Slice name) {
    ExportDialog *dialog = app->export_dialog;
    const ExportScope *scope = &dialog->scopes[dialog->scope];
    const ExportScope *next = &dialog->scopes[(dialog->scope + 1) % dialog->scope_count];
    Arena *arena = &dialog->arena;
    Slice other = next == scope ? S("") : arena_format(arena, "Tab: %s. ", next->description.data);
    dialog->prompt_spec.label = arena_format(arena, "Export %s to", scope->description.data).data;
    dialog->prompt_spec.help =
        arena_format(arena, "%s%s", other.data, format_extension_help(app)).data;
    app_open_prompt(app, &dialog->prompt_spec,
                    arena_copy(arena, name.data ? name : scope->file_name));
}

// Keeps the file name if the user edited it.
static void select_next_scope(App *app) {
    ExportDialog *dialog = app->export_dialog;
    Slice name = buffer_view(&app->prompt.text);
    bool is_suggested = slice_equal(name, dialog->scopes[dialog->scope].file_name);
    dialog->scope = (dialog->scope + 1) % dialog->scope_count;
    open_file_name_prompt(app, is_suggested ? (Slice){} : name);
}

// Names the host, since over SSH the file is on the remote machine.
static void show_saved_message(App *app, const char *subject) {
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    AUTO_FREE char *path = realpath(app->export_dialog->path, nullptr);
    app_set_status(app, STYLE_GOOD, "Saved %s to %s:%s", subject, host,
                   path ? path : app->export_dialog->path);
}

static bool targets_diagnosis(const ExportDialog *dialog) {
    Slice path = make_slice(dialog->path);
    return dialog->offers_diagnosis && path.size >= 3 &&
           slice_equal_nocase(slice_skip(path, path.size - 3), S(".md"));
}

static bool save_diagnosis(App *app, bool force) {
    Error error;
    CLEANUP(buffer_free) Buffer text = {};
    if (app->export_dialog->page.data)
        buffer_append(&text, app->export_dialog->page);
    else
        append_session_markdown(&text, app->session);
    bool is_saved = save_markdown(buffer_view(&text), app->export_dialog->path, force, &error);
    if (!is_saved) {
        app_show_error(app, &error);
        return false;
    }
    show_saved_message(app, "the diagnosis");
    export_dialog_close(app);
    return true;
}

static bool start_export(App *app, bool force) {
    ExportDialog *dialog = app->export_dialog;
    if (targets_diagnosis(dialog))
        return save_diagnosis(app, force);
    ExportScope *scope = &dialog->scopes[dialog->scope];
    VEC_SORT(scope->chosen, compare_sample_numbers);
    ExportOptions options = {.scan = scope->scan,
                             .chosen = scope->chosen.items,
                             .chosen_count = scope->chosen.count,
                             .format = detect_format(dialog->path),
                             .path = dialog->path,
                             .force = force};
    Error error;
    dialog->export = export_start(app->session->run, &options, &error);
    if (!dialog->export)
        app_show_error(app, &error);
    return dialog->export != nullptr;
}

static void reopen_file_name_prompt(App *app) {
    open_file_name_prompt(app, make_slice(app->export_dialog->path));
}

static bool replace_file(App *app, Slice) {
    if (!start_export(app, true))
        reopen_file_name_prompt(app);
    return true;
}

static bool accept_file_name(App *app, Slice name) {
    static const PromptSpec replace = {"Replace it?", .is_yes_or_no = true, .accept = replace_file,
                                       .cancel = reopen_file_name_prompt};
    ExportDialog *dialog = app->export_dialog;
    name = slice_trim(name);
    const char *home = getenv("HOME");
    bool is_in_home = home && slice_strip_prefix(&name, S("~/"));
    dialog->path = arena_format(&dialog->arena, "%s%s%.*s", is_in_home ? home : "",
                                is_in_home ? "/" : "", SLICE_ARG(name))
                       .data;
    Format format = detect_format(dialog->path);
    const ExportScope *scope = &dialog->scopes[dialog->scope];
    const char *rejection = targets_diagnosis(dialog) ? nullptr
                            : scope->is_diagnosis     ? "the diagnosis is Markdown"
                            : format == FORMAT_COUNT  ? "its extension names no format"
                            : format == FORMAT_RAW && scope->count > 1
                                ? "a .bin file holds only one sample"
                                : nullptr;
    if (rejection) {
        app_set_status(app, STYLE_BAD, "Cannot export to that name: %s. %s", rejection,
                       dialog->prompt_spec.help);
        return false;
    }
    struct stat existing;
    if (lstat(dialog->path, &existing) != 0)
        return start_export(app, false);
    app_open_prompt(app, &replace, S(""));
    app_set_status(app, STYLE_WARNING, "%s exists", dialog->path);
    return true;
}

static void add_job_scopes(App *app, const Focus *focus) {
    CLEANUP(buffer_free) Buffer text = {};
    if (app->session->mark_count)
        add_marked_scope(app, &text);
    if (focus->sample)
        add_sample_scope(app, &text, focus->sample);
    if (focus->group && focus->group->input_count > 1)
        add_inputs_scope(app, &text, focus->group);
    else if (focus->group ? !focus->sample && focus->pcollection : !app_shows_diagnosis(app))
        add_listing_scope(app, &text, focus);
    if (app_shows_diagnosis(app))
        add_diagnosis_scope(app, &text);
}

static void add_page_scope(ExportDialog *dialog, const Focus *focus) {
    dialog->page = arena_copy(&dialog->arena, focus->text);
    dialog->offers_diagnosis = true;
    dialog->scopes[dialog->scope_count++] =
        (ExportScope){.description = S("the diagnosis"),
                      .file_name = make_slice(focus->markdown_file_name),
                      .is_diagnosis = true};
}

void export_dialog_open(App *app, const Focus *focus) {
    if (app->export_dialog) {
        app_set_status(app, STYLE_WARNING, "The last export is still being written");
        return;
    }
    app->export_dialog = NEW(ExportDialog);
    app->export_dialog->prompt_spec = (PromptSpec){
        .accept = accept_file_name, .cancel = export_dialog_close, .tab = select_next_scope};
    if (focus->markdown_file_name)
        add_page_scope(app->export_dialog, focus);
    else
        add_job_scopes(app, focus);
    if (app->export_dialog->scope_count) {
        open_file_name_prompt(app, (Slice){});
    } else {
        export_dialog_close(app);
        app_set_status(app, STYLE_WARNING, "There is no sample to export here");
    }
}

static void show_saved_samples(App *app, size_t count) {
    const ExportDialog *dialog = app->export_dialog;
    CLEANUP(buffer_free) Buffer samples = {};
    append_counted(&samples, count, "sample");
    if (loaded_job_get_status(app->session->run)->error_count &&
        dialog->scopes[dialog->scope].chosen.count == 0)
        buffer_append(&samples, S(" (partial: some files could not be read)"));
    else if (dialog->scopes[dialog->scope].is_partial)
        buffer_append(&samples, S(" (partial: not all files were loaded)"));
    show_saved_message(app, buffer_get_text(&samples));
}

bool export_dialog_update(App *app) {
    Export *export = app->export_dialog ? app->export_dialog->export : nullptr;
    if (!export || !export_is_ready(export))
        return export != nullptr;
    Error error;
    bool is_saved = export_finish(export, &error);
    if (!is_saved && export_needs_other_selection(export))
        error_advise(&error, "Choose one sample, or mark some with m.");
    if (is_saved)
        show_saved_samples(app, export_get_count(export));
    else
        app_show_error(app, &error);
    // Prompt for another file name, unless a different prompt is open.
    if (!is_saved && error.kind == ERROR_USAGE && !app->prompt_spec) {
        export_free(export);
        app->export_dialog->export = nullptr;
        reopen_file_name_prompt(app);
    } else {
        export_dialog_close(app);
    }
    return false;
}

bool export_dialog_draw_progress(const App *app, RowWriter *writer) {
    if (!app->export_dialog || !app->export_dialog->export)
        return false;
    CLEANUP(buffer_free) Buffer samples = {};
    append_counted(&samples, export_get_count(app->export_dialog->export), "sample");
    row_write_format(writer, STYLE_PLAIN, "Exporting: %s so far to %s", buffer_get_text(&samples),
                     app->export_dialog->path);
    return true;
}
