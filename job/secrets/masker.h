// Masks credentials in a job's text as it is loaded. See docs/secrets.md.
#pragma once

#include "base/arena.h"

#define HIDDEN_VALUE "<hidden>"

// --show-secrets, for the whole process. Call before any thread starts.
void set_secrets_shown(bool is_shown);
bool are_secrets_shown();

// Knows the values of one job's secret options. Functions that take a const Masker run on any
// thread, and accept nullptr for a masker that knows no values.
typedef struct Masker Masker;

Masker *masker_new();
void masker_free(Masker *masker);
// Repeats of `value` are masked after the next masker_publish_values.
void masker_add_value(Masker *masker, Slice value);
void masker_publish_values(Masker *masker);
bool masker_has_values(const Masker *masker);

typedef enum {
    MASK_REPEATS_ONLY = 1, // for elements and other bytes that are no message
    MASK_KEEP_SIZE = 2,    // for bytes with length prefixes: pads or shortens HIDDEN_VALUE
    MASK_ALWAYS = 4,       // ignores --show-secrets; for the input of an id
} MaskFlags;

// Returns `text` itself if it holds no credential, else a copy in `arena`. Idempotent.
Slice mask_text(const Masker *masker, Slice text, MaskFlags flags, Arena *arena);
// Masks a NUL-terminated `text` in place, and truncates it to `capacity`.
void mask_c_string(const Masker *masker, char *text, size_t capacity);
// Appends a placeholder of exactly `size` bytes.
void append_sized_placeholder(Buffer *out, size_t size);
