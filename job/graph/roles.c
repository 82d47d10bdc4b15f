#include "job/graph/roles.h"

// How many steps after an output are searched for the name of a dead-letter sink.
constexpr unsigned MAX_CONSUMER_DEPTH = 6;
constexpr size_t MAX_WORD_BYTES = 24;

static const char dead_letter_words[] = "dead deadletter deadletters dlq quarantine quarantined";
static const char error_words[] =
    "error errors errored err fail failed failure failures invalid bad badrecords badrows reject "
    "rejects rejected malformed corrupt corrupted unparsed unparsable unparseable exception "
    "exceptions poison failedrows";
// A step such as DropInvalid is on the main path.
static const char negating_words[] =
    "drop remove filter skip ignore exclude discard without no non not retry check detect";
static const char reducing_words[] =
    "group groupby groupbykey cogroupbykey cogbk gbk combine combiner count sum mean min max top "
    "latest sample distinct dedup dedupe deduplicate duplicates batch batches aggregate "
    "approximate buffer write sink";

// Splits at punctuation, at digits and at the capitals of CamelCase and HTTPError.
static bool has_word(Slice text, const char *words) {
    char word[MAX_WORD_BYTES];
    size_t size = 0;
    for (size_t i = 0; i <= text.size; i++) {
        bool is_in_word = i < text.size && is_letter(text.data[i]);
        bool starts_word =
            is_in_word && size && is_upper(text.data[i]) &&
            (!is_upper(text.data[i - 1]) || (i + 1 < text.size && text.data[i + 1] >= 'a'));
        if (!is_in_word || starts_word) {
            if (size && slice_is_among((Slice){word, size}, words))
                return true;
            size = 0;
        }
        if (is_in_word && size < MAX_WORD_BYTES)
            word[size++] = (char)(text.data[i] | 0x20);
    }
    return false;
}

// Whether the label is that of a part of one of Beam's own composites.
static bool is_library_label(Slice label) {
    return slice_starts_with(label, S("_")) || slice_contains(label, S("(_")) ||
           slice_is_among(label, "StreamingInserts StorageApiLoads BatchLoads PrepareWrite "
                                 "BigQueryBatchFileLoads WriteImpl SDFBoundedSourceReader "
                                 "PubsubUnboundedSink PubsubUnboundedSource ReshufflePerKey");
}

static bool is_only_child(const Graph *graph, const Step *step) {
    for (size_t i = step->parent->index + 1;
         i < graph->steps.count && step_is_within(graph->steps.items[i], step->parent); i++)
        if (!step_is_within(graph->steps.items[i], step))
            return false;
    return true;
}

// ParDo(Parse), ParMultiDo(Parse), Window.Assign, main.parseFn, or the Map inside MapElements.
static bool is_generated_label(Slice label) {
    return slice_contains(label, S("(")) || slice_contains(label, S(".")) ||
           slice_is_among(label, "Map FlatMap MapElements FlatMapElements MapWithFailures");
}

const Step *find_user_step(const Graph *graph, const Step *step) {
    for (const Step *inner = step; inner->parent; inner = inner->parent)
        if (is_library_label(inner->label))
            step = inner->parent;
    while (step->parent && is_generated_label(step->label) && is_only_child(graph, step))
        step = step->parent;
    return step;
}

bool step_reduces_by_design(const Step *step) {
    if (slice_equal(step->kind, S("GROUP_BY_KEY")))
        return true;
    // The author's own composite may hold any step, whatever its name.
    bool is_generated = true;
    for (; step; step = step->parent) {
        Slice label = step->label;
        bool is_wrapper = slice_contains(label, S("ExceptionHandling"));
        if ((is_library_label(label) && !is_wrapper) || slice_equal(label, S("WriteFiles")) ||
            (is_generated && has_word(label, reducing_words) && !has_word(label, "filter drop")))
            return true;
        is_generated &= is_generated_label(label);
    }
    return false;
}

// Java derives the id of an unnamed TupleTag from a class name and appends #N.
static bool has_error_tag(const PCollection *output) {
    return !slice_contains(output->tag, S("#")) &&
           (has_word(output->tag, error_words) || has_word(output->tag, dead_letter_words)) &&
           !has_word(output->tag, "no non not without");
}

static bool has_error_type(const PCollection *output) {
    const Coder *coder = coder_get_value_coder(output->coder);
    return coder && (has_word(coder->type_name, "failsafe bad error failure") ||
                     has_word(coder->name, "failsafe bad error failure"));
}

// Ignores the composites that also hold `origin`: their names do not distinguish its outputs.
static bool has_sink_name(const Step *step, const Step *origin, bool is_strict) {
    for (; step && !step_is_within(origin, step); step = step->parent)
        if (!is_library_label(step->label) && !has_word(step->label, negating_words) &&
            (has_word(step->label, dead_letter_words) ||
             (!is_strict && has_word(step->label, error_words))))
            return true;
    return false;
}

// Whether every path from `output` reaches a step with such a name before it branches.
static bool leads_to_sink_name(const PCollection *output, const Step *origin, bool is_strict,
                               unsigned depth) {
    for (size_t i = 0; i < output->consumers.count; i++) {
        const Step *consumer = output->consumers.items[i];
        if (!has_sink_name(consumer, origin, is_strict) &&
            (depth == MAX_CONSUMER_DEPTH || consumer->outputs.count != 1 ||
             !leads_to_sink_name(consumer->outputs.items[0], origin, is_strict, depth + 1)))
            return false;
    }
    return output->consumers.count > 0;
}

static bool has_error_consumers(const PCollection *output) {
    return leads_to_sink_name(output, output->producer, false, 0);
}

// A filter that selects failed elements from a PCollection that other steps read too.
static bool is_error_branch(const PCollection *output) {
    const Step *step = output->producer;
    if (step->inputs.count != 1 || !leads_to_sink_name(output, step, true, 0))
        return false;
    const PCollection *input = step->inputs.items[0];
    return input->consumers.count > 1 && output->element_count < input->element_count;
}

bool is_error_output(const PCollection *output) {
    // In order of reliability. The first test that separates the step's outputs decides.
    static bool (*const tests[])(const PCollection *) = {has_error_tag, has_error_consumers,
                                                         has_error_type};
    const Step *step = output->producer;
    if (!step || step->outputs.count == 1)
        return step && is_error_branch(output);
    for (size_t test = 0; test < COUNT_OF(tests); test++) {
        size_t match_count = 0;
        for (size_t i = 0; i < step->outputs.count; i++)
            match_count += tests[test](step->outputs.items[i]);
        if (match_count && match_count < step->outputs.count)
            return tests[test](output);
    }
    return false;
}

const Step *find_writing_step(const Graph *graph, const PCollection *output) {
    const Step *last = nullptr;
    for (size_t hop = 0; output && output->consumers.count && hop < graph->steps.count; hop++) {
        const Step *origin = output->producer;
        last = output->consumers.items[0];
        const Step *writer = nullptr;
        for (const Step *step = last; step && !step_is_within(origin, step); step = step->parent)
            if (has_word(step->label, "write publish save store sink insert"))
                writer = step;
        if (writer)
            return find_user_step(graph, writer);
        output = last && last->outputs.count ? last->outputs.items[0] : nullptr;
    }
    return last ? find_user_step(graph, last) : nullptr;
}
