// Go's printed floats, pointers and times, and the separators in its containers.
#include "base/number.h"
#include "decode/coders/go.h"
#include "decode/repr/go.h"

#include <float.h>

// Up to DBL_DIG digits always round-trip. More must be the shortest form that does.
static bool is_shortest_form(Slice token, Slice fraction, size_t significant) {
    double real;
    if (significant <= DBL_DIG)
        return true;
    if (significant > DBL_DECIMAL_DIG || !parse_double(token, &real))
        return false;
    CLEANUP(buffer_free) Buffer shortest = {};
    append_double(&shortest, real);
    char *digits = shortest.data;
    size_t size = 0;
    for (size_t i = 0; i < shortest.size && digits[i] != 'e'; i++)
        if (is_digit(digits[i]))
            digits[size++] = digits[i];
    size -= slice_ends_with((Slice){digits, size}, S("0")); // from an integer's ".0"
    return slice_ends_with((Slice){digits, size}, fraction);
}

// %v prints the shortest digits, with an exponent below 1e-04 and from 1e+06.
static bool is_go_float(Slice token) {
    if (slice_equal(token, S("-0")))
        return true;
    Slice rest = token, fraction = {};
    slice_strip_prefix(&rest, S("-"));
    Slice integer_part = slice_consume_while(&rest, is_digit);
    if (slice_strip_prefix(&rest, S("."))) {
        fraction = slice_consume_while(&rest, is_digit);
        if (fraction.size == 0 || slice_ends_with(fraction, S("0")))
            return false;
    }
    if (!is_canonical_integer(integer_part))
        return false;
    bool below_one = integer_part.data[0] == '0';
    if (rest.size == 0) {
        size_t zeros = 0;
        while (below_one && zeros < fraction.size && fraction.data[zeros] == '0')
            zeros++;
        return fraction.size && integer_part.size <= 6 && zeros < 4 &&
               is_shortest_form(token, fraction,
                                integer_part.size - below_one + fraction.size - zeros);
    }
    bool small = slice_strip_prefix(&rest, S("e-"));
    int64_t exponent;
    return (small || slice_strip_prefix(&rest, S("e+"))) && integer_part.size == 1 && !below_one &&
           parse_int64(rest, &exponent) && exponent >= (small ? 5 : 6) && exponent <= 324 &&
           rest.size == (exponent < 100 ? 2 : 3) &&
           is_shortest_form(token, fraction, 1 + fraction.size);
}

const TokenSyntax go_token_syntax = {
    .null = {"<nil>", 5},
    .nan = {"NaN", 3},
    .infinity = {"+Inf", 4},
    .negative_infinity = {"-Inf", 4},
    .is_float = is_go_float,
};

bool is_go_address(Slice token) {
    return slice_strip_prefix(&token, S("0x")) && token.size >= 6 && token.size <= 16 &&
           slice_span_of(token, "0123456789abcdefABCDEF") == token.size;
}

bool is_go_zero_value(Slice token) {
    static const char *const pieces[] = {
        "0001-01-01 00:00:00 +0000 UTC", "0s", "0", "false", "<nil>", "map[]", "[]", "{", "}", " ",
    };
    for (size_t i = 0; token.size && i < COUNT_OF(pieces);)
        i = slice_strip_prefix(&token, make_slice(pieces[i])) ? 0 : i + 1;
    return token.size == 0;
}

// In `pattern`, 0 matches any digit and + either sign.
static bool consume_pattern(Slice *text, Slice pattern) {
    if (text->size < pattern.size)
        return false;
    for (size_t i = 0; i < pattern.size; i++) {
        char c = text->data[i], expected = pattern.data[i];
        if (expected == '0' ? !is_digit(c) : c != expected && (expected != '+' || c != '-'))
            return false;
    }
    *text = slice_skip(*text, pattern.size);
    return true;
}

#define DATE_PATTERN "0000-00-00"

