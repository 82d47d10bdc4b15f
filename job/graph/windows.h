// The lengths of a pipeline's windows.
#pragma once

#include "job/job.h"

// The longest window size or session gap, or 0 if none is known. `pipeline` may be absent.
Micros find_max_window_duration(const Job *job, Slice pipeline);
