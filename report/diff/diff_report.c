#include "report/diff/diff_report.h"

#include "decode/value/abbreviate.h"
#include "report/diff/change.h"
#include "report/graph_layout.h"

#include <assert.h>

static void append_column(Document *document, Style style, Slice text) {
    if (text.size)
        document_append_format(document, style, "%.*s  ", SLICE_ARG(text));
}

static void write_run(Document *document, Slice label, const LoadedJob *run, const char *source) {
    const Job *job = loaded_job_get_resource(run), *latest = loaded_job_get_latest(run);
    document_add_label(document, 0, label, 5);
    VEC_LAST(document->lines).options.is_clipped = true;
    append_column(document, STYLE_PLAIN, job->name);
    append_column(document, job_has_failed(latest) ? STYLE_BAD : STYLE_PLAIN, latest->state);
    Buffer *out = document_begin_style(document, STYLE_PLAIN);
    if (job->created != TIME_UNKNOWN) {
        append_brief_time(out, job->created, false);
        buffer_append(out, S("  "));
    }
    append_counted(out, loaded_job_get_store(run)->sample_count, "sample");
    const LoadStatus *status = loaded_job_get_status(run);
    bool is_partial = status->error_count || loaded_job_get_unread_matches(run).count;
    buffer_append(out, status->files.unread.count ? S(" read") : S(""));
    document_append_string(document, STYLE_WARNING, is_partial ? " (partial)  " : "  ");
    document_append(document, STYLE_FAINT, job->id.data ? job->id : make_slice(source));
}

static void write_change(Document *document, SampleLinks *links, const Graph *graph,
                         const Change *change, const ChangeDescription *description) {
    const PCollection *pcollection =
        change->pcollection.size ? graph_find_pcollection(graph, change->pcollection) : nullptr;
    document_add_line(document, (LineOptions){.depth = 1});
    VEC_LAST(document->lines).hanging_indent = 2;
    if (description->filter.size && change->side == DIFF_NEW)
        sample_links_add(links, document, pcollection, description->filter);
    if (document->is_interactive && pcollection) {
        append_short_pcollection(document_begin_style(document, STYLE_NAME), graph, pcollection);
        document_append_string(document, STYLE_PLAIN, "  ");
    } else {
        Slice step =
            document->is_interactive ? get_short_step_name(graph, change->step) : change->step;
        append_column(document, STYLE_NAME, change->pcollection.size ? change->pcollection : step);
    }
    append_column(document, STYLE_STRONG, change->path);
    // A full PCollection name leaves no space for the text.
    if (!document->is_interactive && change->pcollection.size)
        document_add_line(document, (LineOptions){.depth = 2});
    // For a step, the text only repeats the title.
    if (change->kind != CHANGE_STEP_ADDED && change->kind != CHANGE_STEP_REMOVED)
        document_append(document, STYLE_PLAIN, description->text);
}

// Not document_add_heading, whose rule would outweigh these short sections.
static Buffer *begin_section(Document *document, Style style) {
    document_add_blank_line(document);
    return document_begin_line(document, LINE_TEXT, style);
}

// Names only what was compared.
static void append_no_difference(Buffer *out, unsigned compared) {
    static const char *const names[] = {"options",  "steps",      "counts",
                                        "duration", "exceptions", "samples"};
    buffer_append(out, compared ? S("No difference in ") : S("The runs have nothing to compare"));
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        unsigned rest = compared >> (i + 1);
        if (compared >> i & 1)
            buffer_format(out, "%s%s", names[i], !rest ? "" : rest & (rest - 1) ? ", " : " or ");
    }
    buffer_append(out, compared & COMPARED_SAMPLES ? S(", beyond sampling noise.") : S("."));
}

void write_diff_report(Document *document, SampleLinks *links, const DiffResult *result,
                       const char *const sources[2], size_t change_count) {
    assert(change_count <= result->changes.count);
    write_run(document, S("old"), result->runs[DIFF_OLD], sources[DIFF_OLD]);
    write_run(document, S("new"), result->runs[DIFF_NEW], sources[DIFF_NEW]);
    CLEANUP(arena_free) Arena arena = {};
    CLEANUP(builder_free) ValueBuilder builder = {.arena = &arena};
    for (size_t i = 0; i < change_count; i++, builder_reset(&builder)) {
        const Change *change = &result->changes.items[i];
        ChangeDescription description = change_describe(change, &builder);
        Style style = change->kind == CHANGE_EXCEPTION_NEW ? STYLE_BAD : STYLE_STRONG;
        if (i == 0 || change[-1].kind != change->kind)
            buffer_append(begin_section(document, style), description.title);
        write_change(document, links, loaded_job_get_graph(result->runs[DIFF_NEW]), change,
                     &description);
    }
    if (result->changes.count == 0)
        append_no_difference(begin_section(document, STYLE_STRONG), result->compared);
    else if (change_count < result->changes.count)
        buffer_format(begin_section(document, STYLE_FAINT), "and %zu more",
                      result->changes.count - change_count);
    if (result->notes.count)
        buffer_append(begin_section(document, STYLE_STRONG), S("Notes"));
    CLEANUP(buffer_free) Buffer note = {};
    for (size_t index = 0; diff_format_next_note(&note, result, &index);) {
        document_add_line(document, (LineOptions){.depth = 1});
        document_append(document, STYLE_FAINT, buffer_view(&note));
    }
}
