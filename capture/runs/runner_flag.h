// Finds a remote runner in a command's arguments.
#pragma once

#include "base/slice.h"

// Returns the value of a --runner or -runner flag that names a remote runner, or an absent slice.
// The flag may lie within an argument, as in `sh -c '…'` or `-Dexec.args='…'`.
Slice find_remote_runner(char *const *arguments);
