// The Fn API side of the proxy. A pipeline names the program's worker pool, which is then told the
// runner's endpoints. Each of those addresses is replaced with a listener. Data, state, logs and
// artifacts bypass the proxy.
#pragma once

#include "capture/capture.h"
#include "capture/proxy/relay.h"
#include "capture/proxy/stages.h"

typedef struct {
    EventLoop *loop;
    Capture *capture;
    Sdk sdk;
    CapturedPipeline *pipeline;
    HashMap listeners; // by upstream address
    StageTable stages;
} ProxiedJob;

// Whether the Environment message names a worker pool, as a loopback environment does.
bool is_external_environment(Slice environment);
// Sends the job server the PrepareJobRequest `request`, with its worker pools redirected.
void forward_prepare_request(ProxiedJob *job, RelayCall *call, Slice request);
void proxied_job_free(ProxiedJob *job);
