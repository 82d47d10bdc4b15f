// Recognizes dead letters: elements that hold a failed input together with the error that a step
// caught. docs/health.md lists the shapes.
#pragma once

#include "decode/coders/coder.h"

constexpr size_t MAX_PAYLOAD_DEPTH = 2;

typedef struct {
    Slice error; // as a trace or a message; absent if the envelope holds no error
    // The payload's location as indexes into Value.items, which a redacted copy shares.
    uint32_t payload_path[MAX_PAYLOAD_DEPTH];
    size_t payload_depth; // 0 if the payload is the record without its error fields
    bool is_payload_json;
} DeadLetter;

// Whether stored bytes may be an envelope that is recognized on any output. Does not decode.
bool may_be_dead_letter(Slice stored);
// Returns false if `value` is not an envelope. Only with `is_error_output` does any record with an
// error field count as one. The result points into `value` and `arena`.
bool dead_letter_parse(const Value *value, bool is_error_output, Arena *arena, DeadLetter *letter);
// `value` is the parsed value or its redacted copy.
Value dead_letter_get_payload(const DeadLetter *letter, const Value *value, ValueBuilder *builder);
// The payload's part of the element's `coder`. Both may be nullptr.
const Coder *dead_letter_get_payload_coder(const DeadLetter *letter, const Coder *coder);
