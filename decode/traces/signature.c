// Computes signatures that group exceptions by bug, by masking the values in their messages.
#include "base/hash.h"
#include "decode/traces/languages.h"

#define IS_ANY_OF(word, words) is_any_of(word, words, COUNT_OF(words))

// What the hash of a message covers.
typedef enum { SCOPE_ALL_TOKENS, SCOPE_NAMES } MessageScope;

typedef struct {
    Slice rest;
    uint64_t hash;
    MessageScope scope;
    Slice word, earlier_word; // the last two that were kept
    char punctuation;         // the last punctuation character after `word`
    bool after_value;
    bool has_http_context;
    bool quotes_types; // every quoted name in this message is a type's
} MessageMasker;

// After these words, a quoted text or a word with digits is a name.
static const char *const naming_words[] = {
    "argument", "attribute", "because",   "column",   "columns",  "constraint", "field",
    "fields",   "module",    "parameter", "property", "relation", "table",      "variable"};
// After one of these and "=", any word is a name.
static const char *const coded_words[] = {"code", "reason", "status", "state", "kind", "error"};
static const char *const python_types[] = {"NoneType", "bool", "bytes", "dict", "float",
                                           "int",      "list", "set",   "str",  "tuple"};
static const char *const sized_types[] = {"int32",  "int64",   "uint8",  "uint32",
                                          "uint64", "float32", "float64"};
static const char *const number_words[] = {"nan", "inf", "infinity"};
// These are values when they follow another value.
static const char *const constants[] = {"none", "null", "true", "false"};
static const char *const file_extensions[] = {"avro",    "csv", "gz",  "json", "jsonl",
                                              "parquet", "tsv", "txt", "xml",  "zip"};
static const char *const date_words[] = {"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun",
                                         "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul",
                                         "Aug", "Sep", "Oct", "Nov", "Dec", "AM",  "PM"};
// Common libraries print a bare value after these, up to a bracket or the line's end.
static const char *const value_prefixes[] = {
    "For input string: ",   "key not found: ",         "Invalid UUID string: ",
    "No enum constant ",    "Duplicate key ",          "Not in union ",
    "bad value): ",         "Invalid NUMERIC value: ", "Key (",
    "Failing row contains "};

static bool is_any_of(Slice word, const char *const *words, size_t count) {
    for (size_t i = 0; i < count && word.size; i++)
        if ((*word.data | 0x20) == (*words[i] | 0x20) &&
            slice_equal_nocase(word, make_slice(words[i])))
            return true;
    return false;
}

static void keep_token(MessageMasker *masker, size_t size) {
    Slice kept = slice_limit(masker->rest, size);
    if (masker->scope == SCOPE_ALL_TOKENS)
        masker->hash = hash_bytes(kept, masker->hash);
    masker->rest = slice_skip(masker->rest, size);
    masker->earlier_word = masker->word;
    masker->word = kept;
    masker->punctuation = 0;
    masker->after_value = false;
}

static void keep_name(MessageMasker *masker, size_t size) {
    if (masker->scope == SCOPE_NAMES)
        masker->hash = hash_bytes(slice_limit(masker->rest, size), masker->hash);
    keep_token(masker, size);
}

// Consecutive values hash as one, so that list length and time format do not affect the signature.
static void mask_token(MessageMasker *masker, size_t size) {
    if (!masker->after_value && masker->scope == SCOPE_ALL_TOKENS)
        masker->hash = hash_number('*', masker->hash);
    masker->rest = slice_skip(masker->rest, size);
    masker->word = masker->earlier_word = (Slice){};
    masker->punctuation = 0;
    masker->after_value = true;
}

static bool is_quote(char c) {
    return c == '"' || c == '\'' || c == '`';
}

static size_t measure_line(Slice text) {
    return get_first_line(text).size;
}

