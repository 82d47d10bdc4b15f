// Edit distance, for suggesting names.
#pragma once

#include "base/slice.h"

// Returns the minimum edit distance between `typed` and a substring of `name`, ignoring letter
// case.
size_t compute_edit_distance(Slice typed, Slice name);
