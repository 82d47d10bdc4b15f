#include "cli/session/empty_result.h"

#include "cli/session/session.h"

static bool has_query_option(const Cli *cli) {
    for (int id = 0; id < OPTION_COUNT; id++)
        if (cli->options[id] && (OPTIONS_QUERY >> id & 1))
            return true;
    return false;
}

void wait_for_doctor_resources(Cli *cli, LoadedJob *run) {
    const unsigned parts = RESOURCE_BIT(RESOURCE_MESSAGES) | RESOURCE_BIT(RESOURCE_BUCKET);
    loaded_job_request_resources(run, parts);
    while (!loaded_job_get_status(run)->failure.kind &&
           !(loaded_job_has_resources(run, parts) && loaded_job_get_logs(run)) &&
           cli_wait_for_events(cli, run))
        continue;
    cli_clear_progress(cli);
}

void print_finding_warnings(const DoctorFindings *findings) {
    for (size_t i = 0; i < findings->list.count; i++) {
        const DoctorFinding *finding = &findings->list.items[i];
        cli_print_message("%.*s%s%.*s", SLICE_ARG(finding->text), finding->advice.size ? " " : "",
                          SLICE_ARG(finding->advice));
    }
}

void explain_empty_result(Cli *cli, LoadedJob *run) {
    if (loaded_job_may_have_samples(run) ||
        (has_query_option(cli) && loaded_job_get_status(run)->files.found)) {
        cli_print_message("no sample matches");
        return;
    }
    CLEANUP(findings_free) DoctorFindings findings = {};
    wait_for_doctor_resources(cli, run);
    doctor_explain_missing(run, MISSING_SAMPLES, nullptr, &findings);
    print_finding_warnings(&findings);
}
