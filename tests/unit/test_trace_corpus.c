// Error texts with known answers: the recordings' own, and those of a model-labelled corpus.
#include "decode/traces/trace.h"
#include "decode/value/json.h"
#include "tests/support/unit.h"

#define CORPUS "tests/fixtures/traces.jsonl"

typedef struct {
    Slice text, type, message, file, group;
    int64_t line;
} CorpusCase;

typedef VEC(CorpusCase) Cases;
typedef Slice TextTransform(Slice text, Arena *arena);

static Slice get_text(const Value *object, const char *key) {
    const Value *field = value_find(object, make_slice(key));
    return field && field->kind == VALUE_STRING ? value_get_chars(field) : S("");
}

static int64_t get_line(const Value *object) {
    const Value *line = value_find(object, S("line"));
    return line && line->kind == VALUE_INT ? line->integer : 0;
}

static Slice replace_text(Slice text, const char *const *pairs, Arena *arena) {
    Buffer out = {};
    while (text.size) {
        const char *const *pair = pairs;
        while (*pair && !slice_strip_prefix(&text, make_slice(*pair)))
            pair += 2;
        buffer_append(&out, *pair ? make_slice(pair[1]) : slice_limit(text, 1));
        text = slice_skip(text, *pair ? 0 : 1);
    }
    Slice result = arena_copy(arena, buffer_view(&out));
    buffer_free(&out);
    return result;
}

static Slice copy_unchanged(Slice text, Arena *arena) {
    return arena_copy(arena, text);
}

static Slice convert_to_crlf(Slice text, Arena *arena) {
    return replace_text(text, (const char *[]){"\n", "\r\n", nullptr}, arena);
}

static Slice escape_once(Slice text, Arena *arena) {
    return replace_text(
        text, (const char *[]){"\\", "\\\\", "\n", "\\n", "\t", "\\t", "\"", "\\\"", nullptr},
        arena);
}

static Slice escape_twice(Slice text, Arena *arena) {
    return escape_once(escape_once(text, arena), arena);
}

static Slice flatten_lines(Slice text, Arena *arena) {
    return replace_text(text, (const char *[]){"\n", " ", nullptr}, arena);
}

static Slice expand_tabs(Slice text, Arena *arena) {
    return replace_text(text, (const char *[]){"\t", "    ", nullptr}, arena);
}

static Slice wrap_in_job_message(Slice text, Arena *arena) {
    return arena_format(arena,
                        "Error message from worker: generic::unknown: %.*s\n\npassed through:\n"
                        "==>\n    dist_proc/dax/workflow/worker/fnapi_service.cc:631",
                        SLICE_ARG(text));
}

static void check_case(const CorpusCase *expected, const Trace *trace, Slice text, bool is_flat) {
    Slice message = get_first_line(trace->chain->message);
    const StackFrame *frame = trace->user_frame;
    bool message_fits = is_flat ? slice_starts_with(message, expected->message)
                                : slice_equal(message, expected->message);
    if (!slice_equal(trace->chain->type, expected->type) || !message_fits ||
        !slice_equal(frame ? frame->file : S(""), expected->file) ||
        (frame ? frame->line : 0) != expected->line)
        fail_msg("%.*s\ngave [%.*s] [%.*s] at line %d", SLICE_ARG(text),
                 SLICE_ARG(trace->chain->type), SLICE_ARG(message), frame ? (int)frame->line : 0);
}

static void check_cases(const Cases *cases) {
    static TextTransform *const mangles[] = {copy_unchanged, convert_to_crlf,     escape_once,
                                             escape_twice,   wrap_in_job_message, expand_tabs,
                                             flatten_lines};
    Arena arena = {};
    uint64_t *signatures = must_zalloc(cases->count + 1, sizeof *signatures);
    for (size_t i = 0; i < cases->count; i++) {
        const CorpusCase *expected = &cases->items[i];
        for (size_t way = 0; way < COUNT_OF(mangles); way++) {
            arena_reset(&arena);
            Slice text = mangles[way](expected->text, &arena);
            Trace trace = trace_parse(text, nullptr, &arena);
            check_case(expected, &trace, text, mangles[way] == flatten_lines);
            if (mangles[way] == copy_unchanged) {
                signatures[i] = trace_compute_signature(&trace);
                assert_false(trace.partial);
            } else if (slice_equal(get_first_line(trace.chain->message), expected->message)) {
                assert_true(signatures[i] == trace_compute_signature(&trace));
            }
        }
        for (size_t other = 0; other < i; other++)
            if ((signatures[i] == signatures[other]) !=
                slice_equal(expected->group, cases->items[other].group))
                fail_msg("%.*s against %.*s", SLICE_ARG(expected->group),
                         SLICE_ARG(cases->items[other].group));
    }
    free(signatures);
    arena_free(&arena);
}

