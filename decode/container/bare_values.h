// Reads a file of printed values without windowing headers, one per line.
#pragma once

#include "decode/container/reader.h"

// Whether most lines of `head` are structured values of one SDK. `sdk` may be nullptr.
bool has_bare_values(Slice head, Sdk *sdk);
// Like container_read, for a file whose head passes has_bare_values.
FileStatus read_bare_values(LayoutCache *layouts, const ContainerFile *file);