// Values are printed unescaped, so a closing quote must be outside brackets and not before a word
// character. Falls back to the line's last quote. Runs in linear time.
static size_t measure_quoted(Slice text) {
    size_t depth = 0, last = 0;
    for (size_t at = 1; at < text.size && text.data[at] != '\n'; at++) {
        char c = text.data[at];
        if (c == '{' || c == '[')
            depth++;
        else if ((c == '}' || c == ']') && depth)
            depth--;
        else if (c == '\\' && at + 2 < text.size && is_quote(text.data[at + 1]))
            at++;
        else if (c == *text.data && (at + 1 == text.size || !is_word_char(text.data[at + 1])))
            last = at + 1;
        if (last == at + 1 && (!depth || at <= 2))
            return last;
    }
    return last ? last : measure_line(text);
}

// Measures up to the matching bracket, or to the end of a truncated `text`.
static size_t measure_bracketed(Slice text) {
    char open = *text.data;
    int close = open == '(' ? ')' : open + 2;
    size_t depth = 0;
    for (size_t at = 0; at < text.size; at++)
        if (text.data[at] == open)
            depth++;
        else if (text.data[at] == close && --depth == 0)
            return at + 1;
    return text.size;
}

static bool is_identifier(Slice text) {
    for (size_t i = 0; i < text.size; i++)
        if (!is_word_char(text.data[i]) && !is_one_of(text.data[i], ".$<>[]"))
            return false;
    return text.size && !is_digit(*text.data);
}

static bool follows_words(const MessageMasker *masker, Slice first, Slice second) {
    return slice_equal_nocase(masker->earlier_word, first) && slice_equal(masker->word, second);
}

// "type" and "name" often precede values, so they count only in Python's fixed phrases.
static bool follows_naming_word(const MessageMasker *masker) {
    return (IS_ANY_OF(masker->word, naming_words) && masker->punctuation != ',') ||
           follows_words(masker, S("of"), S("type")) ||
           follows_words(masker, S("module"), S("named")) ||
           follows_words(masker, S("import"), S("name"));
}

static void read_quoted_token(MessageMasker *masker) {
    size_t size = measure_quoted(masker->rest);
    Slice inside = slice_limit(slice_skip(masker->rest, 1), size > 2 ? size - 2 : 0);
    Slice after = slice_skip(masker->rest, size);
    bool is_call = slice_ends_with(inside, S(")")) &&
                   (slice_starts_with(after, S(" because ")) || slice_equal(after, S(" is null")));
    bool is_named = follows_naming_word(masker);
    if (is_call || (is_identifier(inside) &&
                    (is_named || masker->quotes_types || slice_starts_with(after, S(" object")) ||
                     (slice_equal(masker->word, S("class")) && slice_starts_with(after, S(">"))) ||
                     slice_starts_with(after, S(" is not defined")) ||
                     slice_starts_with(after, S(" is a required")))))
        keep_name(masker, size);
    else if (IS_ANY_OF(inside, python_types))
        keep_token(masker, size);
    else
        mask_token(masker, size);
}

static bool is_common_http_error(int64_t number) {
    return (number >= 400 && number <= 404) || number == 408 || number == 409 || number == 429 ||
           (number >= 500 && number <= 504);
}