// 2026-03-04 16:45:00.5 +0530 IST, with an optional monotonic clock reading such as m=+0.25.
size_t go_measure_time(Slice text) {
    Slice rest = text;
    if (!consume_pattern(&rest, S(DATE_PATTERN " 00:00:00")))
        return 0;
    for (int digits = consume_pattern(&rest, S(".0")); digits && digits < 9; digits++)
        consume_pattern(&rest, S("0"));
    if (!consume_pattern(&rest, S(" +0000 ")))
        return 0;
    if (!consume_pattern(&rest, S("+0000")) && !consume_pattern(&rest, S("+00"))) {
        size_t letters = 0;
        while (letters < MIN_OF(rest.size, 6) && is_letter(rest.data[letters]))
            letters++;
        if (letters == 0)
            return 0;
        rest = slice_skip(rest, letters);
    }
    if (consume_pattern(&rest, S(" m=+0"))) {
        Slice seconds = slice_limit(rest, 20);
        slice_consume_while(&seconds, is_digit);
        rest = slice_from_range(seconds.data, slice_get_end(rest));
        consume_pattern(&rest, S(".000000000"));
    }
    return text.size - rest.size;
}

Value go_parse_time(Arena *arena, Slice text) {
    Slice date, clock, zone;
    slice_split(&text, ' ', &date);
    slice_split(&text, ' ', &clock);
    slice_split(&text, ' ', &zone);
    char *start = arena_alloc(arena, date.size + clock.size + sizeof "T+00:00"), *end = start;
    Slice utc[] = {date, S("T"), clock, S("Z")};
    Slice offset[] = {date, S("T"), clock, slice_limit(zone, 3), S(":"), slice_skip(zone, 3)};
    bool is_utc = slice_equal(zone, S("+0000"));
    for (size_t i = 0; i < (is_utc ? COUNT_OF(utc) : COUNT_OF(offset)); i++) {
        Slice part = is_utc ? utc[i] : offset[i];
        memcpy(end, part.data, part.size);
        end += part.size;
    }
    return value_make_typed(arena, go_time_coder.type_name, slice_from_range(start, end));
}

// If the space at `at` follows a time.Time's date, returns the size of the rest; else 0.
static size_t measure_time_remainder(Slice text, size_t at) {
    const size_t date = sizeof DATE_PATTERN - 1;
    size_t length = at >= date ? go_measure_time(slice_skip(text, at - date)) : 0;
    return length ? length - date - 1 : 0;
}

typedef struct {
    char closers[LIMIT_NESTING + 1];
    size_t depth;
} GoBracketStack;

// Returns false for an unmatched closing bracket, or past LIMIT_NESTING.
static bool track_bracket(GoBracketStack *open, Slice text, size_t at) {
    char c = text.data[at];
    if (c == '[' || c == '{' || (c == '<' && slice_ends_with(slice_limit(text, at), S("KV")))) {
        if (open->depth == sizeof open->closers)
            return false;
        open->closers[open->depth++] = (char)(c + 2); // the matching closer in ASCII
        return true;
    }
    if (open->depth && c == open->closers[open->depth - 1]) {
        open->depth--;
        return true;
    }
    return c != ']' && c != '}';
}

bool go_find_separators(Slice text, char separator, bool nest, SeparatorOffsets *separators) {
    static const bool is_bracket[256] = {['['] = true, [']'] = true, ['{'] = true,
                                         ['}'] = true, ['<'] = true, ['>'] = true};
    size_t mark = separators->count;
    GoBracketStack open;
    open.depth = 0;
    bool balanced = true;
    for (size_t at = 0; at < text.size && balanced; at++) {
        char c = text.data[at];
        size_t skipped = c == ' ' && open.depth == 0 ? measure_time_remainder(text, at) : 0;
        if (skipped)
            at += skipped;
        else if (c == separator && open.depth == 0)
            VEC_PUSH(*separators, (uint32_t)at);
        else if (nest && is_bracket[(unsigned char)c])
            balanced = track_bracket(&open, text, at);
    }
    if (balanced && open.depth == 0)
        return true;
    separators->count = mark;
    return false;
}
