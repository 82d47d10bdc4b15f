#include "base/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdatomic.h>

#define REGEX_SPECIALS "\\^$.|?*+()[]{}"
#define BACKTRACKING_KIB (128 * 1024)

struct Pattern {
    pcre2_code *code; // nullptr if a search for the literal suffices
    pcre2_match_context *limits;
    bool is_compiled_to_machine_code;
    Slice literal;
    bool any_case;
    bool needs_context; // it has anchors or lookarounds, so a substring may match where the text
                        // does not
    Pattern *relaxed;   // if so, the pattern without its anchors; may be nullptr
    atomic_size_t undecided;
    Arena arena;
};

static bool has_any_of(Slice text, const char *characters) {
    return slice_span_until(text, characters) < text.size;
}

static bool is_ascii(Slice text) {
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] & 0x80)
            return false;
    return true;
}

static bool compile_regex(Pattern *pattern, Slice regex, uint32_t options, size_t *offset,
                          Error *error) {
    int code;
    pattern->code =
        pcre2_compile((PCRE2_SPTR)(regex.size ? regex.data : ""), regex.size,
                      options | PCRE2_UTF | PCRE2_MATCH_INVALID_UTF, &code, offset, nullptr);
    if (!pattern->code) {
        PCRE2_UCHAR message[256];
        pcre2_get_error_message(code, message, sizeof message);
        return error_set(error, ERROR_USAGE, "%s", (const char *)message);
    }
    pattern->is_compiled_to_machine_code =
        pcre2_jit_compile(pattern->code, PCRE2_JIT_COMPLETE) == 0;
    pattern->limits = pcre2_match_context_create(nullptr);
    if (!pattern->limits)
        exit_out_of_memory();
    pcre2_set_heap_limit(pattern->limits, BACKTRACKING_KIB);
    return true;
}

// Conservative: true for every construct that is not known to be context-free.
static bool depends_on_context(Slice regex) {
    for (size_t i = 0; i < regex.size; i++) {
        Slice rest = slice_skip(regex, i);
        char c = rest.data[0];
        if (c == '\\') {
            if (has_any_of(slice_limit(slice_skip(rest, 1), 1), "ABbGKQRXZz"))
                return true;
            i++;
        } else if (slice_starts_with(rest, S("[^"))) {
            i++;
        } else if (c == '^' || c == '$' || slice_starts_with(rest, S("(*")) ||
                   (slice_starts_with(rest, S("(?")) && !slice_starts_with(rest, S("(?:")) &&
                    !slice_starts_with(rest, S("(?i)"))) ||
                   (slice_starts_with(slice_skip(rest, 1), S("+")) &&
                    has_any_of(slice_limit(rest, 1), "*+?}"))) {
            return true;
        }
    }
    return false;
}

static Pattern *strip_anchors(Slice regex) {
    if (!slice_strip_prefix(&regex, S("^")))
        slice_strip_prefix(&regex, S("\\b"));
    if (!slice_ends_with(regex, S("\\$")) && !slice_strip_suffix(&regex, S("$")) &&
        !slice_ends_with(regex, S("\\\\b")))
        slice_strip_suffix(&regex, S("\\b"));
    size_t offset;
    return depends_on_context(regex) ? nullptr : pattern_from_regex(regex, &offset, nullptr);
}

Pattern *pattern_from_regex(Slice regex, size_t *offset, Error *error) {
    if (!has_any_of(regex, REGEX_SPECIALS))
        return pattern_from_text(regex, false);
    Pattern *pattern = NEW(Pattern);
    if (!compile_regex(pattern, regex, 0, offset, error)) {
        pattern_free(pattern);
        return nullptr;
    }
    pattern->needs_context = depends_on_context(regex);
    pattern->relaxed = pattern->needs_context ? strip_anchors(regex) : nullptr;
    return pattern;
}

Pattern *pattern_from_text(Slice text, bool any_case) {
    Pattern *pattern = NEW(Pattern);
    pattern->literal = arena_copy(&pattern->arena, text.size ? text : S(""));
    pattern->any_case = any_case;
    size_t offset;
    // Only PCRE2 folds the case of non-ASCII letters. Invalid UTF-8 is matched as bytes.
    if (any_case && !is_ascii(text))
        compile_regex(pattern, text, PCRE2_LITERAL | PCRE2_CASELESS, &offset, nullptr);
    return pattern;
}