static bool is_status_code(const MessageMasker *masker, Slice word) {
    static const char *const before_any[] = {"errno",       "status",    "sqlstate",  "statuscode",
                                             "status_code", "errorcode", "error_code"};
    static const char *const before_code[] = {"status", "error", "exit", "response", "http"};
    static const char *const before_http[] = {"http",     "httperror", "error",
                                              "response", "returned",  "responded"};
    Slice digits = word, after = slice_skip(masker->rest, word.size);
    int64_t number;
    if (!consume_decimal(&digits, &number) || digits.size)
        return slice_starts_with(word, S("ORA-"));
    bool is_code = slice_equal_nocase(masker->word, S("code"));
    if (IS_ANY_OF(masker->word, before_any) ||
        (is_code && IS_ANY_OF(masker->earlier_word, before_code)))
        return true;
    if (word.size != 3 || number < 100 || number > 599)
        return false;
    static const char *const phrases[] = {
        " Bad ",     " Unauthorized", " Forbidden",   " Not Found",
        " Conflict", " Too Many",     " Internal ",   " Service Unavailable",
        " Gateway ", " Client Error", " Server Error"};
    static const char *const units[] = {" ms", " byte", " row", " sec"};
    bool opens_message = !masker->word.data && !masker->after_value && after.size > 1 &&
                         (is_upper(after.data[1]) || *after.data == ':');
    return opens_message || IS_ANY_OF(masker->word, before_http) ||
           (is_code && (masker->punctuation || masker->earlier_word.size)) ||
           (masker->has_http_context && is_common_http_error(number) &&
            !starts_with_any(after, units, COUNT_OF(units))) ||
           starts_with_any(after, phrases, COUNT_OF(phrases));
}

// Dots, dashes and colons are kept inside times, ids and paths, but not at the end of a word.
static Slice peek_word(Slice text) {
    size_t size = 0;
    for (size_t at = 0; at < text.size; at++) {
        char c = text.data[at];
        if (is_word_char(c) || (c & 0x80) || c == '/' || c == '$')
            size = at + 1;
        else if (!is_one_of(c, ".:-+@%\\?&#~") &&
                 !(c == '=' && at < text.size - 1 && *text.data == 'h' && at > 7 &&
                   slice_starts_with(text, S("http"))))
            break;
    }
    return slice_limit(text, size);
}

static bool is_value_word(Slice word) {
    bool has_digit = false;
    for (size_t i = 0; i < word.size; i++) {
        if (is_one_of(word.data[i], "/\\@"))
            return true;
        has_digit |= is_digit(word.data[i]);
    }
    if (has_digit)
        return !(is_identifier(word) && is_class_name(word)) && !IS_ANY_OF(word, sized_types);
    Slice ending = get_short_type_name(word);
    if (ending.size < word.size)
        return !is_class_name(word) && IS_ANY_OF(ending, file_extensions);
    return IS_ANY_OF(word, number_words) ||
           (word.size <= 3 && is_upper(*word.data) && IS_ANY_OF(word, date_words));
}

// Matches Leg(a, 1), KV{a, 1} and datetime.date(2026, 1, 2), but not a function name: int().
static bool starts_with_object(Slice word, Slice after) {
    if (after.size < 2 || *after.data != '(')
        return after.size && is_one_of(*after.data, "{[");
    return is_upper(*get_short_type_name(word).data) || is_digit(after.data[1]);
}

// Masks the entire bracketed text, except for an HTTP status, which distinguishes failures.
static void read_bracketed_token(MessageMasker *masker) {
    static const char *const keys[] = {"'status': '", "\"code\": ", "\"code\" : ", "\"code\":"};
    Slice token = slice_limit(masker->rest, measure_bracketed(masker->rest));
    int64_t status;
    for (size_t i = 0; i < COUNT_OF(keys) && masker->has_http_context; i++) {
        Slice line = get_first_line(token);
        Slice rest = slice_skip(line, slice_find(line, make_slice(keys[i])));
        if (slice_strip_prefix(&rest, make_slice(keys[i])) && consume_decimal(&rest, &status) &&
            is_common_http_error(status))
            masker->hash = hash_number((uint64_t)status, masker->hash);
    }
    mask_token(masker, token.size);
}

// Neither [Errno 2] nor the JVM's name for an array, [B@1f2e, is a list.
static bool starts_with_list(Slice text) {
    return *text.data == '[' && !slice_starts_with(text, S("[Errno ")) &&
           !(text.size > 2 && text.data[2] == '@');
}

