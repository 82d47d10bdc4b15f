// Decoding of backslash escapes, for every syntax that has them.
#pragma once

#include "base/arena.h"

typedef enum {
    ESCAPES_JSON,
    ESCAPES_PYTHON_STR,   // only those that repr() writes
    ESCAPES_PYTHON_BYTES, // likewise
    ESCAPES_PROTOBUF,     // the text format's
    // The dialects below have no invalid escape: an unknown one is kept verbatim.
    ESCAPES_TEXT,   // JSON's, \' and \xHH
    ESCAPES_QUOTES, // \\, \" and \'
    ESCAPES_TRACE,  // those that a JSON string or a repr adds to a stack trace
    ESCAPES_TSV,    // \n, \t, \r and the backslash
} EscapeDialect;

// Decodes the escape that `text` starts with, and returns the number of bytes written to `out`.
// Returns 0 and consumes nothing if `dialect` has no such escape.
[[nodiscard]] size_t consume_escape(Slice *text, EscapeDialect dialect, char out[4]);
// Returns a decoded copy of `text`, or an absent slice if it has an invalid escape.
[[nodiscard]] Slice unescape_string(Slice text, EscapeDialect dialect, Arena *arena);

// Returns `end` if there is neither. Tests eight bytes at a time.
static inline const char *find_quote_or_backslash(const char *at, const char *end, char quote) {
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    const uint64_t ones = 0x0101010101010101;
    for (uint64_t word; end - at >= 8; at += 8) {
        memcpy(&word, at, sizeof word);
        uint64_t quotes = word ^ (ones * (unsigned char)quote), slashes = word ^ (ones * '\\');
        uint64_t found = (((quotes - ones) & ~quotes) | ((slashes - ones) & ~slashes)) & ones << 7;
        if (found)
            return at + __builtin_ctzll(found) / 8;
    }
#endif
    while (at < end && *at != quote && *at != '\\')
        at++;
    return at;
}

// Returns the first unescaped `quote`, or `end`.
static inline const char *find_closing_quote(const char *at, const char *end, char quote) {
    while ((at = find_quote_or_backslash(at, end, quote)) < end && *at != quote)
        at += end - at > 1 ? 2 : 1;
    return at;
}
