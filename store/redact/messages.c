// Redacts error messages by allowlist. A message can quote any part of any element in any form, so
// a search for hidden values is not sufficient; a word is kept only if a rule shows it to be safe.
#include "base/number.h"
#include "store/redact/text.h"

// A word that shares this many consecutive letters with a hidden word may be a fragment of it.
#define FRAGMENT_BYTES 4

typedef enum { LINE_MESSAGE, LINE_FRAME, LINE_PYTHON_FRAME, LINE_CODE, LINE_GO_CALL } TraceLineKind;

typedef struct {
    const Redaction *redaction;
    HashMap hidden;    // words of the element's hidden values
    HashMap fragments; // substrings of those words
    HashMap shown; // words that are visible anyway, in the redacted element or in a line of code
    // The element has hidden values and no withheld ones, so every sensitive value is known.
    bool has_all_hidden_values;
    HashMap shown_values; // the scalars of the redacted element
    RepeatSet repeats;    // its hidden values, and the columns of its withheld ones
    Arena arena;
    Buffer out;
} MessageRedactor;

// The tokenizer's state within one line.
typedef struct {
    char quote;      // the open quote character, or 0
    bool is_in_data; // after a brace, or after an assignment to a hidden field
    Slice previous;  // the previous token
    size_t masked;   // the output size after the last mask
} MessageLineState;

static bool has_only_word_chars(Slice text, const char *others) {
    for (size_t i = 0; i < text.size; i++)
        if (!is_word_char(text.data[i]) && (!text.data[i] || !strchr(others, text.data[i])))
            return false;
    return text.size > 0;
}

static bool is_jvm_frame(Slice line) {
    if (slice_strip_prefix(&line, S("... ")))
        return slice_strip_suffix(&line, S(" more")) && parse_int64(line, &(int64_t){});
    bool has_at = slice_strip_prefix(&line, S("at "));
    size_t open = slice_find(line, S("(")), close = slice_find(line, S(")"));
    if (open == SLICE_NOT_FOUND || close == SLICE_NOT_FOUND || close < open)
        return false;
    Slice function = slice_trim(slice_limit(line, open));
    Slice location = slice_trim(slice_skip(slice_limit(line, close), open + 1));
    return has_only_word_chars(function, ".$/<>@-") && slice_contains(function, S(".")) &&
           close + 1 == line.size && has_only_word_chars(location, ".:/$<> -") &&
           (slice_contains(location, S(".java")) || slice_contains(location, S(".scala")) ||
            slice_contains(location, S(".kt")) ||
            (has_at &&
             (slice_ends_with(location, S(" Source")) || slice_ends_with(location, S(" Method")))));
}

static bool is_go_location(Slice line) {
    size_t offset = slice_find(line, S(" +0x"));
    return slice_contains(line, S(".go:")) &&
           has_only_word_chars(slice_limit(line, offset), "/.:@!+-") &&
           (offset == SLICE_NOT_FOUND || has_only_word_chars(slice_skip(line, offset + 2), ""));
}

static TraceLineKind classify_line(Slice line, TraceLineKind previous, Slice rest) {
    bool is_indented = line.size && is_space(line.data[0]);
    Slice text = slice_trim(line);
    if (is_indented && slice_starts_with(text, S("File \"")) &&
        slice_contains(text, S("\", line ")))
        return LINE_PYTHON_FRAME;
    if (slice_starts_with(line, S("    ")) &&
        (previous == LINE_PYTHON_FRAME || previous == LINE_CODE))
        return LINE_CODE;
    if (is_jvm_frame(text) || (is_indented && is_go_location(text)))
        return LINE_FRAME;
    return is_go_location(slice_trim(get_first_line(rest))) && slice_ends_with(line, S(")")) &&
                   has_only_word_chars(slice_limit(line, slice_find_last(line, S("("))),
                                       "./*()[]%-")
               ? LINE_GO_CALL
               : LINE_MESSAGE;
}

static void add_value_words(HashMap *words, const Value *value, ValueBuilder *builder,
                            unsigned depth) {
    const Value *inner = depth < LIMIT_NESTING ? path_unfold(value, builder) : value;
    if (inner->kind == VALUE_NULL)
        return;
    if (inner->kind < VALUE_LIST) {
        CLEANUP(buffer_free) Buffer text = {};
        append_plain_value(&text, inner);
        add_words(words, buffer_view(&text));
        return;
    }
    if (inner->kind == VALUE_OBJECT)
        add_words(words, value_get_type(inner));
    for (size_t i = 0; i < (inner->kind == VALUE_LIST ? 1 : 2) * (size_t)inner->count; i++)
        add_value_words(words, &inner->items[i], builder, depth + 1);
}

