// dfpeek steps: lists steps and PCollections with their counts.
#include "analysis/diagnosis/step_counts.h"
#include "analysis/doctor/default_state.h"
#include "cli/session/empty_result.h"
#include "cli/session/records.h"
#include "cli/session/session.h"
#include "cli/session/step_tree.h"
#include "decode/value/record_fields.h"
#include "report/health/flow.h"

// A step and its outputs. The row with a null `step` holds PCollections of unknown producer.
typedef struct {
    const Step *step;
    VEC(const PCollection *) outputs;
} StepRow;

typedef struct {
    VEC(StepRow) rows;
    const SampleCounts *counts;
    size_t *failures;
} StepListing;

static bool is_shown(const Cli *cli, const Query *query, const Graph *graph, const StepRow *row) {
    if (row->outputs.count)
        return true;
    return row->step && !row->step->is_composite && !cli->options[OPTION_PCOLLECTION] &&
           query_allows_step(query, graph, row->step->name);
}

static StepListing list_steps(const Cli *cli, const Query *query, const Graph *graph) {
    StepListing listing = {};
    size_t count = graph->steps.count;
    AUTO_FREE StepRow *rows = must_zalloc(count + 1, sizeof *rows);
    for (size_t i = 0; i < graph->pcollections.count; i++) {
        const PCollection *pcollection = graph->pcollections.items[i];
        const Step *step = pcollection_get_step(pcollection);
        if (query_allows_pcollection(query, graph, pcollection))
            VEC_PUSH(rows[step ? step->index : count].outputs, pcollection);
    }
    for (size_t i = 0; i <= count; i++) {
        rows[i].step = i < count ? graph->steps.items[i] : nullptr;
        if (is_shown(cli, query, graph, &rows[i]) &&
            (!cli->limit || listing.rows.count < cli->limit))
            VEC_PUSH(listing.rows, rows[i]);
        else
            VEC_FREE(rows[i].outputs);
    }
    return listing;
}

static Value make_count_value(int64_t count) {
    return count < 0 ? value_make_null() : value_make_int(count);
}

static Value build_output_record(ValueBuilder *builder, const StepListing *listing,
                                 const PCollection *output) {
    size_t mark = builder_get_mark(builder);
    put_text(builder, "pcollection", output->name);
    put_count(builder, "samples", sample_counts_get_count(listing->counts, output));
    put_field(builder, "elements", make_count_value(output->element_count));
    put_field(builder, "inferred", value_make_bool(atomic_load(&output->inferred) != nullptr));
    push_output_flow_fields(builder, output);
    return close_map(builder, mark);
}

static int64_t get_exception_count(const StepListing *listing, const Step *step) {
    return step ? (int64_t)listing->failures[step->index] : -1;
}

static Value build_step_record(ValueBuilder *builder, const StepListing *listing,
                               const StepRow *row) {
    const Step *step = row->step;
    size_t mark = builder_get_mark(builder), samples = 0;
    for (size_t i = 0; step && i < step->inputs.count; i++)
        builder_push(builder, value_make_string(step->inputs.items[i]->name));
    Value inputs = close_list(builder, mark);
    for (size_t i = 0; i < row->outputs.count; i++) {
        builder_push(builder, build_output_record(builder, listing, row->outputs.items[i]));
        samples += sample_counts_get_count(listing->counts, row->outputs.items[i]);
    }
    Value outputs = close_list(builder, mark);
    put_field(builder, "step", step ? value_make_string(step->name) : value_make_null());
    put_field(builder, "kind", step ? value_make_optional(step->kind) : value_make_null());
    put_count(builder, "samples", samples);
    put_field(builder, "exceptions", make_count_value(get_exception_count(listing, step)));
    put_field(builder, "inputs", inputs);
    put_field(builder, "outputs", outputs);
    push_step_flow_fields(builder, step);
    return close_map(builder, mark);
}

