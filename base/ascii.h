// Character classes, which do not depend on the locale.
#pragma once

#include <string.h>

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool is_upper(char c) {
    return c >= 'A' && c <= 'Z';
}

static inline bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || is_upper(c);
}

static inline bool is_alphanumeric(char c) {
    return is_letter(c) || is_digit(c);
}

static inline bool is_word_char(char c) {
    return is_alphanumeric(c) || c == '_';
}

// Also accepts every byte of a non-ASCII character.
static inline bool is_identifier_byte(char c) {
    return is_word_char(c) || c & 0x80;
}

static inline bool is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

[[gnu::always_inline]] static inline bool is_one_of(char c, const char *set) {
    // With a literal this compiles to comparisons, which strchr does not.
    // NOLINTNEXTLINE(bugprone-not-null-terminated-result)
    return memchr(set, c, strlen(set)) != nullptr;
}

static inline char to_lower(char c) {
    return (char)(is_upper(c) ? c | 0x20 : c);
}

// 0 to 15, or -1.
static inline int parse_hex_digit(char c) {
    if (is_digit(c))
        return c - '0';
    int lower = c | 0x20;
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}
