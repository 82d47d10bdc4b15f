// Groups an export's samples into tests, and calls the generator for their SDK.
#include "export/writer.h"
#include "analysis/diagnosis/occurrences.h"
#include "base/hash.h"
#include "decode/repr/printed.h"
#include "export/repro/repro.h"

enum {
    CODE,
    PRODUCER,
    STEP,
    FAILED_STEP,
    TYPE,
    MESSAGE,
    FILE_NAME,
    FUNCTION,
    STORED_TEXT,
    TEXT_COUNT
};

// A worker's result for one sample. Its texts follow it in the batch.
typedef struct {
    Sdk sdk;
    bool failed;
    unsigned features;
    size_t weight;
    uint64_t id, group;
    uint64_t failure; // the same for each step that Java files one failure under; else 0
    int64_t line, transform_number;
    size_t sizes[TEXT_COUNT];
} ReproSampleHeader;

typedef struct {
    ReproTest *test;
    ReproInput *input;
    uint64_t failure;
    size_t rank; // among the samples of its failure, the highest went into the step that failed
} ReproAttempt;

typedef struct {
    Arena arena;
    size_t limit;
    unsigned sdks; // a bit for each one seen
    HashMap tests, inputs;
    VEC(ReproAttempt) attempts;
    HashMap best_ranks; // by failure: its highest rank
    HashMap passed;     // failures, each with a step that its element came out of
    size_t written;
} ReproState;

static const ReproLanguage *get_language(Sdk sdk) {
    return sdk == SDK_PYTHON ? &python_language : sdk == SDK_JAVA ? &java_language : nullptr;
}

static void prepare_options(void *context, ExportOptions *options) {
    ReproState *state = context;
    bool has_ids = query_count_ids(options->scan.query) > 0;
    options->scan.only_failed |= !options->chosen && !has_ids;
    // A sample that is named by its id is replayed as it is, into the step that reads it.
    options->scan.opens_dead_letters = !has_ids;
    // It counts each test's inputs, which are known only at the end.
    state->limit = has_ids ? 0 : options->limit;
    options->limit = 0;
}

static bool is_unknown(const Coder *coder) {
    return coder->kind == CODER_UNKNOWN;
}

static bool is_protobuf(const Coder *coder) {
    return slice_is_among(coder->name, "proto");
}

static unsigned find_missing_data(Sample *sample) {
    if (sample_is_exported(sample))
        return MISSING_TYPES;
    if (sample_get_element(sample)->is_ambiguous)
        return MISSING_DECODING;
    const Coder *coder = coder_get_value_coder(sample_get_coder(sample));
    if (coder_contains(coder, is_protobuf))
        return MISSING_MESSAGE;
    if (sample_is_printed(sample) || sample->is_caught)
        return 0;
    return sample_get_error(sample) || !coder || coder_contains(coder, is_unknown)
               ? MISSING_DECODING
               : 0;
}

static void describe_exception(Sample *sample, ReproSampleHeader *written, Slice *texts) {
    const SampleException *exception = sample_get_exception(sample);
    const LogEntry *logged = exception->logged;
    texts[STEP] = exception->step;
    texts[FAILED_STEP] = logged && logged->trace->dofn.size ? logged->step : (Slice){};
    texts[TYPE] = exception->type;
    texts[MESSAGE] = exception->message;
    texts[FILE_NAME] = exception->file;
    texts[FUNCTION] = exception->function;
    written->line = exception->line;
    written->group = exception->group;
    written->failure = get_exception_fused_key(exception, &sample->arena);
    written->transform_number = parse_transform_number(exception->transform);
}

// The stored text without its header; empty if an export did not keep it.
static Slice get_value_text(Sample *sample) {
    Slice text = printed_strip_prefix(sample_get_stored(sample));
    if (text.size)
        printed_parse_header(text, &sample->arena, &(Element){}, &text);
    return text;
}

static void write_sample(Buffer *out, Sample *sample, const ExportOptions *) {
    ReproSampleHeader written = {
        .sdk = sample_get_sdk(sample), .failed = sample->failed, .id = sample_get_id(sample)};
    Slice texts[TEXT_COUNT] = {[PRODUCER] = sample_get_step(sample)};
    if (sample->failed)
        describe_exception(sample, &written, texts);
    const ReproLanguage *language = get_language(written.sdk);
    size_t start = out->size;
    buffer_repeat(out, 0, sizeof written);
    if (language) {
        Codegen codegen = {.arena = &sample->arena, .features = find_missing_data(sample)};
        const Code *code =
            language->element(&codegen, sample_get_element(sample), sample_get_coder(sample));
        code_write(out, code, &language->style, language->input_indent);
        written.features = codegen.features;
        if (sample_get_element(sample)->value_inferred) {
            written.features |= MISSING_QUOTES;
            texts[STORED_TEXT] = get_value_text(sample);
        }
        written.weight = code->weight;
    }
    written.sizes[CODE] = out->size - start - sizeof written;
    for (size_t i = CODE + 1; i < TEXT_COUNT; i++) {
        written.sizes[i] = texts[i].size;
        buffer_append(out, texts[i]);
    }
    memcpy(out->data + start, &written, sizeof written);
}

