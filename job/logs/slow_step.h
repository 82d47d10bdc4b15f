// Parses the log lines in which a worker reports a stuck step or a hot key.
#pragma once

#include "base/arena.h"
#include "base/timestamp.h"

typedef enum { SLOW_STUCK, SLOW_TIMED_OUT, SLOW_HOT_KEY } SlowStepKind;

typedef struct {
    SlowStepKind kind;
    Slice step;      // a name or a transform id; may be absent
    Slice key;       // of a hot key, if it was logged
    Micros duration; // for a hot key its age; 0 if unknown
} SlowStepWarning;

// Returns nullptr for any other text. The result points into `text` and `arena`.
const SlowStepWarning *parse_slow_step_warning(Slice text, Arena *arena);