static Cases load_recorded_cases(ValueBuilder *builder) {
    static const char *const fixtures[] = {"orders-failed", "buoys", "parcels", "meters"};
    Cases cases = {};
    Arena *arena = builder->arena;
    for (size_t i = 0; i < COUNT_OF(fixtures); i++) {
        Slice path = arena_format(arena, "tests/fixtures/%s/run.json", fixtures[i]);
        Value run;
        assert_true(
            json_parse(read_test_file(arena, path.data), JSON_PLAIN, builder, &run, nullptr));
        const Value *errors = value_find(&run, S("errors"));
        for (const Value *error = errors->items; error < errors->items + errors->count; error++) {
            CorpusCase found = {.text = get_text(error, "logged"),
                                .type = get_text(error, "type"),
                                .message = get_text(error, "root_message"),
                                .file = get_text(error, "file"),
                                .line = get_line(error)};
            found.group = arena_format(arena, "%.*s:%d", SLICE_ARG(found.type), (int)found.line);
            VEC_PUSH(cases, found);
            found.text = get_text(error, "returned");
            VEC_PUSH(cases, found);
        }
    }
    return cases;
}

TEST(recorded_traces_give_the_sdks_own_cause) {
    Arena arena = {};
    ValueBuilder builder = {.arena = &arena};
    Cases cases = load_recorded_cases(&builder);
    assert_true(cases.count > 60);
    check_cases(&cases);
    VEC_FREE(cases);
    builder_free(&builder);
    arena_free(&arena);
}

// Python's first line is the same for every error, and that of Go's returned errors is the plan's.
TEST(a_first_line_gives_the_cause_or_says_that_it_is_partial) {
    Arena arena = {};
    ValueBuilder builder = {.arena = &arena};
    Cases cases = load_recorded_cases(&builder);
    for (size_t i = 0; i < cases.count; i++) {
        CorpusCase expected = cases.items[i];
        Slice line = get_first_line(expected.text);
        Trace trace = trace_parse(line, nullptr, &arena);
        expected.file = S("");
        expected.line = 0;
        if (slice_contains(line, expected.message))
            check_case(&expected, &trace, line, false);
        else
            assert_true(trace.partial || trace.language == SDK_UNKNOWN);
    }
    VEC_FREE(cases);
    builder_free(&builder);
    arena_free(&arena);
}

TEST(a_cut_trace_never_gives_another_type) {
    Arena arena = {}, scratch = {};
    ValueBuilder builder = {.arena = &arena};
    Cases cases = load_recorded_cases(&builder);
    for (size_t i = 0; i < cases.count; i += 2) {
        const CorpusCase *expected = &cases.items[i];
        Slice rest = expected->text, line;
        while (slice_read_line(&rest, &line)) {
            arena_reset(&scratch);
            Trace trace = trace_parse(slice_from_range(expected->text.data, slice_get_end(line)),
                                      nullptr, &scratch);
            if (trace.chain->type.size)
                assert_slice_equal(trace.chain->type, arena_copy(&scratch, expected->type).data);
        }
    }
    VEC_FREE(cases);
    builder_free(&builder);
    arena_free(&scratch);
    arena_free(&arena);
}

TEST(the_corpus_gives_its_causes_frames_and_groups) {
    Arena arena = {};
    ValueBuilder builder = {.arena = &arena};
    Cases cases = {};
    for (Slice rest = read_test_file(&arena, CORPUS), line; slice_read_line(&rest, &line);) {
        Value item;
        assert_true(json_parse(line, JSON_PLAIN, &builder, &item, nullptr));
        const Value *frame = value_find(&item, S("user_frame"));
        VEC_PUSH(cases,
                 (CorpusCase){get_text(&item, "error"), get_text(&item, "root_type"),
                              get_first_line(get_text(&item, "root_message")),
                              get_text(frame, "file"), get_text(&item, "group"), get_line(frame)});
    }
    check_cases(&cases);
    VEC_FREE(cases);
    builder_free(&builder);
    arena_free(&arena);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(recorded_traces_give_the_sdks_own_cause),
        cmocka_unit_test(a_first_line_gives_the_cause_or_says_that_it_is_partial),
        cmocka_unit_test(a_cut_trace_never_gives_another_type),
        cmocka_unit_test(the_corpus_gives_its_causes_frames_and_groups),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
