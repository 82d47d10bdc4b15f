// Builds a RawSample from an element and its bound fields, and passes it to the file's callback.
#pragma once

#include "decode/container/layout.h"
#include "decode/container/walk.h"

typedef struct {
    FileReader *reader;
    RecordTree *tree;
    Slice name_id; // the PCollection id from the object name, if overridden or guessed
    Buffer extra_fields, pcollection, instruction, error;
    Buffer is_attached; // one byte per node of the batch: whether it is attached to a failed sample
    uint64_t last_corrupt_offset; // plus one; 0 if there is none
} SampleEmitter;

// `traits` are the ElementTrait bits of a field's values.
ElementHints make_element_hints(unsigned traits);
// Callbacks for a TreeWalk whose `context` is a SampleEmitter.
bool emit_sample(void *context, const ElementMatch *match);
void emit_corruption_error(void *context, size_t record_start);
void sample_emitter_free(SampleEmitter *emitter);
