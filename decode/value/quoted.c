#include "decode/value/quoted.h"

#include "base/utf8.h"
#include "decode/value/json.h"

#include <assert.h>

bool read_quoted_string(Slice *text, EscapeDialect dialect, Arena *arena, Slice *content,
                        Error *error) {
    assert(slice_starts_with_one_of(*text, "\"'"));
    const char *end = slice_get_end(*text),
               *quote = find_closing_quote(text->data + 1, end, text->data[0]);
    if (quote == end)
        return error_set(error, ERROR_USAGE, "this quote is never closed");
    *content = unescape_string(slice_from_range(text->data + 1, quote), dialect, arena);
    *text = slice_from_range(quote + 1, end);
    return true;
}

void append_quoted(Buffer *out, Slice content) {
    if (utf8_is_valid(content)) {
        json_write_string(out, content);
        return;
    }
    buffer_push(out, '"');
    for (size_t i = 0; i < content.size; i++) {
        unsigned char byte = (unsigned char)content.data[i];
        if (byte < ' ' || byte >= 0x7f || byte == '"' || byte == '\\')
            buffer_format(out, "\\x%02x", byte);
        else
            buffer_push(out, (char)byte);
    }
    buffer_push(out, '"');
}
