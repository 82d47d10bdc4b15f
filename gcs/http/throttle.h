// An adaptive concurrency limit for one service: it falls with each overload reply and rises with
// successes, and converges within one round of requests.
#pragma once

#include <stddef.h>

typedef struct {
    size_t limit, max_limit;
    size_t streak; // successes since the last overload
    size_t credit;
} Throttle;

static inline Throttle throttle_create(size_t max_limit) {
    return (Throttle){.limit = max_limit, .max_limit = max_limit};
}

void throttle_on_success(Throttle *throttle);
void throttle_on_overload(Throttle *throttle, size_t active);
