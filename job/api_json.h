// Accessors for Google's replies as jansson values. Each accepts nullptr for a missing value.
#pragma once

#include "base/timestamp.h"

#include <jansson.h>

json_t *api_parse(Slice text, Error *error);
// By a dotted path, such as "jobMetadata.sdkVersion.version".
json_t *api_get(json_t *object, const char *path);
// Absent, or TIME_UNKNOWN, for anything but a string.
Slice api_to_slice(const json_t *string);
Slice api_get_text(json_t *object, const char *path);
Micros api_get_time(json_t *object, const char *path);
// Accepts a number, or a string as which the APIs encode an int64. Otherwise returns `fallback`.
double api_to_number(const json_t *value, double fallback);
// A protobuf Duration such as "3.5s"; 0 if it is missing or invalid.
Micros api_get_duration(json_t *object, const char *path);
