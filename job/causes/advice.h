// The names that advice takes from a message.
#pragma once

#include "base/arena.h"

// The module, class, constraint, API, quota or permission that `text` names; absent if none.
Slice find_cause_subject(Slice text, Arena *arena);