void pattern_free(Pattern *pattern) {
    if (!pattern)
        return;
    pattern_free(pattern->relaxed);
    pcre2_match_context_free(pattern->limits);
    pcre2_code_free(pattern->code);
    arena_free(&pattern->arena);
    free(pattern);
}

static void *allocate_scratch(size_t size, void *arena) {
    return arena_alloc(arena, size);
}

static void free_scratch(void *, void *) {
}

static int run_regex(const Pattern *pattern, Slice text, pcre2_match_data *data, bool interpret,
                     Slice *match) {
    PCRE2_SPTR subject = (PCRE2_SPTR)text.data;
    int result =
        interpret
            ? pcre2_match(pattern->code, subject, text.size, 0, PCRE2_NO_JIT, data, pattern->limits)
            : pcre2_jit_match(pattern->code, subject, text.size, 0, 0, data, pattern->limits);
    if (result >= 0 && match) {
        const PCRE2_SIZE *span = pcre2_get_ovector_pointer(data);
        *match = slice_from_range(text.data + MIN_OF(span[0], span[1]), text.data + span[1]);
    }
    return result;
}

// Returns PCRE2's result code, which is negative unless it matched.
static int find_regex(const Pattern *pattern, Slice text, Arena *arena, Slice *match) {
    int result = PCRE2_ERROR_JIT_STACKLIMIT;
    if (pattern->is_compiled_to_machine_code) {
        pcre2_general_context *memory =
            pcre2_general_context_create(allocate_scratch, free_scratch, arena);
        result = run_regex(pattern, text, pcre2_match_data_create(1, memory), false, match);
    }
    if (result != PCRE2_ERROR_JIT_STACKLIMIT)
        return result;
    // The interpreter backtracks on the heap, so it reaches the end of long texts.
    pcre2_match_data *data = pcre2_match_data_create(1, nullptr);
    if (!data)
        exit_out_of_memory();
    result = run_regex(pattern, text, data, true, match);
    pcre2_match_data_free(data);
    return result;
}

static int find_match(const Pattern *pattern, Slice text, Arena *arena, Slice *match) {
    text = text.size ? text : S("");
    if (pattern->code)
        return find_regex(pattern, text, arena, match);
    size_t at = (pattern->any_case ? slice_find_nocase : slice_find)(text, pattern->literal);
    if (at == SLICE_NOT_FOUND)
        return PCRE2_ERROR_NOMATCH;
    if (match)
        *match = (Slice){text.data + at, pattern->literal.size};
    return 0;
}

bool pattern_find(const Pattern *pattern, Slice text, Arena *arena, Slice *match) {
    int result = find_match(pattern, text, arena, match);
    if (result < 0 && result != PCRE2_ERROR_NOMATCH)
        atomic_fetch_add((atomic_size_t *)&pattern->undecided, 1);
    return result >= 0;
}

bool pattern_may_match_substring(const Pattern *pattern, Slice text, Arena *arena) {
    if (pattern->needs_context)
        pattern = pattern->relaxed;
    return !pattern || find_match(pattern, text, arena, nullptr) != PCRE2_ERROR_NOMATCH;
}

bool pattern_needs_context(const Pattern *pattern) {
    return pattern->needs_context;
}

Slice pattern_get_literal(const Pattern *pattern) {
    return pattern->relaxed ? pattern->relaxed->literal : pattern->literal;
}

size_t pattern_count_undecided(const Pattern *pattern) {
    return pattern ? atomic_load(&pattern->undecided) : 0;
}

void append_regex_literal(Buffer *out, Slice text) {
    for (size_t i = 0; i < text.size; i++) {
        unsigned char byte = (unsigned char)text.data[i];
        // Quotes and backslashes are escaped so that quoting the result changes nothing.
        if (byte < ' ' || byte == 0x7f || byte == '\\' || byte == '"')
            buffer_format(out, "\\x%02x", byte);
        else
            buffer_format(out, strchr(REGEX_SPECIALS, byte) ? "\\%c" : "%c", byte);
    }
}
