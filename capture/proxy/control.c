// A runner may stop the harness as soon as a bundle ends, so each bundle's reply is withheld until
// the harness has answered the requests for that bundle's samples and metric metadata.
#include "capture/proxy/control.h"

#include "capture/proxy/bundle_metrics.h"
#include "capture/proxy/fields.h"
#include "decode/value/protobuf.h"
#include "decode/value/protobuf_write.h"

// An injected instruction id is this prefix, one letter for its purpose, and a bundle's id.
#define INJECTED_ID_PREFIX "dfpeek-"
enum { PURPOSE_SAMPLES = 's', PURPOSE_METADATA = 'm', PURPOSE_POLL = 'p' };

// A harness keeps only its 10 latest samples, so running bundles are polled: often at the start
// of each stage, and less often as samples arrive.
constexpr Micros MIN_POLL_INTERVAL = 25 * MICROS_PER_MILLI;
constexpr Micros MAX_POLL_INTERVAL = MICROS_PER_SECOND;

typedef struct {
    char *instruction_id, *descriptor_id;
    char *progress_id;        // of the latest progress request; may be nullptr
    SliceMap metric_payloads; // by short id
    Buffer reply;             // empty while the bundle runs
    int awaited_count;        // of injected requests
    Micros release_time;
} Bundle;

struct ControlStream {
    EventLoop *loop;
    const StageTable *stages;
    ControlEvents events;
    Micros hold_timeout, poll_interval;
    VEC(Bundle) bundles;
    SliceMap metric_infos; // MonitoringInfo messages by short id
    HashMap started_stages;
    LoopEvent timer;
    bool is_polling, has_problem;
};

ControlStream *control_new(EventLoop *loop, const StageTable *stages, Micros hold_timeout,
                           ControlEvents events) {
    ControlStream *control = NEW(ControlStream);
    *control = (ControlStream){.loop = loop,
                               .stages = stages,
                               .events = events,
                               .hold_timeout = hold_timeout,
                               .poll_interval = MIN_POLL_INTERVAL};
    return control;
}

static void remove_bundle(ControlStream *control, Bundle *bundle) {
    free(bundle->instruction_id);
    free(bundle->descriptor_id);
    free(bundle->progress_id);
    slice_map_free(&bundle->metric_payloads);
    buffer_free(&bundle->reply);
    *bundle = control->bundles.items[--control->bundles.count];
}

void control_free(ControlStream *control) {
    while (control->bundles.count)
        remove_bundle(control, control->bundles.items);
    VEC_FREE(control->bundles);
    slice_map_free(&control->metric_infos);
    map_free(&control->started_stages);
    loop_stop(&control->timer);
    free(control);
}

static Bundle *find_bundle(ControlStream *control, Slice instruction_id) {
    for (size_t i = 0; i < control->bundles.count; i++)
        if (slice_equal(make_slice(control->bundles.items[i].instruction_id), instruction_id))
            return &control->bundles.items[i];
    return nullptr;
}

static void report_problem(ControlStream *control, Slice cause) {
    if (control->has_problem)
        return;
    control->has_problem = true;
    Error problem;
    error_set(&problem, ERROR_FAILED, "samples or counts are missing: %.*s",
              SLICE_ARG(get_first_line(cause)));
    control->events.on_problem(control->events.context, &problem);
}

static void inject_request(ControlStream *control, char purpose, const char *bundle_id,
                           uint32_t number, Slice body) {
    Buffer id = {}, request = {};
    buffer_format(&id, INJECTED_ID_PREFIX "%c%s", purpose, bundle_id);
    proto_append_message(&request, INSTRUCTION_ID, &id);
    proto_append_bytes(&request, number, body);
    control->events.send_to_harness(control->events.context, buffer_view(&request));
    buffer_free(&request);
}

static void report_metrics(ControlStream *control, const Bundle *bundle) {
    const HashMap *payloads = &bundle->metric_payloads.values;
    for (size_t i = 0; i < payloads->entries.count; i++) {
        Slice id = payloads->entries.items[i].key, info = slice_map_get(&control->metric_infos, id);
        CLEANUP(buffer_free) Buffer metric = {};
        if (info.size && stages_filter_metric(control->stages, make_slice(bundle->descriptor_id),
                                              info, &metric)) {
            proto_append_bytes(&metric, METRIC_PAYLOAD,
                               slice_map_get(&bundle->metric_payloads, id));
            control->events.on_metric(control->events.context, buffer_view(&metric));
        }
    }
}

static void release_reply(ControlStream *control, Bundle *bundle) {
    Slice reply = buffer_view(&bundle->reply), failure = proto_get_bytes(reply, INSTRUCTION_ERROR);
    if (failure.size)
        control->events.on_bundle_failure(control->events.context, failure,
                                          make_slice(bundle->instruction_id));
    else
        report_metrics(control, bundle);
    control->events.send_to_runner(control->events.context, reply);
    remove_bundle(control, bundle);
}

static void release_replies_until(ControlStream *control, Micros time, Slice cause) {
    for (size_t i = control->bundles.count; i-- > 0;) {
        Bundle *bundle = &control->bundles.items[i];
        if (!bundle->reply.size || bundle->release_time > time)
            continue;
        if (cause.size)
            report_problem(control, cause);
        release_reply(control, bundle);
    }
}

