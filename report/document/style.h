// Text styles and symbols, independent of the renderer.
#pragma once

#include "base/terminal_escape.h"

typedef enum {
    STYLE_PLAIN,
    STYLE_STRONG,
    STYLE_FAINT,
    STYLE_RULE,
    STYLE_ACCENT, // key hints, the focused pane, user code
    STYLE_NAME,   // a field name
    STYLE_LITERAL,
    STYLE_GOOD,
    STYLE_WARNING,
    STYLE_BAD,
    STYLE_MATCH,
    STYLE_CELL, // the column cursor, within the selected row
    STYLE_COUNT,
} Style;

bool locale_is_utf8();
// SAFE_ONE_LINE in a UTF-8 locale, else SAFE_ASCII.
SafeFlags get_locale_safe_flags();

#define SYMBOL(utf8, ascii) (locale_is_utf8() ? (utf8) : (ascii))
#define SYMBOL_DOT SYMBOL(" · ", " - ")
#define SYMBOL_MORE SYMBOL("…", "...")
#define SYMBOL_FAILED SYMBOL("✗", "x")
#define SYMBOL_NOTE SYMBOL("◂", "<")
#define SYMBOL_FOLDED SYMBOL("▸", "+")
#define SYMBOL_UNFOLDED SYMBOL("▾", "-")
