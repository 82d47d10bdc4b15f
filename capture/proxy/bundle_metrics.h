// The metrics of one bundle. Java reports only the values that have changed since the bundle's last
// progress reply, so all replies are merged.
#pragma once

#include "base/buffer.h"
#include "base/hash_map.h"

// Byte strings by key. All zero is empty.
typedef struct {
    HashMap values;
    Arena arena;
} SliceMap;

void slice_map_put(SliceMap *map, Slice key, Slice value);
// Absent if there is no such key.
Slice slice_map_get(const SliceMap *map, Slice key);
void slice_map_free(SliceMap *map);

// `reply` is a ProcessBundleResponse or a ProcessBundleProgressResponse. Stores its payloads by
// short id. A full MonitoringInfo serves as its own short id, and is added to `infos`. Unless
// `overwrites`, existing payloads are kept.
void merge_bundle_metrics(SliceMap *payloads, SliceMap *infos, Slice reply, bool overwrites);
