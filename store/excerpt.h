// Reduces a segment to an excerpt: the few samples that a command will read again.
#pragma once

#include "store/sample.h"

// Frees the segment at `index`, except the entries whose element of `is_retained` is set. Those
// keep their numbers; read them with sample_seek, and never by a scan. `sample` is a scratch
// cursor.
void loaded_job_reduce_segment(LoadedJob *run, size_t index, const bool *is_retained,
                               Sample *sample);
