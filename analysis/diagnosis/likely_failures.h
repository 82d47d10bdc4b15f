// A step's input holds the elements that became dead letters, and only a few of those were sampled
// as such. Finds the others, so that they do not count as healthy.
#pragma once

#include "analysis/diagnosis/differences.h"

// Returns `inputs` without those that have the rarest feature of all `failing` values, if chance
// does not explain that they all have it. A feature is a field's value, or a value's structure.
ValueList exclude_likely_failures(ValueList inputs, ValueList failing, Arena *arena);
