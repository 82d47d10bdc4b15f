// Reads the file named by --descriptor-set.
#pragma once

#include "decode/coders/coder.h"

// nullptr on failure.
const Descriptors *descriptors_read_file(const char *path, Arena *arena, Error *error);
