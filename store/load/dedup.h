// Sample hashes from earlier versions of an object, so that a rewritten object adds only new
// samples.
#pragma once

#include "decode/container/reader.h"
#include "store/segments/spillable_buffer.h"

// State while one version is read.
typedef struct {
    VEC(uint64_t) hashes; // those of earlier versions, sorted, then the new ones
    size_t earlier_count;
    bool *is_repeated; // per earlier hash: whether this version has matched it
} SampleHistory;

SampleHistory sample_history_load(const SpillableBuffer *saved);
// Returns false if an earlier version had `sample`. Equal samples are matched one to one.
[[nodiscard]] bool sample_history_add(SampleHistory *history, const RawSample *sample);
// Stores the hashes in `kept`, replacing its content, and frees `history`.
void sample_history_save(SampleHistory *history, SpillFile *spill, SpillableBuffer *saved);
