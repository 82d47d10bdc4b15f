#include "decode/container/input.h"

#include <inttypes.h>

// A compressed upload of a compressed file has two layers.
#define MAX_COMPRESSION_LAYERS 3
#define CHUNK_BYTES (64 * KIB)
#define LARGE_BUFFER_BYTES (768 * KIB)
// Without headers, this size can already hold millions of values.
constexpr size_t MAX_HEADERLESS_INFLATED_BYTES = 32 * MIB;

static void read_file_chunk(InputStream *input, size_t requested_size) {
    const ContainerFile *file = input->file;
    if (input->chunk.size == 0 &&
        (!file->read || !file->read(file->context, &input->chunk, input->failure) ||
         input->chunk.size == 0)) {
        input->ended = true;
        return;
    }
    Slice taken = slice_limit(input->chunk, MAX_OF(requested_size, CHUNK_BYTES));
    buffer_append(&input->buffer, taken);
    input->chunk = slice_skip(input->chunk, taken.size);
}

static void set_inflate_error(InputStream *input, const char *description) {
    input->ended = true;
    if (input->failure->kind == ERROR_NONE)
        error_set(input->failure, ERROR_CORRUPT, "its %s data %s at byte %" PRIu64,
                  get_compression_name(input->compression), description, input->compressed->offset);
}

// Appending to a compressed file, or composing objects, yields concatenated members.
static void start_member(InputStream *input) {
    InputStream *source = input->compressed;
    while (input_fill(source, 1) && source->window.data[0] == '\0')
        input_drop(source, 1);
    input_fill(source, COMPRESSION_MAGIC_BYTES);
    if (source->window.size == 0)
        input->ended = true;
    else if (detect_compression(source->window) == input->compression)
        input->inflater = inflater_new(input->compression);
    else
        set_inflate_error(input, "has trailing bytes");
}

bool input_is_past_ratio(const InputStream *input) {
    const InputStream *stored = input;
    while (stored->compressed)
        stored = stored->compressed;
    return input != stored &&
           (input->offset + input->window.size) / LIMIT_INFLATED_RATIO > stored->offset;
}

bool input_check_headerless_size(InputStream *input) {
    return input->offset < MAX_HEADERLESS_INFLATED_BYTES || !input_is_past_ratio(input) ||
           error_set(input->failure, ERROR_LIMIT,
                     "it inflates past the limit of %zu MiB and %d times its own size without an "
                     "element's header",
                     MAX_HEADERLESS_INFLATED_BYTES / MIB, LIMIT_INFLATED_RATIO);
}

static void check_inflated_size(InputStream *input) {
    if (input->offset + input->window.size <= LIMIT_INFLATED_BYTES || !input_is_past_ratio(input))
        return;
    input->ended = true;
    error_set(input->failure, ERROR_LIMIT,
              "it inflates past the limit of %zu MiB and %d times its own size",
              LIMIT_INFLATED_BYTES / MIB, LIMIT_INFLATED_RATIO);
}

static void inflate_chunk(InputStream *input) {
    if (!input->inflater) {
        start_member(input);
        return;
    }
    InputStream *source = input->compressed;
    input_fill(source, 1);
    Slice rest = source->window;
    size_t before = input->buffer.size;
    InflateStatus status = inflater_run(input->inflater, &rest, &input->buffer, CHUNK_BYTES);
    bool moved = input->buffer.size > before || rest.size < source->window.size;
    input_drop(source, source->window.size - rest.size);
    if (status == INFLATE_ENDED) {
        inflater_free(input->inflater);
        input->inflater = nullptr;
    } else if (status == INFLATE_CORRUPT || !moved) {
        set_inflate_error(input, status == INFLATE_CORRUPT ? "is corrupt" : "is truncated");
    }
    check_inflated_size(input);
}

static void convert_line_ends(InputStream *input, size_t from) {
    for (size_t i = from; i < input->buffer.size; i++)
        if (input->buffer.data[i] == '\r')
            input->buffer.data[i] = '\n';
}

