// Untrusted text made safe for a terminal: controls, bidi marks and bad UTF-8 show as escapes.
#pragma once

#include "base/buffer.h"

typedef enum {
    SAFE_ONE_LINE = 0,
    SAFE_KEEP_LINES = 1, // line feeds and tabs pass, and CRLF becomes LF
    SAFE_ASCII = 2,      // all that is not ASCII is escaped too
} SafeFlags;

// One character in its displayed form.
typedef struct {
    char text[11];
    uint8_t size;
    uint8_t columns;
} SafeGlyph;

// C0, DEL, C1, line separators, and the invisible characters that reorder or hide text.
bool is_unsafe_code_point(uint32_t code_point);

// Consumes the first character of `text`, which must not be empty. Widths follow LC_CTYPE.
SafeGlyph consume_glyph(Slice *text, SafeFlags flags);
void append_safe(Buffer *out, Slice text, SafeFlags flags);
// Truncates to `columns` with an ellipsis. Returns the width used.
size_t append_safe_fitted(Buffer *out, Slice text, size_t columns, SafeFlags flags);
// Returns the width of append_safe's output, capped at `max_width`.
size_t measure_width(Slice text, size_t max_width, SafeFlags flags);
