// gcloud's properties: its active configuration, overridden by environment variables.
#pragma once

#include "base/error.h"
#include "base/hash_map.h"

// Zero-initialize. The configuration is read on first use.
typedef struct {
    const char *directory;
    HashMap values; // keyed by the name of the overriding environment variable
    Arena arena;
} GcloudSettings;

// `property` is a name such as "core/project". Returns nullptr if unset or empty. The result lives
// as long as `settings`.
const char *settings_get(GcloudSettings *settings, const char *property);
bool settings_is_on(GcloudSettings *settings, const char *property);
// gcloud's configuration directory, usually ~/.config/gcloud.
const char *settings_get_directory(GcloudSettings *settings);
// The domain of the services, usually googleapis.com.
const char *settings_get_universe(GcloudSettings *settings);
// Parses `text` as Python's configparser does: a value extends to the end of its line.
void settings_read_configuration(GcloudSettings *settings, Slice text);
void settings_free(GcloudSettings *settings);

// nullptr if unset or empty.
const char *get_environment_value(const char *name);
// Reads up to 1 MiB, and strips a byte order mark and surrounding whitespace.
bool read_small_file(const char *path, Arena *arena, Slice *text, Error *error);
