// Percent-decoding, as in URLs and object names.
#pragma once

#include "base/arena.h"

// Returns `text` itself if it has no percent sign. Invalid escapes are copied unchanged.
Slice percent_decode(Slice text, Arena *arena);
