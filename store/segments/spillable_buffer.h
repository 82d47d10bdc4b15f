// Immutable byte buffers, held in memory up to a budget and in an unlinked temporary file beyond
// it. Any thread may create and read them.
#pragma once

#include "base/buffer.h"

typedef struct SpillFile SpillFile;

// Zero-initialized, it is empty.
typedef struct {
    size_t size;
    char *resident; // nullptr if spilled to the file
    SpillFile *spill;
    int64_t offset;
} SpillableBuffer;

// Buffers go to the file once those in memory reach `max_resident_bytes`.
SpillFile *spill_file_new(size_t max_resident_bytes);
// Free its buffers first.
void spill_file_free(SpillFile *spill);

// Copies `bytes`.
SpillableBuffer spillable_buffer_new(SpillFile *spill, Slice bytes);
// The same without a copy. Leaves `bytes` empty.
SpillableBuffer spillable_buffer_move(SpillFile *spill, Buffer *bytes);
// Spilled bytes are read into `scratch`, which the result then points into.
Slice spillable_buffer_read(const SpillableBuffer *buffer, size_t offset, size_t size,
                            Buffer *scratch);
void spillable_buffer_free(SpillableBuffer *buffer);
