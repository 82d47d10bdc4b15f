// The sink that records one local run as a job, and the interface of the backends that feed it.
// Everything runs on the event loop's thread. The sink copies its arguments, and ignores malformed
// protobuf.
#pragma once

#include "base/event_loop.h"
#include "decode/value/element.h"

typedef struct Capture Capture;
// One of the pipelines that the command runs. It lives as long as the capture. Each has its own
// transform and PCollection ids; the sink merges them into one graph.
typedef struct CapturedPipeline CapturedPipeline;

// `proto` is the Pipeline message as the SDK built it. `sdk_version` may be absent.
CapturedPipeline *capture_add_pipeline(Capture *capture, Slice proto, Sdk sdk, Slice sdk_version);
// `response` is a SampleDataResponse. PCollections that the pipeline lacks are dropped, and a
// sample without a time gets the current one.
void capture_add_samples(CapturedPipeline *pipeline, Slice response);
// `info` is a MonitoringInfo whose payload is the increase since the last call, as one bundle's
// is. Element counts, user counters and user distributions are kept. Report each PCollection's
// count from one stage only.
void capture_add_metric(CapturedPipeline *pipeline, Slice info);
// Adds a worker log entry of severity ERROR. `instruction_id` and `transform_id` may be absent.
void capture_add_error_log(CapturedPipeline *pipeline, Slice text, Slice instruction_id,
                           Slice transform_id);
// Adds what a step logged. `severity` is INFO, WARNING or ERROR.
void capture_add_worker_log(Capture *capture, const char *severity, Slice text);
// Optional. The job fails if a pipeline does, even if the command then exits with 0.
void capture_end_pipeline(CapturedPipeline *pipeline, bool has_failed);
// Reports that samples are missing. The command continues.
void capture_add_problem(Capture *capture, const Error *problem);
// Stops the command in the next iteration of the loop; dfpeek then ends with `error`.
void capture_abort(Capture *capture, const Error *error);
// Calls capture_abort with the message that explains --force-local.
void capture_refuse_runner(Capture *capture, Slice runner);

// The command line of `dfpeek run`.
typedef struct {
    char *const *command;     // ends with nullptr
    const char *prism;        // --prism; may be nullptr
    const char *job_endpoint; // --job-endpoint; may be nullptr
    bool forces_local;        // --force-local
    Micros duration;          // --duration; 0 for none
    bool passes_output;       // copy the command's output to dfpeek's
    bool shares_terminal;     // the command may read standard input even if that is a terminal
} CaptureOptions;

typedef VEC(char *) OwnedStrings;

// What a backend needs to prepare one run. It is valid until the backend's `stop` returns.
typedef struct {
    EventLoop *loop;
    Capture *capture;
    const CaptureOptions *options;
    // Private and empty. It is removed when the command ends, even if dfpeek is killed.
    const char *directory;
    // `start` may edit both; their owner frees each string. `arguments` begins as a copy of the
    // command, without nullptr. `variables` are NAME=value, and override the environment.
    OwnedStrings arguments, variables;
} CaptureLaunch;

// A way to collect samples. runs/backends.c has the table.
typedef struct {
    bool (*accepts_command)(const CaptureOptions *options);
    // Opens listeners, starts helper processes and edits `launch`; the command starts afterwards.
    // Returns the backend's state, or nullptr with `error` set.
    void *(*start)(CaptureLaunch *launch, Error *error);
    // Called after the command has ended or failed to start. Delivers any pending data to the
    // sink, stops helper processes and frees `state`.
    void (*stop)(void *state);
    // Shown if the command ends without a call of capture_add_pipeline. Whole sentences.
    const char *no_pipeline_advice;
} CaptureBackend;
