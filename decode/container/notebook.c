// The files of Interactive Beam's caches. A batch cache is bzip2 of base64 lines, each a windowed
// value. A streaming cache is percent-escaped lines, each a message of a recorded TestStream.
#include "base/base64.h"
#include "base/percent.h"
#include "decode/container/layout.h"
#include "decode/value/protobuf.h"

// FastPrimitivesCoder's type tag for bytes, then the tag of a header's or record's first field.
#define STREAMING_LINE_START "%03%0A"
enum { HEADER_TAG = 1, RECORD_EVENT = 1, EVENT_ELEMENTS = 3, ADDED_ELEMENT = 1, ELEMENT_BYTES = 1 };

typedef struct {
    FileReader *reader;
    RawSample sample;
    Buffer bytes;
    Arena arena;
} NotebookReader;

// Returns false at the end of the file. `line` is valid until the next call.
static bool read_line(NotebookReader *notebook, Slice *line, uint64_t *offset) {
    InputStream *input = notebook->reader->input;
    size_t end = input_fill_line(input, LIMIT_DOCUMENT_BYTES);
    *offset = input->offset;
    if (end == SLICE_NOT_FOUND && input->window.size >= LIMIT_DOCUMENT_BYTES)
        report_oversized_record(notebook->reader, *offset);
    else if (end == SLICE_NOT_FOUND && input->window.size)
        report_truncated_record(notebook->reader, *offset);
    if (end == SLICE_NOT_FOUND)
        return false;
    *line = slice_trim(slice_limit(input->window, end));
    input_drop(input, end + 1);
    return true;
}

static bool emit_element(NotebookReader *notebook, Slice element, uint64_t offset) {
    FileReader *reader = notebook->reader;
    if (!is_within_element_limit(reader, element, offset))
        return true;
    notebook->sample.element = element;
    reader->sample_count++;
    return reader_emit(reader, &notebook->sample);
}

static bool decode_batch_line(NotebookReader *notebook, Slice line) {
    notebook->bytes.size = 0;
    return base64_decode(&notebook->bytes, line) &&
           starts_with_coded_element(buffer_view(&notebook->bytes));
}

// Extracts KEY from KEY-00000-of-00001.
static Slice parse_cache_key(Slice name) {
    name = slice_skip(name, slice_find_last(name, S("/")) + 1);
    size_t dash = slice_find_last(slice_limit(name, slice_find_last(name, S("-of-"))), S("-"));
    return slice_contains(name, S("-of-")) ? slice_limit(name, dash) : name;
}

static bool is_batch_cache(NotebookReader *notebook) {
    const InputStream *input = notebook->reader->input;
    Slice name = notebook->reader->file->name;
    return input->compression == COMPRESSION_BZIP2 &&
           (name.size == 0 || slice_contains(name, S("-of-")) ||
            notebook->reader->attempt == ATTEMPT_ONLY) &&
           decode_batch_line(notebook, slice_limit(get_first_line(input->window), 64));
}

// Every record of every shard can exclude a coder, so a first attempt only collects exclusions.
static void test_records(NotebookReader *notebook, bool *ruled_out) {
    InputStream *input = notebook->reader->input;
    CLEANUP(builder_free) ValueBuilder builder = {.arena = &notebook->arena};
    bool is_first = notebook->reader->attempt == ATTEMPT_FIRST;
    for (size_t complete_size = 1; complete_size;) {
        input_fill(input,
                   is_first ? MAX_OF(HEAD_BYTES, 2 * input->window.size) : LIMIT_DOCUMENT_BYTES);
        complete_size = slice_find_last(input->window, S("\n")) + 1;
        for (Slice lines = slice_limit(input->window, complete_size), line;
             slice_read_line(&lines, &line);)
            if (decode_batch_line(notebook, line))
                coder_inference_test(&notebook->reader->cache->guesses,
                                     buffer_view(&notebook->bytes), &builder, ruled_out);
        if (!is_first)
            break;
        input_drop(input, complete_size);
        complete_size = !input->ended && input->window.size < LIMIT_DOCUMENT_BYTES / 2;
    }
}

