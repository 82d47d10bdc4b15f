// Decodes a stored element, whether it is printed text or coder bytes.
#pragma once

#include "decode/value/element.h"

// Sets `is_printed` to whether `stored` was printed text. On failure `element` has the header
// fields that were decoded, and the undecoded bytes as its value.
bool element_decode(Slice stored, const ElementHints *hints, ValueBuilder *builder,
                    Element *element, bool *is_printed, Error *error);
