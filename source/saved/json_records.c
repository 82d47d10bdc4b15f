// Reads a run of JSON objects in blocks, on two threads: one reads and parses the next block while
// the other adds the records of the last.
#include "base/parallel.h"
#include "decode/value/json.h"
#include "source/saved/reader.h"

constexpr size_t MAX_BLOCK_BYTES = 512 * KIB;
// Blocks grow from this size, so that a corrupt record, which ends the run, wastes little work.
constexpr size_t MIN_BLOCK_BYTES = 4 * KIB;

typedef struct {
    Value value;
    Slice json;
} ParsedJsonRecord;

typedef struct {
    Buffer text; // a copy, because reading moves the input's window
    VEC(ParsedJsonRecord) records;
    Arena arena;
} JsonBlock;

typedef struct {
    SavedReader *reader;
    JsonBlock parsed, next;
    size_t block_size, unknown_count;
} JsonPipeline;

static bool is_record_separator(char c) {
    return is_space(c) || c == ',';
}

static void parse_block(InputStream *input, size_t size, JsonBlock *block) {
    input_fill(input, size);
    block->text.size = block->records.count = 0;
    buffer_append(&block->text, slice_limit(input->window, size));
    arena_reset(&block->arena);
    CLEANUP(builder_free) ValueBuilder builder = {.arena = &block->arena};
    for (Slice rest = buffer_view(&block->text);; builder_reset(&builder)) {
        const char *previous_end = rest.data;
        slice_consume_while(&rest, is_record_separator);
        const char *start = rest.data;
        Value value;
        if (!slice_starts_with(rest, S("{")) || !json_consume(&rest, JSON_PLAIN, &builder, &value))
            return;
        VEC_PUSH(block->records, (ParsedJsonRecord){value, slice_from_range(start, rest.data)});
        input_drop(input, (size_t)(rest.data - previous_end));
    }
}

static void run_stages(void *context, size_t start, size_t end) {
    JsonPipeline *pipeline = context;
    if (start == 0) {
        // A local copy keeps the two threads' writes on different cache lines.
        JsonBlock next = pipeline->next;
        parse_block(pipeline->reader->input, pipeline->block_size, &next);
        pipeline->next = next;
    }
    for (size_t i = 0; end == 2 && i < pipeline->parsed.records.count; i++) {
        const ParsedJsonRecord *record = &pipeline->parsed.records.items[i];
        saved_reset_record(pipeline->reader);
        if (!saved_add_record(pipeline->reader, &record->value, record->json))
            pipeline->unknown_count++;
    }
}

static void free_block(JsonBlock *block) {
    buffer_free(&block->text);
    VEC_FREE(block->records);
    arena_free(&block->arena);
}

size_t saved_read_json_records(SavedReader *reader) {
    JsonPipeline pipeline = {reader, .block_size = MIN_BLOCK_BYTES};
    do {
        // A small block is not worth a thread.
        parallel_for(2, pipeline.block_size < MAX_BLOCK_BYTES ? 2 : 1, run_stages, &pipeline);
        JsonBlock added = pipeline.parsed;
        pipeline.parsed = pipeline.next;
        pipeline.next = added;
        pipeline.block_size = MIN_OF(2 * pipeline.block_size, MAX_BLOCK_BYTES);
    } while (pipeline.parsed.records.count);
    free_block(&pipeline.parsed);
    free_block(&pipeline.next);
    return pipeline.unknown_count;
}
