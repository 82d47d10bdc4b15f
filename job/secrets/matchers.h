// What patterns.c calls at an anchor. `before` and `after` are the text on each side of it. Each
// matcher returns the credential, or an empty slice after reading a bounded number of bytes.
#pragma once

#include "base/slice.h"

constexpr size_t MAX_LOOKAROUND_BYTES = 256;

typedef Slice SecretMatcher(Slice before, Slice after);

// assignments.c
SecretMatcher match_equals_value, match_colon_value, match_flag_value, match_xml_value,
    match_quoted_value, match_quoted_password;
// The opening quote with its backslashes, after a Python prefix such as b. Empty if there is none.
Slice find_opening_quote(Slice text);
Slice parse_unquoted_value(Slice text, bool allows_spaces);
// arguments.c
SecretMatcher match_option_value, match_setter_argument, match_second_argument;
// Whether the command line that `before` ends with names one of the space-separated `programs`.
bool is_argument_of(Slice before, const char *programs);
// addresses.c
SecretMatcher match_url_userinfo, match_bare_userinfo, match_oracle_password,
    match_encoded_userinfo, match_curl_password;

// '\n' if `text` is empty, so that the text's bounds act like a line's.
static inline char get_first_char(Slice text) {
    return text.size ? text.data[0] : '\n';
}

static inline char get_last_char(Slice text) {
    return text.size ? text.data[text.size - 1] : '\n';
}

// The longest prefix of letters, digits and `punctuation`.
static inline Slice get_leading_run(Slice text, const char *punctuation) {
    size_t size = 0;
    while (size < text.size &&
           (is_alphanumeric(text.data[size]) || is_one_of(text.data[size], punctuation)))
        size++;
    return slice_limit(text, size);
}

// The longest such suffix, of at most MAX_LOOKAROUND_BYTES.
[[gnu::always_inline]] static inline Slice get_trailing_run(Slice text, const char *punctuation) {
    size_t start = text.size;
    while (start && text.size - start < MAX_LOOKAROUND_BYTES &&
           (is_alphanumeric(text.data[start - 1]) || is_one_of(text.data[start - 1], punctuation)))
        start--;
    return slice_skip(text, start);
}

static inline Slice skip_blanks(Slice text) {
    while (get_first_char(text) == ' ' || get_first_char(text) == '\t')
        text = slice_skip(text, 1);
    return text;
}
