// Builds the parts of a report that describe the job itself.
#pragma once

#include "report/document/document.h"
#include "store/loaded_job.h"

// The name, state, region and SDK; the id, project and start time; and a link to the console.
void report_add_job_title(Document *document, const LoadedJob *run);
// The template, labels, and the options that are not Beam's or Dataflow's.
void report_add_launch(Document *document, const Job *job);
// Read errors, the job's fields, the doctor's findings and the launch.
void report_add_job_details(Document *document, const LoadedJob *run);

// "Python 2.60.0"
void append_sdk(Buffer *out, const Job *job);
// In UTC, to the second. Omits the date if it is that of `reference`, which may be TIME_UNKNOWN.
void append_report_time(Buffer *out, Micros time, Micros reference);
