// Finds known secret values in any bytes, in plain, URL-encoded, escaped and base64 form.
#pragma once

#include "base/hash_map.h"
#include "job/secrets/patterns.h"

// Immutable, so threads share it.
typedef struct RepeatIndex RepeatIndex;

// False for a value so short or common that its occurrences are no repeats.
bool is_distinctive_value(Slice value);
// The keys of `values` must be distinctive, and there must be at least one.
RepeatIndex *repeat_index_new(const HashMap *values);
void repeat_index_free(RepeatIndex *index);
// Appends each occurrence to `matches`. `index` may be nullptr.
void find_repeats(const RepeatIndex *index, Slice text, SliceList *matches);
