// Known causes of failure, recognised in job messages, log entries and exceptions.
#pragma once

#include "decode/traces/trace.h"
#include "job/job.h"

typedef enum {
    IMPORTANCE_DEBUG,
    IMPORTANCE_DETAILED,
    IMPORTANCE_BASIC,
    IMPORTANCE_WARNING,
    IMPORTANCE_ERROR,
} Importance;

typedef enum {
    CAUSE_IS_HARMLESS, // noise that healthy jobs log too
    CAUSE_SLOWS,
    CAUSE_IS_EFFECT,    // workers are missing, because of another cause
    CAUSE_BLOCKS_START, // harmless if the job did get workers
    CAUSE_KILLS,
} CauseRole;

typedef struct {
    Slice text;
    Slice log; // absent for a job message or a sample
    Importance importance;
    const Trace *trace; // nullptr unless `text` is an exception
    const Job *job;     // may be nullptr
} CauseInput;

// One row of the table in rows/. docs/causes.md explains how rows match.
typedef struct {
    const char *name;    // unique to the row
    const char *id;      // out-of-memory, quota, no-machines, launch-failed…
    const char *meaning; // a sentence
    const char *advice;  // sentences with {placeholders}, which append_cause_advice expands
    CauseRole role;
    bool is_retried;      // below IMPORTANCE_ERROR, the role is CAUSE_SLOWS
    const char *patterns; // alternatives separated by |, in which * matches any text
    const char *unless;   // a phrase that rules the row out; may be nullptr
    bool (*condition)(const CauseInput *input); // may be nullptr
} KnownCause;

// Every row, the most specific first.
const KnownCause *get_known_causes(size_t *count);
// Returns nullptr if no cause matches. A cause with a lower address is the more specific.
// Thread-safe.
const KnownCause *find_known_cause(const CauseInput *input);
// Accepts nullptr.
bool is_harmless(const KnownCause *cause);
// Appends the fix for `cause` in the terms of `job`, which may be nullptr. `text` is the message
// that matched.
void append_cause_advice(Buffer *out, const KnownCause *cause, const Job *job, Slice text);
// Appends the command that shows a log of `job`, for the caller to add the log's name.
void append_logs_command(Buffer *out, const Job *job);
