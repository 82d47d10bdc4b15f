#include "gcs/http/throttle.h"

#include "base/memory.h"

// The limit still grows if fewer than one in this many replies is an overload.
#define SUCCESSES_PER_STEP 8
// After this many consecutive successes, the limit doubles with each round trip.
#define FAST_GROWTH_STREAK 64

void throttle_on_success(Throttle *throttle) {
    if (++throttle->streak < FAST_GROWTH_STREAK && ++throttle->credit < SUCCESSES_PER_STEP)
        return;
    throttle->credit = 0;
    throttle->limit = MIN_OF(throttle->limit + 1, throttle->max_limit);
}

void throttle_on_overload(Throttle *throttle, size_t active) {
    // Clamp a limit far above `active`, which would take many overloads to have an effect.
    size_t limit = MIN_OF(throttle->limit, 2 * active + 32);
    throttle->limit = MAX_OF(limit - 1, MIN_OF(throttle->max_limit, 2));
    throttle->streak = 0;
}