// Without quotes, only a field name or an error code is certainly not a value.
static bool is_bare_name(const MessageMasker *masker, Slice word) {
    static const char *const field_words[] = {"field", "fields", "column", "columns"};
    if (is_identifier(word))
        return (masker->punctuation == '=' || IS_ANY_OF(masker->word, field_words)) &&
               follows_naming_word(masker);
    return is_status_code(masker, word) &&
           (slice_equal(masker->word, S("Errno")) || !is_digit(*word.data) ||
            (word.size == 3 && is_one_of(*word.data, "45")));
}

// Whether the word itself, and not only its presence, is part of the signature.
static bool is_significant_word(const MessageMasker *masker, Slice word) {
    bool is_assigned = masker->punctuation == '=';
    bool is_value =
        is_assigned || is_value_word(word) || (masker->after_value && IS_ANY_OF(word, constants));
    return !is_value || is_status_code(masker, word) ||
           (is_identifier(word) &&
            (follows_naming_word(masker) || (is_assigned && IS_ANY_OF(masker->word, coded_words))));
}

static void read_word(MessageMasker *masker) {
    Slice word = peek_word(masker->rest), after = slice_skip(masker->rest, word.size);
    if (word.size == 1 && after.size && is_quote(*after.data) && is_one_of(*word.data, "bur")) {
        masker->rest = after;
        read_quoted_token(masker);
    } else if (slice_equal(word, S("JSONObject")) && slice_starts_with(after, S("[\""))) {
        keep_name(masker, word.size + measure_bracketed(after)); // org.json's way to name a field
    } else if (starts_with_object(word, after)) {
        mask_token(masker, word.size + measure_bracketed(after));
    } else if (is_bare_name(masker, word)) {
        keep_name(masker, word.size);
    } else if (is_significant_word(masker, word)) {
        // An apostrophe inside a word does not start a quoted string.
        bool has_apostrophe = after.size > 1 && *after.data == '\'' && is_letter(after.data[1]);
        keep_token(masker, word.size + has_apostrophe);
    } else {
        mask_token(masker, word.size);
    }
}

static bool read_bare_value(MessageMasker *masker) {
    for (size_t i = 0; i < COUNT_OF(value_prefixes); i++) {
        if (*masker->rest.data != *value_prefixes[i] ||
            !slice_starts_with(masker->rest, make_slice(value_prefixes[i])))
            continue;
        keep_token(masker, strlen(value_prefixes[i]));
        Slice line = get_first_line(masker->rest);
        mask_token(masker, slice_limit(line, slice_find_last(line, S(" (field="))).size);
        return true;
    }
    return false;
}

// Uses only the first line: later ones contain elements, and are often truncated.
static uint64_t hash_message(Slice message, uint64_t seed, MessageScope scope) {
    Slice line = get_first_line(message);
    MessageMasker masker = {.rest = message, .hash = seed, .scope = scope};
    masker.has_http_context = slice_contains(line, S("HTTP")) || slice_contains(line, S("espon")) ||
                              slice_contains(line, S("Http"));
    masker.quotes_types =
        slice_contains(line, S("operand type")) || slice_contains(line, S("between instances of"));
    while (masker.rest.size && *masker.rest.data != '\n') {
        char c = *masker.rest.data;
        if (is_quote(c)) {
            read_quoted_token(&masker);
        } else if (c == '<' && slice_starts_with(masker.rest, S("<hidden>"))) {
            mask_token(&masker, strlen("<hidden>")); // a masked credential
        } else if (c == '{' || starts_with_list(masker.rest)) {
            read_bracketed_token(&masker);
        } else if (is_word_char(c) || (c & 0x80) || c == '/') {
            if (!read_bare_value(&masker))
                read_word(&masker);
        } else {
            if (c != ' ')
                masker.punctuation = c;
            masker.rest = slice_skip(masker.rest, 1);
        }
    }
    // Pydantic names the field on its second line.
    if (slice_contains(line, S(" validation error"))) {
        masker.rest = slice_skip(masker.rest, 1);
        keep_name(&masker, measure_line(masker.rest));
    }
    return masker.hash;
}

