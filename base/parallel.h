// A loop whose iterations are spread over the cores.
#pragma once

#include <stddef.h>

typedef void ParallelBody(void *context, size_t start, size_t end);

// Calls `body` for the ranges of `batch_size` indexes that make up [0, `count`), in any order, and
// returns after the last. The calling thread takes part; a single range starts no other thread.
void parallel_for(size_t count, size_t batch_size, ParallelBody *body, void *context);
