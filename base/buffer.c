#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

void buffer_grow(Buffer *buffer, size_t extra) {
    size_t grown = MAX_OF(grow_capacity(buffer->capacity), 128);
    if (buffer->limit)
        grown = MIN_OF(grown, buffer->limit + 1);
    buffer->capacity = MAX_OF(grown, buffer->size + extra + 1);
    buffer->data = must_realloc(buffer->data, buffer->capacity);
}

bool buffer_append_within_limit(Buffer *buffer, Slice bytes) {
    if (buffer->limit && buffer->size + bytes.size > buffer->limit)
        return false;
    buffer_append(buffer, bytes);
    return true;
}

void buffer_repeat(Buffer *buffer, char byte, size_t count) {
    memset(buffer_reserve(buffer, count), byte, count);
    buffer->size += count;
}

void buffer_format(Buffer *buffer, const char *format, ...) {
    for (size_t capacity = 64;;) {
        va_list arguments;
        va_start(arguments, format);
        int length = vsnprintf(buffer_reserve(buffer, capacity), capacity + 1, format, arguments);
        va_end(arguments);
        if (length < 0)
            return;
        if ((size_t)length <= capacity) {
            buffer->size += (size_t)length;
            return;
        }
        capacity = (size_t)length;
    }
}

const char *buffer_get_text(Buffer *buffer) {
    *buffer_reserve(buffer, 0) = '\0';
    return buffer->data;
}

void buffer_free(Buffer *buffer) {
    free(buffer->data);
    *buffer = (Buffer){.limit = buffer->limit};
}