static void add_shown_values(MessageRedactor *redactor, const Value *value, ValueBuilder *builder,
                             unsigned depth) {
    value = depth < LIMIT_NESTING ? path_unfold(value, builder) : value;
    Slice text = format_scalar(value, builder->arena);
    // Skip a number that is also a digit group of a hidden value.
    if (text.size && text.size <= MAX_REPEAT_BYTES &&
        !(is_digit(text.data[0]) && has_word(&redactor->hidden, text)))
        map_add(&redactor->shown_values, text, nullptr);
    size_t step = value->kind == VALUE_LIST ? 1 : 2;
    for (size_t i = step - 1; value->kind >= VALUE_LIST && i < step * value->count; i += step)
        add_shown_values(redactor, &value->items[i], builder, depth + 1);
}

// A column of common words, such as "Will Long", would otherwise pass the allowlist.
static void add_withheld_columns(MessageRedactor *redactor, Slice text) {
    for (size_t start = 0, end = 0; start < text.size; start = ++end) {
        while (end < text.size && !is_column_delimiter(text, end))
            end++;
        Slice column = slice_skip(slice_limit(text, end), start), word;
        bool is_shown = true;
        for (Slice rest = column; is_shown && consume_word(&rest, &word);)
            is_shown = has_word(&redactor->shown, word);
        if (!is_shown)
            repeat_set_add_text(&redactor->repeats, column, &redactor->arena);
    }
}

static void collect_words(MessageRedactor *redactor, Slice trace, const ElementContext *element) {
    TraceLineKind kind = LINE_MESSAGE;
    for (Slice line; slice_read_line(&trace, &line);) {
        kind = classify_line(line, kind, trace);
        if (kind == LINE_CODE)
            add_words(&redactor->shown, line);
    }
    if (!element)
        return;
    CLEANUP(builder_free) ValueBuilder builder = {.arena = &redactor->arena};
    const RedactedValues *found = element->found;
    for (size_t i = 0; i < found->hidden.count; i++)
        add_value_words(&redactor->hidden, found->hidden.items[i], &builder, 0);
    for (size_t i = 0; i < redactor->hidden.entries.count; i++)
        for (Slice rest = redactor->hidden.entries.items[i].key; rest.size >= FRAGMENT_BYTES;
             rest = slice_skip(rest, 1))
            map_add(&redactor->fragments, slice_limit(rest, FRAGMENT_BYTES), nullptr);
    add_value_words(&redactor->shown, element->shown, &builder, 0);
    add_shown_values(redactor, element->shown, &builder, 0);
    for (size_t i = 0; i < found->hidden.count; i++)
        repeat_set_add_value(&redactor->repeats, found->hidden.items[i], &builder);
    for (const WithheldValue *entry = found->withheld; entry; entry = entry->next)
        add_withheld_columns(redactor, format_scalar(entry->value, &redactor->arena));
    redactor->has_all_hidden_values = found->hidden.count && !found->withheld;
}

// Whether `word` is lower case and contains no fragment of a hidden word.
static bool is_prose(const MessageRedactor *redactor, Slice word) {
    for (size_t i = 0; i < word.size; i++)
        if (word.data[i] < 'a' || word.data[i] > 'z' ||
            has_word(&redactor->fragments, slice_limit(slice_skip(word, i), FRAGMENT_BYTES)))
            return false;
    return true;
}

static bool is_safe_word(const MessageRedactor *redactor, const MessageLineState *state, Slice word,
                         bool is_alone) {
    if (has_word(&redactor->hidden, word))
        return false;
    // Inside data, a number that is shown elsewhere may be a byte or digit group of a hidden value.
    if (has_word(&redactor->shown, word) && !(is_digit(word.data[0]) && state->is_in_data))
        return true;
    if (state->quote || state->is_in_data)
        return slice_is_among(
            word,
            "int str float bool bytes list dict tuple NoneType Decimal String redacted withheld");
    if (is_digit(word.data[0]))
        return slice_is_among(state->previous,
                              "line column char base position attempts failed goroutine") &&
               !redaction_hides_name(redactor->redaction, state->previous);
    return has_word(&redactor->redaction->common_words, word) ||
           (redactor->has_all_hidden_values && is_alone && is_prose(redactor, word));
}

