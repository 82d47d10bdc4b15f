#include "report/health/flow.h"

#include "analysis/health/flow.h"
#include "analysis/health/flow_symptoms.h"
#include "base/number.h"
#include "decode/value/record_fields.h"
#include "report/health/caught_error.h"

#include <math.h>

constexpr int STEP_COLUMN_WIDTH = 32;

void append_share(Buffer *out, double share) {
    double percent = share * 100;
    if (share >= 1.005)
        buffer_format(out, share < 100 ? "%.3g×" : "%.0f×", share);
    else if (percent > 99 && percent < 100)
        buffer_append(out, S(">99%"));
    else if (percent > 0 && percent < 0.01)
        buffer_append(out, S("<0.01%"));
    else
        buffer_format(out, percent < 10 ? "%.2g%%" : "%.0f%%", percent);
}

// "40% of its input (400 of 1,000)"
static void append_input_share(Buffer *out, int64_t count, int64_t input) {
    append_share(out, (double)count / (double)input);
    buffer_append(out, S(" of its input ("));
    append_count(out, count);
    buffer_append(out, S(" of "));
    append_count(out, input);
    buffer_push(out, ')');
}

void describe_dead_letters(const Symptom *symptom, const LoadedJob *, Buffer *text,
                           Buffer *advice) {
    const FlowSymptom *flow = symptom->details;
    buffer_format(text, "%.*s %s ", SLICE_ARG(symptom->step),
                  flow->is_running ? "has sent" : "sent");
    append_input_share(text, flow->count, flow->input);
    if (flow->tag.size)
        buffer_format(text, " to the error output \"%.*s\"", SLICE_ARG(flow->tag));
    else
        buffer_append(text, S(" to an error output"));
    if (flow->writer.size)
        buffer_format(text, ", which %.*s writes.", SLICE_ARG(flow->writer));
    else
        buffer_append(text, S(", which no step reads."));
    if (symptom->group)
        append_caught_error(symptom, text, advice);
    else if (!symptom->is_note)
        buffer_append(advice,
                      flow->writer.size
                          ? S("Read the dead letters at their destination for the error, fix the "
                              "cause, and replay them.")
                          : S("These elements are lost. Write the error output to a table or a "
                              "file to see why they failed."));
}

void describe_low_output(const Symptom *symptom, const LoadedJob *, Buffer *text, Buffer *advice) {
    const FlowSymptom *flow = symptom->details;
    buffer_format(text, "%.*s %s on ", SLICE_ARG(symptom->step),
                  flow->is_running ? "has passed" : "passed");
    append_input_share(text, flow->count, flow->input);
    if (!flow->old_input) {
        buffer_append(text, S(". A filter may do that; no earlier run's counts were compared."));
        return;
    }
    buffer_append(text, S(", against "));
    append_share(text, (double)flow->old_count / (double)flow->old_input);
    buffer_append(text,
                  flow->is_baseline ? S(" in the baseline") : S(" in the last successful run"));
    if (flow->old_job.size)
        buffer_format(text, ", %.*s", SLICE_ARG(flow->old_job));
    buffer_push(text, '.');
    buffer_append(advice, S("Check the step's condition, and whether its input's fields have "
                            "changed. `dfpeek diff` shows what else differs between the runs."));
}

void describe_late_data(const Symptom *symptom, const LoadedJob *, Buffer *text, Buffer *advice) {
    const FlowSymptom *flow = symptom->details;
    buffer_format(text, "%.*s %sdropped ", SLICE_ARG(symptom->step),
                  flow->is_running ? "has " : "");
    if (flow->input > 0) {
        append_input_share(text, flow->count, flow->input);
    } else {
        append_count(text, flow->count);
        buffer_append(text, S(" of its elements"));
    }
    buffer_append(text, S(" as too late for their window."));
    if (!symptom->is_note)
        buffer_append(advice, S("Raise the window's allowed lateness, or check the timestamps that "
                                "the source assigns."));
}

void append_metric_value(Buffer *out, double value) {
    if (fabs(value) < 9e18 && (value == trunc(value) || fabs(value) >= 1000))
        append_count(out, llround(value));
    else
        buffer_format(out, "%.3g", value);
}

void append_step_metric(Buffer *out, const StepMetric *metric) {
    buffer_format(out, "%.*s %s", SLICE_ARG(metric->name),
                  metric->kind == METRIC_DISTRIBUTION ? "mean " : "");
    append_metric_value(out, metric->value);
    if (metric->kind != METRIC_DISTRIBUTION)
        return;
    buffer_append(out, S(" ("));
    append_metric_value(out, metric->min);
    buffer_append(out, S(" to "));
    append_metric_value(out, metric->max);
    buffer_push(out, ')');
}

