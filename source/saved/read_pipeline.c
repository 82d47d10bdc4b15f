// A staged pipeline: Beam's Pipeline proto.
#include "base/hash.h"
#include "decode/value/protobuf.h"
#include "source/saved/reader.h"

enum { PIPELINE_COMPONENTS = 1, COMPONENTS_TRANSFORMS = 1 };

static bool is_pipeline(SavedReader *, Slice head) {
    Slice components = head, id, transform;
    uint64_t tag, size;
    // The head may end inside `components`, so only its first transform is parsed.
    return read_varint(&components, &tag) && tag == (PIPELINE_COMPONENTS << 3 | WIRE_BYTES) &&
           read_varint(&components, &size) && slice_starts_with(components, S("\n")) &&
           proto_read_entry(&components, COMPONENTS_TRANSFORMS, &id, &transform) &&
           proto_is_message(transform) && slice_contains(head, S("beam:transform:"));
}

static void read_pipeline(SavedReader *reader) {
    while (saved_grow_window(reader))
        continue;
    Slice bytes = reader->input->window;
    uint64_t hash = hash_bytes(bytes, 0);
    if (proto_is_message(bytes))
        saved_job_add_document(reader->job, RESOURCE_PIPELINE, AS_MAP_KEY(hash), bytes);
    else
        saved_report_error(reader, ERROR_CORRUPT, "the pipeline proto is truncated or corrupt");
}

const SavedFormat saved_pipeline_format = {is_pipeline, read_pipeline};
