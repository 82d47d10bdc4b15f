// Values that a name marks as secret: name=value, "name": "value", --name value, <name>value.
#include "base/memory.h"
#include "job/secrets/matchers.h"
#include "job/secrets/names.h"

constexpr size_t MAX_ESCAPE_BYTES = 7; // backslashes before a quote in JSON that is nested 3 deep
constexpr size_t MAX_PADDING_BYTES = 16;

typedef struct {
    Slice text;
    Slice before; // all text before the name and its quote
    bool is_quoted;
} AssignedName;

static bool is_quote(char c) {
    return c == '"' || c == '\'';
}

static inline Slice trim_end(Slice text, const char *characters) {
    for (size_t i = 0; i < MAX_PADDING_BYTES && is_one_of(get_last_char(text), characters); i++)
        text.size--;
    return text;
}

static AssignedName parse_name(Slice before) {
    Slice unpadded = trim_end(before, " \t"), unquoted = trim_end(unpadded, "]\"'\\");
    AssignedName name = {get_trailing_run(unquoted, "_-."), unquoted,
                         unquoted.size < unpadded.size};
    name.before.size -= name.text.size;
    if (get_last_char(name.before) == '\\' && is_one_of(get_first_char(name.text), "nrt"))
        name.text = slice_skip(name.text, 1);
    if (name.is_quoted)
        name.before = trim_end(name.before, "\"'\\");
    return name;
}

Slice find_opening_quote(Slice text) {
    if (is_one_of(get_first_char(text), "bru["))
        text = slice_skip(text, 1);
    size_t size = 0;
    while (size < MAX_ESCAPE_BYTES && size < text.size && text.data[size] == '\\')
        size++;
    return slice_limit(text, size < text.size && is_quote(text.data[size]) ? size + 1 : 0);
}

// A truncated value ends with its line.
Slice match_quoted_value(Slice, Slice after) {
    Slice quote = find_opening_quote(after);
    if (!quote.size)
        return (Slice){};
    Slice rest = slice_from_range(slice_get_end(quote), slice_get_end(after));
    size_t backslash_count = 0, size = 0;
    for (; size < rest.size && rest.data[size] != '\n'; size++) {
        if (rest.data[size] == get_last_char(quote) &&
            backslash_count % (2 * quote.size) == quote.size - 1) {
            if (get_first_char(slice_skip(rest, size + 1)) != rest.data[size] || size == 0)
                return slice_limit(rest, size - (quote.size - 1));
            size++; // SQL, YAML and ADO.NET double a quote to escape it
        }
        backslash_count = rest.data[size] == '\\' ? backslash_count + 1 : 0;
    }
    return slice_limit(rest, size);
}

// ODBC's {value}, in which }} is a brace.
static Slice parse_braced_value(Slice text) {
    size_t size = 1;
    while (size < text.size && text.data[size] != '\n' &&
           (text.data[size++] != '}' || (get_first_char(slice_skip(text, size)) == '}' && ++size)))
        continue;
    return slice_limit(text, size);
}

static bool starts_with_assignment(Slice text) {
    Slice name = get_leading_run(slice_limit(text, 40), "_-. ");
    return name.size && get_first_char(slice_skip(text, name.size)) == '=';
}

// A password may hold any punctuation, so only an unambiguous delimiter ends it.
Slice parse_unquoted_value(Slice text, bool allows_spaces) {
    size_t size = 0;
    for (; size < text.size; size++) {
        char c = text.data[size];
        Slice rest = slice_skip(text, size + 1);
        char next = get_first_char(rest);
        if ((unsigned char)c < ' ' || (c == ' ' && !allows_spaces) ||
            (is_one_of(c, "&;,") && starts_with_assignment(rest)) || (c == ';' && next == ' ') ||
            (is_quote(c) && (is_space(next) || is_one_of(next, ",:;)]}\\\"'"))) ||
            (c == '\\' && is_one_of(next, "n\"'")) ||
            (c == '\\' && slice_starts_with(rest, S("u0026"))))
            break;
    }
    return trim_end(slice_limit(text, size), " ,;)]}\\");
}

// row['token'], get_token(), self.password, a type or the name itself, in a line of source code.
static bool is_expression(AssignedName name, Slice value) {
    if (slice_equal(value, get_trailing_run(name.text, "_")) || slice_is_among(value, "str bytes"))
        return true;
    Slice path = get_leading_run(value, "_.");
    if (!is_one_of(get_last_char(name.before), " (") || *name.text.data == '-' ||
        is_random_text(path, 0) || !is_letter(get_first_char(path)) || is_upper(*path.data))
        return false;
    Slice rest = slice_skip(value, path.size);
    return is_one_of(get_first_char(rest), "([") ||
           (!rest.size && slice_contains(path, S(".")) && classify_name(path) != NAME_ORDINARY);
}

