// The parts of a reproducer that Java and Python share.
#include "decode/traces/trace.h"
#include "decode/value/json.h"
#include "export/repro/repro.h"

#include "base/hash.h"
#include "base/number.h"

#include <inttypes.h>

// Bounds the search, because a coder may be recursive.
#define MAX_SEARCHED_CODERS 256

// Appends `before` and `text`, unless `text` is empty.
static void append_clause(Buffer *line, const char *before, Slice text) {
    if (text.size) {
        buffer_append(line, make_slice(before));
        buffer_append(line, text);
    }
}

static void end_line(Buffer *out, const char *start, Buffer *line) {
    if (line->size)
        append_comment(out, start, buffer_view(line));
    buffer_free(line);
}

void append_job_comment(Buffer *out, const ReproLanguage *language, const Reproducer *reproducer) {
    const Job *job = reproducer->job;
    Buffer line = {};
    append_clause(&line, "Job ", job->name);
    append_clause(&line, line.size ? ", " : "Job ", job->id);
    append_clause(&line, line.size ? ", Beam " : "Beam ", job->sdk_version);
    end_line(out, language->comment, &line);
    if (reproducer->features & (FEATURE_TEXT | MISSING_DECODING | MISSING_TAGS | MISSING_MESSAGE))
        append_comment(out, language->comment,
                       S("Some values could not be rebuilt. A NOTE stands above each of them."));
    if (reproducer->is_redacted)
        append_comment(out, language->comment,
                       S("NOTE: some fields are redacted. Put values of your own in their place."));
    if (reproducer->features & MISSING_TYPES)
        append_comment(out, language->comment,
                       S("NOTE: made from a JSON export, where tuples, sets, KVs and rows have "
                         "become lists and maps."));
}

void append_test_comment(Buffer *out, const ReproLanguage *language, const ReproTest *test) {
    const SampleException *exception = &test->exception;
    Buffer line = {};
    if (exception->step.size && !slice_equal(exception->step, test->step)) {
        append_clause(&line, "", test->step);
        buffer_append(&line, S(" only passed it on. Fill in the steps from there to this one:"));
        end_line(out, language->body_comment, &line);
    }
    buffer_append(&line, exception->step.size ? exception->step : test->step);
    if (test->failed)
        append_clause(&line, " raised ",
                      exception->type.size ? exception->type : S("an exception"));
    else
        buffer_append(&line, S(" did not fail on these inputs."));
    end_line(out, language->body_comment, &line);
    append_clause(&line, "  ", exception->message);
    end_line(out, language->body_comment, &line);
    append_clause(&line, "  at ", exception->file);
    if (line.size && exception->line)
        buffer_format(&line, ":%" PRId64, exception->line);
    append_clause(&line, line.size ? " in " : "  in ", exception->function);
    end_line(out, language->body_comment, &line);
    if (test->omitted_count)
        buffer_format(&line, "The limit left out %zu more of its inputs.", test->omitted_count);
    end_line(out, language->body_comment, &line);
}

// Reduces Parse/ParDo(ParseOrder) to the user's label, Parse.
static Slice strip_pardo_suffix(Slice step) {
    size_t at = MIN_OF(slice_find(step, S("/ParDo(")), slice_find(step, S("/ParMultiDo(")));
    return slice_limit(step, at);
}

void append_test_name(Buffer *out, const ReproLanguage *language, const ReproTest *test,
                      HashMap *taken) {
    size_t start = out->size;
    buffer_append(out, S("test"));
    append_words(out, strip_pardo_suffix(test->step), language->name_case);
    append_words(out, get_short_type_name(test->exception.type), language->name_case);
    size_t first = map_find(taken, slice_skip(buffer_view(out), start));
    // Only this suffix has a double underscore, so it cannot collide.
    if (first != MAP_ABSENT)
        buffer_format(out, "__%zu", taken->entries.count + 1);
    map_add(taken, slice_skip(buffer_view(out), start), nullptr);
}

static const struct {
    unsigned features;
    const char *text;
} input_notes[] = {
    {FEATURE_TEXT,
     "NOTE: what could not be rebuilt is embedded as text. Put the real value there."},
    {MISSING_DECODING, "NOTE: this could not be decoded in full, so it holds the bytes as stored."},
    {MISSING_TAGS,
     "NOTE: a CoGbkResult needs your TupleTags. Put CoGbkResult.of(...) for its lists."},
    {MISSING_MESSAGE, "NOTE: a protobuf message is not rebuilt. Build it from the content here."},
    {MISSING_WINDOW, "NOTE: its custom window could not be rebuilt, and is left out."},
    {MISSING_PANE, "NOTE: it came from a trigger's firing. Its pane is not set here."},
    {MISSING_QUOTES, "NOTE: types and item boundaries are inferred from unquoted text."},
};

