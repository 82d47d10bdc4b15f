#include "tui/actions.h"

#include "base/number.h"
#include "decode/value/field_path.h"
#include "decode/value/json.h"
#include "store/record.h"
#include "tui/diagnosis_markdown.h"
#include "tui/export_dialog.h"
#include "tui/local_run.h"
#include "tui/navigation.h"
#include "tui/state/file_selection.h"
#include "tui/views/focus.h"
#include "tui/views/views.h"

// Terminals silently drop longer OSC 52 sequences; tmux accepts 1 MB of base64.
#define MAX_CLIPBOARD_BYTES (700 * KIB)

static void on_search_change(App *app, Slice text) {
    if (!view_set_search(app_get_active_view(app), text))
        app_set_status(app, STYLE_WARNING, "No match");
}

static bool on_search_accept(App *, Slice) {
    return true;
}

static void clear_search(App *app) {
    view_set_search(app_get_active_view(app), S(""));
}

static void search_all_steps(App *app) {
    Focus focus = view_get_focus(app_get_active_view(app));
    buffer_free(&focus.path);
    bool has_all_steps = focus.listing && !focus.listed && !app_get_active_view(app)->content;
    if (!has_all_steps && !view_handle_action(app_get_active_view(app), ACTION_ALL_STEPS)) {
        clear_search(app);
        app_push_view(app, samples_view_new(app, nullptr, &(QueryOptions){}));
        on_search_change(app, buffer_view(&app->prompt.text));
    }
}

static void open_search_prompt(App *app) {
    static const PromptSpec project_prompt = {"Search", .change = on_search_change,
                                              .accept = on_search_accept, .cancel = clear_search};
    static const PromptSpec job_prompt = {"Search",
                                          "Tab searches the samples of all steps",
                                          .change = on_search_change,
                                          .accept = on_search_accept,
                                          .cancel = clear_search,
                                          .tab = search_all_steps};
    if (app_get_active_view(app)->search.size)
        clear_search(app);
    app_open_prompt(app, app->session ? &job_prompt : &project_prompt, S(""));
}

static void append_clipboard_text(Buffer *out, const Focus *focus, Action action,
                                  const DocumentView *content) {
    if (action == ACTION_COPY_PATH)
        buffer_append(out, buffer_view(&focus->path));
    else if (action == ACTION_COPY_RECORD && focus->sample && !focus->is_on_report)
        record_write(out, focus->sample, false);
    else if (action == ACTION_COPY_RECORD && content)
        document_render_text(&content->document, out);
    else if (focus->value && !focus->text.data)
        append_plain_value(out, focus->value);
    else
        buffer_append(out, focus->text);
}

static void copy_to_clipboard(App *app, const Focus *focus, Action action) {
    CLEANUP(buffer_free) Buffer text = {}, safe = {};
    const DocumentView *content = app_get_active_view(app)->content;
    bool is_in_sample = content && focus->sample && !focus->is_on_report;
    bool is_diagnosis = action == ACTION_COPY_RECORD && app_shows_diagnosis(app) && !is_in_sample;
    if (is_diagnosis)
        append_session_markdown(&text, app->session);
    else
        append_clipboard_text(&text, focus, action, content);
    // Escape control characters, since the text may be pasted into a terminal.
    append_safe(&safe, buffer_view(&text), SAFE_KEEP_LINES);
    text.size = 0;
    append_byte_size(&text, safe.size);
    if (safe.size == 0) {
        app_set_status(app, STYLE_WARNING, "Nothing to copy here");
    } else if (safe.size > MAX_CLIPBOARD_BYTES) {
        app_set_status(app, STYLE_WARNING,
                       "%s is more than a terminal's clipboard takes; x exports it",
                       buffer_get_text(&text));
    } else {
        if (app->terminal)
            terminal_set_clipboard(buffer_view(&safe));
        Slice line = get_first_line(buffer_view(&safe));
        bool is_short = line.size == safe.size && line.size <= 40;
        app_set_status(app, STYLE_GOOD, "Sent to the terminal's clipboard: %s%s",
                       is_diagnosis ? "the diagnosis as Markdown, " : "",
                       buffer_get_text(is_short ? &safe : &text));
    }
}

static void open_pager(App *app, const Focus *focus) {
    CLEANUP(buffer_free) Buffer text = {};
    const DocumentView *content = app_get_active_view(app)->content;
    if (content) {
        document_render_text(&content->document, &text);
    } else if (focus->sample) {
        Value record = record_to_value(focus->sample, false);
        json_write_indented(&text, &record, 0);
        buffer_push(&text, '\n');
    }
    Error error;
    if (text.size == 0)
        app_set_status(app, STYLE_WARNING, "Nothing to page through here");
    else if (app->terminal && !terminal_run_pager(app->terminal, buffer_view(&text), &error))
        app_show_error(app, &error);
}

