// Any bytes as a sample file: what is found must not depend on the pieces in which they come.
#include "base/hash.h"
#include "decode/container/reader.h"
#include "decode/element_decoder.h"
#include "decode/value/json.h"
#include "tests/fuzz/fuzz.h"

typedef struct {
    Slice unread;
    size_t piece_size;
    uint64_t digest;
    Arena arena;
    ValueBuilder builder;
} ChunkedInput;

static bool on_read(void *context, Slice *bytes, Error *) {
    ChunkedInput *feed = context;
    *bytes = slice_limit(feed->unread, feed->piece_size);
    feed->unread = slice_skip(feed->unread, bytes->size);
    return true;
}

static bool on_sample(void *context, const RawSample *sample) {
    ChunkedInput *feed = context;
    const Slice parts[] = {sample->element,          sample->pcollection, sample->error,
                           sample->failed_transform, sample->instruction, sample->extra_fields};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        feed->digest = hash_bytes(parts[i], feed->digest + (uint64_t)sample->sampled_at);
    Value value;
    if (sample->extra_fields.data &&
        !json_parse(sample->extra_fields, JSON_PLAIN, &feed->builder, &value, nullptr) &&
        !feed->builder.limit_error)
        abort();
    builder_reset(&feed->builder);
    Element element;
    bool is_printed;
    if (sample->hints.form == STORED_CACHED)
        element_decode(sample->element, &sample->hints, &feed->builder, &element, &is_printed,
                       nullptr);
    builder_reset(&feed->builder);
    arena_reset(&feed->arena);
    return true;
}

static void on_problem(void *context, const Error *error) {
    (void)context, (void)error;
}

static void on_note(void *context, Slice text) {
    (void)context, (void)text;
}

static bool is_known_pcollection(const void *, Slice id) {
    return slice_equal(id, S("n2"));
}

// With no piece size, it inspects.
static uint64_t read_in_chunks(Slice bytes, Slice layout, size_t piece_size) {
    ContainerHints hints = {.knows_pcollection = is_known_pcollection,
                            .job_start_time = TIME_UNKNOWN,
                            .job_end_time = TIME_UNKNOWN,
                            .layout = layout};
    LayoutCache *layouts = layout_cache_new(&hints, nullptr);
    ChunkedInput feed = {bytes, piece_size ? piece_size : SIZE_MAX, .builder.arena = &feed.arena};
    ContainerFile file = {.name = layout.size ? layout : S("a/b1/c-1"),
                          .context = &feed,
                          .read = on_read,
                          .sample = on_sample,
                          .problem = on_problem,
                          .note = on_note,
                          .attempt = ATTEMPT_ONLY};
    Buffer report = {};
    if (layouts && piece_size)
        container_read(layouts, &file);
    else if (layouts)
        container_inspect(layouts, &file, bytes.size % 2, &report);
    buffer_free(&report);
    builder_free(&feed.builder);
    arena_free(&feed.arena);
    layout_cache_free(layouts);
    return feed.digest;
}

// An input that starts with "=" has a --layout, which is also its name, on its first line.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Slice bytes = {(const char *)data, size}, layout = {};
    if (slice_strip_prefix(&bytes, S("=")))
        slice_split(&bytes, '\n', &layout);
    uint64_t whole = read_in_chunks(bytes, layout, SIZE_MAX);
    // Damaged compression gives as much as was inflated before the damage showed.
    bool is_compressed = size && strchr("\x1f"
                                        "Bx=",
                                        (char)data[0]);
    if (read_in_chunks(bytes, layout, size % 2 ? 7 : 0) != whole && size % 2 && !is_compressed)
        abort();
    return 0;
}
