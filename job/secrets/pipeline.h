// Masks a staged pipeline. Every field keeps its size, so the proto stays valid.
#pragma once

#include "job/secrets/masker.h"

// Returns a copy in `arena`.
Slice mask_pipeline(const Masker *masker, Slice pipeline, Arena *arena);
