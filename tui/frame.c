// Draws the frame around every view: title, tabs, and the hints, status message or prompt.
#include "base/number.h"
#include "decode/value/abbreviate.h"
#include "report/job/unread_files.h"
#include "tui/app.h"
#include "tui/export_dialog.h"
#include "tui/navigation.h"
#include "tui/views/views.h"

#define MAX_MESSAGE_ROWS 6

static void append_progress(Buffer *out, const JobSession *session) {
    const LoadedJob *run = session->run;
    auto status = loaded_job_get_status(run);
    if (session->mark_count)
        buffer_format(out, "%zu marked%s", session->mark_count, SYMBOL_DOT);
    const FileProgress *files = &status->files;
    append_counted(out, loaded_job_get_store(run)->sample_count, "sample");
    buffer_append(out, files->unread.count ? S(" read") : S(""));
    if (!files->listed && files->unread.count) {
        buffer_format(out, "%slisting ", SYMBOL_DOT);
        append_counted(out, files->found, "file");
    } else if (files->read < files->found) {
        size_t selected_count = files->unread.total_count - files->unread.count;
        buffer_format(out, "%sloading ", SYMBOL_DOT);
        append_count(out, (int64_t)(selected_count - (files->found - files->read)));
        buffer_push(out, '/');
        append_count(out, (int64_t)selected_count);
        buffer_append(out, files->listed ? S("") : S("+"));
    } else if (job_session_is_loading(session)) {
        buffer_format(out, "%sloading", SYMBOL_DOT);
    } else if (loaded_job_is_following(run)) {
        buffer_format(out, "%sfollowing", SYMBOL_DOT);
    }
}

static void draw_tab_reference(RowWriter *writer, const char *label, Action tab) {
    AUTO_FREE char *text = must_format("%s (see %.*s)", label, SLICE_ARG(get_primary_key(tab)));
    row_write_at_end(writer, STYLE_WARNING, make_slice(text));
}

static void draw_job_title(const JobSession *session, RowWriter writer) {
    const LoadedJob *run = session->run;
    const Job *job = loaded_job_get_latest(run);
    CLEANUP(buffer_free) Buffer text = {};
    append_progress(&text, session);
    row_write_at_end(&writer, STYLE_FAINT, buffer_view(&text));
    const Diagnosis *diagnosis = diagnosis_task_get_result(session->groups);
    if (loaded_job_get_status(run)->error_count)
        draw_tab_reference(&writer, "partial", ACTION_SHOW_JOB);
    else if (diagnosis->coverage.unread_span_count)
        draw_tab_reference(&writer, "partial", ACTION_SHOW_MESSAGES);
    else if (loaded_job_get_status(run)->notes.entries.count)
        draw_tab_reference(&writer, "note", ACTION_SHOW_JOB);

    Slice name = job->name.size ? job->name : make_slice(session->source);
    int available_width = row_get_free_width(&writer) -
                          (job->state.size ? measure_text_width(job->state, 24) + 2 : 0);
    row_write_cell(&writer, STYLE_STRONG, name, measure_text_width(name, available_width));
    writer.x += 2;
    row_write_text(&writer, get_job_state_style(job), job->state);
    static const Style verdict_styles[] = {STYLE_FAINT, STYLE_GOOD, STYLE_BAD, STYLE_BAD};
    if (!job_has_failed(job) && (diagnosis->verdict || !job_session_is_loading(session)))
        row_write_format(&writer, verdict_styles[diagnosis->verdict], "%s%s%.*s",
                         job->state.size ? "  " : "", diagnosis->verdict ? "" : "health ",
                         SLICE_ARG(verdict_get_name(diagnosis->verdict)));
    text.size = 0;
    append_sdk(&text, job);
    const Slice details[] = {job->region, buffer_view(&text), job->id};
    for (size_t i = 0; i < COUNT_OF(details); i++)
        if (details[i].size && (int)details[i].size + 2 <= row_get_free_width(&writer))
            row_write_format(&writer, STYLE_FAINT, "  %.*s", SLICE_ARG(details[i]));
}

static void draw_tabs(App *app, RowWriter writer) {
    const JobSession *session = app->session;
    size_t group_count = session ? diagnosis_task_get_result(session->groups)->group_count : 0;
    const ViewSpec *tab;
    writer.x = 0;
    for (size_t i = 0; (tab = app_get_tab_spec(app, i)); i++) {
        writer.selected =
            tab->action == (session ? session->tabs.active : app->project_tabs.active);
        row_write_format(&writer, STYLE_FAINT, " %.*s ", SLICE_ARG(get_primary_key(tab->action)));
        row_write_format(&writer, writer.selected ? STYLE_STRONG : STYLE_PLAIN, "%s ", tab->title);
        if (tab->action == ACTION_SHOW_EXCEPTIONS && group_count)
            row_write_format(&writer, STYLE_BAD, "%s%zu ", SYMBOL_FAILED, group_count);
        app->tab_edges[i] = writer.x;
    }
    writer.selected = false;
    for (size_t i = app->stack.count - MIN_OF(app->stack.count, 2); i < app->stack.count; i++)
        row_write_format(&writer, i + 1 == app->stack.count ? STYLE_STRONG : STYLE_FAINT, " %s %s",
                         SYMBOL("›", ">"), app->stack.items[i]->title);
}

