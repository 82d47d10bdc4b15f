// The coders of the Python SDK.
#pragma once

#include "decode/coders/coder_internal.h"

// FastPrimitivesCoder and its deterministic variants, which delegate other types to `fallback`.
const Coder *coder_new_fast_primitives(Arena *arena, const Coder *fallback,
                                       const Descriptors *descriptors);
// Parses the payload of beam:coder:pickled_python:v1. Returns nullptr if it is malformed.
const Coder *coder_new_from_pickle(const CoderRequest *request);
