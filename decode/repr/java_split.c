#include "decode/repr/java_split.h"

enum { PLAIN, SEPARATOR, OPENER, CLOSER, QUOTE };

static const uint8_t roles[256] = {
    [','] = SEPARATOR, ['\n'] = SEPARATOR, ['('] = OPENER, ['['] = OPENER, ['{'] = OPENER,
    [')'] = CLOSER,    [']'] = CLOSER,     ['}'] = CLOSER, ['"'] = QUOTE,
};

typedef struct {
    size_t depth;
    char openers[64]; // beyond this depth, any closer matches
} JavaBracketStack;

static char get_innermost_opener(const JavaBracketStack *open) {
    if (open->depth == 0 || open->depth > sizeof open->openers)
        return '\0';
    return open->openers[open->depth - 1];
}

// `at` is an opening quote. Returns the closing quote, the first `stop`, or `end`, whichever is
// first.
static const char *find_string_end(const char *at, const char *end, char stop) {
    for (at++; at < end && *at != '"' && *at != stop; at++)
        at += *at == '\\' && at + 1 < end;
    return at;
}

// Ignores brackets inside the quoted strings of JSON and Beam rows.
static const char *find_quoted_block_end(const char *at, const char *end) {
    for (size_t depth = 0; at < end; at += at < end) {
        if (*at == '"')
            at = find_string_end(at, end, '"');
        else if (*at == '{' || *at == '[')
            depth++;
        else if ((*at == '}' || *at == ']') && --depth == 0)
            return at;
    }
    return nullptr;
}

static const char *skip_opener(JavaSplitter *splitter, JavaBracketStack *open, const char *at) {
    const char *end = slice_get_end(splitter->rest);
    if (*at != '(' && at + 1 < end && (at[1] == '"' || at[1] == '\n') &&
        !splitter->has_unterminated_block) {
        const char *closer = find_quoted_block_end(at, end);
        if (closer)
            return closer;
        splitter->has_unterminated_block = true;
    }
    if (open->depth < sizeof open->openers)
        open->openers[open->depth] = *at;
    open->depth++;
    return at;
}

// Returns false for an unmatched closer. A lone parenthesis, as in ":)", is ordinary text.
static bool skip_closer(const JavaSplitter *splitter, JavaBracketStack *open, const char *at) {
    while (*at != ')' && get_innermost_opener(open) == '(')
        open->depth--;
    if (open->depth == 0)
        return *at == ')' && !splitter->in_parentheses;
    char opener = get_innermost_opener(open);
    bool ends_interval = *at == ')' && opener == '[' && at[-1] == 'Z'; // [start..end)
    bool closes = !opener || ends_interval || is_bracket_pair(opener, *at);
    open->depth -= closes;
    return closes || *at == ')';
}

// In the protobuf text format, a quoted string follows a colon and ends its line.
static const char *skip_quoted_string(Slice text, const char *at) {
    const char *end = slice_get_end(text);
    if (!slice_ends_with(slice_from_range(text.data, at), S(": ")))
        return at;
    const char *closer = find_string_end(at, end, '\n');
    return slice_starts_with(slice_from_range(closer, end), S("\"\n")) ? closer : at;
}

bool splitter_next_item(JavaSplitter *splitter, Slice *item) {
    if (splitter->done)
        return false;
    const char *at = splitter->rest.data, *end = slice_get_end(splitter->rest);
    JavaBracketStack open;
    open.depth = 0;
    bool balanced = true;
    for (; at < end && balanced; at++) {
        uint8_t role = roles[(unsigned char)*at];
        if (role == PLAIN || (role == SEPARATOR && open.depth))
            continue;
        if (role == OPENER) {
            at = skip_opener(splitter, &open, at);
        } else if (role == CLOSER) {
            balanced = skip_closer(splitter, &open, at);
        } else if (role == QUOTE) {
            at = skip_quoted_string(splitter->rest, at);
        } else if (slice_starts_with(slice_from_range(at, end), splitter->separator)) {
            *item = slice_from_range(splitter->rest.data, at);
            splitter->rest = slice_from_range(at + splitter->separator.size, end);
            return true;
        }
    }
    *item = splitter->rest;
    splitter->done = true;
    splitter->unbalanced = !balanced || open.depth;
    return !splitter->unbalanced;
}

size_t find_unique_separator(Slice text, Slice separator) {
    size_t first = slice_find(text, separator);
    if (first == SLICE_NOT_FOUND || !slice_contains(slice_skip(text, first + 1), separator))
        return first;
    JavaSplitter splitter = splitter_init(text, separator, '{');
    Slice before, after;
    if (!splitter_next_item(&splitter, &before) || splitter.done)
        return SLICE_NOT_FOUND;
    bool balanced = splitter_next_item(&splitter, &after);
    bool only = balanced ? splitter.done : !slice_contains(after, separator);
    return only ? before.size : SLICE_NOT_FOUND;
}

size_t measure_java_identifier(Slice text) {
    if (text.size && is_digit(text.data[0]))
        return 0;
    size_t size = 0;
    while (size < text.size && (is_word_char(text.data[size]) || text.data[size] == '$' ||
                                (unsigned char)text.data[size] >= 0x80))
        size++;
    return size;
}
