// The `doctor` command: checks credentials and permissions, and why a job has no samples.
#include "cli/session/document_output.h"
#include "cli/session/records.h"
#include "cli/session/session.h"
#include "report/diagnosis/record.h"
#include "report/job/details.h"
#include "report/job/findings.h"

// The newest few files show whether a job writes samples that can be read.
constexpr size_t CHECKED_FILE_COUNT = 20;

// `run` may be nullptr.
static ExitCode print_findings(const Cli *cli, const LoadedJob *run,
                               const DoctorFindings *findings) {
    if (cli->format == FORMAT_TEXT || cli->format == FORMAT_MARKDOWN) {
        Document document = cli_create_document(cli);
        if (run)
            report_add_job_title(&document, run);
        document_add_blank_line(&document);
        report_add_findings(&document, findings);
        if (run)
            report_add_launch(&document, loaded_job_get_resource(run));
        return cli_print_document(cli, &document);
    }
    CLEANUP(arena_free) Arena arena = {};
    CLEANUP(builder_free) ValueBuilder builder = {.arena = &arena};
    Value records = build_finding_records(&builder, findings);
    return print_records(cli, &records);
}

static ExitCode check_access(Cli *cli, DoctorFindings *findings) {
    JobListRequest request = cli_get_job_list_request(cli);
    request.limit = 1;
    JobList *jobs = job_list_open(cli->runtime, &request);
    while (!jobs->finished)
        cli_wait_for_events(cli, nullptr);
    doctor_check_access(cli->runtime, jobs, findings);
    ExitCode code = print_findings(cli, nullptr, findings);
    if (jobs->failure.kind)
        code = cli_report_error(&jobs->failure);
    job_list_free(jobs);
    return code;
}

static void *begin_empty_batch(const void *) {
    return nullptr;
}

static void skip_sample(const void *, void *, Sample *) {
}

static bool merge_empty_batch(void *, void *) {
    return true;
}

// The newest files may be others that the job wrote, so more are read until one holds a sample.
static void read_until_sample(Cli *cli, LoadedJob *run) {
    // Samples are only counted, so a consuming no-op scan frees each segment as it arrives.
    static const ScanOps ops = {begin_empty_batch, skip_sample, merge_empty_batch, free, 0};
    Scan *scan =
        scan_start(run, &(ScanOptions){.only_failed = true, .frees_samples = true}, &ops, nullptr);
    FileSelection more = {CHECKED_FILE_COUNT, .is_additional = true};
    do {
        while (!scan_is_finished(scan))
            cli_wait_for_events(cli, run);
        more.count *= 4;
    } while (!loaded_job_get_store(run)->sample_count && !find_sample_permission_error(run) &&
             loaded_job_select_files(run, &more));
    scan_free(scan);
}

static ExitCode check_job(Cli *cli, DoctorFindings *findings) {
    LoadOptions options = cli_get_load_options(cli, cli->operands[0]);
    options.resources = DOCTOR_RESOURCES;
    options.budget.count = CHECKED_FILE_COUNT;
    LoadedJob *run = loaded_job_open(cli->runtime, &options);
    while (!loaded_job_get_graph(run) && !loaded_job_get_status(run)->failure.kind)
        cli_wait_for_events(cli, run);
    if (loaded_job_get_graph(run))
        read_until_sample(cli, run);
    cli_clear_progress(cli);
    doctor_check_job(run, findings);
    ExitCode code = print_findings(cli, run, findings);
    const Error *file_error = find_sample_file_error(run);
    if (loaded_job_get_status(run)->failure.kind)
        code = cli_report_error(&loaded_job_get_status(run)->failure);
    else if (file_error && file_error->kind == ERROR_DENIED)
        code = cli_report_error(file_error);
    else if (code == EXIT_OK)
        code = cli_report_load_status(cli, run);
    loaded_job_free(run);
    return code;
}

static ExitCode run_doctor(Cli *cli) {
    CLEANUP(findings_free) DoctorFindings findings = {};
    return cli->operand_count ? check_job(cli, &findings) : check_access(cli, &findings);
}

const Command doctor_command = {
    .name = "doctor",
    .operands = "[SOURCE]",
    .summary = "Check access, and why a job has no samples",
    .example = "dfpeek doctor demo:meters",
    .max_operands = 1,
    .options = OPTION(SAMPLES) | OPTION(LAYOUT),
    .formats = FORMAT_BIT(TEXT) | FORMAT_BIT(MARKDOWN) | FORMAT_BIT(JSON) | FORMAT_BIT(JSONL) |
               FORMAT_BIT(CSV),
    .is_report = true,
    .run = run_doctor,
};