void input_convert_line_ends(InputStream *input) {
    input->has_cr_lines = true;
    convert_line_ends(input, 0);
}

void input_omit_closing_fence(InputStream *input) {
    input->is_fenced = true;
    Slice text = slice_trim(input->window);
    if (input->ended && slice_strip_suffix(&text, S("```")))
        input->window = slice_from_range(input->window.data, slice_get_end(text));
}

bool input_fill(InputStream *input, size_t size) {
    if (input->window.size >= size || input->ended)
        return input->window.size >= size;
    if (size > MAX_UNRESERVED_BYTES)
        file_wait_for_memory(input->file);
    if (input->window.size)
        memmove(input->buffer.data, input->window.data, input->window.size);
    size_t kept = input->buffer.size = input->window.size;
    while (input->window.size < size && !input->ended) {
        // Each doubling would copy the buffer, so a file that is not small gets its space at once.
        if (input->buffer.size >= CHUNK_BYTES && input->buffer.capacity < LARGE_BUFFER_BYTES)
            buffer_reserve(&input->buffer, LARGE_BUFFER_BYTES);
        if (input->compressed)
            inflate_chunk(input);
        else
            read_file_chunk(input, size - input->window.size);
        input->window = buffer_view(&input->buffer);
    }
    if (input->has_cr_lines)
        convert_line_ends(input, kept);
    if (input->is_fenced)
        input_omit_closing_fence(input);
    return input->window.size >= size;
}

size_t input_fill_line(InputStream *input, size_t max_size) {
    size_t end;
    while ((end = slice_find(input->window, S("\n"))) == SLICE_NOT_FOUND && !input->ended &&
           input->window.size < max_size)
        input_fill(input, MIN_OF(2 * input->window.size + 1, max_size));
    return end;
}

void input_drop(InputStream *input, size_t size) {
    input->window = slice_skip(input->window, size);
    input->offset += size;
}

bool input_skip(InputStream *input, uint64_t size) {
    while (size && input_fill(input, 1)) {
        size_t step = (size_t)MIN_OF(size, input->window.size);
        input_drop(input, step);
        size -= step;
    }
    return size == 0;
}

// A length or a protobuf tag can match zlib's 2-byte header, so try to inflate the data.
static bool is_zlib_stream(InputStream *input) {
    input_fill(input, 4 * KIB);
    Slice head = slice_limit(input->window, 4 * KIB);
    CLEANUP(buffer_free) Buffer trial = {};
    Inflater *inflater = inflater_new(COMPRESSION_ZLIB);
    bool inflates = inflater_run(inflater, &head, &trial, 4 * KIB) != INFLATE_CORRUPT;
    inflater_free(inflater);
    return inflates;
}

static InputStream *input_new(InputStream settings) {
    InputStream *input = NEW(InputStream);
    *input = settings;
    input->window = S("");
    input->buffer.limit = LIMIT_DOCUMENT_BYTES + 2 * CHUNK_BYTES;
    return input;
}

InputStream *input_open(const ContainerFile *file, Error *failure) {
    InputStream *input =
        input_new((InputStream){.file = file, .chunk = file->content, .failure = failure});
    for (int layer = 0; layer < MAX_COMPRESSION_LAYERS; layer++) {
        input_fill(input, COMPRESSION_MAGIC_BYTES);
        Compression compression = detect_compression(input->window);
        if (compression == COMPRESSION_NONE ||
            (compression == COMPRESSION_ZLIB && !is_zlib_stream(input)))
            break;
        input = input_new((InputStream){
            .file = file, .compressed = input, .compression = compression, .failure = failure});
    }
    return input;
}

void input_close(InputStream *input) {
    if (input->compressed)
        input_close(input->compressed);
    inflater_free(input->inflater);
    buffer_free(&input->buffer);
    free(input);
}
