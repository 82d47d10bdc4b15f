// The result of parsing input that may end early.
#pragma once

#include "base/slice.h"

typedef enum { PARSED_COMPLETE, PARSED_TRUNCATED, PARSED_CORRUPT } ParseStatus;

// The status of a parse that failed at `rest`.
static inline ParseStatus get_failure_status(Slice rest) {
    return rest.size ? PARSED_CORRUPT : PARSED_TRUNCATED;
}

static inline bool consume_byte(Slice *rest, char expected) {
    if (rest->size == 0 || rest->data[0] != expected)
        return false;
    *rest = (Slice){rest->data + 1, rest->size - 1};
    return true;
}
