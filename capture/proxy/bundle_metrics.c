#include "capture/proxy/bundle_metrics.h"

#include "capture/proxy/fields.h"
#include "decode/value/protobuf.h"
#include "decode/value/protobuf_write.h"

void slice_map_put(SliceMap *map, Slice key, Slice value) {
    Slice *stored = map_get(&map->values, key);
    if (stored && slice_equal(*stored, value))
        return;
    stored = ARENA_NEW(&map->arena, Slice);
    *stored = arena_copy(&map->arena, value);
    map_put(&map->values, key, stored);
}

Slice slice_map_get(const SliceMap *map, Slice key) {
    const Slice *stored = map_get(&map->values, key);
    return stored ? *stored : (Slice){};
}

void slice_map_free(SliceMap *map) {
    map_free(&map->values);
    arena_free(&map->arena);
}

static void merge_payload(SliceMap *payloads, Slice id, Slice payload, bool overwrites) {
    if (overwrites || !map_get(&payloads->values, id))
        slice_map_put(payloads, id, payload);
}

void merge_bundle_metrics(SliceMap *payloads, SliceMap *infos, Slice reply, bool overwrites) {
    // A reply that has both forms has each metric twice.
    if (!proto_count_fields(reply, BUNDLE_REPLY_INFOS)) {
        for (Slice id, payload;
             proto_read_entry(&reply, BUNDLE_REPLY_SHORT_PAYLOADS, &id, &payload);)
            merge_payload(payloads, id, payload, overwrites);
        return;
    }
    for (Slice info; proto_read_bytes(&reply, BUNDLE_REPLY_INFOS, &info);) {
        CLEANUP(buffer_free) Buffer key = {};
        proto_append_bytes(&key, METRIC_URN, proto_get_bytes(info, METRIC_URN));
        for (Slice rest = info, label; proto_read_bytes(&rest, METRIC_LABELS, &label);)
            proto_append_bytes(&key, METRIC_LABELS, label);
        slice_map_put(infos, buffer_view(&key), buffer_view(&key));
        merge_payload(payloads, buffer_view(&key), proto_get_bytes(info, METRIC_PAYLOAD),
                      overwrites);
    }
}
