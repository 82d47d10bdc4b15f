#include "export/repro/text.h"

#include "base/terminal_escape.h"
#include "base/utf8.h"

#define COMMENT_COLUMNS 400
#define MAX_NAME_BYTES 60

static bool is_surrogate(uint32_t point) {
    return point >= 0xd800 && point <= 0xdfff;
}

// A lone surrogate, which both languages' strings can hold, is stored as WTF-8. Any other invalid
// byte is mapped as by Python's surrogateescape.
static uint32_t consume_code_point(Slice *text) {
    const unsigned char *at = (const unsigned char *)text->data;
    uint32_t point;
    size_t size = utf8_decode(*text, &point);
    if (!size) {
        bool is_lone =
            text->size >= 3 && at[0] == 0xed && (at[1] & 0xe0) == 0xa0 && (at[2] & 0xc0) == 0x80;
        point = is_lone ? 0xd000U | (at[1] & 0x3fU) << 6 | (at[2] & 0x3fU) : 0xdc00U | at[0];
        size = is_lone ? 3 : 1;
    }
    *text = slice_skip(*text, size);
    return point;
}

// Appends a character that both languages escape alike. Returns false for any other.
static bool append_ascii(Buffer *out, uint32_t point, char quote) {
    if (point == '\n' || point == '\r' || point == '\t') {
        buffer_append(out, point == '\n' ? S("\\n") : point == '\r' ? S("\\r") : S("\\t"));
        return true;
    }
    if (point < ' ' || point > '~')
        return false;
    if (point == '\\' || (char)point == quote)
        buffer_push(out, '\\');
    buffer_push(out, (char)point);
    return true;
}

static Code *close_literal(Arena *arena, Buffer *literal, char quote) {
    buffer_push(literal, quote);
    return code_new_atom(arena, arena_move(arena, literal));
}

static char choose_python_quote(Slice text) {
    return slice_contains(text, S("\"")) && !slice_contains(text, S("'")) ? '\'' : '"';
}

Code *python_make_string(Arena *arena, Slice text) {
    char quote = choose_python_quote(text), encoded[4];
    Buffer literal = {};
    buffer_push(&literal, quote);
    while (text.size) {
        uint32_t point = consume_code_point(&text);
        if (append_ascii(&literal, point, quote))
            continue;
        if (is_unsafe_code_point(point) || is_surrogate(point))
            buffer_format(&literal, point <= 0xff ? "\\x%02x" : "\\u%04x", point);
        else
            buffer_append(&literal, (Slice){encoded, utf8_encode(point, encoded)});
    }
    return close_literal(arena, &literal, quote);
}

Code *python_make_bytes(Arena *arena, Slice bytes) {
    static const char digits[] = "0123456789abcdef";
    char quote = choose_python_quote(bytes);
    Buffer literal = {};
    buffer_format(&literal, "b%c", quote);
    for (size_t i = 0; i < bytes.size; i++) {
        unsigned char byte = (unsigned char)bytes.data[i];
        if (!append_ascii(&literal, byte, quote))
            buffer_append(&literal,
                          (Slice){(char[]){'\\', 'x', digits[byte >> 4], digits[byte & 15]}, 4});
    }
    return close_literal(arena, &literal, quote);
}

// Java translates \u escapes before it tokenizes, so ASCII never uses that form, and a backslash
// beside such an escape is written in octal.
Code *java_make_literal(Arena *arena, Slice text) {
    Buffer literal = {};
    buffer_push(&literal, '"');
    for (uint32_t before = 0, point; text.size; before = point) {
        point = consume_code_point(&text);
        bool is_ambiguous =
            point == '\\' && (is_surrogate(before) || slice_starts_with(text, S("u")));
        if (!is_ambiguous && append_ascii(&literal, point, '"'))
            continue;
        if (point > 0xffff)
            buffer_format(&literal, "\\u%04x\\u%04x", 0xd7c0 + (point >> 10),
                          0xdc00 + (point & 0x3ff));
        else
            buffer_format(&literal, point < 0x80 ? "\\%03o" : "\\u%04x", point);
    }
    return close_literal(arena, &literal, '"');
}

void append_comment(Buffer *out, const char *start, Slice text) {
    CLEANUP(buffer_free) Buffer safe = {};
    append_safe_fitted(&safe, text, COMMENT_COLUMNS, SAFE_ASCII);
    buffer_append(out, make_slice(start));
    buffer_push(out, ' ');
    size_t backslashes = 0;
    for (size_t i = 0; i < safe.size; i++) {
        // After an odd number of backslashes, Java reads an escape, which may end the line.
        if (safe.data[i] == 'u' && backslashes % 2)
            buffer_push(out, '\\');
        backslashes = safe.data[i] == '\\' ? backslashes + 1 : 0;
        buffer_push(out, safe.data[i]);
    }
    buffer_push(out, '\n');
}

// JSONDecodeError has three words.
static bool starts_word(Slice text, size_t at) {
    if (at == 0 || !is_alphanumeric(text.data[at - 1]))
        return true;
    bool before_lower =
        at + 1 < text.size && is_letter(text.data[at + 1]) && !is_upper(text.data[at + 1]);
    return is_upper(text.data[at]) && (!is_upper(text.data[at - 1]) || before_lower);
}

void append_words(Buffer *out, Slice text, NameCase name_case) {
    text = slice_limit(text, MAX_NAME_BYTES);
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        if (!is_alphanumeric(c))
            continue;
        bool is_first = starts_word(text, i);
        if (is_first && name_case == SNAKE_CASE)
            buffer_push(out, '_');
        if (is_letter(c))
            c = (char)(is_first && name_case == CAMEL_CASE ? c & ~0x20 : c | 0x20);
        buffer_push(out, c);
    }
}

bool is_plain_name(Slice name, const char *reserved) {
    return slice_consists_of(name, is_word_char) && !is_digit(name.data[0]) &&
           !slice_is_among(name, reserved);
}
