// dfpeek inspect: prints one file's structure and its inferred layout.
#include "cli/session/session.h"
#include "job/secrets/masker.h"
#include "source/factory/factory.h"
#include "source/object_stream.h"

#define MAX_PROBLEM_COUNT 20

typedef struct {
    SourceObject object; // the first one listed; owns `url` and `name`
    size_t object_count;
    ObjectData data;
    ObjectStream stream;
    bool is_done;
    Error failure;
    VEC(Error) problems;
} Inspection;

static void on_resource(void *, JobResource, Slice, const Error *) {
}

static void on_object(void *context, const SourceObject *object) {
    Inspection *inspection = context;
    if (inspection->object_count++)
        return;
    inspection->object = *object;
    inspection->object.url = must_strdup(object->url);
    inspection->object.name = must_strdup(object->name);
}

static void on_failed(void *context, const Error *error) {
    Inspection *inspection = context;
    if (error)
        inspection->failure = *error;
    inspection->is_done = true;
}

static void on_listed(void *context, const char *, const Error *error) {
    on_failed(context, error);
}

static void on_fetched(void *context, void *, ObjectData *data, const Error *error) {
    if (!error)
        ((Inspection *)context)->data = *data;
    on_failed(context, error);
}

static void on_note(void *, Slice text) {
    cli_print_message("%.*s", SLICE_ARG(text));
}

static bool on_read(void *context, Slice *bytes, Error *error) {
    return object_stream_read(&((Inspection *)context)->stream, bytes, error);
}

static void on_problem(void *context, const Error *error) {
    Inspection *inspection = context;
    if (inspection->problems.count < MAX_PROBLEM_COUNT)
        VEC_PUSH(inspection->problems, *error);
}

static bool await_source(Cli *cli, Inspection *inspection) {
    while (!inspection->is_done && cli_wait_with_progress(cli, "Fetching the file"))
        continue;
    cli_clear_progress(cli);
    inspection->is_done = false;
    return inspection->failure.kind == ERROR_NONE;
}

static bool fetch_file(Cli *cli, Inspection *inspection) {
    SourceRequest request = cli_get_load_options(cli, cli->operands[0]).source;
    SourceEvents events = {inspection, on_resource, on_object, on_listed,
                           on_fetched, on_note,     on_failed};
    Source *source = source_open(cli->runtime, &request, events, &inspection->failure);
    if (!source)
        return false;
    source->ops->read_resources(source, 0);
    if (!inspection->is_done)
        source->ops->list(source);
    if (await_source(cli, inspection) && inspection->object_count != 1) {
        error_set(&inspection->failure, ERROR_USAGE, "%s holds %zu files, and inspect takes one",
                  request.text, inspection->object_count);
        if (inspection->object_count)
            error_advise(&inspection->failure, "For example: dfpeek inspect %s",
                         inspection->object.url);
    } else if (inspection->failure.kind == ERROR_NONE) {
        source->ops->fetch(source, &inspection->object, nullptr);
        await_source(cli, inspection);
    }
    source->ops->free(source);
    return inspection->failure.kind == ERROR_NONE;
}

static ExitCode print_inspection(const Cli *cli, Inspection *inspection, LayoutCache *layouts) {
    inspection->stream = (ObjectStream){.data = &inspection->data};
    // Pass the full URL, since a directory name may identify the PCollection.
    ContainerFile file = {make_slice(inspection->object.url), inspection, on_read,
                          .problem = on_problem, .note = on_note};
    CLEANUP(buffer_free) Buffer report = {};
    container_inspect(layouts, &file, cli->options[OPTION_VALUES] != nullptr, &report);
    CLEANUP(arena_free) Arena arena = {};
    Slice text = buffer_view(&report);
    ExitCode code =
        cli_write_output(cli->options[OPTION_VALUES] ? mask_text(nullptr, text, 0, &arena) : text);
    object_stream_free(&inspection->stream);
    size_t count = inspection->problems.count;
    cli_print_problems(inspection->problems.items, count, count);
    return code == EXIT_OK && count ? EXIT_PARTIAL : code;
}

static ExitCode run_inspect(Cli *cli) {
    ExitCode code = EXIT_OK;
    ContainerHints hints = {.job_start_time = TIME_UNKNOWN,
                            .job_end_time = TIME_UNKNOWN,
                            .layout = make_slice(cli->options[OPTION_LAYOUT])};
    LoadedJob *run = nullptr;
    if (cli->operand_count > 1) {
        LoadOptions options = cli_get_load_options(cli, cli->operands[1]);
        options.skips_samples = true;
        if (!(run = cli_open_job(cli, &options, &code)))
            return code;
        hints = loaded_job_get_layout_hints(run);
    }
    Inspection inspection = {.data = NO_OBJECT_DATA};
    LayoutCache *layouts = layout_cache_new(&hints, &inspection.failure);
    code = layouts && fetch_file(cli, &inspection) ? print_inspection(cli, &inspection, layouts)
                                                   : cli_report_error(&inspection.failure);
    layout_cache_free(layouts);
    object_data_free(&inspection.data);
    free((char *)inspection.object.url);
    free((char *)inspection.object.name);
    VEC_FREE(inspection.problems);
    if (run)
        loaded_job_free(run);
    return code;
}

const Command inspect_command = {
    .name = "inspect",
    .operands = "FILE [SOURCE]",
    .summary = "Show a file's structure and how it is read, without its values",
    .example = "dfpeek inspect gs://my-bucket/tmp/samples/00001",
    .min_operands = 1,
    .max_operands = 2,
    .options = OPTION(VALUES) | OPTION(LAYOUT),
    .is_report = true,
    .run = run_inspect,
};
