#include "base/unescape.h"

#include "base/simd.h"
#include "base/utf8.h"

enum {
    HEX_BYTE = 1,           // \xHH is a byte
    HEX_CODE_POINT = 2,     // \xHH is a code point
    C_BYTES = 4,            // one to three octal digits, and \x or \X with one or two hex digits
    UTF16 = 8,              // \uHHHH
    UTF32 = 16,             // \UHHHHHHHH
    SURROGATE_PAIRS = 32,   // two \u escapes may form one code point
    NO_LONE_SURROGATE = 64, // an unpaired surrogate is not an escape
    KEEPS_UNKNOWN = 128,
};

typedef struct {
    unsigned flags;
    char replacements[128]; // indexed by the character after the backslash
} EscapeSyntax;

#define QUOTES ['\\'] = '\\', ['"'] = '"', ['\''] = '\''
#define WHITESPACE ['n'] = '\n', ['r'] = '\r', ['t'] = '\t'
#define CONTROLS WHITESPACE, ['b'] = '\b', ['f'] = '\f'

static const EscapeSyntax syntaxes[] = {
    [ESCAPES_JSON] = {UTF16 | SURROGATE_PAIRS, {CONTROLS, ['\\'] = '\\', ['"'] = '"', ['/'] = '/'}},
    [ESCAPES_PYTHON_STR] = {HEX_CODE_POINT | UTF16 | UTF32, {QUOTES, WHITESPACE}},
    [ESCAPES_PYTHON_BYTES] = {HEX_BYTE, {QUOTES, WHITESPACE}},
    [ESCAPES_PROTOBUF] = {C_BYTES | UTF16 | UTF32 | SURROGATE_PAIRS,
                          {QUOTES, CONTROLS, ['a'] = '\a', ['v'] = '\v', ['?'] = '?'}},
    [ESCAPES_TEXT] = {HEX_BYTE | UTF16 | SURROGATE_PAIRS | KEEPS_UNKNOWN,
                      {QUOTES, CONTROLS, ['/'] = '/'}},
    [ESCAPES_QUOTES] = {KEEPS_UNKNOWN, {QUOTES}},
    [ESCAPES_TRACE] = {UTF16 | SURROGATE_PAIRS | NO_LONE_SURROGATE | KEEPS_UNKNOWN,
                       {QUOTES, WHITESPACE, ['/'] = '/'}},
    [ESCAPES_TSV] = {KEEPS_UNKNOWN, {WHITESPACE, ['\\'] = '\\'}},
};

static inline bool consume_digits(Slice *text, unsigned base, size_t min_count, size_t max_count,
                                  uint32_t *number) {
    size_t count = 0;
    *number = 0;
    for (; count < max_count && count < text->size; count++) {
        unsigned digit = (unsigned)parse_hex_digit(text->data[count]);
        if (digit >= base)
            break;
        *number = *number * base + digit;
    }
    *text = (Slice){text->data + count, text->size - count};
    return count >= min_count;
}

// `text` starts after \u.
static inline bool consume_utf16(Slice *text, unsigned flags, uint32_t *code) {
    if (!consume_digits(text, 16, 4, 4, code))
        return false;
    Slice rest = *text;
    uint32_t low;
    if (flags & SURROGATE_PAIRS && (*code & 0xfc00) == 0xd800 &&
        slice_strip_prefix(&rest, S("\\u")) && consume_digits(&rest, 16, 4, 4, &low) &&
        (low & 0xfc00) == 0xdc00) {
        *code = 0x10000 + ((*code & 0x3ff) << 10 | (low & 0x3ff));
        *text = rest;
    }
    return !(flags & NO_LONE_SURROGATE) || *code < 0xd800 || *code > 0xdfff;
}

[[gnu::always_inline]] static inline size_t decode_escape(Slice *text, const EscapeSyntax *syntax,
                                                          char *out) {
    if (text->size < 2)
        return 0;
    unsigned char letter = (unsigned char)text->data[1];
    unsigned flags = syntax->flags;
    Slice rest = {text->data + 2, text->size - 2};
    uint32_t code =
        letter < sizeof syntax->replacements ? (uint8_t)syntax->replacements[letter] : 0;
    bool is_valid = true, is_byte = true;
    if (code) {
        // A one-character escape.
    } else if (letter == 'x' && flags & (HEX_BYTE | HEX_CODE_POINT)) {
        is_valid = consume_digits(&rest, 16, 2, 2, &code);
        is_byte = flags & HEX_BYTE;
    } else if (letter == 'u' && flags & UTF16) {
        is_valid = consume_utf16(&rest, flags, &code);
        is_byte = false;
    } else if (letter == 'U' && flags & UTF32) {
        is_valid = consume_digits(&rest, 16, 8, 8, &code) && code <= 0x10ffff;
        is_byte = false;
    } else if ((letter == 'x' || letter == 'X') && flags & C_BYTES) {
        is_valid = consume_digits(&rest, 16, 1, 2, &code);
    } else {
        rest = (Slice){text->data + 1, text->size - 1};
        is_valid = flags & C_BYTES && consume_digits(&rest, 8, 1, 3, &code) && code <= 0xff;
    }
    if (!is_valid)
        return 0;
    *text = rest;
    *out = (char)code;
    return is_byte ? 1 : utf8_encode(code, out);
}

size_t consume_escape(Slice *text, EscapeDialect dialect, char out[4]) {
    return decode_escape(text, &syntaxes[dialect], out);
}

// Copies `text` up to its first backslash, and returns that size. `out` holds `text.size` bytes.
static inline size_t copy_unescaped_bytes(Slice text, char *out) {
    size_t size = 0;
    for (; text.size - size >= sizeof(ByteVector); size += sizeof(ByteVector)) {
        ByteVector lanes = load_lanes(text.data + size);
        memcpy(out + size, &lanes, sizeof lanes);
        unsigned backslashes = get_lane_bits((LaneFlags)(lanes == '\\'));
        if (backslashes)
            return size + (size_t)__builtin_ctz(backslashes);
    }
    for (; size < text.size && text.data[size] != '\\'; size++)
        out[size] = text.data[size];
    return size;
}

Slice unescape_string(Slice text, EscapeDialect dialect, Arena *arena) {
    const EscapeSyntax *syntax = &syntaxes[dialect];
    // No escape is shorter than the bytes that it encodes.
    char *start = arena_alloc(arena, text.size), *out = start;
    while (text.size) {
        if (*text.data != '\\') {
            size_t size = copy_unescaped_bytes(text, out);
            out += size;
            text = slice_skip(text, size);
            continue;
        }
        size_t size = decode_escape(&text, syntax, out);
        if (size == 0) {
            if (!(syntax->flags & KEEPS_UNKNOWN))
                return (Slice){};
            *out++ = '\\';
            text = slice_skip(text, 1);
        }
        out += size;
    }
    return slice_from_range(start, out);
}
