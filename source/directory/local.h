// The source for a directory, a file, or "-" for standard input.
#pragma once

#include "source/source.h"

[[nodiscard]] Source *local_source_open(Runtime *runtime, const SourceRequest *request,
                                        SourceEvents events, Error *error);
// Delivers the resource's file in `directory` unchanged.
void read_directory_resource(const char *directory, JobResource resource,
                             const SourceEvents *events);
