// Inspects the start of a file at a bounded cost.
#pragma once

#include "decode/container/reader.h"

// Appends at most `max_size` decompressed bytes of `head`, which may be truncated anywhere.
void append_inflated_head(Buffer *out, Slice head, size_t max_size);
// Whether `head` contains a sample or the start of one.
bool container_has_samples(Slice head);
