// The state of a capture, private to capture/.
#pragma once

#include "capture/capture.h"
#include "job/graph/graph.h"

struct CapturedPipeline {
    Capture *capture;
    char *prefix; // of its ids and step names in the merged pipeline; empty for the first
    Graph *graph; // of this pipeline alone, with the prefix
};

// A SampleDataResponse, which the source lists as a file.
typedef struct {
    Buffer bytes;
    Micros updated;
    bool is_listed; // it no longer grows
} SampleBatch;

struct Capture {
    EventLoop *loop;
    const char *state; // a JobState without its prefix
    Micros created, state_changed;
    Sdk sdk;
    char *sdk_version;
    bool is_streaming, has_failed, has_exception;
    bool has_ended;
    Error failure; // from capture_abort
    VEC(Error) problems;

    VEC(CapturedPipeline *) pipelines;
    Buffer components, roots; // fields of the merged Pipeline message
    size_t graph_version;     // increases with each change to them
    VEC(SampleBatch) batches;
    json_t *metrics; // MetricUpdate objects by a unique key

    // JSON objects, each preceded by a comma.
    Buffer log_entries, messages;
    size_t log_entry_count;
    bool is_log_truncated;
    Buffer partial_lines[2]; // of standard output and standard error
    Buffer error_tail;       // the latest bytes of standard error
};

Capture *capture_new(EventLoop *loop);
void capture_free(Capture *capture);
// Records the command's end. `was_stopped` means that dfpeek ended it.
void capture_finish(Capture *capture, int exit_code, bool was_stopped);

// `id` as the merged pipeline spells it.
Slice qualify_id(const CapturedPipeline *pipeline, Slice id, Arena *arena);
// Adds the command's output to the log, a line to an entry.
void capture_add_output(Capture *capture, int descriptor, Slice bytes);
// Logs any unterminated lines and, for a nonzero `exit_code`, why the command failed.
void capture_finish_log(Capture *capture, int exit_code);
// Replaces NUL and invalid UTF-8, which jansson refuses.
json_t *make_json_string(Slice text);
json_t *make_json_time(Micros time);
// Consumes `json`.
void append_json(Buffer *out, json_t *json);
