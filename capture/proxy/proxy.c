// The job API side of the proxy.
#include "capture/proxy/proxy.h"

#include "capture/proxy/fields.h"
#include "capture/proxy/java_dependencies.h"
#include "capture/proxy/listener.h"
#include "capture/proxy/workers.h"
#include "decode/value/protobuf.h"
#include "decode/value/protobuf_write.h"

enum { JOB_STATE_DONE = 4, JOB_STATE_FAILED = 5 };

struct Proxy {
    EventLoop *loop;
    Capture *capture;
    Sdk sdk;
    Listener *listener;
    VEC(ProxiedJob *) jobs;
};

// An environment's capabilities name its container image, whose tag is the SDK's version.
static Slice find_sdk_version(Slice environment) {
    for (Slice name; proto_read_bytes(&environment, ENVIRONMENT_CAPABILITIES, &name);)
        if (slice_starts_with(name, S("beam:version:sdk_base:")))
            return slice_skip(name, slice_find_last(name, S(":")) + 1);
    return (Slice){};
}

static void on_prepare(void *context, RelayCall *call, Slice request) {
    Proxy *proxy = context;
    Slice pipeline = proto_get_bytes(request, PREPARE_PIPELINE), version = {};
    for (Slice rest = proto_get_bytes(pipeline, PIPELINE_COMPONENTS), id, environment;
         proto_read_entry(&rest, COMPONENTS_ENVIRONMENTS, &id, &environment);) {
        if (!is_external_environment(environment))
            continue;
        version = find_sdk_version(environment);
        Error error;
        if (proxy->sdk == SDK_JAVA && !check_java_dependencies(environment, &error)) {
            capture_abort(proxy->capture, &error);
            return;
        }
    }
    ProxiedJob *job = NEW(ProxiedJob);
    *job = (ProxiedJob){proxy->loop, proxy->capture, proxy->sdk,
                        .pipeline =
                            capture_add_pipeline(proxy->capture, pipeline, proxy->sdk, version)};
    VEC_PUSH(proxy->jobs, job);
    forward_prepare_request(job, call, request);
}

// An event names no job. Any failure fails the capture, so the latest job stands for all.
static void observe_state(Proxy *proxy, Slice event) {
    uint64_t state = proto_get_integer(event, STATE_EVENT_STATE);
    if (proxy->jobs.count && (state == JOB_STATE_DONE || state == JOB_STATE_FAILED))
        capture_end_pipeline(VEC_LAST(proxy->jobs)->pipeline, state == JOB_STATE_FAILED);
}

static void on_state_event(void *proxy, RelayCall *call, Slice event) {
    observe_state(proxy, event);
    relay_send_message(call, PEER_CLIENT, event);
}

static void on_job_message(void *proxy, RelayCall *call, Slice message) {
    observe_state(proxy, proto_get_bytes(message, JOB_MESSAGES_STATE_EVENT));
    relay_send_message(call, PEER_CLIENT, message);
}

#define JOB_API "/org.apache.beam.model.job_management.v1.JobService/"

// Java's direct runner blocks in run(), so many programs never wait for the result. They would exit
// with their harness in mid-pipeline, so the reply to Run is paused until the job has ended.
typedef struct {
    Proxy *proxy;
    RelayCall *run_call; // nullptr once closed
    bool is_watching;    // the proxy's own GetStateStream call is open
} BlockingRun;

static void on_watched_state(void *context, RelayCall *, Slice event) {
    observe_state(((BlockingRun *)context)->proxy, event);
}

static void on_watch_close(void *context) {
    BlockingRun *run = context;
    run->is_watching = false;
    if (run->run_call)
        relay_pause_response(run->run_call, false);
    else
        free(run);
}

static void *on_run_open(void *proxy, RelayCall *call) {
    BlockingRun *run = NEW(BlockingRun);
    *run = (BlockingRun){.proxy = proxy, .run_call = call};
    return run;
}

static void on_run_reply(void *context, RelayCall *call, Slice reply) {
    static const RelayMethod watch = {JOB_API "GetStateStream",
                                      .on_message[PEER_SERVER] = on_watched_state,
                                      .on_close = on_watch_close};
    BlockingRun *run = context;
    relay_send_message(call, PEER_CLIENT, reply);
    if (run->proxy->sdk != SDK_JAVA || run->is_watching)
        return;
    run->is_watching = true;
    relay_pause_response(call, true);
    CLEANUP(buffer_free) Buffer request = {};
    proto_append_bytes(&request, JOB_ID, proto_get_bytes(reply, JOB_ID));
    relay_start_call(call, &watch, run, buffer_view(&request));
}

static void on_run_close(void *context) {
    BlockingRun *run = context;
    run->run_call = nullptr;
    if (!run->is_watching)
        free(run);
}

static const RelayMethod job_methods[] = {
    {JOB_API "Prepare", .on_message[PEER_CLIENT] = on_prepare},
    {JOB_API "Run", on_run_open, .on_message[PEER_SERVER] = on_run_reply, .on_close = on_run_close},
    {JOB_API "GetState", .on_message[PEER_SERVER] = on_state_event},
    {JOB_API "GetStateStream", .on_message[PEER_SERVER] = on_state_event},
    {JOB_API "GetMessageStream", .on_message[PEER_SERVER] = on_job_message},
    {},
};

static void on_job_server_unreachable(void *context, const Error *cause) {
    Error error = *cause;
    error_locate(&error, "job server");
    capture_abort(((Proxy *)context)->capture, &error);
}

Proxy *proxy_new(EventLoop *loop, Capture *capture, Sdk sdk, const char *job_endpoint,
                 Micros connect_timeout, Error *error) {
    Proxy *proxy = NEW(Proxy);
    ListenerOptions options = {make_slice(job_endpoint), connect_timeout, job_methods, proxy,
                               on_job_server_unreachable};
    *proxy = (Proxy){loop, capture, sdk, .listener = listener_new(loop, options, error)};
    if (proxy->listener)
        return proxy;
    free(proxy);
    return nullptr;
}

const char *proxy_get_address(const Proxy *proxy) {
    return listener_get_address(proxy->listener);
}

void proxy_free(Proxy *proxy) {
    if (!proxy)
        return;
    listener_free(proxy->listener);
    for (size_t i = 0; i < proxy->jobs.count; i++)
        proxied_job_free(proxy->jobs.items[i]);
    VEC_FREE(proxy->jobs);
    free(proxy);
}
