#include "decode/value/json.h"

#include "base/base64.h"
#include "base/number.h"
#include "base/terminal_escape.h"
#include "base/utf8.h"

#include <math.h>

#define ONE_LINE (-1)
#define EACH_BYTE(byte) (0x0101010101010101U * (uint64_t)(byte))

static inline bool is_plain(unsigned char byte) {
    return byte >= ' ' && byte < 0x7f && byte != '"' && byte != '\\';
}

// is_plain for eight bytes at once: any other byte sets a high bit in one of these terms.
static inline bool is_plain_word(uint64_t word) {
    uint64_t quotes = word ^ EACH_BYTE('"'), slashes = word ^ EACH_BYTE('\\');
    return !((word | (word + EACH_BYTE(1)) | (word - EACH_BYTE(' ')) | (quotes - EACH_BYTE(1)) |
              (slashes - EACH_BYTE(1))) &
             EACH_BYTE(0x80));
}

// Copies the prefix of `text` that needs no escape, and returns its size.
static inline size_t copy_plain(char *out, Slice text) {
    size_t at = 0;
    for (uint64_t word; text.size - at >= sizeof word; at += sizeof word) {
        memcpy(&word, text.data + at, sizeof word);
        if (!is_plain_word(word))
            break;
        memcpy(out + at, &word, sizeof word);
    }
    for (; at < text.size && is_plain((unsigned char)text.data[at]); at++)
        out[at] = text.data[at];
    return at;
}

static void write_character(Buffer *out, Slice bytes, uint32_t point) {
    static const char short_escapes[] = {['\b'] = 'b', ['\t'] = 't', ['\n'] = 'n', ['\f'] = 'f',
                                         ['\r'] = 'r', ['"'] = '"',  ['\\'] = '\\'};
    static const char digits[] = "0123456789abcdef";
    if (point < sizeof short_escapes && short_escapes[point])
        buffer_append(out, (Slice){(char[]){'\\', short_escapes[point]}, 2});
    else if (is_unsafe_code_point(point))
        buffer_append(out,
                      (Slice){(char[]){'\\', 'u', digits[point >> 12 & 15], digits[point >> 8 & 15],
                                       digits[point >> 4 & 15], digits[point & 15]},
                              6});
    else
        buffer_append(out, bytes);
}

// The rest of a string from its first character that is not plain. False if any is not UTF-8.
static bool write_escaped(Buffer *out, Slice text) {
    bool valid = true;
    while (text.size) {
        uint32_t point;
        size_t length = utf8_decode(text, &point);
        if (length)
            write_character(out, slice_limit(text, length), point);
        else
            buffer_append(out, S("\\ufffd"));
        valid &= length > 0;
        text = slice_skip(text, length ? length : 1);
        size_t plain = copy_plain(buffer_reserve(out, text.size), text);
        out->size += plain;
        text = slice_skip(text, plain);
    }
    buffer_push(out, '"');
    return valid;
}

static inline bool write_string(Buffer *out, Slice text) {
    char *output = buffer_reserve(out, text.size + 2);
    output[0] = '"';
    size_t plain = copy_plain(output + 1, text);
    if (plain < text.size) {
        out->size += plain + 1;
        return write_escaped(out, slice_skip(text, plain));
    }
    output[plain + 1] = '"';
    out->size += plain + 2;
    return true;
}

void json_write_string(Buffer *out, Slice text) {
    write_string(out, text);
}

static void write_bytes(Buffer *out, Slice bytes) {
    buffer_append(out, S("{\"$bytes\":\""));
    append_base64(out, bytes);
    buffer_append(out, S("\"}"));
}

// Text that JSON cannot hold is written as bytes, so that none of it is lost.
static inline void write_text(Buffer *out, Slice before, Slice text, Slice after) {
    size_t start = out->size;
    buffer_append(out, before);
    if (write_string(out, text)) {
        buffer_append(out, after);
    } else {
        out->size = start;
        write_bytes(out, text);
    }
}

static void write_float(Buffer *out, double real) {
    if (isfinite(real)) {
        append_double(out, real);
        return;
    }
    buffer_append(out, S("{\"$float\":\""));
    append_double(out, real);
    buffer_append(out, S("\"}"));
}

static void write_value(Buffer *out, const Value *value, int level);

