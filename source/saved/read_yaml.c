// YAML as gcloud prints it: one document, or a stream of them.
#include "base/number.h"
#include "base/parallel.h"
#include "decode/container/content.h"
#include "source/saved/reader.h"

#include <yaml.h>

// Parsing is most of the work, so the documents of a batch are parsed in parallel, in ranges.
constexpr size_t RANGE_DOCUMENT_COUNT = 32;
constexpr size_t MAX_RANGE_COUNT = 32;
constexpr size_t MAX_BATCH_BYTES = 2 * MIB;

typedef struct {
    size_t start, end; // in the batch's text
    size_t first_line;
    Value root;
    const char *problem; // nullptr if the document is valid
    size_t problem_line;
} YamlDocument;

typedef struct {
    Buffer text;
    VEC(YamlDocument) documents;
    Arena arenas[MAX_RANGE_COUNT];
} YamlBatch;

static bool is_saved_yaml(SavedReader *reader, Slice head) {
    static LazyRegex opening = {.source = "^\\s*(?:#.*\\n\\s*)*+(?:---|(?:- )?[a-z]\\w*:\\s)"};
    static LazyRegex known_key = {
        .source = "(?m)^(?:- |  )?(?:(?:logName|insertId|textPayload|jsonPayload|messageText):|"
                  "(?:currentState|type): ['\"]?JOB_(?:STATE|TYPE)_)"};
    return starts_as_text(head) && saved_find_regex(reader, &opening, head, nullptr) &&
           saved_find_regex(reader, &known_key, head, nullptr);
}

static Value convert_scalar(const yaml_event_t *event, Arena *arena) {
    Slice text = {(const char *)event->data.scalar.value, event->data.scalar.length};
    int64_t integer;
    if (event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE) {
        if (!text.size || slice_is_among(text, "null ~"))
            return value_make_null();
        if (slice_is_among(text, "true false"))
            return value_make_bool(*text.data == 't');
        if (parse_int64(text, &integer))
            return value_make_int(integer);
    }
    return value_make_string(arena_copy(arena, text));
}

// Pushes the nodes up to the end of the enclosing collection, or of the stream.
static bool push_nodes(yaml_parser_t *parser, ValueBuilder *builder, unsigned depth, bool is_map) {
    size_t start = builder_get_mark(builder);
    for (yaml_event_t event;
         builder_allows_depth(builder, depth) && yaml_parser_parse(parser, &event);) {
        yaml_event_type_t type = event.type;
        size_t mark = builder_get_mark(builder);
        Value value =
            type == YAML_SCALAR_EVENT ? convert_scalar(&event, builder->arena) : value_make_null();
        yaml_event_delete(&event);
        if (type == YAML_MAPPING_END_EVENT || type == YAML_SEQUENCE_END_EVENT ||
            type == YAML_STREAM_END_EVENT)
            return true;
        if (type == YAML_MAPPING_START_EVENT || type == YAML_SEQUENCE_START_EVENT) {
            bool opens_map = type == YAML_MAPPING_START_EVENT;
            if (!push_nodes(parser, builder, depth + 1, opens_map))
                return false;
            value =
                (opens_map ? builder_close_map : builder_close_list)(builder, mark, SHAPE_PLAIN);
        } else if (type != YAML_SCALAR_EVENT && type != YAML_ALIAS_EVENT) {
            continue;
        }
        if (is_map && (mark - start) % 2 == 0 && value.kind != VALUE_STRING)
            value = value_make_string(S("")); // JSON has only string keys
        if (!builder_push(builder, value))
            return false;
    }
    return false;
}

// libyaml cannot resume after an error, so each document gets a parser of its own.
static void parse_document(YamlDocument *document, Slice text, ValueBuilder *builder) {
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        exit_out_of_memory();
    yaml_parser_set_input_string(&parser, (const unsigned char *)text.data + document->start,
                                 document->end - document->start);
    builder_reset(builder);
    if (!push_nodes(&parser, builder, 0, false)) {
        document->problem = parser.problem ? parser.problem : builder->limit_error;
        document->problem_line = document->first_line + parser.problem_mark.line;
    } else if (builder->stack.count) {
        document->root = builder->stack.items[0];
    }
    yaml_parser_delete(&parser);
}

static void parse_range(void *context, size_t start, size_t end) {
    YamlBatch *batch = context;
    // A local copy, because the arenas of two threads share a cache line.
    Arena arena = batch->arenas[start / RANGE_DOCUMENT_COUNT];
    CLEANUP(builder_free) ValueBuilder builder = {.arena = &arena};
    arena_reset(&arena);
    for (size_t i = start; i < end; i++)
        parse_document(&batch->documents.items[i], buffer_view(&batch->text), &builder);
    batch->arenas[start / RANGE_DOCUMENT_COUNT] = arena;
}

static void add_document(SavedReader *reader, const YamlDocument *document) {
    const Value *root = &document->root;
    bool is_list = root->kind == VALUE_LIST;
    if (document->problem)
        saved_report_error(reader, ERROR_CORRUPT,
                           "the YAML is truncated or corrupt at line %zu: %s",
                           document->problem_line, document->problem);
    for (size_t i = 0; i < (is_list ? root->count : root->kind != VALUE_NULL); i++) {
        saved_reset_record(reader);
        if (!saved_add_record(reader, is_list ? &root->items[i] : root, (Slice){}))
            saved_report_error(reader, ERROR_CORRUPT,
                               "the YAML at line %zu is no log entry, message or job",
                               document->first_line);
    }
}

// Returns false if the document is the file's last.
static bool read_document(SavedReader *reader, YamlBatch *batch) {
    YamlDocument document = {.start = batch->text.size, .first_line = reader->line_number + 1};
    Slice line;
    bool has_line;
    while ((has_line = saved_read_line(reader, &line)) &&
           !(slice_starts_with(line, S("---")) && slice_trim(line).size == 3)) {
        buffer_append(&batch->text, line);
        buffer_push(&batch->text, '\n');
    }
    document.end = batch->text.size;
    VEC_PUSH(batch->documents, document);
    return has_line;
}

static void read_yaml(SavedReader *reader) {
    YamlBatch batch = {};
    for (bool has_more = true; has_more;) {
        batch.text.size = batch.documents.count = 0;
        while (has_more && batch.text.size < MAX_BATCH_BYTES &&
               batch.documents.count < MAX_RANGE_COUNT * RANGE_DOCUMENT_COUNT)
            has_more = read_document(reader, &batch);
        parallel_for(batch.documents.count, RANGE_DOCUMENT_COUNT, parse_range, &batch);
        for (size_t i = 0; i < batch.documents.count; i++)
            add_document(reader, &batch.documents.items[i]);
    }
    for (size_t i = 0; i < MAX_RANGE_COUNT; i++)
        arena_free(&batch.arenas[i]);
    VEC_FREE(batch.documents);
    buffer_free(&batch.text);
}

const SavedFormat saved_yaml_format = {is_saved_yaml, read_yaml};