static void show_samples_with_value(App *app, const Focus *focus, Action action) {
    CLEANUP(buffer_free) Buffer text = {};
    if (action == ACTION_FILTER_BY_VALUE && append_filter_for_focus(app, &text, focus)) {
        QueryOptions options = {.where = buffer_get_text(&text)};
        app_push_view(app, samples_view_new(app, focus->pcollection, &options));
    } else if (action == ACTION_TRACE_VALUE && require_scalar_focus(app, focus)) {
        append_plain_value(&text, focus->value);
        app_push_view(
            app, samples_view_new(app, nullptr, &(QueryOptions){.search = buffer_get_text(&text)}));
    }
}

static void toggle_following(App *app) {
    JobSession *session = app->session;
    if (job_has_ended(loaded_job_get_latest(session->run))) {
        app_set_status(app, STYLE_WARNING, "The job has ended, so there is nothing to follow");
        return;
    }
    bool follows = !loaded_job_is_following(session->run);
    loaded_job_set_following(session->run, follows);
    app_set_status(app, STYLE_PLAIN, follows ? "Following the job" : "No longer following the job");
}

static void load_more_files(App *app, const Focus *focus) {
    LoadedJob *run = app->session->run;
    const FileProgress *files = &loaded_job_get_status(run)->files;
    if (!files->listed) {
        app_set_status(app, STYLE_WARNING, "The sample files are still being listed");
    } else if (!files->unread.can_be_selected) {
        app_set_status(app, STYLE_WARNING, "This source has no more sample files to load");
    } else {
        Query *query = focus->listing ? query_new(focus->listing, nullptr) : nullptr;
        select_more_files(run, focus->listing ? focus->listed : nullptr, query);
        if (query)
            query_free(query);
    }
}

static void show_exceptions(App *app, const Focus *focus) {
    const SampleException *exception =
        focus->sample ? sample_get_exception(focus->sample) : nullptr;
    uint64_t group = exception ? exception->group : 0;
    app_show_view(app, ACTION_SHOW_EXCEPTIONS);
    exceptions_view_select(app_get_active_view(app), group);
}

static void show_neighbour(App *app, const Focus *focus, Action action) {
    const PCollection *to =
        focus->pcollection ? find_neighbour_pcollection(app, focus->pcollection, action) : nullptr;
    if (to)
        app_push_view(app, samples_view_new(app, to, &(QueryOptions){}));
    if (to && focus->group)
        app_set_status(
            app, STYLE_WARNING,
            "These samples are unrelated to the failing input, which was not sampled here");
}

// `get_focus` is invalid once the active view changes.
static void perform_job_action(App *app, const Focus *focus, Action action) {
    JobSession *session = app->session;
    switch (action) {
    case ACTION_NEXT_EXCEPTION:
        show_exceptions(app, focus);
        break;
    case ACTION_UPSTREAM:
    case ACTION_DOWNSTREAM:
        show_neighbour(app, focus, action);
        break;
    case ACTION_FILTER:
    case ACTION_SINCE:
    case ACTION_UNTIL:
    case ACTION_ONLY_FAILED:
        app_push_view(app, samples_view_new(app, focus->pcollection, &(QueryOptions){}));
        view_handle_action(app_get_active_view(app), action);
        break;
    case ACTION_FILTER_BY_VALUE:
    case ACTION_TRACE_VALUE:
        show_samples_with_value(app, focus, action);
        break;
    case ACTION_MARK:
        if (focus->sample)
            job_session_toggle_mark(session, focus->sample->number);
        break;
    case ACTION_CLEAR_MARKS:
        map_free(&session->marks);
        session->marks = (HashMap){};
        session->mark_count = 0;
        break;
    case ACTION_EXPORT:
        export_dialog_open(app, focus);
        break;
    case ACTION_REFRESH:
        loaded_job_refresh(session->run);
        break;
    case ACTION_LOAD_MORE:
        load_more_files(app, focus);
        break;
    case ACTION_RERUN:
        rerun_command(app);
        break;
    case ACTION_FOLLOW:
        toggle_following(app);
        break;
    default:
        break;
    }
}

void perform_action(App *app, Action action) {
    Focus focus = view_get_focus(app_get_active_view(app));
    if (action == ACTION_COPY_VALUE || action == ACTION_FILTER_BY_VALUE ||
        action == ACTION_TRACE_VALUE)
        resolve_focus_path(&focus);
    if (action == ACTION_HELP)
        app_push_view(app, help_view_new(app));
    else if (action == ACTION_SEARCH)
        open_search_prompt(app);
    else if (action == ACTION_PAGER)
        open_pager(app, &focus);
    else if (action >= ACTION_COPY_VALUE && action <= ACTION_COPY_RECORD)
        copy_to_clipboard(app, &focus, action);
    else if (action == ACTION_EXPORT && focus.markdown_file_name)
        export_dialog_open(app, &focus);
    else if (app->session)
        perform_job_action(app, &focus, action);
    buffer_free(&focus.path);
}