// Above every view, since each count and each empty result covers only the files that were read.
static void draw_unread_files(const LoadedJob *run, Rect *screen) {
    const FileProgress *files = &loaded_job_get_status(run)->files;
    if (!files->listed || !files->unread.count)
        return;
    RowWriter writer = make_row_writer(rect_split_top(screen, 1), 0, false);
    AUTO_FREE char *hint =
        must_format("%.*s loads more", SLICE_ARG(get_primary_key(ACTION_LOAD_MORE)));
    if (files->unread.can_be_selected)
        row_write_at_end(&writer, STYLE_ACCENT, make_slice(hint));
    CLEANUP(buffer_free) Buffer text = {};
    buffer_append(&text, S("Partial: "));
    append_read_files(&text, &files->unread);
    row_write_text(&writer, STYLE_WARNING, buffer_view(&text));
}

static void draw_hint(RowWriter *writer, KeyHint hint) {
    Slice key = get_primary_key(hint.action);
    if ((int)(key.size + 1 + strlen(hint.label)) > row_get_free_width(writer))
        return;
    row_write_text(writer, STYLE_ACCENT, key);
    row_write_format(writer, STYLE_FAINT, " %s", hint.label);
    writer->x += 2;
}

static void draw_hints(const App *app, const View *view, RowWriter writer) {
    RowWriter last = writer;
    last.x = MAX_OF(writer.end - 6, writer.x);
    draw_hint(&last, view ? (KeyHint){ACTION_HELP, "help"} : (KeyHint){ACTION_CLOSE, "back"});
    writer.end -= 8;
    if (export_dialog_draw_progress(app, &writer) || !view)
        return;
    if (view->search.size) {
        row_write_string(&writer, STYLE_ACCENT, "/");
        row_write_cell(&writer, STYLE_PLAIN, buffer_view(&view->search),
                       measure_text_width(buffer_view(&view->search), 24));
        writer.x += 2;
        draw_hint(&writer, (KeyHint){ACTION_BACK, "clear"});
    }
    for (const KeyHint *hint = view->hints; hint->action; hint++)
        draw_hint(&writer, *hint);
}

// Removes the rows that `text` needs from the bottom of `screen`.
static void draw_wrapped_text(Rect *screen, Style style, Slice text) {
    Slice rows[MAX_MESSAGE_ROWS];
    int count = 0;
    for (; text.size && count < MAX_MESSAGE_ROWS; count++) {
        rows[count] = count + 1 < MAX_MESSAGE_ROWS
                          ? slice_limit(text, find_line_break(text, screen->width - 2,
                                                              get_locale_safe_flags()))
                          : text;
        text = slice_skip(text, rows[count].size);
        slice_strip_suffix(&rows[count], S(" "));
    }
    Rect area = rect_split_bottom(screen, count);
    for (int i = 0; i < count; i++) {
        RowWriter writer = make_row_writer(area, i, false);
        row_write_text(&writer, style, rows[i]);
    }
}

// Returns a writer positioned at the caret.
static RowWriter draw_prompt(const App *app, Rect *screen) {
    const PromptSpec *spec = app->prompt_spec;
    RowWriter writer = make_row_writer(rect_split_bottom(screen, 1), 0, false);
    row_write_format(&writer, STYLE_ACCENT, "%s ", spec->label);
    Slice help = make_slice(spec->help);
    if ((int)(help.size + app->prompt.text.size) + 16 < row_get_free_width(&writer)) {
        row_write_at_end(&writer, STYLE_FAINT, help);
        help.size = 0;
    }
    if (spec->is_yes_or_no)
        row_write_string(&writer, STYLE_FAINT, "y/n ");
    else
        prompt_draw(&app->prompt, &writer);
    if (app->points_at_caret) {
        RowWriter pointer = make_row_writer(rect_split_bottom(screen, 1), 0, false);
        pointer.x = writer.x;
        row_write_string(&pointer, STYLE_BAD, SYMBOL("▼", "v"));
    }
    if (app->message.size)
        draw_wrapped_text(screen, app->message_style, buffer_view(&app->message));
    else
        draw_wrapped_text(screen, STYLE_FAINT, help);
    return writer;
}

// Continues a search of a large document. Returns true if it needs another frame.
static bool continue_search(App *app, DocumentView *content) {
    if (!content || !content->is_searching || content->is_placeholder)
        return false;
    app->message.size = 0;
    if (!document_view_continue_search(content))
        app_set_status(app, STYLE_WARNING, "No match");
    else if (content->is_searching)
        app_set_status(app, STYLE_FAINT, "Searching%s", SYMBOL_MORE);
    return content->is_searching;
}

bool app_draw(App *app) {
    Rect screen = screen_begin_frame();
    View *view = app_get_active_view(app);
    bool is_searching = view && continue_search(app, view->content);
    RowWriter title = make_row_writer(rect_split_top(&screen, 1), 0, false), caret = {};
    if (app->prompt_spec)
        caret = draw_prompt(app, &screen);
    else if (app->message.size)
        draw_wrapped_text(&screen, app->message_style, buffer_view(&app->message));
    else
        draw_hints(app, view, make_row_writer(rect_split_bottom(&screen, 1), 0, false));

    View *project_view = app->project_tabs.views[app->project_tabs.active];
    if (app->session && view)
        draw_job_title(app->session, title);
    else if (app->session)
        row_write_format(&title, STYLE_FAINT, "Opening %s%s", app->session->source, SYMBOL_MORE);
    else if (project_view)
        project_view->ops->draw_header(project_view, title);
    if (view && app_get_tab_spec(app, 1)) // a single tab needs no tab bar
        draw_tabs(app, make_row_writer(rect_split_top(&screen, 1), 0, false));
    if (app->session && view)
        draw_unread_files(app->session->run, &screen);

    if (view && view->ops->draw)
        view->ops->draw(view, screen);
    else if (view)
        document_view_draw(view->content, draw_pane(screen, false, make_slice(view->title), S("")),
                           true);
    screen_set_cursor(app->prompt_spec ? &caret : nullptr);
    return is_searching || (view && view->is_unfinished);
}
