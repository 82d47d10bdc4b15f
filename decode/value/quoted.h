// Text in quotes, as paths and filters write it.
#pragma once

#include "base/error.h"
#include "base/unescape.h"

// On failure `text` is left as it was.
bool read_quoted_string(Slice *text, EscapeDialect dialect, Arena *arena, Slice *content,
                        Error *error);
// The inverse of read_quoted_string, for any bytes. The output is safe for a terminal.
void append_quoted(Buffer *out, Slice content);