// `is_header` is whether the token is at the position of an exception's type.
static bool is_class_name(Slice token, bool is_header) {
    size_t dot = slice_find_last(token, S("."));
    Slice last = slice_skip(token, dot == SLICE_NOT_FOUND ? 0 : dot + 1);
    return has_only_word_chars(token, ".$") && last.size && is_upper(last.data[0]) &&
           (is_header || slice_ends_with(last, S("Error")) ||
            slice_ends_with(last, S("Exception")) || slice_starts_with(token, S("java.")));
}

static bool is_safe_token(const MessageRedactor *redactor, const MessageLineState *state,
                          Slice token, bool is_header) {
    Slice rest = token, word;
    if (redaction_hides_name(redactor->redaction, token))
        return true;
    if (!state->quote && !state->is_in_data &&
        (is_class_name(token, is_header) || slice_starts_with(token, S("process_bundle-"))))
        return true;
    while (consume_word(&rest, &word))
        if (!is_safe_word(redactor, state, word, word.size + 1 >= token.size))
            return false;
    return true;
}

// Consecutive tokens share one mask, which hides their count.
static void mask_token(MessageRedactor *redactor, MessageLineState *state) {
    Buffer *out = &redactor->out;
    Slice between = slice_skip(buffer_view(out), state->masked);
    bool joins = state->masked && between.size <= 2 &&
                 (between.size == 0 ||
                  (strchr(" ,", between.data[0]) && strchr(" ,", between.data[between.size - 1])));
    if (joins)
        out->size = state->masked;
    else
        buffer_append(out, S(REDACTED));
    state->masked = out->size;
}

static bool is_token_end(char c) {
    return is_space(c) || is_one_of(c, "\"'`()[]{}<>,;=:");
}

// An apostrophe within a word does not open a quote, but b'…' does.
static void read_separator(MessageLineState *state, Slice line, size_t index) {
    char c = line.data[index];
    bool after_word = index > 0 && is_word_byte(line.data[index - 1]);
    bool before_word = index + 1 < line.size && is_word_byte(line.data[index + 1]);
    if (c == state->quote && !before_word && !(index > 0 && line.data[index - 1] == '\\'))
        state->quote = 0;
    else if (!state->quote &&
             (c == '"' || c == '`' || (c == '\'' && (!after_word || state->previous.size == 1))))
        state->quote = c;
    // A brace starts a printed element, whatever its field names are.
    state->is_in_data |= c == '{';
}

static bool is_assignment(Slice after) {
    return slice_starts_with_one_of(slice_skip(after, slice_span_of(after, "\"'\\ ")), ":=>");
}

// The size of a leading phrase that holds only identifiers from code: Beam's step suffix, or the
// JVM's NullPointerException message. 0 if there is none.
static size_t match_code_phrase(Slice rest) {
    if (slice_starts_with(rest, S("Cannot ")) && slice_ends_with(rest, S("\" is null")) &&
        rest.size < MAX_FIELD_PATH_BYTES && slice_contains(rest, S(" because ")) &&
        has_only_word_chars(rest, " \".,()[]<>$"))
        return rest.size;
    if (!slice_starts_with(rest, S("[while running '")))
        return 0;
    size_t end = slice_find(slice_limit(rest, MAX_FIELD_PATH_BYTES), S("']"));
    return end == SLICE_NOT_FOUND ? 0 : end + 2;
}

// The size of the value at the start of `rest` that the redacted element shows, or 0.
static size_t match_shown_value(const MessageRedactor *redactor, Slice rest) {
    if (redactor->shown_values.entries.count == 0 || is_token_end(rest.data[0]))
        return 0;
    for (size_t size = MIN_OF(rest.size, MAX_REPEAT_BYTES); size > 0; size--)
        if ((size == rest.size || is_token_end(rest.data[size])) &&
            map_find(&redactor->shown_values, slice_limit(rest, size)) != MAP_ABSENT)
            return size;
    return 0;
}

