#include "capture/id_prefix.h"

#include "decode/value/protobuf.h"
#include "decode/value/protobuf_write.h"

// Each digit of `path` is a field number of beam_runner_api.proto, starting at Components. A map
// entry has its key in field 1 and its value in field 2.
typedef struct {
    unsigned path;
    bool is_coder;
} IdField;

static const IdField id_fields[] = {
    {11, false},   // transforms: id
    {122, false},  //   subtransforms
    {1232, false}, //   inputs
    {1242, false}, //   outputs
    {125, false},  //   unique_name
    {21, false},   // pcollections: id
    {221, false},  //   unique_name
    {222, true},   //   coder_id
    {224, false},  //   windowing_strategy_id
    {31, false},   // windowing_strategies: id
    {323, true},   //   window_coder_id
    {41, true},    // coders: id
    {422, true},   //   component_coder_ids
};

// Returns an id field at or below `path`, or nullptr.
static const IdField *find_id_field(unsigned path) {
    for (size_t i = 0; i < COUNT_OF(id_fields); i++)
        for (unsigned ancestor = id_fields[i].path; ancestor; ancestor /= 10)
            if (ancestor == path)
                return &id_fields[i];
    return nullptr;
}

static void append_prefixed(Buffer *out, Slice message, unsigned parent, const Slice prefixes[2]) {
    const char *start = message.data;
    for (ProtoField field; proto_read_field(&message, &field); start = message.data) {
        unsigned path = parent * 10 + field.number;
        const IdField *id = field.number < 10 && field.bytes.size ? find_id_field(path) : nullptr;
        if (!id) {
            buffer_append(out, slice_from_range(start, message.data));
            continue;
        }
        Buffer content = {};
        if (id->path == path) {
            buffer_append(&content, prefixes[id->is_coder]);
            buffer_append(&content, field.bytes);
        } else {
            append_prefixed(&content, field.bytes, path, prefixes);
        }
        proto_append_message(out, field.number, &content);
    }
}

void append_prefixed_components(Buffer *out, Slice components, Slice prefix, Slice coder_prefix) {
    append_prefixed(out, components, 0, (Slice[]){prefix, coder_prefix});
}
