// Decides which files in unsupported formats are lost samples, and not the job's other files.
#pragma once

#include "store/load/context.h"

// Reports an error for each. `files` holds at least one ListedFile, and all have been read.
void report_unsupported_files(LoadContext *load, const HashMap *files);