void control_release_replies(ControlStream *control) {
    release_replies_until(control, INT64_MAX, (Slice){});
}

static void on_timer(void *context) {
    ControlStream *control = context;
    release_replies_until(control, get_monotonic_time(),
                          S("the SDK did not answer a request for them"));
    if (!control->bundles.count)
        return;
    if (!control->is_polling)
        inject_request(control, PURPOSE_POLL, "", INSTRUCTION_SAMPLES, S(""));
    control->is_polling = true;
    loop_set_timer(control->loop, &control->timer, control->poll_interval, on_timer, control);
}

void control_handle_request(ControlStream *control, Slice request) {
    control->events.send_to_harness(control->events.context, request);
    Slice progress = proto_get_bytes(request, INSTRUCTION_PROGRESS);
    Bundle *running = find_bundle(control, proto_get_bytes(progress, PROGRESS_REQUEST_BUNDLE));
    if (running) {
        free(running->progress_id);
        running->progress_id = slice_strdup(proto_get_bytes(request, INSTRUCTION_ID));
    }
    Slice body = proto_get_bytes(request, INSTRUCTION_BUNDLE);
    if (!body.data)
        return;
    Bundle bundle = {.instruction_id = slice_strdup(proto_get_bytes(request, INSTRUCTION_ID)),
                     .descriptor_id =
                         slice_strdup(proto_get_bytes(body, BUNDLE_REQUEST_DESCRIPTOR))};
    VEC_PUSH(control->bundles, bundle);
    bool is_new_stage = false;
    map_add(&control->started_stages, make_slice(bundle.descriptor_id), &is_new_stage);
    if (is_new_stage)
        control->poll_interval = MIN_POLL_INTERVAL;
    if (is_new_stage || !loop_is_pending(&control->timer))
        loop_set_timer(control->loop, &control->timer, control->poll_interval, on_timer, control);
}

static void hold_reply(ControlStream *control, Bundle *bundle, Slice reply) {
    buffer_append(&bundle->reply, reply);
    bundle->release_time = get_monotonic_time() + control->hold_timeout;
    merge_bundle_metrics(&bundle->metric_payloads, &control->metric_infos,
                         proto_get_bytes(reply, INSTRUCTION_BUNDLE), true);
    const HashMap *payloads = &bundle->metric_payloads.values;
    CLEANUP(buffer_free) Buffer unknown_ids = {};
    for (size_t i = 0; i < payloads->entries.count; i++)
        if (!slice_map_get(&control->metric_infos, payloads->entries.items[i].key).size)
            proto_append_bytes(&unknown_ids, METADATA_ITEMS, payloads->entries.items[i].key);
    bundle->awaited_count = unknown_ids.size ? 2 : 1;
    if (unknown_ids.size)
        inject_request(control, PURPOSE_METADATA, bundle->instruction_id,
                       INSTRUCTION_METRIC_METADATA, buffer_view(&unknown_ids));
    inject_request(control, PURPOSE_SAMPLES, bundle->instruction_id, INSTRUCTION_SAMPLES, S(""));
}

static void read_injected_reply(ControlStream *control, Slice reply) {
    Slice failure = proto_get_bytes(reply, INSTRUCTION_ERROR);
    if (failure.size)
        report_problem(control, failure);
    for (Slice metadata = proto_get_bytes(reply, INSTRUCTION_METRIC_METADATA), id, info;
         proto_read_entry(&metadata, METADATA_ITEMS, &id, &info);)
        slice_map_put(&control->metric_infos, id, info);
    CLEANUP(buffer_free) Buffer samples = {};
    stages_filter_samples(control->stages, proto_get_bytes(reply, INSTRUCTION_SAMPLES), &samples);
    if (samples.size) {
        control->events.on_samples(control->events.context, buffer_view(&samples));
        control->poll_interval = MIN_OF(control->poll_interval * 5 / 4, MAX_POLL_INTERVAL);
    }
}

// A progress reply can arrive after the bundle's own, whose values are the later ones.
static void read_progress_reply(ControlStream *control, Slice id, Slice reply) {
    for (size_t i = 0; i < control->bundles.count; i++) {
        Bundle *bundle = &control->bundles.items[i];
        if (bundle->progress_id && slice_equal(make_slice(bundle->progress_id), id))
            merge_bundle_metrics(&bundle->metric_payloads, &control->metric_infos,
                                 proto_get_bytes(reply, INSTRUCTION_PROGRESS), !bundle->reply.size);
    }
}

void control_handle_reply(ControlStream *control, Slice reply) {
    Slice id = proto_get_bytes(reply, INSTRUCTION_ID);
    if (!slice_strip_prefix(&id, S(INJECTED_ID_PREFIX))) {
        read_progress_reply(control, id, reply);
        Bundle *bundle = find_bundle(control, id);
        if (bundle && reply.size && !bundle->reply.size)
            hold_reply(control, bundle, reply);
        else
            control->events.send_to_runner(control->events.context, reply);
        return;
    }
    read_injected_reply(control, reply);
    Bundle *bundle = find_bundle(control, slice_skip(id, 1));
    if (id.size && id.data[0] == PURPOSE_POLL)
        control->is_polling = false;
    else if (bundle && bundle->reply.size && --bundle->awaited_count == 0)
        release_reply(control, bundle);
}
