#include "capture/proxy/edit.h"

#include "decode/value/protobuf.h"
#include "decode/value/protobuf_write.h"

void edit_fields(Slice message, const uint32_t *path, FieldEditor *edit, void *context,
                 Buffer *out) {
    if (*path == 0) {
        edit(context, message, out);
        return;
    }
    Slice rest = message;
    for (ProtoField field; proto_read_field(&rest, &field); message = rest) {
        if (field.number == *path && field.type == WIRE_BYTES) {
            Buffer value = {};
            edit_fields(field.bytes, path + 1, edit, context, &value);
            proto_append_message(out, field.number, &value);
        } else {
            buffer_append(out, slice_limit(message, message.size - rest.size));
        }
    }
    buffer_append(out, rest);
}

void replace_value(void *replacement, Slice, Buffer *out) {
    buffer_append(out, *(const Slice *)replacement);
}