uint64_t compute_message_signature(Slice message) {
    return hash_message(message, 0, SCOPE_ALL_TOKENS);
}

uint64_t compute_exception_signature(const Exception *exception) {
    Slice message = exception->message;
    // Scala's MatchError starts with the value.
    if (slice_equal(exception->type, S("scala.MatchError")))
        message = slice_skip(message, slice_find_last(message, S(" (of class ")));
    return hash_message(message, hash_bytes(exception->type, 0), SCOPE_ALL_TOKENS);
}

static bool is_literal_key(Slice key, const StackFrame *frame) {
    if (!frame || key.size == 0)
        return false;
    bool is_text = key.size > 2 && is_quote(*key.data);
    Slice inside = is_text ? slice_limit(slice_skip(key, 1), key.size - 2) : key;
    Slice source = slice_limit(frame->source, 4 * KIB);
    for (size_t from = 1, at;
         (at = slice_find(slice_skip(source, from), inside)) != SLICE_NOT_FOUND;) {
        size_t start = from + at, end = start + inside.size;
        if (end < source.size &&
            (is_text
                 ? is_quote(source.data[start - 1]) && source.data[end] == source.data[start - 1]
                 : source.data[start - 1] == '[' && source.data[end] == ']'))
            return true;
        from = start + 1;
    }
    return false;
}

bool trace_has_literal_key(const Trace *trace) {
    const Exception *root = trace->chain;
    Slice key = get_first_line(root->message);
    return slice_equal(root->type, S("KeyError")) &&
           (is_literal_key(key, trace->user_frame) ||
            is_literal_key(key, root->frame_count ? root->frames : nullptr));
}

// Hashes only the last directory: the console prefixes a JVM file with its package's directories,
// and the top directory may differ between launcher and workers.
static uint64_t hash_user_frame(const StackFrame *frame, uint64_t seed) {
    size_t slash = slice_find_last(frame->file, S("/"));
    Slice scope = slice_limit(frame->file, slash == SLICE_NOT_FOUND ? 0 : slash);
    if (get_frame_language(frame) == SDK_JAVA) {
        scope = slice_limit(frame->function, slice_find_last(frame->function, S(".")));
        scope = slice_limit(scope, slice_find(scope, S("$")));
    }
    seed = hash_bytes(slice_skip(scope, slice_find_last(scope, S("/")) + 1), seed);
    seed = hash_bytes(slice_skip(frame->file, slash + 1), seed);
    return hash_number((uint64_t)frame->line, seed);
}

static uint64_t hash_innermost_function(const Trace *trace, uint64_t seed) {
    for (size_t i = 0; i < trace->chain_count; i++)
        for (size_t at = 0; at < trace->chain[i].frame_count; at++) {
            const StackFrame *frame = &trace->chain[i].frames[at];
            Slice file = slice_skip(frame->file, slice_find_last(frame->file, S("/")) + 1);
            if (frame->owner != FRAME_HINT)
                return hash_bytes(get_short_type_name(frame->function), hash_bytes(file, seed));
        }
    return seed;
}

// With a user frame the stack identifies the bug, and the message's words may all be values.
static uint64_t hash_root_message(const Trace *trace) {
    const Exception *root = trace->chain;
    uint64_t hash = hash_bytes(root->type, 0);
    // A key is a value, whatever its type, unless it is a literal in the source line.
    if (slice_equal(root->type, S("KeyError")))
        return trace_has_literal_key(trace) ? hash_bytes(get_first_line(root->message), hash)
                                            : hash;
    if (trace->user_frame)
        return hash_message(root->message, hash, SCOPE_NAMES);
    return hash_message(trace->reason, compute_exception_signature(root), SCOPE_ALL_TOKENS);
}

uint64_t trace_compute_signature(const Trace *trace) {
    uint64_t hash = hash_innermost_function(trace, hash_root_message(trace));
    return trace->user_frame ? hash_user_frame(trace->user_frame, hash) : hash;
}