static void choose_coder(NotebookReader *notebook, const bool *ruled_out) {
    CLEANUP(buffer_free) Buffer note = {};
    buffer_format(&note, "Notebook cache %.*s: ", SLICE_ARG(notebook->sample.pcollection));
    notebook->sample.hints.coder =
        coder_inference_choose(&notebook->reader->cache->guesses, ruled_out, &note);
    if (!notebook->reader->cache->hints.has_coder)
        report_note(notebook->reader, buffer_view(&note));
}

static FileStatus read_batch_cache(NotebookReader *notebook) {
    FileReader *reader = notebook->reader;
    reader->description = "a batch cache of Interactive Beam";
    ReadAttempt attempt = reader->attempt;
    notebook->sample.pcollection = parse_cache_key(reader->file->name);
    bool *ruled_out =
        must_zalloc(layout_cache_get_coders(reader->cache)->candidates.count, sizeof(bool));
    if (attempt != ATTEMPT_SECOND)
        test_records(notebook, ruled_out);
    layout_cache_merge_exclusions(reader->cache, notebook->sample.pcollection, ruled_out);
    if (attempt != ATTEMPT_FIRST)
        choose_coder(notebook, ruled_out);
    free(ruled_out);
    if (attempt == ATTEMPT_FIRST) {
        reader->failure.kind = ERROR_NONE;
        return FILE_UNDETERMINED;
    }
    Slice line;
    for (uint64_t offset; read_line(notebook, &line, &offset);) {
        if (decode_batch_line(notebook, line)) {
            if (!emit_element(notebook, buffer_view(&notebook->bytes), offset))
                break;
        } else if (line.size) {
            report_corrupt_record(reader, offset);
        }
    }
    return FILE_HAS_SAMPLES;
}

static bool emit_event_elements(NotebookReader *notebook, Slice record, uint64_t offset) {
    Slice added = proto_get_bytes(proto_get_bytes(record, RECORD_EVENT), EVENT_ELEMENTS), element;
    while (proto_read_bytes(&added, ADDED_ELEMENT, &element))
        if (!emit_element(notebook,
                          percent_decode(proto_get_bytes(element, ELEMENT_BYTES), &notebook->arena),
                          offset))
            return false;
    return true;
}

static FileStatus read_streaming_cache(NotebookReader *notebook) {
    FileReader *reader = notebook->reader;
    reader->description = "a streaming cache of Interactive Beam";
    Slice line;
    // The elements are pickled with their windows, or else are primitives.
    notebook->sample.hints.coder =
        layout_cache_get_coders(reader->cache)->candidates.items[0].coder;
    for (uint64_t offset; read_line(notebook, &line, &offset); arena_reset(&notebook->arena)) {
        Slice message = slice_skip(percent_decode(line, &notebook->arena), 1);
        if (line.size && (!slice_starts_with(line, S("%03")) || !proto_is_message(message)))
            report_corrupt_record(reader, offset);
        else if (!notebook->sample.pcollection.data)
            notebook->sample.pcollection =
                arena_copy(&reader->arena, proto_get_bytes(message, HEADER_TAG));
        else if (!emit_event_elements(notebook, message, offset))
            break;
    }
    return FILE_HAS_SAMPLES;
}

bool read_notebook(FileReader *reader, FileStatus *status) {
    NotebookReader notebook = {.reader = reader,
                               .sample = {.hints = {.form = STORED_CACHED, .sdk = SDK_PYTHON},
                                          .sampled_at = TIME_UNKNOWN}};
    bool is_streaming = slice_starts_with(reader->input->window, S(STREAMING_LINE_START));
    bool is_batch = is_batch_cache(&notebook);
    if (is_streaming || is_batch)
        *status = is_streaming ? read_streaming_cache(&notebook) : read_batch_cache(&notebook);
    buffer_free(&notebook.bytes);
    arena_free(&notebook.arena);
    return is_streaming || is_batch;
}
