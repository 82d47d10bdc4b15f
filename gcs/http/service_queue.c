#include "gcs/http/service_queue.h"

#include "base/number.h"
#include "gcs/http/exchange.h"

#include <stdlib.h>
#include <string.h>

// Higher concurrency only queues at the service.
constexpr size_t MAX_CONCURRENT_API_CALLS = 32;

static const ServiceInfo services[SERVICE_COUNT] = {
    [SERVICE_DATAFLOW] = {"dataflow", "v1b3",
                          .endpoint_variable = "CLOUDSDK_API_ENDPOINT_OVERRIDES_DATAFLOW"},
    [SERVICE_STORAGE] = {"storage", "storage/v1", "CLOUDSDK_API_ENDPOINT_OVERRIDES_STORAGE",
                         "STORAGE_EMULATOR_HOST", .serves_media = true},
    [SERVICE_LOGGING] = {"logging", "v2", "CLOUDSDK_API_ENDPOINT_OVERRIDES_LOGGING",
                         .has_low_quota = true},
    [SERVICE_MONITORING] = {"monitoring", "v3",
                            .endpoint_variable = "CLOUDSDK_API_ENDPOINT_OVERRIDES_MONITORING"},
};

static Micros read_duration_variable(const char *variable, int64_t default_ms) {
    int64_t ms = 0;
    bool is_set = parse_int64(make_slice(getenv(variable)), &ms) && ms > 0 && ms <= 3600000;
    return (is_set ? ms : default_ms) * MICROS_PER_MILLI;
}

static void resolve_endpoint(ServiceQueue *queue) {
    Cloud *cloud = queue->cloud;
    Arena *arena = &cloud->arena;
    const ServiceInfo *info = queue->info;
    const char *name = info->name, *version = info->version;
    const char *emulator =
        info->emulator_variable ? get_environment_value(info->emulator_variable) : nullptr;
    Slice base = make_slice(settings_get(
        &cloud->settings, arena_format(arena, "api_endpoint_overrides/%s", name).data));
    if (emulator)
        base = arena_format(arena, "%s%s", strstr(emulator, "://") ? "" : "http://", emulator);
    else if (!base.size)
        base = arena_format(arena, "https://%s.%s", name,
                            cloud->token_provider->get_universe(cloud->login));
    slice_strip_suffix(&base, S("/"));
    slice_strip_suffix(&base, arena_format(arena, "/%s", version));

    queue->root = arena_format(arena, "%.*s/%s/", SLICE_ARG(base), version).data;
    queue->media_root = arena_format(arena, "%.*s/download/%s/", SLICE_ARG(base), version).data;
    queue->setting = emulator ? info->emulator_variable : info->endpoint_variable;
    queue->route = url_get_route(queue->root);
    queue->sends_token = !emulator && queue->route >= ROUTE_LOOPBACK &&
                         !settings_is_on(&cloud->settings, "auth/disable_credentials");
}

ServiceQueue *cloud_get_queue(Cloud *cloud, CloudService service) {
    if (cloud->queues[service].cloud)
        return &cloud->queues[service];
    cloud->initial_backoff = read_duration_variable("DFPEEK_BACKOFF_MS", 100);
    cloud->base_timeout = read_duration_variable("DFPEEK_STALL_MS", 10000);
    size_t concurrency = http_init_pool(cloud->loop);
    for (CloudService i = 0; i < SERVICE_COUNT; i++) {
        size_t limit =
            services[i].serves_media ? concurrency : MIN_OF(concurrency, MAX_CONCURRENT_API_CALLS);
        cloud->queues[i] = (ServiceQueue){cloud, &services[i], .throttle = throttle_create(limit)};
        if (services[i].name)
            resolve_endpoint(&cloud->queues[i]);
    }
    return &cloud->queues[service];
}