static ExitCode print_step_records(const Cli *cli, const StepListing *listing) {
    CLEANUP(arena_free) Arena arena = {};
    CLEANUP(builder_free) ValueBuilder builder = {.arena = &arena};
    for (size_t i = 0; i < listing->rows.count; i++)
        builder_push(&builder, build_step_record(&builder, listing, &listing->rows.items[i]));
    Value records = close_list(&builder, 0);
    return print_records(cli, &records);
}

static ExitCode print_step_table(const Cli *cli, const StepListing *listing, const Graph *graph,
                                 const Diagnosis *diagnosis) {
    StepTree tree = {.graph = graph, .diagnosis = diagnosis, .counts = listing->counts};
    for (size_t i = 0; i < listing->rows.count; i++) {
        const StepRow *row = &listing->rows.items[i];
        step_tree_select(&tree, row->step, row->outputs.items, row->outputs.count);
    }
    return step_tree_print(&tree, cli);
}

static ExitCode print_steps(Cli *cli, LoadedJob *run, const Query *query) {
    // --step and --pcollection select rows only: a step's exceptions are sampled in its inputs.
    Error error;
    QueryOptions options = cli_get_query_options(cli);
    options.step = options.pcollection = nullptr;
    Query *counted = query_new(&options, &error);
    SampleCounts *counts = sample_counts_start(run, counted);
    const Scan *scan = sample_counts_get_scan(counts);
    DiagnosisTask *groups = diagnosis_task_start(run, &(DiagnosisOptions){.query = counted,
                                                                          .detail = DETAIL_COUNTS,
                                                                          .only_final = true,
                                                                          .frees_samples = true,
                                                                          .other_scan = scan});
    for (; !scan_is_finished(scan) || !diagnosis_task_is_final(groups);
         diagnosis_task_update(groups))
        cli_wait_for_events(cli, run);
    cli_clear_progress(cli);
    StepListing listing = list_steps(cli, query, loaded_job_get_graph(run));
    listing.counts = counts;
    listing.failures =
        count_failures_by_step(loaded_job_get_graph(run), diagnosis_task_get_result(groups));
    ExitCode code = !redaction_check_names(loaded_job_get_redaction(run), &error) ||
                            !query_check_names(query, loaded_job_get_graph(run), &error)
                        ? cli_report_error(&error)
                    : cli->format == FORMAT_TABLE
                        ? print_step_table(cli, &listing, loaded_job_get_graph(run),
                                           diagnosis_task_get_result(groups))
                        : print_step_records(cli, &listing);
    if (code == EXIT_OK)
        code = cli_report_load_status(cli, run);
    for (size_t i = 0; i < listing.rows.count; i++)
        VEC_FREE(listing.rows.items[i].outputs);
    VEC_FREE(listing.rows);
    free(listing.failures);
    diagnosis_task_free(groups);
    sample_counts_free(counts);
    code = cli_end_query(counted, code);
    if (code == EXIT_OK && loaded_job_get_store(run)->sample_count == 0 && !expects_no_samples(run))
        explain_empty_result(cli, run);
    return code;
}

static ExitCode open_job_and_print_steps(Cli *cli, const Query *query) {
    ExitCode code;
    LoadOptions options = cli_get_load_options(cli, cli->operands[0]);
    options.resources = RESOURCE_BIT(RESOURCE_METRICS) | RESOURCES_EVIDENCE;
    LoadedJob *run = cli_open_job(cli, &options, &code);
    if (run)
        code = print_steps(cli, run, query);
    loaded_job_free(run);
    return code;
}

static ExitCode run_steps(Cli *cli) {
    return cli_run_with_query(cli, open_job_and_print_steps);
}

const Command steps_command = {
    .name = "steps",
    .operands = "SOURCE",
    .summary = "List steps and PCollections, with their counts",
    .example = "dfpeek steps demo:orders-failed --grep marketplace",
    .min_operands = 1,
    .max_operands = 1,
    .options = OPTIONS_READING | OPTIONS_QUERY | OPTION(LIMIT),
    .formats = FORMATS_RECORDS,
    .run = run_steps,
};