// Returns the name of the step that consumes `pcollection`.
static Slice get_consumer_name(const PCollection *pcollection, Arena *arena) {
    if (pcollection->consumers.count == 1)
        return pcollection->consumers.items[0]->name;
    return pcollection->name.size
               ? arena_format(arena, "The reader of %.*s", SLICE_ARG(pcollection->name))
               : S("The step");
}

static ReproTest *find_or_add_test(ReproState *state, const ReproSampleHeader *written,
                                   const Slice *texts, const PCollection *pcollection) {
    Arena *arena = &state->arena;
    uint64_t key = texts[STEP].size ? hash_bytes(texts[STEP], written->group)
                                    : hash_number(pcollection->index, written->group);
    ReproTest *test = map_get(&state->tests, AS_MAP_KEY(key));
    if (test)
        return test;
    test = ARENA_NEW(arena, ReproTest);
    *test = (ReproTest){.step = texts[STEP].size ? arena_copy(arena, texts[STEP])
                                                 : get_consumer_name(pcollection, arena),
                        .failed = written->failed,
                        .exception = {.step = arena_copy(arena, texts[FAILED_STEP]),
                                      .type = arena_copy(arena, texts[TYPE]),
                                      .message = arena_copy(arena, texts[MESSAGE]),
                                      .file = arena_copy(arena, texts[FILE_NAME]),
                                      .function = arena_copy(arena, texts[FUNCTION]),
                                      .line = written->line},
                        .number = state->tests.entries.count};
    map_put(&state->tests, AS_MAP_KEY(key), test);
    return test;
}

static ReproInput *find_or_add_input(ReproState *state, const ReproTest *test,
                                     const ReproSampleHeader *written, const Slice *texts) {
    Slice code = texts[CODE];
    uint64_t key = hash_bytes(code, test->number);
    ReproInput *input = map_get(&state->inputs, AS_MAP_KEY(key));
    if (input)
        return input;
    input = ARENA_NEW(&state->arena, ReproInput);
    *input = (ReproInput){.code = arena_copy(&state->arena, code),
                          .stored_text = arena_copy(&state->arena, texts[STORED_TEXT]),
                          .weight = written->weight,
                          .features = written->features,
                          .sample_id = written->id};
    map_put(&state->inputs, AS_MAP_KEY(key), input);
    return input;
}

// Prefers the failing step that the logs name, else the one furthest downstream by the graph or by
// Dataflow's numbering. 0 for an export, where each sample names its producer.
static size_t compute_rank(const ReproSampleHeader *written, const Slice *texts,
                           const PCollection *pcollection, const Graph *graph) {
    if (texts[FAILED_STEP].size && slice_equal(texts[STEP], texts[FAILED_STEP]))
        return SIZE_MAX;
    const PCollection *inferred = atomic_load(&pcollection->inferred);
    size_t index = (inferred ? inferred : pcollection)->index;
    return index < graph->described_pcollections ? index + 1 : (size_t)written->transform_number;
}

static void record_failure(ReproState *state, const ReproAttempt *attempt, Slice producer) {
    const size_t *best = map_get(&state->best_ranks, AS_MAP_KEY(attempt->failure));
    if (!best || *best < attempt->rank) {
        size_t *rank = ARENA_NEW(&state->arena, size_t);
        *rank = attempt->rank;
        map_put(&state->best_ranks, AS_MAP_KEY(attempt->failure), rank);
    }
    uint64_t edge_key = hash_bytes(producer, attempt->failure);
    map_add(&state->passed, AS_MAP_KEY(edge_key), nullptr);
}

// Whether the step only passed the element on to the one that failed.
static bool is_upstream(const ReproState *state, const ReproAttempt *attempt) {
    if (!attempt->failure)
        return false;
    const size_t *best = map_get(&state->best_ranks, AS_MAP_KEY(attempt->failure));
    uint64_t edge_key = hash_bytes(attempt->test->step, attempt->failure);
    return *best ? attempt->rank < *best
                 : map_find(&state->passed, AS_MAP_KEY(edge_key)) != MAP_ABSENT;
}

static bool put_samples(Export *export, void *context, const WrittenRows *rows, Error *) {
    ReproState *state = context;
    for (size_t i = 0; i < rows->count; i++) {
        Slice rest = get_written_row(rows, i), texts[TEXT_COUNT];
        ReproSampleHeader written;
        memcpy(&written, rest.data, sizeof written);
        rest = slice_skip(rest, sizeof written);
        for (size_t text = 0; text < TEXT_COUNT; text++) {
            texts[text] = slice_limit(rest, written.sizes[text]);
            rest = slice_skip(rest, written.sizes[text]);
        }
        const PCollection *pcollection = rows->rows[i].pcollection;
        ReproTest *test = find_or_add_test(state, &written, texts, pcollection);
        ReproAttempt attempt = {test, find_or_add_input(state, test, &written, texts),
                                written.failure,
                                compute_rank(&written, texts, pcollection,
                                             loaded_job_get_graph(export_get_job(export)))};
        if (attempt.failure)
            record_failure(state, &attempt,
                           slice_equal(texts[PRODUCER], test->step) ? S("") : texts[PRODUCER]);
        VEC_PUSH(state->attempts, attempt);
        state->sdks |= 1U << written.sdk;
    }
    return true;
}