// Appends `stored_text` as comment lines, each after a line feed.
static void append_stored_text(Buffer *out, const ReproLanguage *language, Slice stored_text) {
    constexpr size_t LINE_BYTES = 72;
    constexpr size_t MAX_LINE_COUNT = 40;
    CLEANUP(buffer_free) Buffer start = {};
    buffer_format(&start, "\n%*s%s  ", (int)language->input_indent, "", language->comment);
    for (size_t i = 0; stored_text.size && i <= MAX_LINE_COUNT; i++) {
        size_t size = MIN_OF(stored_text.size, LINE_BYTES);
        // Up to three more bytes complete a character.
        while (size < MIN_OF(stored_text.size, LINE_BYTES + 3) &&
               (stored_text.data[size] & 0xc0) == 0x80)
            size++;
        append_comment(out, buffer_get_text(&start),
                       i < MAX_LINE_COUNT ? slice_limit(stored_text, size)
                                          : S("(truncated; see dfpeek samples --with-text)"));
        out->size--;
        stored_text = slice_skip(stored_text, size);
    }
}

void add_inputs(Code *group, const ReproLanguage *language, const ReproTest *test, Arena *arena) {
    int indent = (int)language->input_indent;
    CLEANUP(buffer_free) Buffer text = {};
    for (size_t i = 0; i < test->inputs.count; i++, text.size = 0) {
        const ReproInput *input = test->inputs.items[i];
        char id[HASH_DIGITS];
        format_hash(input->sample_id, id);
        buffer_format(&text, "%s Sample %.*s", language->comment, HASH_DIGITS, id);
        if (input->sample_count > 1)
            buffer_format(&text, ", %s %zu times", test->failed ? "failed" : "seen",
                          input->sample_count);
        for (size_t note = 0; note < COUNT_OF(input_notes); note++)
            if (input->features & input_notes[note].features)
                buffer_format(&text, "\n%*s%s %s", indent, "", language->comment,
                              input_notes[note].text);
        if (input->stored_text.size)
            buffer_append(&text, S(" As stored:"));
        append_stored_text(&text, language, input->stored_text);
        buffer_format(&text, "\n%*s", indent, "");
        buffer_append(&text, input->code);
        code_add(group,
                 code_new_lines(arena, arena_copy(arena, buffer_view(&text)), input->weight));
    }
}

Slice format_fallback_text(Codegen *codegen, const Value *value) {
    codegen->features |= FEATURE_TEXT;
    if (value->kind == VALUE_TEXT || value->kind == VALUE_TYPED)
        return value_get_chars(value);
    Buffer json = {};
    json_write(&json, value);
    return arena_move(codegen->arena, &json);
}

Slice format_calendar_time(Arena *arena, Micros time) {
    int year = time_to_civil(time).year;
    if (year < 1 || year > 9999)
        return (Slice){};
    Buffer text = {};
    append_time(&text, time);
    return arena_move(arena, &text);
}

Code *make_window_calls(Codegen *codegen, const Element *element,
                        Code *(*make_time)(Codegen *, Micros)) {
    Code *calls = code_new_group(codegen->arena, S("["), S("]"));
    for (size_t i = 0; element->has_header && i < element->window_count; i++) {
        const Window *window = &element->windows[i];
        if (window->kind == WINDOW_CUSTOM)
            codegen->features |= MISSING_WINDOW;
        if (window->kind != WINDOW_INTERVAL)
            continue;
        codegen->features |= FEATURE_WINDOWS;
        Code *call = code_new_call(codegen->arena, "window", make_time(codegen, window->start));
        code_add(calls, code_add(call, make_time(codegen, window->end)));
    }
    return calls;
}

static bool search_coders(const Coder *coder, bool (*test)(const Coder *), size_t *searched) {
    for (size_t i = 0; coder && i < coder->component_count && ++*searched < MAX_SEARCHED_CODERS;
         i++)
        if (search_coders(coder->components[i], test, searched))
            return true;
    return coder && test(coder);
}

bool coder_contains(const Coder *coder, bool (*test)(const Coder *)) {
    return search_coders(coder, test, &(size_t){});
}

bool has_fired_pane(const Element *element) {
    const Pane *pane = &element->pane;
    return element->has_header && (pane->timing != TIMING_UNKNOWN || !pane->first || !pane->last);
}

bool has_event_time(const Element *element) {
    return element->has_header && element->time != EVENT_TIME_MIN && element->time != TIME_UNKNOWN;
}

Slice format_double(Arena *arena, double number) {
    Buffer text = {};
    append_double(&text, number);
    return arena_move(arena, &text);
}
