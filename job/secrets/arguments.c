// Credentials that only their position marks: a program's short option, or a call's argument.
#include "base/memory.h"
#include "job/secrets/matchers.h"
#include "job/secrets/names.h"

constexpr size_t MIN_RANDOM_BYTES = 8;

static const struct {
    char option;
    bool is_attached; // `mysql -p shop` prompts for the password, and opens the database shop
    const char *programs;
} password_options[] = {
    {'p', true, "mysql mysqldump mysqladmin mysqlimport mysqlsh mariadb"},
    {'p', false, "sshpass login mongo mongosh mongodump mongoexport mongoimport cqlsh beeline"},
    {'P', false, "sqlcmd bcp mosquitto_pub mosquitto_sub"},
    {'a', false, "redis-cli valkey-cli"},
    {'w', false, "ldapsearch"},
};

bool is_argument_of(Slice before, const char *programs) {
    Slice line = get_trailing_run(before, " !\"#$%'()*+,-./:=?@[\\]^_{}~");
    while (line.size) {
        Slice word = get_leading_run(line, "_-");
        if (word.size && slice_is_among(word, programs))
            return true;
        line = slice_skip(line, word.size + 1);
    }
    return false;
}

static Slice match_short_option_value(Slice before, Slice after) {
    Slice rest = slice_skip(after, 1);
    bool is_list_item = get_last_char(before) != ' ';
    size_t gap_size = 0;
    while (gap_size < MIN_OF(rest.size, 8) &&
           is_one_of(rest.data[gap_size], is_list_item ? " ,'\"\\" : " "))
        gap_size++;
    Slice text = slice_skip(rest, gap_size);
    for (size_t i = 0; i < COUNT_OF(password_options); i++) {
        if (get_first_char(after) != password_options[i].option || get_first_char(text) == '-' ||
            (password_options[i].is_attached && gap_size) ||
            !is_argument_of(before, password_options[i].programs))
            continue;
        Slice quoted = match_quoted_value(before, text);
        return quoted.size ? quoted : parse_unquoted_value(text, false);
    }
    return (Slice){};
}

// `after` follows a dash.
Slice match_option_value(Slice before, Slice after) {
    if (is_word_char(get_last_char(before)))
        return (Slice){};
    Slice value = is_one_of(get_last_char(before), " '\"") ? match_short_option_value(before, after)
                                                           : (Slice){};
    return value.size ? value : match_flag_value(before, after);
}

// A string literal that a bracket follows.
static Slice match_last_literal(Slice text) {
    text = slice_limit(text, MAX_LOOKAROUND_BYTES);
    Slice value = match_quoted_value(text, text);
    Slice rest = value.size ? slice_from_range(slice_get_end(value), slice_get_end(text)) : S("");
    rest = slice_skip(rest, find_opening_quote(rest).size);
    return is_one_of(get_first_char(rest), ")]") && is_possible_credential(value) ? value
                                                                                  : (Slice){};
}

// setPassword("x") and withApiKey("x"). `after` follows the parenthesis.
Slice match_setter_argument(Slice before, Slice after) {
    if (!find_opening_quote(after).size)
        return (Slice){};
    Slice name = get_trailing_run(before, "_");
    bool is_setter = slice_starts_with(name, S("set")) || slice_starts_with(name, S("with"));
    return is_setter && classify_name(name) >= NAME_TOKEN ? match_last_literal(after) : (Slice){};
}

static bool is_login_name(Slice name) {
    static const char *const suffixes[] = {"auth", "authentication", "credentials", "login"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        Slice suffix = make_slice(suffixes[i]);
        if (name.size >= suffix.size &&
            slice_equal_nocase(slice_skip(name, name.size - suffix.size), suffix))
            return true;
    }
    return false;
}

// auth=('user', 'x'), login(user, "x") and ('api_key', 'x'). `after` follows the comma.
Slice match_second_argument(Slice before, Slice after) {
    Slice text = slice_skip(after, get_first_char(after) == ' ');
    Slice value = find_opening_quote(text).size ? match_last_literal(text) : (Slice){};
    if (!value.size)
        return value;
    Slice first = get_trailing_run(before, "_-.@+'\"\\");
    before.size -= first.size;
    if (!slice_strip_suffix(&before, S("(")) && !slice_strip_suffix(&before, S("[")))
        return (Slice){};
    for (size_t i = 0; i < 8 && is_one_of(get_last_char(before), " =:'\"\\"); i++)
        before.size--;
    bool is_named = classify_name(match_quoted_value(first, first)) >= NAME_TOKEN &&
                    is_random_text(value, MIN_RANDOM_BYTES);
    return is_named || is_login_name(get_trailing_run(before, "")) ? value : (Slice){};
}
