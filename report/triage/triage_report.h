// The words of a triage, for its page, its records and its view. None is terminal-safe yet.
#pragma once

#include "analysis/triage/triage.h"
#include "report/document/document.h"

SymptomFormatter format_triage_symptom;

// "KeyError: 'country'", "quota CPUS: The project's Compute Engine quota is too low…"
void append_problem_title(Buffer *out, const JobProblem *problem);
// "5 failed", "2 failed, 1 unhealthy"
void append_problem_extent(Buffer *out, const TriageProblem *problem);
// "2 problems in 7 jobs." Claims that there is none only if everything was read.
void append_triage_headline(Buffer *out, const Triage *triage);
void append_triage_gap(Buffer *out, const TriageGap *gap);

// The problem's details and jobs. A job's line has its index, plus one, as its tag.
void report_add_problem(Document *document, const TriageProblem *problem);
// What was checked, and each gap.
void report_add_triage_coverage(Document *document, const Triage *triage);
// The page with `count` problems from index `first` on.
void report_add_triage_page(Document *document, const Triage *triage, size_t first, size_t count);

Value build_problem_record(ValueBuilder *builder, const TriageProblem *problem);
