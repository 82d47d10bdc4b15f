// File reads and writes that retry until complete.
#pragma once

#include "base/error.h"

// Appends the file, or standard input for "-", within the buffer's limit.
[[nodiscard]] bool file_read(const char *path, Buffer *out, Error *error);
// Sets errno on failure.
bool write_fully(int descriptor, Slice bytes);
// Creates a private, unlinked file under TMPDIR. Returns -1 on failure.
int open_unlinked_file();
// Reads exactly `size` bytes at `offset`. Sets errno on failure.
[[nodiscard]] bool pread_fully(int descriptor, int64_t offset, char *bytes, size_t size);
