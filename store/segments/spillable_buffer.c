#include "store/segments/spillable_buffer.h"

#include "base/file.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

struct SpillFile {
    size_t max_resident_bytes;
    atomic_size_t resident;
    pthread_mutex_t lock; // guards the members below
    int descriptor;       // -1 until first needed
    int64_t size;
};

SpillFile *spill_file_new(size_t max_resident_bytes) {
    SpillFile *spill = NEW(SpillFile);
    spill->max_resident_bytes = max_resident_bytes;
    spill->descriptor = -1;
    pthread_mutex_init(&spill->lock, nullptr);
    return spill;
}

void spill_file_free(SpillFile *spill) {
    if (spill->descriptor >= 0)
        close(spill->descriptor);
    pthread_mutex_destroy(&spill->lock);
    free(spill);
}

// Returns the file offset of the written bytes, or -1.
static int64_t append_to_file(SpillFile *spill, Slice bytes) {
    pthread_mutex_lock(&spill->lock);
    if (spill->descriptor < 0)
        spill->descriptor = open_unlinked_file();
    int64_t offset = spill->size;
    bool written = spill->descriptor >= 0 && lseek(spill->descriptor, offset, SEEK_SET) == offset &&
                   write_fully(spill->descriptor, bytes);
    spill->size += written ? (int64_t)bytes.size : 0;
    pthread_mutex_unlock(&spill->lock);
    return written ? offset : -1;
}

// The result is not in the file if its offset is negative; the caller then sets `resident`.
static SpillableBuffer spill_or_charge(SpillFile *spill, Slice bytes) {
    bool fits = atomic_load(&spill->resident) + bytes.size <= spill->max_resident_bytes;
    SpillableBuffer buffer = {
        .size = bytes.size, .spill = spill, .offset = fits ? -1 : append_to_file(spill, bytes)};
    // If the temporary file cannot be written, exceed the budget rather than lose samples.
    if (buffer.offset < 0)
        atomic_fetch_add(&spill->resident, bytes.size);
    return buffer;
}

SpillableBuffer spillable_buffer_new(SpillFile *spill, Slice bytes) {
    SpillableBuffer buffer = spill_or_charge(spill, bytes);
    if (buffer.offset < 0)
        buffer.resident = memcpy(must_alloc(bytes.size), bytes.data, bytes.size);
    return buffer;
}

SpillableBuffer spillable_buffer_move(SpillFile *spill, Buffer *bytes) {
    SpillableBuffer buffer = spill_or_charge(spill, buffer_view(bytes));
    if (buffer.offset < 0) {
        buffer.resident = must_realloc(bytes->data, bytes->size);
        *bytes = (Buffer){};
    }
    bytes->size = 0;
    return buffer;
}

Slice spillable_buffer_read(const SpillableBuffer *buffer, size_t offset, size_t size,
                            Buffer *scratch) {
    if (buffer->resident)
        return (Slice){buffer->resident + offset, size};
    scratch->size = 0;
    char *bytes = buffer_reserve(scratch, size);
    if (!pread_fully(buffer->spill->descriptor, buffer->offset + (int64_t)offset, bytes, size)) {
        perror("dfpeek: cannot read the temporary spill file");
        exit(EXIT_FAILURE);
    }
    scratch->size = size;
    return buffer_view(scratch);
}

void spillable_buffer_free(SpillableBuffer *buffer) {
    if (buffer->resident)
        atomic_fetch_sub(&buffer->spill->resident, buffer->size);
    free(buffer->resident);
    *buffer = (SpillableBuffer){};
}
