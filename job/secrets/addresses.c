// Credentials that precede an @ in a URL or a data source name.
#include "job/secrets/matchers.h"
#include "job/secrets/names.h"

constexpr size_t MAX_USERINFO_BYTES = 2048;
constexpr size_t MIN_KEY_BYTES = 16;

// Users often leave /, ? and @ unescaped in a password, so an @ is the last only once a host with
// a dot, a port or a path has followed it. Returns SLICE_NOT_FOUND if there is no @.
// With `has_paths`, an @ after the host may belong to the path.
static size_t find_host_separator(Slice text, bool has_paths) {
    size_t found = SLICE_NOT_FOUND;
    bool has_host = false;
    for (size_t i = 0; i < text.size && i < MAX_USERINFO_BYTES; i++) {
        char c = text.data[i];
        char next = get_first_char(slice_skip(text, i + 1));
        if ((unsigned char)c <= ' ' || (c == '"' && (found < i || !is_word_char(next))) ||
            (has_host && (is_one_of(c, "?;,'") || (c == '/' && has_paths))) ||
            slice_starts_with(slice_skip(text, i), S("://")))
            break;
        found = c == '@' ? i : found;
        has_host = found < i && (has_host || is_one_of(c, ".:/"));
    }
    return found;
}

static bool starts_with_port(Slice text) {
    size_t size = 0;
    while (size < text.size && size < 6 && is_digit(text.data[size]))
        size++;
    char next = get_first_char(slice_skip(text, size));
    return size && (is_space(next) || is_one_of(next, "/?;,:)'\""));
}

static Slice get_prefix_before(Slice text, const char *delimiters) {
    size_t size = 0;
    while (size < text.size && size < MAX_LOOKAROUND_BYTES &&
           (unsigned char)text.data[size] > ' ' && !is_one_of(text.data[size], delimiters))
        size++;
    return slice_limit(text, size);
}

// A password with spaces ends only at an @ that a host and a database follow.
static size_t find_separator_after_spaces(Slice text) {
    Slice words = get_leading_run(slice_limit(text, 64), " !#$%&*+-.^_~");
    Slice rest = slice_skip(text, words.size);
    if (!slice_strip_prefix(&rest, S("@")))
        return SLICE_NOT_FOUND;
    Slice host = get_leading_run(slice_limit(rest, MAX_LOOKAROUND_BYTES), ".-:");
    return get_first_char(slice_skip(rest, host.size)) == '/' ? words.size : SLICE_NOT_FOUND;
}

// `after` follows "://".
Slice match_url_userinfo(Slice before, Slice after) {
    Slice scheme = get_trailing_run(before, "");
    // A database's or a broker's URL has only a name after the host, so any @ ends a password.
    bool has_paths = slice_is_among(scheme, "http https ws wss ftp sftp hdfs docker oci");
    Slice user = get_prefix_before(after, has_paths ? ":/\\?;,\"'[" : ":/?;,\"'[");
    Slice rest = slice_skip(after, user.size);
    bool has_password =
        slice_strip_prefix(&rest, S(":")) &&
        (!starts_with_port(rest) ||
         slice_contains(get_prefix_before(rest, has_paths ? "/?;\"'" : "=\"'"), S("@")));
    size_t size = has_password ? find_host_separator(rest, has_paths) : SLICE_NOT_FOUND;
    if (has_password && size == SLICE_NOT_FOUND && !has_paths)
        size = find_separator_after_spaces(rest);
    // With these schemes a key can take the user's position: a Sentry DSN, or a token for Git.
    bool allows_key = slice_is_among(scheme, "http https nats redis rediss");
    if (size == SLICE_NOT_FOUND) {
        size = slice_find(user, S("@"));
        return allows_key && size != SLICE_NOT_FOUND ? slice_limit(user, size) : (Slice){};
    }
    bool is_user_secret = allows_key && (size == 0 || is_random_text(user, MIN_KEY_BYTES));
    return slice_from_range(is_user_secret ? user.data : rest.data, rest.data + size);
}

// `after` follows the "://" of a URL that is itself URL-encoded.
Slice match_encoded_userinfo(Slice, Slice after) {
    Slice authority = get_prefix_before(after, "&\"'");
    authority = slice_limit(authority, slice_find(authority, S("%2F")));
    size_t start = slice_find(authority, S("%3A")), end = slice_find_last(authority, S("%40"));
    return start < end && end != SLICE_NOT_FOUND
               ? slice_skip(slice_limit(authority, end), start + 3)
               : (Slice){};
}

// `after` follows curl's -u, and is user:password.
Slice match_curl_password(Slice before, Slice after) {
    Slice rest = slice_skip(after, is_one_of(get_first_char(after), "\"'"));
    rest = slice_skip(rest, get_prefix_before(rest, ":/").size);
    return get_last_char(before) == ' ' && slice_strip_prefix(&rest, S(":")) &&
                   get_first_char(rest) != '/'
               ? get_prefix_before(rest, "\"'")
               : (Slice){};
}

// `after` follows "jdbc:oracle:thin:", and is user/password@… or only @….
Slice match_oracle_password(Slice, Slice after) {
    Slice rest = slice_skip(after, get_leading_run(slice_limit(after, 128), "_$#[]").size);
    if (!slice_strip_prefix(&rest, S("/")))
        return (Slice){};
    Slice quoted = match_quoted_value(rest, rest);
    size_t size = find_host_separator(rest, true);
    return quoted.size || size == SLICE_NOT_FOUND ? quoted : slice_limit(rest, size);
}

static bool starts_with_address(Slice text) {
    static const char *const prefixes[] = {"tcp(", "unix(", "cloudsql", "/", "(DESCRIPTION"};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (slice_starts_with(text, make_slice(prefixes[i])))
            return true;
    Slice host = get_leading_run(slice_limit(text, MAX_LOOKAROUND_BYTES), ".-");
    Slice rest = slice_skip(text, host.size);
    return slice_ends_with(host, S(".snowflakecomputing.com")) ||
           (host.size && slice_strip_prefix(&rest, S(":")) && starts_with_port(rest));
}

// Without a scheme: Go's user:password@tcp(host)/db and Oracle's user/password@host:1521/db.
Slice match_bare_userinfo(Slice before, Slice after) {
    if (!starts_with_address(after) && !is_argument_of(before, "sqlplus sqlldr expdp impdp"))
        return (Slice){};
    Slice rest = get_trailing_run(before, "!#$%&()*+,-./:;=?@[]^_{|}~");
    if (slice_contains(rest, S("://")) || slice_contains(rest, S("jdbc:")))
        return (Slice){};
    for (size_t i = 1; i < rest.size; i++)
        if (is_one_of(rest.data[i], ":/") && is_word_char(rest.data[i - 1]))
            return slice_skip(rest, i + 1);
    return (Slice){};
}
