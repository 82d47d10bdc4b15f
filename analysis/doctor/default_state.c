#include "analysis/doctor/default_state.h"

#include "analysis/doctor/checks.h"
#include "job/runner.h"

// A failure would have left an exception sample, so the absence of files needs an explanation.
static bool shows_failure(const LoadedJob *run) {
    size_t count;
    const LogEntry *entries = log_snapshot_get_entries(loaded_job_get_logs(run), &count);
    for (size_t i = 0; i < count; i++)
        if (get_fatal_cause(&entries[i].message) ||
            (entries[i].message.is_exception && !is_harmless(entries[i].message.cause)))
            return true;
    return job_has_failed(loaded_job_get_latest(run));
}

bool expects_no_samples(const LoadedJob *run) {
    const Job *job = loaded_job_get_resource(run);
    return loaded_job_get_graph(run) && job->state.size && job_has_settings(job) &&
           !has_periodic_sampling(job) && !loaded_job_may_have_samples(run) &&
           !find_sample_file_error(run) && !shows_failure(run);
}

static bool is_sampling_finding(const LoadedJob *run, const DoctorFinding *finding) {
    Slice check = make_slice(finding->check);
    // Old messages expire, so the state is better evidence that the workers started.
    if (slice_equal(check, S("workers")))
        return finding->level == FINDING_WARNING &&
               slice_equal(loaded_job_get_latest(run)->state, S("RUNNING"));
    // An experiment that turns it off is not a default setting.
    if (slice_equal(check, S("exception-sampling")))
        return finding->level == FINDING_NOTE;
    return finding->level != FINDING_OK &&
           slice_is_among(check, "periodic-sampling runner sdk samples iterables lifecycle");
}

void condense_default_findings(const LoadedJob *run, DoctorFindings *findings) {
    bool is_expected = expects_no_samples(run), has_note = false;
    size_t count = 0;
    for (size_t i = 0; i < findings->list.count; i++) {
        DoctorFinding finding = findings->list.items[i];
        if (is_expected && is_sampling_finding(run, &finding)) {
            has_note = true;
            continue;
        }
        if (strcmp(finding.check, "periodic-sampling") == 0 && finding.level == FINDING_PROBLEM)
            finding.level = FINDING_NOTE;
        findings->list.items[count++] = finding;
    }
    findings->list.count = count;
    if (has_note)
        add_finding(findings, "periodic-sampling", FINDING_NOTE, MISSING_ALL_SAMPLES,
                    "No samples, as is normal with periodic sampling off (see dfpeek doctor).");
    sort_by_severity(findings);
}
