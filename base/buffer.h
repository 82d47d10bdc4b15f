// A growable byte buffer. All zero is empty and unlimited; set `limit` wherever the size depends on
// untrusted input.
#pragma once

#include "base/memory.h"
#include "base/slice.h"

typedef struct {
    char *data;
    size_t size, capacity;
    size_t limit;
} Buffer;

void buffer_grow(Buffer *buffer, size_t extra);

// Returns space for `extra` bytes past the end; the caller adds what it wrote to `size`.
static inline char *buffer_reserve(Buffer *buffer, size_t extra) {
    if (buffer->capacity - buffer->size <= extra)
        buffer_grow(buffer, extra);
    return buffer->data + buffer->size;
}

static inline void buffer_append(Buffer *buffer, Slice bytes) {
    if (bytes.size) {
        if (!bytes.data)
            __builtin_unreachable(); // an absent slice has no size
        memcpy(buffer_reserve(buffer, bytes.size), bytes.data, bytes.size);
        buffer->size += bytes.size;
    }
}

static inline void buffer_push(Buffer *buffer, char byte) {
    *buffer_reserve(buffer, 1) = byte;
    buffer->size++;
}

static inline Slice buffer_view(const Buffer *buffer) {
    return buffer->data ? (Slice){buffer->data, buffer->size} : S("");
}

// Appends nothing and returns false if the size would exceed `limit`.
bool buffer_append_within_limit(Buffer *buffer, Slice bytes);
void buffer_repeat(Buffer *buffer, char byte, size_t count);
PRINTF_LIKE(2) void buffer_format(Buffer *buffer, const char *format, ...);
// The contents with a NUL after them, valid until the next change.
const char *buffer_get_text(Buffer *buffer);
void buffer_free(Buffer *buffer);
