// Masks the JSON replies of Google's APIs in place.
#pragma once

#include "job/secrets/masker.h"

#include <jansson.h>

// Adds the secrets among a Job resource's options, display data and labels to `masker`, which may
// be nullptr, and masks the resource. Returns whether it changed.
bool mask_job_resource(Masker *masker, json_t *resource);
// For messages, log entries and metrics. Returns whether `reply` changed.
bool mask_reply(const Masker *masker, json_t *reply);
// A job that failed at launch has its options only in the launcher's command line. Adds the secrets
// among those to `masker`. `logs` is the text of a reply of Cloud Logging.
void masker_add_launch_options(Masker *masker, Slice logs);
// The same for the text of one entry. Does not publish the values.
void masker_add_launch_command(Masker *masker, Slice text);