// Leaves Beam's step suffix unchanged.
static Slice replace_repeats(MessageRedactor *redactor, Slice line) {
    Slice message = slice_limit(line, slice_find_last(line, S("[while running '")));
    Slice replaced = repeat_set_replace(&redactor->repeats, message, &redactor->arena);
    if (!replaced.data)
        return line;
    Buffer text = {};
    buffer_append(&text, replaced);
    buffer_append(&text, slice_skip(line, message.size));
    return arena_move(&redactor->arena, &text);
}

static void redact_message_line(MessageRedactor *redactor, Slice line, bool may_start_with_type) {
    line = replace_repeats(redactor, line);
    MessageLineState state = {};
    for (size_t index = 0; index < line.size;) {
        size_t end = index + match_code_phrase(slice_skip(line, index));
        if (end == index && slice_starts_with(slice_skip(line, index), S(REDACTED))) {
            mask_token(redactor, &state);
            index += S(REDACTED).size;
            continue;
        }
        if (end == index)
            end += match_shown_value(redactor, slice_skip(line, index));
        if (end == index && is_token_end(line.data[index]))
            read_separator(&state, line, end++);
        if (end > index) {
            buffer_append(&redactor->out, slice_skip(slice_limit(line, end), index));
            index = end;
            continue;
        }
        while (end < line.size && !is_token_end(line.data[end]))
            end++;
        Slice token = slice_skip(slice_limit(line, end), index), after = slice_skip(line, end);
        bool is_header = ((index == 0 && may_start_with_type) ||
                          slice_equal(slice_limit(line, index), S("Caused by: "))) &&
                         (after.size == 0 || after.data[0] == ':');
        if (is_safe_token(redactor, &state, token, is_header))
            buffer_append(&redactor->out, token);
        else
            mask_token(redactor, &state);
        state.is_in_data |=
            is_assignment(after) && redaction_is_mentioned(redactor->redaction, token);
        state.previous = token;
        index = end;
    }
}

// Code is kept, except for a string literal that equals a hidden value.
static void redact_code_line(MessageRedactor *redactor, Slice line) {
    const char *copied = line.data;
    for (Slice rest = line, word; consume_word(&rest, &word);) {
        if (word.data == line.data || !strchr("\"'", word.data[-1]) ||
            !has_word(&redactor->hidden, word))
            continue;
        buffer_append(&redactor->out, slice_from_range(copied, word.data));
        buffer_append(&redactor->out, S(REDACTED));
        copied = slice_get_end(word);
    }
    buffer_append(&redactor->out, slice_from_range(copied, slice_get_end(line)));
}

static void redact_lines(MessageRedactor *redactor, Slice text, bool is_full_trace) {
    TraceLineKind previous = LINE_MESSAGE;
    for (Slice rest = text, line; slice_read_line(&rest, &line);) {
        TraceLineKind kind = is_full_trace ? classify_line(line, previous, rest) : LINE_MESSAGE;
        bool is_qualified = line.data == text.data && is_full_trace &&
                            slice_contains(slice_limit(line, slice_find(line, S(":"))), S("."));
        if (kind == LINE_MESSAGE)
            redact_message_line(redactor, line,
                                is_qualified || previous == LINE_CODE ||
                                    previous == LINE_PYTHON_FRAME);
        else if (kind == LINE_CODE)
            redact_code_line(redactor, line);
        else if (kind == LINE_GO_CALL) // Go prints the arguments' raw values
            buffer_format(&redactor->out, "%.*s(...)",
                          SLICE_ARG(slice_limit(line, slice_find_last(line, S("(")))));
        else
            buffer_append(&redactor->out, line);
        buffer_append(
            &redactor->out,
            slice_from_range(slice_get_end(line), rest.size ? rest.data : slice_get_end(text)));
        previous = kind;
    }
}

Slice redact_error_text(const Redaction *redaction, Slice text, Slice trace,
                        const ElementContext *element, Arena *arena) {
    if (!redaction || text.size == 0)
        return text;
    MessageRedactor redactor = {.redaction = redaction};
    collect_words(&redactor, trace, element);
    redact_lines(&redactor, text, text.data == trace.data && text.size == trace.size);
    Slice result = arena_copy(arena, buffer_view(&redactor.out));
    buffer_free(&redactor.out);
    map_free(&redactor.hidden);
    map_free(&redactor.fragments);
    map_free(&redactor.shown);
    map_free(&redactor.shown_values);
    repeat_set_free(&redactor.repeats);
    arena_free(&redactor.arena);
    return result;
}
