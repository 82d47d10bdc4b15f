// The Google Cloud client: settings, credentials and request queues.
#pragma once

#include "base/event_loop.h"
#include "gcs/http/call.h"

// Touches no network, file or process until first used. `verbose` logs requests to stderr.
Cloud *cloud_new(EventLoop *loop, bool verbose);
// Every call must have finished or been cancelled.
void cloud_free(Cloud *cloud);
EventLoop *cloud_get_loop(const Cloud *cloud);
// DFPEEK_STALL_MS, or 0 before the first request.
Micros cloud_get_base_timeout(const Cloud *cloud);

// gcloud's property, such as "compute/region", or nullptr.
const char *cloud_get_setting(Cloud *cloud, const char *property);
// The origin of the credentials in use; nullptr until a token has been fetched.
const char *cloud_describe_login(const Cloud *cloud);