// The name in {"name": "password", "value": …}, for the name "value".
static AssignedName resolve_name(AssignedName name) {
    if (!name.is_quoted || !slice_is_among(name.text, "value Value strValue"))
        return name;
    Slice before = trim_end(name.before, " ");
    return slice_strip_suffix(&before, S(",")) ? parse_name(before) : name;
}

// Skips the scheme in "Bearer abc".
static Slice skip_scheme(Slice text) {
    Slice scheme = get_leading_run(slice_limit(text, 16), "");
    bool has_scheme = get_first_char(slice_skip(text, scheme.size)) == ' ' &&
                      slice_is_among(scheme, "Bearer bearer Basic basic Token token Splunk ApiKey "
                                             "OAuth SSWS Negotiate NTLM Bot");
    return has_scheme ? slice_skip(text, scheme.size + 1) : text;
}

// Of a URL or a command line, where the rule for options applies.
static bool is_parameter(AssignedName name) {
    return name.text.size &&
           (is_one_of(get_last_char(name.before), "?&") || *name.text.data == '-');
}

static bool is_secret_value(AssignedName name, NameClass name_class, Slice value) {
    if (slice_starts_with(value, S("-----BEGIN"))) // it spans lines, and has an anchor of its own
        return false;
    if (is_parameter(name))
        return is_secret_option(name.text, value);
    // An ambiguous name in a message is usually an element's key.
    if (name_class == NAME_AMBIGUOUS)
        return slice_is_among(name.text, "auth sig Signature SharedAccessSignature") &&
               is_random_text(value, 8);
    return is_possible_credential(value);
}

// The verdict needs only a bounded prefix, so rejected values cost constant time.
static Slice match_value(AssignedName name, NameClass name_class, Slice text, bool allows_spaces) {
    if (get_first_char(text) == '(' && is_quote(get_first_char(slice_skip(text, 1))))
        text = slice_skip(text, 1);
    Slice head = slice_limit(text, MAX_LOOKAROUND_BYTES);
    if (find_opening_quote(text).size && !(*text.data == '[' && !name.is_quoted))
        return is_secret_value(name, name_class, match_quoted_value(text, head))
                   ? match_quoted_value(text, text)
                   : (Slice){};
    if (is_one_of(get_first_char(text), "{[") && name.is_quoted)
        return (Slice){}; // a nested object, whose own names decide
    Slice value = parse_unquoted_value(head, allows_spaces);
    if (!is_secret_value(name, name_class, value) || is_expression(name, value))
        return (Slice){};
    return *text.data == '{' && !allows_spaces ? parse_braced_value(text)
                                               : parse_unquoted_value(text, allows_spaces);
}

// In a connection string such as a=1;Password=two words;b=2, a value runs to the semicolon.
static bool is_semicolon_delimited(AssignedName name, Slice after) {
    Slice words = get_leading_run(slice_limit(after, 64), " !#$%*+-./?@^_~");
    return get_last_char(trim_end(name.before, " ")) == ';' &&
           get_first_char(slice_skip(after, words.size)) == ';';
}

Slice match_equals_value(Slice before, Slice after) {
    AssignedName name = parse_name(before);
    NameClass name_class = classify_name(name.text);
    if ((name_class == NAME_ORDINARY && !is_parameter(name)) || get_first_char(after) == '=')
        return (Slice){};
    if (get_last_char(before) == ' ' || slice_strip_prefix(&after, S(">")))
        after = skip_blanks(slice_skip(after, get_first_char(after) == '>'));
    if (is_one_of(get_first_char(after), "&;") && starts_with_assignment(slice_skip(after, 1)))
        return (Slice){};
    return match_value(name, name_class, skip_scheme(after), is_semicolon_delimited(name, after));
}

static bool is_at_line_start(Slice before) {
    return get_last_char(trim_end(before, " \t-")) == '\n' ||
           slice_ends_with(trim_end(before, " "), S("\\"));
}

// InvalidToken and errors.BadCredentials start an exception's message; Password is a label.
static bool is_class_name(Slice name) {
    Slice word = get_trailing_run(name, "_-");
    size_t upper_count = 0;
    for (size_t i = 0; i < word.size; i++)
        upper_count += is_upper(word.data[i]);
    return upper_count > 1 && is_upper(*word.data) && !is_upper(get_last_char(word)) &&
           get_leading_run(word, "").size == word.size;
}

static bool is_status_name(Slice word) {
    return slice_is_among(word, "PERMISSION_DENIED NOT_FOUND UNAUTHENTICATED UNAVAILABLE INTERNAL "
                                "INVALID_ARGUMENT DEADLINE_EXCEEDED FAILED_PRECONDITION "
                                "RESOURCE_EXHAUSTED");
}

