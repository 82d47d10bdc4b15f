// The table of services, and the HTTP client's state: one request queue per service.
#pragma once

#include "base/event_loop.h"
#include "gcs/http/call.h"
#include "gcs/http/settings.h"
#include "gcs/http/throttle.h"
#include "gcs/http/token_provider.h"
#include "gcs/http/url.h"

typedef enum {
    SERVICE_DATAFLOW,
    SERVICE_STORAGE,
    SERVICE_LOGGING,
    SERVICE_MONITORING,
    SERVICE_LOGIN, // token endpoints: each request has an absolute URL and no token
    SERVICE_COUNT,
} CloudService;

// One row of the table of services.
typedef struct {
    const char *name, *version;
    const char *endpoint_variable; // overrides the endpoint
    const char *emulator_variable; // may be nullptr
    bool serves_media;             // full concurrency, with downloads queued behind other requests
    bool has_low_quota;            // longer backoff after HTTP 429
} ServiceInfo;

// One service's endpoint and its queued requests.
typedef struct {
    Cloud *cloud;
    const ServiceInfo *info;
    const char *root;       // ends in the API's version and a slash
    const char *media_root; // the same for Storage's downloads
    const char *setting;    // the variable that overrides the endpoint
    UrlRoute route;
    bool sends_token;
    bool has_replied;
    Throttle throttle;
    size_t active;
    struct QueuedRequest *first_waiting, *last_waiting;
    LoopEvent wake;
} ServiceQueue;

struct Cloud {
    EventLoop *loop;
    bool verbose;
    GcloudSettings settings;
    const TokenProviderOps *token_provider;
    Login *login;
    Micros initial_backoff, base_timeout;
    ServiceQueue queues[SERVICE_COUNT];
    HashMap billing_projects; // of requester-pays buckets, by bucket
    HashMap project_origins;  // by project
    const char *last_project;
    Arena arena;
};

// The first call reads the settings.
ServiceQueue *cloud_get_queue(Cloud *cloud, CloudService service);
