// Job messages and log entries, and their ranking as explanations of a failure.
#pragma once

#include "job/causes/causes.h"
#include "job/logs/slow_step.h"

// How well a message explains a failure of the job. A verdict is an error among the job's own
// messages; a warning or an entry of the logs is only a hint.
typedef enum {
    WEIGHT_WARNING,
    WEIGHT_LOGGED_ERROR,
    WEIGHT_BARE_VERDICT,
    WEIGHT_SLOWDOWN, // a known cause that does not end a job by itself
    WEIGHT_HINTED_EFFECT,
    WEIGHT_EFFECT,
    WEIGHT_HINTED_CAUSE,
    WEIGHT_REASON, // a verdict with a reason that is no known cause
    WEIGHT_CAUSE,
} MessageWeight;

typedef struct {
    Micros time;
    Importance importance;
    Slice log;               // worker, launcher, kubelet…; absent for one of the job's own messages
    Slice text;              // may span lines
    const KnownCause *cause; // may be nullptr
    const SlowStepWarning *slow_step; // may be nullptr; --redact does not apply to its key
    bool is_exception;                // it counts towards a group
    bool is_summary; // "Workflow failed", which may repeat the exceptions before it
    MessageWeight weight;
} JobMessage;

// How much of an exception's header a hash covers.
typedef enum { HEADER_EXACT, HEADER_MASKED, HEADER_TYPE, HEADER_NONE, HEADER_DEPTHS } HeaderDepth;

typedef struct {
    uint64_t by_depth[HEADER_DEPTHS];
} HeaderHashes;

// One of the job's messages, or an entry of its logs.
typedef struct LogEntry {
    JobMessage message;
    size_t number;       // in the order of reading
    size_t trace_offset; // in the text, past what Java logs beside a trace
    Slice worker;        // the machine's name; may be absent
    bool is_log_entry;   // from Cloud Logging, which has a copy of each job message too
    uint64_t text_hash;  // of the trimmed text, before redaction
    // Of an exception. Those that the text does not tell are absent.
    Trace *trace; // never nullptr; entries with equal texts share it
    Slice step, instruction;
    uint64_t signature;             // of its bug, in whichever step
    const HeaderHashes *headers;    // of the chain before redaction; nullptr if not redacted
    const struct LogEntry *fullest; // itself, or the entry that has the frames that it lacks
} LogEntry;

// Messages that differ only in numbers and names.
typedef struct {
    const JobMessage *first;
    size_t count;
    Micros last_seen;
    Slice step, advice; // each may be absent
    bool is_ongoing, count_is_lower_bound;
} JobError;

// The starts of the job messages that report the workers' progress.
#define WORKERS_STARTED_TEXT "Workers have started"
#define WORKERS_READY_TEXT "All workers have finished the startup processes"

// "debug", "detailed", "basic", "warning", "error".
Slice importance_get_name(Importance importance);
// Whether `message` shows that the job got workers, so that provisioning errors were transient.
bool shows_workers_ran(const JobMessage *message);
MessageWeight weigh_message(const JobMessage *message, bool workers_ran);
// Negative if `a` explains more than `b`.
int compare_messages(const JobMessage *a, const JobMessage *b);
// Its cause, if that left the job without healthy workers; else nullptr.
const KnownCause *get_fatal_cause(const JobMessage *message);
