#pragma once

#include "base/buffer.h"

// Appends `text` in single quotes, as one word of a POSIX shell.
void append_shell_word(Buffer *out, Slice text);
