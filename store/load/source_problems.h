// Reports the errors of the source itself, as opposed to those of one file.
#pragma once

#include "store/load/context.h"

// Moves the errors of `source` to the load status. `has_read_all` is whether every listed file was
// read.
void report_source_errors(LoadContext *load, Source *source, bool has_read_all);
