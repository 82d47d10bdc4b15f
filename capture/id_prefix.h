// Makes the ids of several pipelines distinct, so that they merge into one.
#pragma once

#include "base/buffer.h"

// Appends a copy of the Components message `components` in which coder ids start with
// `coder_prefix`, and other ids and unique names with `prefix`. Payloads are unchanged.
void append_prefixed_components(Buffer *out, Slice components, Slice prefix, Slice coder_prefix);
