// A family is the set of names that differ only in numbers and hashes.
#pragma once

#include "base/buffer.h"

// Consecutive names mostly share their directory, whose part of the key is then reused.
// Zero-initialize.
typedef struct {
    Buffer key, directory;
    size_t directory_key_size;
} FamilyKeyBuilder;

// The result is valid until the next call.
Slice build_family_key(FamilyKeyBuilder *builder, const char *bucket, const char *name);
void family_key_builder_free(FamilyKeyBuilder *builder);
