#include "report/diagnosis/comparison.h"

#include "base/number.h"
#include "base/terminal_escape.h"
#include "decode/value/json.h"

constexpr size_t MAX_EXAMPLE_WIDTH = 32;

Slice format_comparison(const ExceptionGroup *group, const LoadedJob *run, Arena *arena) {
    static const char *const scopes[] = {"", " in the baseline run", " in the files that were read",
                                         " within --since"};
    if (!group->pcollection)
        return (Slice){};
    ComparisonCounts counts = group->comparison;
    Buffer text = {};
    Slice name = group->pcollection->name.size ? group->pcollection->name : S("this PCollection");
    if (counts.healthy_count) {
        buffer_append(&text, group->differences.count ? S("Compared ") : S("Nothing sets "));
        if (counts.input_count < group->input_count)
            buffer_format(&text, "%zu of ", counts.input_count);
        buffer_format(&text, "the input%s %s ", group->input_count == 1 ? "" : "s",
                      group->differences.count ? "with" : "apart from");
        append_count(&text, (int64_t)counts.healthy_count);
        if (counts.healthy_total > counts.healthy_count) {
            buffer_append(&text, S(" of "));
            append_count(&text, (int64_t)counts.healthy_total);
        }
        buffer_format(&text, " healthy sample%s of %.*s%s.%s", counts.healthy_count == 1 ? "" : "s",
                      SLICE_ARG(name), scopes[counts.scope],
                      loaded_job_get_redaction(run) ? " Redacted values are not compared." : "");
    } else {
        buffer_format(&text, "There are no healthy samples of %.*s%s to compare with.",
                      SLICE_ARG(name), scopes[counts.scope]);
        if (counts.scope != SCOPE_BASELINE)
            buffer_format(&text, " %s, or name another run with --baseline.",
                          counts.scope ? "Earlier files may have some"
                                       : "Periodic sampling gives them (see dfpeek doctor)");
    }
    if (counts.excluded_count)
        buffer_format(&text, " Left out %zu more that resemble the dead letters.",
                      counts.excluded_count);
    return arena_move(arena, &text);
}

static Slice get_kind_name(int kind, int other_kind) {
    static const char *const names[KIND_COUNT] = {
        [TYPE_NULL] = "null",     [TYPE_BOOLEAN] = "a boolean", [TYPE_INTEGER] = "an integer",
        [TYPE_FLOAT] = "a float", [TYPE_DECIMAL] = "a decimal", [TYPE_STRING] = "a string",
        [TYPE_BYTES] = "bytes",   [TYPE_TIME] = "a time",       [TYPE_ENUM] = "an enum",
        [TYPE_LIST] = "a list",   [TYPE_OBJECT] = "an object",  [KIND_JSON] = "JSON"};
    bool is_invalid_json = other_kind == KIND_JSON && (kind == TYPE_STRING || kind == TYPE_BYTES);
    return is_invalid_json ? S("not valid JSON") : make_slice(names[kind]);
}

static void append_examples(Buffer *out, const DifferenceSide *side, size_t max_count) {
    for (size_t i = 0; i < MIN_OF(side->value_count, max_count); i++) {
        CLEANUP(buffer_free) Buffer text = {};
        if (side->values[i].kind == VALUE_STRING || side->values[i].kind == VALUE_TEXT)
            json_write_string(&text, value_get_chars(&side->values[i]));
        else
            append_plain_value(&text, &side->values[i]);
        buffer_append(out, i ? S(", ") : S(""));
        append_safe_fitted(out, buffer_view(&text), MAX_EXAMPLE_WIDTH, SAFE_ONE_LINE);
    }
}

static void append_side(Buffer *out, const InputDifference *difference, bool is_healthy) {
    const DifferenceSide *side = is_healthy ? &difference->healthy : &difference->failing;
    const DifferenceSide *other = is_healthy ? &difference->failing : &difference->healthy;
    PredicateTest test = difference->predicate.test;
    if (test == TEST_KIND) {
        buffer_append(out, get_kind_name(side->kind, other->kind));
    } else if (test == TEST_LACKS_KEY) {
        buffer_append(out, is_healthy ? S("present") : S("missing"));
    } else if (test == TEST_PRESENT) {
        buffer_append(out, is_healthy ? S("absent") : S("present"));
    } else if (test == TEST_LENGTH && !is_healthy && side->values->integer == 0) {
        buffer_append(out, S("empty"));
    } else if (test == TEST_LENGTH || (test == TEST_NUMBER && is_healthy)) {
        buffer_append(out, test == TEST_LENGTH ? S("of length ") : S(""));
        for (size_t i = 0; i < (is_healthy ? side->value_count : 1); i++) {
            buffer_append(out, i ? S(" to ") : S(""));
            append_plain_value(out, &side->values[i]);
        }
    } else if (!is_healthy) {
        append_examples(out, side, MAX_EXAMPLE_COUNT - 1);
        buffer_append(out, side->value_count == MAX_EXAMPLE_COUNT ? S(" or others") : S(""));
    } else if (side->value_count > MAX_EXAMPLE_COUNT) {
        buffer_format(out, "one of %zu other values", side->value_count);
    } else {
        buffer_append(out, test == TEST_SHAPE ? S("like ") : S(""));
        buffer_append(out, side->value_count > 1 ? S("one of ") : S(""));
        append_examples(out, side, MAX_EXAMPLE_COUNT);
    }
}

static void append_proportion(Buffer *out, const DifferenceSide *side, const char *noun) {
    if (side->count < side->total || side->total > 2) {
        buffer_append(out, side->count < side->total ? S(" in ") : S(" in all "));
        append_count(out, (int64_t)side->count);
    } else {
        buffer_append(out, side->total == 1 ? S(" in the") : S(" in both"));
    }
    if (side->count < side->total) {
        buffer_append(out, S(" of "));
        append_count(out, (int64_t)side->total);
    }
    buffer_format(out, " %s%s", noun, side->total == 1 ? "" : "s");
}

void append_difference(Buffer *out, const InputDifference *difference) {
    append_side(out, difference, false);
    append_proportion(out, &difference->failing, "input");
    buffer_append(out, S("; "));
    append_side(out, difference, true);
    append_proportion(out, &difference->healthy, "healthy sample");
}

void append_annotation(Buffer *out, const Annotation *annotation) {
    static const char *const references[] = {
        [REFERENCE_VALUE] = "the message quotes this value",
        [REFERENCE_FIELD] = "the message names this field",
        [REFERENCE_MISSING_KEY] = "missing; the message names this key",
        [REFERENCE_OFFSET] = "the message points into this text"};
    const InputDifference *difference = annotation->difference;
    if (!difference) {
        buffer_append(out, make_slice(references[annotation->reference]));
        return;
    }
    if (difference->kind != DIFFERENCE_VALUE || difference->predicate.test == TEST_LENGTH) {
        append_side(out, difference, false);
        buffer_append(out, S("; "));
    }
    append_side(out, difference, true);
    buffer_append(out, S(" in "));
    append_count(out, (int64_t)difference->healthy.count);
    buffer_append(out, S(" healthy"));
}
