// The source for the recorded jobs that are compiled in.
#pragma once

#include "source/source.h"

[[nodiscard]] Source *demo_source_open(const char *name, SourceEvents events, Error *error);
