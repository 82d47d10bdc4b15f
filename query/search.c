#include "query/search.h"

#include "decode/value/field_path.h"
#include "decode/value/json.h"
#include "store/segments/prefilter.h"

static bool matches_synthesized_key(const Pattern *pattern) {
    CLEANUP(arena_free) Arena arena = {};
    return pattern_may_match_substring(
        pattern,
        S(SYNTHESIZED_KEY_NAMES "_1 _2 _3 _4 _5 _6 _7 _8 _9 _10 _11 _12 _13 _14 _15 _16 _17 _18 "
                                "_19 _20 _21 _22"),
        &arena);
}

SampleSearch search_create(Pattern *pattern) {
    if (!pattern)
        return (SampleSearch){};
    Slice literal = pattern_get_literal(pattern);
    bool key = literal.data ? can_match_synthesized_key(literal) : matches_synthesized_key(pattern);
    bool time = !literal.data || can_match_synthesized_time(literal);
    bool escape =
        !literal.data || pattern_needs_context(pattern) || has_escapable_punctuation(literal);
    return (SampleSearch){pattern, (key ? SYNTHESIZED_KEY : 0U) | (time ? SYNTHESIZED_TIME : 0U) |
                                       (escape ? SYNTHESIZED_PUNCTUATION : 0U)};
}

static bool matches_text(const Pattern *pattern, Slice text, Sample *sample) {
    return text.data && pattern_find(pattern, text, &sample->arena, nullptr);
}

static bool matches_value(const Pattern *pattern, const Value *value, Sample *sample,
                          unsigned depth) {
    if (value->kind == VALUE_BIG_INT)
        return false;
    if (value_has_chars(value) || value->kind == VALUE_TYPED) {
        Slice text = value_get_chars(value);
        if (matches_text(pattern, text, sample))
            return true;
        // JSON without escapes contains its strings verbatim, so it need not be parsed.
        if (depth > LIMIT_NESTING ||
            !(pattern_needs_context(pattern) || slice_contains(text, S("\\"))))
            return false;
        value = path_unfold(value, &sample->builder);
    }
    size_t count = value_has_pairs(value)      ? 2 * (size_t)value->count
                   : value->kind == VALUE_LIST ? value->count
                                               : 0;
    for (size_t i = 0; i < count; i++)
        if (matches_value(pattern, &value->items[i], sample, depth + 1))
            return true;
    return false;
}

static bool matches_json(const Pattern *pattern, const Value *value, Sample *sample) {
    CLEANUP(buffer_free) Buffer json = {};
    json_write(&json, value);
    return matches_text(pattern, buffer_view(&json), sample);
}

static bool matches_element(const SampleSearch *search, Sample *sample) {
    const Pattern *pattern = search->pattern;
    Slice stored = sample_get_stored(sample);
    if (!loaded_job_get_redaction(sample->run) &&
        is_stored_verbatim(stored, search->synthesized_kinds)) {
        if (matches_text(pattern, stored, sample))
            return true;
        if (!pattern_needs_context(pattern) ||
            !pattern_may_match_substring(pattern, stored, &sample->arena))
            return false;
        return matches_value(pattern, &sample_get_element(sample)->value, sample, 0);
    }
    const Value *value = &sample_get_element(sample)->value;
    return (stored.data && sample_is_printed(sample) ? matches_text(pattern, stored, sample)
                                                     : matches_json(pattern, value, sample)) ||
           matches_value(pattern, value, sample, 0);
}

static bool matches_exception(const Pattern *pattern, Sample *sample) {
    const SampleException *exception = sample_get_exception(sample);
    return matches_text(pattern, exception->trace, sample) ||
           matches_text(pattern, exception->message, sample) ||
           matches_text(pattern, exception->type, sample);
}

bool search_matches(const SampleSearch *search, Sample *sample) {
    return !search->pattern || matches_element(search, sample) ||
           (sample->failed && matches_exception(search->pattern, sample));
}
