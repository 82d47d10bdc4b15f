// Masks samples as their file's reader yields them, and whole sample files for `pull`.
#pragma once

#include "decode/container/reader.h"
#include "job/secrets/masker.h"
#include "source/source.h"

// Masks credentials in the sample's error text and unmapped fields, and the job's secret values in
// its element, whose size is preserved. `flags` apply to the error text. Changed texts are
// allocated in `arena`. Returns whether anything changed.
bool mask_raw_sample(const Masker *masker, RawSample *sample, MaskFlags flags, Arena *arena);

// Replaces `data` with a masked copy if the file contains a credential. Sets `*drops_fields` if the
// copy lacks fields that the file's layout does not map. On failure `data` must not be saved.
[[nodiscard]] bool mask_sample_file(const Masker *masker, const char *name, ObjectData *data,
                                    bool *drops_fields, Error *error);
