// Finds Prism, Beam's local job server. dfpeek never downloads it.
#pragma once

#include "base/error.h"

// Returns the path of `option` (--prism; may be nullptr), else of `prism` on PATH, else of the
// newest binary in Beam's cache, for the caller to free. Returns nullptr if there is none, with
// the installation command as the advice.
char *find_prism(const char *option, Error *error);