// After an unquoted name, a colon may be YAML's, a header's or a sentence's.
static Slice match_prose_value(AssignedName name, NameClass name_class, Slice text) {
    Slice previous_word = get_trailing_run(trim_end(name.before, " "), "");
    if (slice_is_among(previous_word, "Unexpected unexpected Unrecognized unrecognized Unknown "
                                      "unknown Illegal illegal current near expected"))
        return (Slice){};
    Slice credential = skip_scheme(text), head = slice_limit(credential, MAX_LOOKAROUND_BYTES);
    Slice word = parse_unquoted_value(head, false);
    char next = get_first_char(slice_skip(head, word.size));
    bool is_class = is_class_name(name.text);
    bool is_entry = !is_class && is_at_line_start(name.before);
    bool is_field = !is_class && next != ' ' && get_last_char(word) != ':' &&
                    (name_class == NAME_PASSWORD || slice_contains(name.text, S("_")) ||
                     is_one_of(get_last_char(trim_end(name.before, " ")), "{[,"));
    if (slice_equal_nocase(get_trailing_run(name.text, ""), S("cookie")) &&
        slice_contains(word, S("=")))
        return get_leading_run(text, " !#$%&*+-./:;<=>?@^_|~");
    // A sentence may go on with a URL, a status such as NOT_FOUND, or an exception's class.
    bool is_random = is_opaque_word(word) && !slice_contains(word, S("://")) &&
                     get_last_char(word) != ':' && !is_status_name(word);
    if (credential.data == text.data && !is_entry && !is_field && !is_random &&
        !(find_opening_quote(text).size && !is_class))
        return (Slice){};
    return match_value(name, name_class, credential, is_entry);
}

Slice match_colon_value(Slice before, Slice after) {
    // Most colons are in times and frames, such as Validator.java:12.
    if (is_digit(get_first_char(after)) && !is_quote(get_last_char(before)) &&
        !slice_ends_with(before, S("assword")))
        return (Slice){};
    AssignedName name = resolve_name(parse_name(before));
    // A path or URL that ends in the name, as in "GET /token: 403" and arn:…:secret:name.
    if (is_one_of(get_last_char(name.before), "/:"))
        return (Slice){};
    NameClass name_class = classify_name(name.text);
    if (name_class == NAME_ORDINARY)
        return (Slice){};
    Slice text = skip_blanks(after);
    if (name.is_quoted && find_opening_quote(text).size)
        return match_value(name, name_class, text, false);
    return match_prose_value(name, name_class, text);
}

// --password x, -password x and "--password", "x". `after` follows the last dash.
Slice match_flag_value(Slice before, Slice after) {
    Slice name = get_leading_run(slice_limit(after, 64), "_-.");
    Slice rest = slice_skip(after, name.size);
    if (!is_letter(get_first_char(name)) ||
        (get_last_char(before) != '-' && classify_name(name) < NAME_TOKEN))
        return (Slice){};
    rest = slice_skip(rest, find_opening_quote(rest).size);
    bool has_comma = slice_strip_prefix(&rest, S(","));
    Slice text = skip_blanks(rest);
    Slice unquoted = slice_skip(text, find_opening_quote(text).size);
    if ((!has_comma && text.data == rest.data) || slice_starts_with(unquoted, S("--")) ||
        slice_is_among(get_leading_run(slice_limit(text, 16), ""),
                       "is was must and or to flag option argument"))
        return (Slice){};
    AssignedName flag = {.text = {name.data - 1, name.size + 1}};
    return match_value(flag, classify_name(name), text, false);
}

// <password>x</password>. `after` follows the "</".
Slice match_xml_value(Slice before, Slice after) {
    Slice name = get_leading_run(slice_limit(after, 64), "_-.");
    Slice value = get_trailing_run(before, " !\"#$%&'()*+,-./:;=?@[\\]^_`{|}~");
    before.size -= value.size;
    bool is_element = slice_strip_suffix(&before, S(">")) && slice_ends_with(before, name);
    return is_element && classify_name(name) >= NAME_TOKEN && is_possible_credential(value)
               ? value
               : (Slice){};
}

// password 'x', password is 'x' and the pair ('password', 'x'). The anchor is "assword".
Slice match_quoted_password(Slice before, Slice after) {
    Slice quote = find_opening_quote(after);
    Slice rest = slice_skip(after, quote.size);
    if (!quote.size)
        return slice_strip_prefix(&rest, S(" is ")) || slice_strip_prefix(&rest, S(" "))
                   ? match_quoted_value(before, rest)
                   : (Slice){};
    before.size -= get_trailing_run(before, "_-.").size;
    if (get_last_char(trim_end(before, "\"'\\")) != '(' || !slice_strip_prefix(&rest, S(", ")))
        return (Slice){};
    // A longer tuple is a list of names.
    Slice value = match_quoted_value(before, slice_limit(rest, MAX_LOOKAROUND_BYTES));
    Slice following =
        value.size ? slice_from_range(slice_get_end(value), slice_get_end(rest)) : S("");
    return get_first_char(slice_skip(following, quote.size)) == ')' ? value : (Slice){};
}