static void write_output(Document *document, const PCollection *output) {
    bool is_error = is_error_output(output);
    Slice tag = pcollection_get_tag(output);
    Buffer *out = document_begin_style(
        document, is_error && output->element_count > 0 ? STYLE_WARNING : STYLE_PLAIN);
    if (tag.size || is_error)
        buffer_format(out, "%.*s ", SLICE_ARG(tag.size ? tag : S("errors")));
    append_count(out, output->element_count);
    if (compute_output_share(output) >= 0) {
        buffer_append(out, S("  "));
        append_share(out, compute_output_share(output));
    }
    out = document_begin_style(document, STYLE_FAINT);
    if (output->rate.is_known) {
        buffer_append(out, S("  "));
        append_metric_value(out, output->rate.per_second);
        buffer_append(out, S("/s"));
    }
    if (output->mean_bytes) {
        buffer_append(out, S("  "));
        append_byte_size(out, (uint64_t)output->mean_bytes);
        buffer_append(out, S(" each"));
    }
}

static bool is_informative(const StepMetric *metric) {
    return metric->kind != METRIC_TIME && (metric->kind != METRIC_DROPPED || metric->value > 0);
}

// Only the first row of a step has its name.
static void add_step_row(Document *document, size_t table_start, Slice *name) {
    if (document->lines.count == table_start)
        document_add_heading(document, "Element counts");
    document_add_line(document, (LineOptions){.depth = 1});
    document_append(document, STYLE_NAME, *name);
    document_pad_line(document, STEP_COLUMN_WIDTH);
    *name = S("");
}

void write_flow_table(Document *document, const Graph *graph) {
    size_t table_start = document->lines.count;
    for (size_t i = 0; i < graph->steps.count; i++) {
        const Step *step = graph->steps.items[i], *user_step = find_user_step(graph, step);
        Slice name = user_step->name;
        bool is_inner = user_step != step && step_reduces_by_design(step);
        for (size_t j = 0; j < step->outputs.count; j++) {
            const PCollection *output = step->outputs.items[j];
            if (output->element_count < 0 || compute_output_share(output) == 1 ||
                (!output->consumers.count && !output->element_count) ||
                (is_inner && !pcollection_is_output(output, user_step)))
                continue;
            add_step_row(document, table_start, &name);
            write_output(document, output);
        }
        for (const StepMetric *metric = step->metrics; metric; metric = metric->next) {
            if (!is_informative(metric))
                continue;
            add_step_row(document, table_start, &name);
            append_step_metric(document_begin_style(document, STYLE_FAINT), metric);
        }
    }
}

void write_step_flow(Document *document, const Step *step, int label_width) {
    for (size_t i = 0; i < step->outputs.count; i++) {
        const PCollection *output = step->outputs.items[i];
        double share = compute_output_share(output);
        if ((share < 0 || share == 1 || !output->consumers.count) && !output->rate.is_known &&
            !output->mean_bytes && !(output->element_count > 0 && step->outputs.count > 1))
            continue;
        document_add_label(document, 0, S("Out"), label_width);
        write_output(document, output);
    }
    for (const StepMetric *metric = step->metrics; metric; metric = metric->next) {
        if (!is_informative(metric))
            continue;
        document_add_label(document, 0, S("Stat"), label_width);
        append_step_metric(document_begin_style(document, STYLE_PLAIN), metric);
    }
}

static Value make_share_value(double share) {
    return share < 0 ? value_make_null() : value_make_float(share);
}

void push_output_flow_fields(ValueBuilder *builder, const PCollection *output) {
    put_text(builder, "tag", pcollection_get_tag(output));
    put_field(builder, "share", make_share_value(compute_output_share(output)));
    put_field(builder, "is_error", value_make_bool(is_error_output(output)));
    put_field(builder, "mean_bytes",
              output->mean_bytes ? value_make_int(output->mean_bytes) : value_make_null());
}

Value make_metric_value(double value) {
    return fabs(value) < 9e18 && value == trunc(value) ? value_make_int((int64_t)value)
                                                       : value_make_float(value);
}

static Value build_metric_list(ValueBuilder *builder, const Step *step, bool lists_distributions) {
    size_t list = builder_get_mark(builder);
    for (const StepMetric *metric = step ? step->metrics : nullptr; metric; metric = metric->next) {
        if (metric->kind == METRIC_TIME ||
            (metric->kind == METRIC_DISTRIBUTION) != lists_distributions)
            continue;
        size_t mark = builder_get_mark(builder);
        put_text(builder, "name", metric->name);
        put_text(builder, "namespace", metric->name_space);
        builder_push_field(builder, lists_distributions ? S("mean") : S("value"),
                           make_metric_value(metric->value));
        if (lists_distributions) {
            put_field(builder, "count", value_make_int(metric->count));
            put_field(builder, "min", make_metric_value(metric->min));
            put_field(builder, "max", make_metric_value(metric->max));
        }
        builder_push(builder, close_map(builder, mark));
    }
    return close_list(builder, list);
}

void push_step_flow_fields(ValueBuilder *builder, const Step *step) {
    StepFlow flow = step ? step_compute_flow(step) : (StepFlow){};
    put_field(builder, "share",
              make_share_value(flow.input > 0 ? (double)flow.output / (double)flow.input : -1));
    put_field(builder, "counters", build_metric_list(builder, step, false));
    put_field(builder, "distributions", build_metric_list(builder, step, true));
}
