// The source for a directory that `dfpeek pull` saved. Its files keep the names and times that they
// had in the bucket, so that records are identical.
#pragma once

#include "source/source.h"

bool is_pulled_directory(const char *path);
[[nodiscard]] Source *pulled_source_open(const char *directory, SourceEvents events, Error *error);
