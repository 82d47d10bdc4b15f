#include "decode/input_encoding.h"

#include "base/base64.h"
#include "base/number.h"
#include "decode/repr/printed.h"
#include "decode/value/json.h"

#include <assert.h>

constexpr size_t DUMP_OFFSET_DIGITS = 8;

const char *input_encoding_get_name(InputEncoding encoding) {
    assert(encoding < INPUT_ENCODING_COUNT);
    static const char *const names[] = {"literal", "hex", "base64", "raw"};
    return names[encoding];
}

static bool is_separator(char c) {
    return is_space(c) || c == ',' || c == ':' || c == '-';
}

static bool append_hex(Buffer *out, Slice text) {
    while (text.size) {
        bool prefixed = slice_strip_prefix(&text, S("0x")) || slice_strip_prefix(&text, S("0X")) ||
                        slice_strip_prefix(&text, S("\\x"));
        size_t digits = 0;
        while (digits < text.size && parse_hex_digit(text.data[digits]) >= 0)
            digits++;
        if (prefixed && digits == 1)
            buffer_push(out, (char)parse_hex_digit(text.data[0]));
        else if (digits % 2 || (digits == 0 && (prefixed || !is_separator(text.data[0]))))
            return false;
        for (size_t i = 0; i + 1 < digits; i += 2)
            buffer_push(out, (char)(parse_hex_digit(text.data[i]) * 16 +
                                    parse_hex_digit(text.data[i + 1])));
        text = slice_skip(text, MAX_OF(digits, 1));
    }
    return true;
}

// Parses xxd or hexdump -C output: each line has an offset, hex digits and an ASCII column.
static bool append_dump(Buffer *out, Slice text) {
    for (Slice line; slice_read_line(&text, &line);) {
        line = slice_trim(line);
        if (line.size == 0)
            continue;
        size_t offset = 0;
        for (size_t i = 0; i < DUMP_OFFSET_DIGITS; i++)
            offset = offset * 16 + (size_t)(i < line.size ? parse_hex_digit(line.data[i]) : -1);
        line = slice_skip(line, DUMP_OFFSET_DIGITS);
        size_t end = slice_find(line, slice_starts_with(line, S(":")) ? S("  ") : S("|"));
        if (offset != out->size || !append_hex(out, slice_limit(line, end)))
            return false;
    }
    return true;
}

static bool is_dump(Slice text) {
    return slice_starts_with(text, S("00000000: ")) ||
           (slice_starts_with(text, S("00000000  ")) && slice_contains(text, S("|")));
}

static bool append_byte_list(Buffer *out, Slice text) {
    for (Slice piece; slice_split(&text, ',', &piece);) {
        for (Slice word; slice_split(&piece, ' ', &word);) {
            int64_t byte;
            word = slice_trim(word);
            if (word.size == 0)
                continue;
            if (!parse_int64(word, &byte) || byte < INT8_MIN || byte > UINT8_MAX)
                return false;
            buffer_push(out, (char)byte);
        }
    }
    return true;
}

static bool append_literal(Buffer *out, Slice text) {
    if (slice_ends_with(text, S("]")) && slice_strip_prefix(&text, S("[")))
        return append_byte_list(out, slice_limit(text, text.size - 1));
    CLEANUP(arena_free) Arena arena = {};
    CLEANUP(builder_free) ValueBuilder builder = {.arena = &arena};
    Value value;
    if (!json_parse(text, JSON_TAGGED, &builder, &value, nullptr))
        value = printed_parse_value(SDK_PYTHON, text, nullptr, &builder);
    if (value.kind == VALUE_BYTES)
        buffer_append(out, value_get_chars(&value));
    return value.kind == VALUE_BYTES;
}

static bool append_wrapped_base64(Buffer *out, Slice text) {
    CLEANUP(buffer_free) Buffer joined = {};
    for (size_t i = 0; i < text.size; i++)
        if (!is_space(text.data[i]))
            buffer_push(&joined, text.data[i]);
    return base64_decode(out, buffer_view(&joined));
}

static Slice strip_quotes(Slice text) {
    bool quoted = text.size >= 2 && (text.data[0] == '"' || text.data[0] == '\'') &&
                  text.data[text.size - 1] == text.data[0];
    return quoted ? (Slice){text.data + 1, text.size - 2} : text;
}

bool input_encoding_decode(Slice text, InputEncoding encoding, Buffer *out) {
    out->size = 0;
    if (encoding == INPUT_RAW) {
        buffer_append(out, text);
        return true;
    }
    slice_strip_prefix(&text, S("\xef\xbb\xbf"));
    text = slice_trim(text);
    if (encoding == INPUT_LITERAL)
        return append_literal(out, text);
    text = strip_quotes(text);
    bool read = encoding == INPUT_BASE64 ? append_wrapped_base64(out, text)
                : is_dump(text)          ? append_dump(out, text)
                                         : append_hex(out, text);
    // Input of only separators or spaces is raw bytes, not empty hex or base64.
    return read && out->size > 0;
}