static int compare_tests(const void *left, const void *right) {
    const ReproTest *a = *(ReproTest *const *)left, *b = *(ReproTest *const *)right;
    return a->sample_count != b->sample_count ? ORDER_OF(b->sample_count, a->sample_count)
                                              : ORDER_OF(a->number, b->number);
}

static void collect_tests(ReproState *state, Reproducer *reproducer) {
    for (size_t i = 0; i < state->attempts.count; i++) {
        const ReproAttempt *attempt = &state->attempts.items[i];
        ReproTest *test = attempt->test;
        if (is_upstream(state, attempt))
            continue;
        if (test->sample_count++ == 0)
            VEC_PUSH(reproducer->tests, test);
        if (attempt->input->sample_count++ > 0)
            continue;
        if (state->limit && test->inputs.count == state->limit) {
            test->omitted_count++;
            continue;
        }
        VEC_PUSH(test->inputs, attempt->input);
        reproducer->features |= attempt->input->features;
        state->written++;
    }
    VEC_SORT(reproducer->tests, compare_tests);
    for (size_t i = 0; i < reproducer->tests.count; i++)
        map_add(&reproducer->steps, reproducer->tests.items[i]->step, nullptr);
}

static const ReproLanguage *choose_language(Export *export, const ReproState *state, const Job *job,
                                            Error *error) {
    unsigned sdks = state->sdks;
    if (sdks == 1U << SDK_PYTHON || sdks == 1U << SDK_JAVA)
        return get_language((Sdk)__builtin_ctz(sdks));
    if (sdks == 1U << SDK_GO || (!sdks && job->sdk == SDK_GO)) {
        error_set(error, ERROR_FAILED,
                  "reproducers are for Python and Java, and this job is in Go");
        error_advise(error, "Go samples no exceptions; dfpeek diagnose shows those in its logs.");
    } else if (!sdks) {
        export_reject_selection(export);
        error_set(error, ERROR_FAILED,
                  "found no exception samples, so there is nothing to reproduce");
        error_advise(error, "dfpeek diagnose tells why a job failed. To replay another sample, "
                            "choose it with --id.");
    } else if (sdks == 1U << SDK_UNKNOWN) {
        error_set(error, ERROR_FAILED, "cannot determine which SDK wrote the samples");
        error_advise(error, "Open them by their job's id, or put its job.json beside them.");
    } else {
        export_reject_selection(export);
        error_set(error, ERROR_FAILED, "the samples are of several SDKs, and a reproducer has one");
        error_advise(error, "Choose those of one with --step, --where or --id.");
    }
    return nullptr;
}

static bool read_file_name(Reproducer *reproducer, const ReproLanguage *language, const char *path,
                           Error *error) {
    const char *slash = strrchr(path, '/');
    Slice name = make_slice(slash ? slash + 1 : path);
    if (path_is_compressed(path))
        name.size -= S(".gz").size;
    size_t dot = slice_find_last(name, S("."));
    reproducer->name = slice_limit(name, dot);
    reproducer->has_extension =
        slice_equal_nocase(slice_skip(name, dot), make_slice(language->extension));
    if (reproducer->has_extension || detect_format(path) != FORMAT_REPRO)
        return true;
    error_set(error, ERROR_USAGE, "these samples need a reproducer in %s", language->name);
    return error_advise(error, "End the file's name in %s.", language->extension);
}

static bool finish_reproducer(Export *export, void *context, Error *error) {
    ReproState *state = context;
    const LoadedJob *run = export_get_job(export);
    Reproducer reproducer = {.job = loaded_job_get_resource(run),
                             .is_redacted = loaded_job_get_options(run)->redact != nullptr,
                             .arena = &state->arena};
    const ReproLanguage *language = choose_language(export, state, reproducer.job, error);
    if (!language ||
        !read_file_name(&reproducer, language, export_get_options(export)->path, error))
        return false;
    collect_tests(state, &reproducer);
    CLEANUP(buffer_free) Buffer file = {};
    bool finished = language->write_file(&file, &reproducer, error) &&
                    export_emit(export, buffer_view(&file), error);
    for (size_t i = 0; i < reproducer.tests.count; i++)
        VEC_FREE(reproducer.tests.items[i]->inputs);
    VEC_FREE(reproducer.tests);
    map_free(&reproducer.steps);
    export_set_count(export, state->written);
    return finished;
}

static void free_state(void *context) {
    ReproState *state = context;
    map_free(&state->tests);
    map_free(&state->inputs);
    map_free(&state->best_ranks);
    map_free(&state->passed);
    VEC_FREE(state->attempts);
    arena_free(&state->arena);
}

const ExportWriter repro_writer = {.state_size = sizeof(ReproState),
                                   .prepare = prepare_options,
                                   .write = write_sample,
                                   .put = put_samples,
                                   .finish = finish_reproducer,
                                   .free = free_state};
