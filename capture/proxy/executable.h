// Finds and inspects program files.
#pragma once

#include "base/slice.h"

bool is_executable_file(const char *path);
// Searches PATH unless `name` contains a slash. Returns a path for the caller to free, or nullptr.
char *find_executable(const char *name);
// Returns false for anything but a readable regular file.
bool file_contains(const char *path, Slice text);
