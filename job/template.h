// How a job was launched: from which template, and with which options and labels.
#pragma once

#include "base/arena.h"
#include "job/job.h"

typedef enum {
    TEMPLATE_NONE, // a direct launch, or unknown
    TEMPLATE_GOOGLE,
    TEMPLATE_FLEX,    // the user's own
    TEMPLATE_CLASSIC, // the user's own
} TemplateKind;

// The slices point into the job, and are absent if unknown.
typedef struct {
    TemplateKind kind;
    bool is_flex;   // Google's templates come in both forms
    Slice name;     // word_count; for a custom classic template, its file's name
    Slice version;  // of one of Google's
    Slice location; // a classic template's file
} JobTemplate;

JobTemplate job_get_template(const Job *job);
// "google", "flex", "classic"; absent for TEMPLATE_NONE.
Slice get_template_kind_name(TemplateKind kind);
// Appends "word_count (Google's classic template, 2026-02-10-00_rc00)"; nothing for TEMPLATE_NONE.
void append_template(Buffer *out, const JobTemplate *template);
// The flag that adds an experiment to this kind of launch, up to its "=".
const char *template_get_flag(const JobTemplate *template);

// Each is absent if the job does not name it.
Slice job_get_worker_account(const Job *job);
Slice job_get_machine_type(const Job *job);

typedef struct {
    Slice name;
    Slice value;       // a string as it is, anything else as JSON
    bool is_parameter; // an option of the pipeline's or template's own, not Beam's or Dataflow's
} JobSetting;

typedef struct {
    JobSetting *items; // by name
    size_t count;
} JobSettings;

// Returns every option that has a value, from the job's options and display data. The results point
// into `arena` and `job`.
JobSettings job_get_settings(const Job *job, Arena *arena);
JobSettings job_get_labels(const Job *job, Arena *arena);

// Whether `job` is a template's file without steps, whose graph is in the pipeline that it staged.
bool is_portable_template(const Job *job);
// A classic template's file is the Job resource that launching it submits.
bool is_classic_template(Slice text);
