// Reads a SampleDataResponse by Beam's published schema, at a third of the cost of inferring its
// layout. A file that deviates in any way is left to inference, which gives the same samples.
#include "decode/container/ambiguity.h"
#include "decode/container/emit_sample.h"
#include "decode/container/names.h"
#include "decode/value/protobuf.h"

// The whole file is validated before its first sample is emitted.
constexpr size_t MAX_FILE_BYTES = 2 * MIB;
constexpr size_t USUAL_SAMPLE_BYTES = 128;
constexpr uint64_t NANOS_PER_SECOND = 1'000'000'000;

typedef struct {
    Slice pcollection, element, failure;
    Micros time;
} PublishedSample;

typedef struct {
    const ContainerHints *hints;
    Arena *scratch;
    unsigned traits; // of the first elements
    VEC(PublishedSample) samples;
} PublishedResponse;

// These consume field `number` if it comes next.
[[gnu::always_inline]] static inline bool consume_integer(Slice *rest, unsigned number,
                                                          WireType type, uint64_t *integer) {
    if (rest->size == 0 || (unsigned char)rest->data[0] != (number << 3 | type))
        return false;
    Slice after = {rest->data + 1, rest->size - 1};
    if (!read_varint(&after, integer))
        return false;
    *rest = after;
    return true;
}

[[gnu::always_inline]] static inline bool consume_bytes(Slice *rest, unsigned number,
                                                        Slice *bytes) {
    Slice after = *rest;
    uint64_t size;
    if (!consume_integer(&after, number, WIRE_BYTES, &size) || !read_slice(&after, size, bytes))
        return false;
    *rest = after;
    return true;
}

static bool parse_timestamp(const ContainerHints *hints, Slice message, Micros *time) {
    uint64_t seconds = 0, nanos = 0;
    consume_integer(&message, 1, WIRE_VARINT, &seconds);
    consume_integer(&message, 2, WIRE_VARINT, &nanos);
    if (message.size || seconds > UINT32_MAX || nanos >= NANOS_PER_SECOND)
        return false;
    *time = (Micros)seconds * MICROS_PER_SECOND + (Micros)(nanos / 1000);
    return is_in_job_lifetime(hints, *time);
}

static bool parse_failure(Slice message, RawSample *sample) {
    return consume_bytes(&message, 1, &sample->instruction) &&
           consume_bytes(&message, 2, &sample->failed_transform) &&
           consume_bytes(&message, 3, &sample->error) && message.size == 0;
}

static bool is_published_failure(Slice message) {
    RawSample sample = {};
    return parse_failure(message, &sample) && is_instruction(sample.instruction) &&
           is_id_like(sample.failed_transform) &&
           match_error_text(sample.failed_transform) <= ERROR_CLASS &&
           match_error_text(sample.error) > ERROR_CLASS;
}

static bool add_sample(PublishedResponse *response, Slice pcollection, Slice message) {
    PublishedSample sample = {pcollection, .time = TIME_UNKNOWN};
    Slice timestamp;
    if (!consume_bytes(&message, 1, &sample.element) || sample.element.size == 0 ||
        has_failure_prefix(sample.element) ||
        (consume_bytes(&message, 2, &timestamp) &&
         !parse_timestamp(response->hints, timestamp, &sample.time)) ||
        (consume_bytes(&message, 3, &sample.failure) && !is_published_failure(sample.failure)))
        return false;
    if (response->samples.count < MAX_TESTED_ELEMENTS) {
        unsigned traits = get_element_traits(sample.element, response->scratch, nullptr);
        if (!traits)
            return false;
        response->traits |= traits;
    }
    VEC_PUSH(response->samples, sample);
    return message.size == 0;
}

static bool is_plain_id(const ContainerHints *hints, Slice id) {
    return is_id_like(id) &&
           (match_pcollection_id(hints, id) == ID_KNOWN || !parse_resource_id(hints, id).data);
}

static bool parse_response(PublishedResponse *response, Slice rest) {
    for (Slice entry; consume_bytes(&rest, 1, &entry);) {
        Slice id, list;
        if (!consume_bytes(&entry, 1, &id) || !consume_bytes(&entry, 2, &list) || entry.size ||
            !is_plain_id(response->hints, id))
            return false;
        for (Slice message; list.size;)
            if (!consume_bytes(&list, 1, &message) || !add_sample(response, id, message))
                return false;
    }
    return rest.size == 0 && response->samples.count;
}

// Files without element headers are recognised by their likeness to a cached layout.
static void cache_layout_once(FileReader *reader) {
    if (atomic_exchange(&reader->cache->has_published_layout, true))
        return;
    reader->layout = layout_detect(reader, HEAD_BYTES);
    if (reader->layout)
        layout_cache_add(reader->cache, &reader->layout->tree, reader->file->name);
}

bool read_published_response(FileReader *reader) {
    InputStream *input = reader->input;
    if (!starts_with_sample_response(input->window) || input_fill(input, MAX_FILE_BYTES))
        return false;
    CLEANUP(arena_free) Arena scratch = {};
    PublishedResponse response = {&reader->cache->hints, .scratch = &scratch};
    VEC_RESERVE(response.samples, input->window.size / USUAL_SAMPLE_BYTES);
    bool is_valid = parse_response(&response, input->window);
    if (is_valid)
        cache_layout_once(reader);
    ElementHints hints = make_element_hints(response.traits);
    for (size_t i = 0; is_valid && i < response.samples.count; i++) {
        const PublishedSample *parsed = &response.samples.items[i];
        RawSample sample = {.element = parsed->element,
                            .hints = hints,
                            .pcollection = parsed->pcollection,
                            .sampled_at = parsed->time};
        parse_failure(parsed->failure, &sample);
        reader->sample_count++;
        report_no_break_header(reader, sample.element);
        if (!reader_emit(reader, &sample)) {
            reader->failure.kind = ERROR_NONE;
            break;
        }
    }
    VEC_FREE(response.samples);
    return is_valid;
}
