#include "base/shell_quote.h"

void append_shell_word(Buffer *out, Slice text) {
    buffer_push(out, '\'');
    for (size_t i = 0; i < text.size; i++)
        buffer_append(out, text.data[i] == '\'' ? S("'\\''") : (Slice){text.data + i, 1});
    buffer_push(out, '\'');
}
