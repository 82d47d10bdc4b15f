// Reads dfpeek's own JSON exports, whose records are emitted unparsed.
#include "base/json_grammar.h"
#include "decode/container/layout.h"

#define RECORD_KEYS                                                                                \
    "id job sdk step pcollection sampled_at value event_time event_time_limit windows pane "       \
    "exception source step_inferred"
// Unique to exports. At least one remains after a tool drops null keys.
#define DISTINCTIVE_KEYS "event_time_limit step_inferred"
constexpr size_t MIN_RECORD_KEYS = 3;
// The number of keys up to and including "value".
constexpr size_t MIN_TRUNCATED_RECORD_KEYS = 7;
// Precedes each record of `jq --seq`.
constexpr char RECORD_SEPARATOR = '\x1e';

typedef struct {
    size_t count;
    bool has_distinctive;
} RecordKeys;

// Sets `size` to the end of the object at the start of `text`, or of its corrupt part. `keys` may
// be nullptr.
static ParseStatus scan_record(Slice text, size_t *size, RecordKeys *keys) {
    size_t depth = 0;
    for (Slice rest = text; rest.size;) {
        char c = rest.data[0];
        JsonScalar key;
        if (c != '"') {
            rest = (Slice){rest.data + 1, rest.size - 1};
        } else if (json_read_string(&rest, false, &key) == PARSED_COMPLETE && keys && depth == 1 &&
                   json_consume_char(&(Slice){rest.data, rest.size}, ':')) {
            keys->count += equals_any_word(key.text, RECORD_KEYS);
            keys->has_distinctive |= equals_any_word(key.text, DISTINCTIVE_KEYS);
        }
        *size = text.size - rest.size;
        if (c == '\n' && slice_starts_with(rest, S("{\"")))
            return PARSED_CORRUPT;
        depth += c == '{' || c == '[';
        if ((c == '}' || c == ']') && --depth == 0)
            return PARSED_COMPLETE;
    }
    return PARSED_TRUNCATED;
}

static size_t measure_filler(Slice text) {
    size_t size = 0;
    while (size < text.size &&
           (is_space(text.data[size]) || text.data[size] == ',' || text.data[size] == '[' ||
            text.data[size] == ']' || text.data[size] == RECORD_SEPARATOR))
        size++;
    return size;
}

// Keys may be in any order, so a long value or trace may put the distinctive ones past the window.
static bool has_record_at(InputStream *input, size_t offset) {
    for (;;) {
        Slice text = slice_skip(input->window, offset);
        text = slice_skip(text, measure_filler(text));
        size_t size;
        RecordKeys keys = {};
        if (!slice_starts_with(text, S("{")))
            return false;
        ParseStatus parsed = scan_record(text, &size, &keys);
        if (keys.count < MIN_RECORD_KEYS || keys.has_distinctive)
            return keys.count >= MIN_RECORD_KEYS;
        if (parsed != PARSED_TRUNCATED || input->window.size >= LIMIT_DOCUMENT_BYTES)
            return false;
        if (input->ended)
            return keys.count >= MIN_TRUNCATED_RECORD_KEYS;
        input_fill(input, MIN_OF(4 * input->window.size, LIMIT_DOCUMENT_BYTES));
    }
}

// The size of the `{"KEY":` before an array, as Windows PowerShell wraps one; else 0.
static size_t measure_envelope(Slice head) {
    Slice rest = slice_trim(head);
    JsonContainer object;
    bool has_envelope = json_enter_container(&rest, &object) && object.is_object &&
                        json_next_member(&rest, false, &object) && slice_starts_with(rest, S("["));
    return has_envelope ? (size_t)(rest.data - head.data) : 0;
}

// Returns false when reading must stop.
static bool read_record(FileReader *reader) {
    InputStream *input = reader->input;
    size_t size = 0;
    ParseStatus parsed = PARSED_CORRUPT;
    if (input->window.data[0] != '{') {
        size = MIN_OF(slice_find(input->window, S("\n")), input->window.size);
    } else {
        while ((parsed = scan_record(input->window, &size, nullptr)) == PARSED_TRUNCATED &&
               !input->ended && input->window.size < LIMIT_DOCUMENT_BYTES)
            input_fill(input, MIN_OF(4 * input->window.size, LIMIT_DOCUMENT_BYTES));
    }
    if (parsed == PARSED_CORRUPT)
        report_corrupt_record(reader, input->offset);
    else if (parsed == PARSED_TRUNCATED)
        (input->ended ? report_truncated_record : report_oversized_record)(reader, input->offset);
    RawSample sample = {.element = slice_limit(input->window, size),
                        .hints.form = STORED_RECORD,
                        .sampled_at = TIME_UNKNOWN};
    input_drop(input, sample.element.size);
    reader->sample_count += parsed == PARSED_COMPLETE;
    return parsed == PARSED_COMPLETE ? reader_emit(reader, &sample) : parsed == PARSED_CORRUPT;
}

bool read_export(FileReader *reader) {
    InputStream *input = reader->input;
    size_t envelope_size = measure_envelope(input->window);
    if (envelope_size && !has_record_at(input, envelope_size))
        envelope_size = 0;
    // The first line may be a comment, or the end of a record; it is then reported as corrupt.
    if (!envelope_size && !has_record_at(input, 0) &&
        !has_record_at(input, slice_find(input->window, S("\n"))))
        return false;
    reader->description = "an export of dfpeek's own";
    input_drop(input, envelope_size);
    ptrdiff_t open_arrays = 0;
    while (input_fill(input, 1)) {
        size_t filler = measure_filler(input->window);
        for (size_t i = 0; i < filler; i++)
            open_arrays += (input->window.data[i] == '[') - (input->window.data[i] == ']');
        input_drop(input, filler);
        if (filler == 0 && envelope_size && open_arrays == 0)
            input_drop(input, MIN_OF(slice_find(input->window, S("[")), input->window.size));
        else if (filler == 0 && !read_record(reader))
            return true;
    }
    if (open_arrays > 0)
        report_truncated_record(reader, input->offset);
    return true;
}
