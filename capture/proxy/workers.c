#include "capture/proxy/workers.h"

#include "capture/proxy/control.h"
#include "capture/proxy/edit.h"
#include "capture/proxy/fields.h"
#include "capture/proxy/listener.h"
#include "decode/value/protobuf.h"
#include "decode/value/protobuf_write.h"

constexpr Micros HOLD_TIMEOUT = 20 * MICROS_PER_SECOND;

// Forwards `message` with the fields at `path` edited.
static void forward_edited(RelayCall *call, Peer receiver, Slice message, const uint32_t *path,
                           FieldEditor *edit, void *context) {
    CLEANUP(buffer_free) Buffer edited = {};
    edit_fields(message, path, edit, context, &edited);
    relay_send_message(call, receiver, buffer_view(&edited));
}

static void redirect_url(void *context, Slice url, Buffer *out);

static void on_start_worker(void *job, RelayCall *call, Slice request) {
    CLEANUP(buffer_free) Buffer partial = {};
    edit_fields(request, FIELD_PATH(START_WORKER_CONTROL_ENDPOINT, ENDPOINT_URL), redirect_url, job,
                &partial);
    forward_edited(call, PEER_SERVER, buffer_view(&partial),
                   FIELD_PATH(START_WORKER_PROVISION_ENDPOINT, ENDPOINT_URL), redirect_url, job);
}

static void edit_provision_info(void *job, Slice info, Buffer *out) {
    edit_fields(info, FIELD_PATH(PROVISION_CONTROL_ENDPOINT, ENDPOINT_URL), redirect_url, job, out);
    proto_append_bytes(out, PROVISION_CAPABILITIES, S("beam:protocol:data_sampling:v1"));
}

static void on_provision_info(void *job, RelayCall *call, Slice reply) {
    forward_edited(call, PEER_CLIENT, reply, FIELD_PATH(PROVISION_REPLY_INFO), edit_provision_info,
                   job);
}

static void on_descriptor(void *context, RelayCall *call, Slice descriptor) {
    ProxiedJob *job = context;
    stages_add_descriptor(&job->stages, descriptor);
    CLEANUP(buffer_free) Buffer edited = {};
    if (job->sdk == SDK_JAVA)
        append_aliased_descriptor(&edited, descriptor);
    else
        append_branched_descriptor(&edited, descriptor);
    relay_send_message(call, PEER_CLIENT, buffer_view(&edited));
}

// The harness is the gRPC client, so the runner's instructions are the call's responses.
typedef struct {
    ProxiedJob *job;
    RelayCall *call;
    ControlStream *stream;
} ControlCall;

static void send_to_harness(void *context, Slice request) {
    relay_send_message(((ControlCall *)context)->call, PEER_CLIENT, request);
}

static void send_to_runner(void *context, Slice reply) {
    relay_send_message(((ControlCall *)context)->call, PEER_SERVER, reply);
}

static void on_samples(void *context, Slice response) {
    capture_add_samples(((ControlCall *)context)->job->pipeline, response);
}

static void on_metric(void *context, Slice info) {
    capture_add_metric(((ControlCall *)context)->job->pipeline, info);
}

static void on_bundle_failure(void *context, Slice text, Slice instruction_id) {
    capture_add_error_log(((ControlCall *)context)->job->pipeline, text, instruction_id, (Slice){});
}

static void on_control_problem(void *context, const Error *problem) {
    capture_add_problem(((ControlCall *)context)->job->capture, problem);
}

static void *on_control_open(void *context, RelayCall *call) {
    ProxiedJob *job = context;
    ControlCall *control = NEW(ControlCall);
    ControlEvents events = {control,   send_to_harness,   send_to_runner,    on_samples,
                            on_metric, on_bundle_failure, on_control_problem};
    *control = (ControlCall){job, call, control_new(job->loop, &job->stages, HOLD_TIMEOUT, events)};
    return control;
}

static void on_control_request(void *context, RelayCall *, Slice request) {
    control_handle_request(((ControlCall *)context)->stream, request);
}

static void on_control_reply(void *context, RelayCall *, Slice reply) {
    control_handle_reply(((ControlCall *)context)->stream, reply);
}

static void on_control_end(void *context, Peer) {
    control_release_replies(((ControlCall *)context)->stream);
}

static void on_control_close(void *context) {
    control_free(((ControlCall *)context)->stream);
    free(context);
}

#define FN_API "/org.apache.beam.model.fn_execution.v1."

static const RelayMethod worker_methods[] = {
    {FN_API "BeamFnExternalWorkerPool/StartWorker", .on_message[PEER_CLIENT] = on_start_worker},
    {FN_API "ProvisionService/GetProvisionInfo", .on_message[PEER_SERVER] = on_provision_info},
    {FN_API "BeamFnControl/GetProcessBundleDescriptor", .on_message[PEER_SERVER] = on_descriptor},
    {FN_API "BeamFnControl/Control",
     on_control_open,
     {[PEER_CLIENT] = on_control_reply, [PEER_SERVER] = on_control_request},
     on_control_end,
     on_control_close},
    {},
};

// An address that cannot be relayed is kept, so that the pipeline still runs.
static void redirect_url(void *context, Slice url, Buffer *out) {
    ProxiedJob *job = context;
    Listener *listener = map_get(&job->listeners, url);
    if (!listener && url.size) {
        Error error;
        ListenerOptions options = {.upstream = url, .methods = worker_methods, .context = job};
        listener = listener_new(job->loop, options, &error);
        if (listener) {
            map_put(&job->listeners, url, listener);
        } else {
            error_locate(&error, "cannot sample a worker");
            capture_add_problem(job->capture, &error);
        }
    }
    buffer_append(out, listener ? make_slice(listener_get_address(listener)) : url);
}

bool is_external_environment(Slice environment) {
    return slice_equal(proto_get_bytes(environment, ENVIRONMENT_URN), S("beam:env:external:v1"));
}

static void redirect_environment(void *job, Slice environment, Buffer *out) {
    if (is_external_environment(environment))
        edit_fields(environment, FIELD_PATH(ENVIRONMENT_PAYLOAD, EXTERNAL_ENDPOINT, ENDPOINT_URL),
                    redirect_url, job, out);
    else
        buffer_append(out, environment);
}

void forward_prepare_request(ProxiedJob *job, RelayCall *call, Slice request) {
    forward_edited(
        call, PEER_SERVER, request,
        FIELD_PATH(PREPARE_PIPELINE, PIPELINE_COMPONENTS, COMPONENTS_ENVIRONMENTS, ENTRY_VALUE),
        redirect_environment, job);
}

void proxied_job_free(ProxiedJob *job) {
    for (size_t i = 0; i < job->listeners.entries.count; i++)
        listener_free(job->listeners.entries.items[i].value);
    map_free(&job->listeners);
    stages_free(&job->stages);
    free(job);
}