static inline int get_inner_level(int level) {
    return level == ONE_LINE ? level : level + 1;
}

// Writes the comma and indentation that precede an item at `level`.
static inline void write_separator(Buffer *out, bool after_item, int level) {
    if (after_item)
        buffer_push(out, ',');
    if (level != ONE_LINE) {
        buffer_push(out, '\n');
        buffer_repeat(out, ' ', 2 * (size_t)level);
    }
}

static inline void close_bracket(Buffer *out, char bracket, bool has_items, int level) {
    if (has_items)
        write_separator(out, false, level);
    buffer_push(out, bracket);
}

static void write_list(Buffer *out, const Value *items, size_t count, int level) {
    buffer_push(out, '[');
    for (size_t i = 0; i < count; i++) {
        write_separator(out, i > 0, get_inner_level(level));
        write_value(out, &items[i], get_inner_level(level));
    }
    close_bracket(out, ']', count > 0, level);
}

static bool has_plain_keys(const Value *value) {
    for (size_t i = 0; i < value->count; i++) {
        const Value *key = value_get_key(value, i);
        if (key->kind != VALUE_STRING)
            return false;
        unsigned char all_bits = 0;
        for (size_t at = 0; at < key->count; at++)
            all_bits |= (unsigned char)key->chars[at];
        if (key->count && key->chars[0] == '$' &&
            slice_is_among(value_get_chars(key), "$type $text $bytes $float $map"))
            return false;
        if (all_bits >= 0x80 && !utf8_is_valid(value_get_chars(key)))
            return false;
    }
    return true;
}

static inline void write_key(Buffer *out, Slice key, bool after_item, int level) {
    write_separator(out, after_item, level);
    write_string(out, key);
    buffer_push(out, ':');
    if (level != ONE_LINE)
        buffer_push(out, ' ');
}

static void write_pairs(Buffer *out, const Value *value, int level) {
    bool typed = value->kind == VALUE_OBJECT;
    int inner = get_inner_level(level);
    buffer_push(out, '{');
    if (typed) {
        write_key(out, S("$type"), false, inner);
        write_string(out, value_get_type(value));
    }
    if (has_plain_keys(value)) {
        for (size_t i = 0; i < value->count; i++) {
            write_key(out, value_get_chars(value_get_key(value, i)), typed || i > 0, inner);
            write_value(out, value_get_member(value, i), inner);
        }
    } else {
        write_key(out, S("$map"), typed, inner);
        buffer_push(out, '[');
        for (size_t i = 0; i < value->count; i++) {
            write_separator(out, i > 0, get_inner_level(inner));
            write_list(out, value_get_key(value, i), 2, ONE_LINE);
        }
        close_bracket(out, ']', true, inner);
    }
    close_bracket(out, '}', typed || value->count > 0, level);
}

static void write_value(Buffer *out, const Value *value, int level) {
    switch ((ValueKind)value->kind) {
    case VALUE_NULL:
        buffer_append(out, S("null"));
        break;
    case VALUE_BOOL:
        buffer_append(out, value->boolean ? S("true") : S("false"));
        break;
    case VALUE_INT:
        append_int64(out, value->integer);
        break;
    case VALUE_BIG_INT:
        buffer_append(out, value_get_chars(value));
        break;
    case VALUE_FLOAT:
        write_float(out, value->real);
        break;
    case VALUE_STRING:
        write_text(out, S(""), value_get_chars(value), S(""));
        break;
    case VALUE_BYTES:
        write_bytes(out, value_get_chars(value));
        break;
    case VALUE_TEXT:
        write_text(out, S("{\"$text\":"), value_get_chars(value), S("}"));
        break;
    case VALUE_TYPED:
        buffer_append(out, S("{\"$type\":"));
        write_string(out, value_get_type(value));
        buffer_append(out, S(",\"$text\":"));
        write_string(out, value_get_chars(value));
        buffer_push(out, '}');
        break;
    case VALUE_LIST:
        write_list(out, value->items, value->count, level);
        break;
    case VALUE_MAP:
    case VALUE_OBJECT:
        write_pairs(out, value, level);
        break;
    }
}

void json_write(Buffer *out, const Value *value) {
    write_value(out, value, ONE_LINE);
}

void json_write_indented(Buffer *out, const Value *value, unsigned level) {
    write_value(out, value, (int)level);
}
