#include "source/object_stream.h"

#include "base/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#define CHUNK_BYTES (120 * KIB) // below malloc's mmap threshold

void object_data_free(ObjectData *data) {
    buffer_free(&data->bytes);
    free(data->path);
    if (data->descriptor >= 0)
        close(data->descriptor);
    *data = NO_OBJECT_DATA;
}

bool object_stream_is_ready(const ObjectStream *stream, int timeout_ms) {
    struct pollfd watch = {.fd = stream->data->descriptor, .events = POLLIN};
    bool has_head = stream->data->bytes.size && !stream->has_returned_head;
    return has_head || stream->data->path || watch.fd < 0 || poll(&watch, 1, timeout_ms) != 0;
}

bool object_stream_read(ObjectStream *stream, Slice *bytes, Error *error) {
    ObjectData *data = stream->data;
    if ((data->bytes.size && !stream->has_returned_head) || (!data->path && data->descriptor < 0)) {
        *bytes = stream->has_returned_head ? S("") : buffer_view(&data->bytes);
        stream->has_returned_head = true;
        return true;
    }
    if (data->descriptor < 0)
        data->descriptor = open(data->path, O_RDONLY | O_CLOEXEC);
    ssize_t byte_count = -1;
    while (data->descriptor >= 0 && byte_count < 0) {
        byte_count =
            read(data->descriptor, buffer_reserve(&stream->chunk, CHUNK_BYTES), CHUNK_BYTES);
        if (byte_count < 0 && errno != EINTR)
            break;
    }
    if (byte_count < 0)
        return error_set(error, ERROR_FAILED, "cannot be read: %s", strerror(errno));
    *bytes = (Slice){stream->chunk.data, (size_t)byte_count};
    return true;
}

void object_stream_free(ObjectStream *stream) {
    buffer_free(&stream->chunk);
}
