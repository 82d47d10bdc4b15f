// Takes Dataflow's part on one harness's Control stream: requests samples and reads metrics.
#pragma once

#include "base/error.h"
#include "base/event_loop.h"
#include "capture/proxy/stages.h"

typedef struct ControlStream ControlStream;

typedef struct {
    void *context;
    void (*send_to_harness)(void *context, Slice request);
    void (*send_to_runner)(void *context, Slice reply);
    void (*on_samples)(void *context, Slice response); // a SampleDataResponse
    void (*on_metric)(void *context, Slice info);      // one bundle's MonitoringInfo
    void (*on_bundle_failure)(void *context, Slice text, Slice instruction_id);
    void (*on_problem)(void *context, const Error *problem); // at most once
} ControlEvents;

// A bundle's reply is withheld for at most `hold_timeout`. `stages` must outlive the stream.
ControlStream *control_new(EventLoop *loop, const StageTable *stages, Micros hold_timeout,
                           ControlEvents events);
void control_free(ControlStream *control);
// `request` is the runner's InstructionRequest, and `reply` the harness's InstructionResponse.
void control_handle_request(ControlStream *control, Slice request);
void control_handle_reply(ControlStream *control, Slice reply);
// Sends the runner every withheld reply, because a peer has ended the stream.
void control_release_replies(ControlStream *control);
