// Builds the whole diagnosis as one static page.
#pragma once

#include "analysis/diagnosis/diagnosis.h"
#include "analysis/doctor/doctor.h"
#include "report/document/document.h"

// The inputs of the page and of the JSON records.
typedef struct {
    const LoadedJob *run;
    const Diagnosis *diagnosis;
    size_t group_limit; // 0 for all groups in JSON, and for the default counts on the page
    bool has_baseline;
    bool includes_stored_text; // in the JSON of inputs
    DoctorFindings findings;   // see diagnosis_report_explain_missing_inputs
} DiagnosisReport;

// Sets `findings` to why there are no exception samples, if there are none. The caller frees them.
void diagnosis_report_explain_missing_inputs(DiagnosisReport *report);
// Returns how many groups to show. `default_limit` applies if `group_limit` is 0.
size_t diagnosis_report_count_groups(const DiagnosisReport *report, size_t default_limit);
void report_add_diagnosis_page(Document *document, const DiagnosisReport *report);
