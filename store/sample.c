#include "store/sample.h"

#include "base/hash.h"
#include "decode/dead_letter.h"
#include "decode/element_decoder.h"
#include "decode/value/json.h"
#include "job/secrets/masker.h"
#include "store/load/record_read.h"
#include "store/loaded_job_internal.h"
#include "store/redact/sample.h"

#include <assert.h>

// The search for the runner's length prefixes among the elements of one origin in a segment.
typedef struct {
    const Coder *coder;
    PrefixSet prefixes; // those that fit all elements before `next_entry`
    uint32_t next_entry;
} PrefixSearch;

typedef struct SampleState {
    const Segment *segment;
    const SampleEntry *entry;
    const SampleOrigin *origin;
    const LogSnapshot *logs;
    bool reads_all;
    const char *segment_bytes; // set once the whole segment is in memory
    Buffer scratch;
    VEC(PrefixSearch) searches; // one per origin of the segment, added on demand
    SampleNumber
        searched_segment; // number of the first sample of the segment that `searches` is for

    // Cached until the cursor moves.
    bool has_bytes, has_element, has_exception, is_printed, has_error;
    Slice bytes;
    StoredRecord record; // its element and exception are used for non-exported samples too
    Error error;
    Value original, shown; // the complete value, before and after redaction
    DeadLetter letter;     // if the sample `is_caught`
    RedactedValues found;  // the values that --redact replaced
    Slice redacted_text;   // absent until it is first needed
} SampleState;

Sample *sample_new(const LoadedJob *run) {
    Sample *sample = NEW(Sample);
    sample->run = run;
    sample->builder.arena = &sample->arena;
    sample->state = NEW(SampleState);
    return sample;
}

void sample_free(Sample *sample) {
    if (!sample)
        return;
    buffer_free(&sample->state->scratch);
    VEC_FREE(sample->state->found.hidden);
    VEC_FREE(sample->state->searches);
    builder_free(&sample->builder);
    arena_free(&sample->arena);
    log_snapshot_release(sample->state->logs);
    free(sample->state);
    free(sample);
}

void sample_enter_segment(Sample *sample, const Segment *segment, const LogSnapshot *logs,
                          bool reads_all) {
    SampleState *state = sample->state;
    if (state->segment != segment || state->searched_segment != segment->first)
        state->searches.count = 0;
    state->segment = segment;
    state->searched_segment = segment->first;
    logs = log_snapshot_retain(logs ? logs : sample->run->empty_logs);
    log_snapshot_release(state->logs);
    state->logs = logs;
    state->reads_all = reads_all;
    state->segment_bytes = segment->bytes.resident;
    sample->source = segment->file->url;
}

static const SampleDetail *get_detail(const SampleState *state) {
    static const SampleDetail none = {};
    return state->entry->detail ? &state->segment->details[state->entry->detail - 1] : &none;
}

void sample_move_to_entry(Sample *sample, uint32_t entry) {
    SampleState *state = sample->state;
    state->entry = &state->segment->entries[entry];
    state->origin = &state->segment->origins[state->entry->origin];
    state->has_bytes = state->has_element = state->has_exception = state->has_error = false;
    sample->number = state->segment->first + entry;
    sample->pcollection = state->origin->pcollection;
    sample->sampled_at = state->entry->sampled_at;
    sample->failed = get_detail(state)->failed;
    sample->is_caught = false;
    arena_reset(&sample->arena);
    builder_reset(&sample->builder);
}

static int compare_indexes(const void *offset, const void *index) {
    return ORDER_OF(*(const uint32_t *)offset, *(const uint16_t *)index);
}

bool sample_move_to_number(Sample *sample, SampleNumber number) {
    const Segment *segment = sample->state->segment;
    uint32_t entry = number - segment->first;
    if (segment->indexes) {
        const uint16_t *index =
            bsearch(&entry, segment->indexes, segment->count, sizeof *index, compare_indexes);
        if (!index)
            return false;
        entry = (uint32_t)(index - segment->indexes);
    }
    sample_move_to_entry(sample, entry);
    sample->number = number;
    return true;
}

void sample_seek(Sample *sample, SampleNumber number) {
    const Segment *segment = store_find_segment(&sample->run->load.store, number);
    sample_enter_segment(sample, segment, sample->run->logs, false);
    [[maybe_unused]] bool is_stored = sample_move_to_number(sample, number);
    assert(is_stored);
}

Slice sample_get_segment_bytes(Sample *sample) {
    SampleState *state = sample->state;
    const SpillableBuffer *buffer = &state->segment->bytes;
    if (!state->segment_bytes)
        state->segment_bytes = spillable_buffer_read(buffer, 0, buffer->size, &state->scratch).data;
    return (Slice){state->segment_bytes, buffer->size};
}

static Slice read_range(Sample *sample, SegmentRange range) {
    SampleState *state = sample->state;
    if (range.offset == 0)
        return (Slice){};
    if (state->segment_bytes || state->reads_all)
        return (Slice){sample_get_segment_bytes(sample).data + range.offset, range.size};
    return arena_copy(&sample->arena, spillable_buffer_read(&state->segment->bytes, range.offset,
                                                            range.size, &state->scratch));
}

static Slice get_element_bytes(Sample *sample) {
    SampleState *state = sample->state;
    if (!state->has_bytes)
        state->bytes = read_range(sample, state->entry->element);
    state->has_bytes = true;
    return state->bytes;
}

static ElementHints get_hints(const Sample *sample) {
    ElementHints hints = sample->state->origin->hints;
    const PCollection *inferred = atomic_load(&sample->pcollection->inferred);
    if (sample->run->coder)
        hints.coder = sample->run->coder;
    else if (!hints.coder)
        hints.coder = inferred ? inferred->coder : sample->pcollection->coder;
    if (hints.sdk == SDK_UNKNOWN)
        hints.sdk = sample->run->load.job.sdk;
    return hints;
}

const Coder *sample_get_coder(const Sample *sample) {
    const Coder *coder = get_hints(sample).coder;
    return sample->is_caught ? dead_letter_get_payload_coder(&sample->state->letter, coder) : coder;
}

bool sample_is_exported(const Sample *sample) {
    return sample->state->origin->hints.form == STORED_RECORD;
}

// A runner gives a whole PCollection the same length prefixes, so an element that fits only some
// rules out the others. Examines up to `element_count` further elements of the sample's origin.
static void narrow_prefixes(Sample *sample, PrefixSearch *search, size_t element_count) {
    const Segment *segment = sample->state->segment;
    while (element_count && search->next_entry < segment->count &&
           search->prefixes & (search->prefixes - 1)) {
        const SampleEntry *entry = &segment->entries[search->next_entry++];
        if (entry->origin != sample->state->entry->origin)
            continue;
        element_count--;
        PrefixSet fitting = coder_filter_prefixes(
            search->coder, search->prefixes, read_range(sample, entry->element), &sample->builder);
        search->prefixes = fitting ? fitting : search->prefixes;
    }
}

// Whether the element must be decoded again, under the prefixes that `search` now has.
static bool update_prefix_search(Sample *sample, const Coder *coder, PrefixSearch *search) {
    constexpr size_t INITIAL_ELEMENT_COUNT = 8;
    PrefixSet before = search->prefixes;
    if (search->coder != coder) {
        PrefixSet known = sample->state->origin->hints.prefixes; // set in an excerpt
        *search = (PrefixSearch){coder, known ? known : coder_list_prefixes(coder), 0};
        narrow_prefixes(sample, search, INITIAL_ELEMENT_COUNT);
        return true;
    }
    if (sample->state->record.element.is_ambiguous)
        narrow_prefixes(sample, search, SIZE_MAX);
    return search->prefixes != before;
}

static bool decode_stored(Sample *sample, Slice bytes) {
    SampleState *state = sample->state;
    Element *element = &state->record.element;
    while (state->searches.count <= state->entry->origin)
        VEC_PUSH(state->searches, (PrefixSearch){});
    PrefixSearch *search = &state->searches.items[state->entry->origin];
    ElementHints hints = get_hints(sample);
    hints.prefixes = search->coder == hints.coder ? search->prefixes : 0;
    bool decoded =
        element_decode(bytes, &hints, &sample->builder, element, &state->is_printed, &state->error);
    if (element->depends_on_prefix && update_prefix_search(sample, hints.coder, search)) {
        builder_reset(&sample->builder);
        return decode_stored(sample, bytes);
    }
    if (element->sdk == SDK_UNKNOWN)
        element->sdk = hints.sdk;
    return decoded;
}

static Slice get_unredacted_text(Sample *sample) {
    return sample_is_exported(sample) ? sample->state->record.text : get_element_bytes(sample);
}

static void redact_sample(Sample *sample) {
    SampleState *state = sample->state;
    state->found.hidden.count = 0;
    state->found.withheld = nullptr;
    builder_reset(&sample->builder);
    state->redacted_text = (Slice){};
    redact_element(sample->run->redaction, &state->record.element, !state->has_error,
                   &sample->builder, &state->found);
}

// Coder bytes are never shown.
static Slice get_redacted_text(Sample *sample) {
    SampleState *state = sample->state;
    if (state->is_printed && !state->redacted_text.data) {
        Element element = state->record.element;
        element.value = state->shown; // with its dead-letter envelope
        state->redacted_text =
            redact_printed_text(sample->run->redaction, &element, get_unredacted_text(sample),
                                &state->found, &sample->arena);
    }
    return state->redacted_text;
}

static void decode_element(Sample *sample) {
    SampleState *state = sample->state;
    StoredRecord *record = &state->record;
    Slice bytes = get_element_bytes(sample);
    state->has_element = true;
    if (sample_is_exported(sample)) {
        state->has_error = !record_read(bytes, &sample->builder, record, &state->error);
        state->is_printed = record->text_is_printed;
    } else {
        state->has_error = !decode_stored(sample, bytes);
    }
    state->original = record->element.value;
    if (sample->run->redaction)
        redact_sample(sample);
    state->shown = record->element.value;
    // Reset the value count, so that the element does not use up the caller's limit.
    builder_reset(&sample->builder);
    if (state->has_error)
        error_locate(&state->error, "%s: sample %u", sample->source, state->entry->position + 1);
}

const Element *sample_get_element(Sample *sample) {
    if (!sample->state->has_element)
        decode_element(sample);
    return &sample->state->record.element;
}

bool sample_infer_prefixes(Sample *sample, PrefixSet *prefixes) {
    const SampleState *state = sample->state;
    const Coder *coder = get_hints(sample).coder;
    PrefixSet fitting = coder && !sample_is_exported(sample) ? coder_list_prefixes(coder) : 0;
    if (!(fitting & (fitting - 1)) || sample_is_printed(sample))
        return true;
    const PrefixSearch *search = &state->searches.items[state->entry->origin];
    if (search->coder == coder)
        *prefixes = fitting = search->prefixes;
    return !(fitting & (fitting - 1));
}

// The parsed record of an exported sample; nullptr for any other sample.
static const StoredRecord *get_exported_record(Sample *sample) {
    if (!sample_is_exported(sample))
        return nullptr;
    const StoredRecord *record = &sample->state->record;
    sample_get_element(sample);
    return record;
}

uint64_t sample_get_id(Sample *sample) {
    const SampleState *state = sample->state;
    const StoredRecord *record = get_exported_record(sample);
    return record ? record->id
                  : hash_bytes(get_element_bytes(sample),
                               state->segment->file->name_hash + state->entry->position);
}

Slice sample_get_job(Sample *sample) {
    const StoredRecord *record = get_exported_record(sample);
    return record ? record->job : sample->run->load.job.id;
}

Sdk sample_get_sdk(Sample *sample) {
    return sample_get_element(sample)->sdk;
}

Slice sample_get_step(Sample *sample) {
    const StoredRecord *record = get_exported_record(sample);
    const Step *step = pcollection_get_step(sample->pcollection);
    return record ? record->step : step ? step->name : (Slice){};
}

bool sample_step_is_inferred(Sample *sample) {
    const StoredRecord *record = get_exported_record(sample);
    return record ? record->step_is_inferred
                  : atomic_load(&sample->pcollection->inferred) != nullptr;
}

Slice sample_get_source(Sample *sample) {
    const StoredRecord *record = get_exported_record(sample);
    return record ? record->source : make_slice(sample->source);
}

Slice sample_get_stored(Sample *sample) {
    if (sample_is_exported(sample) || sample->run->redaction)
        sample_get_element(sample);
    return sample->run->redaction ? get_redacted_text(sample) : get_unredacted_text(sample);
}

uint64_t sample_get_stored_hash(Sample *sample) {
    get_exported_record(sample);
    return hash_bytes(get_unredacted_text(sample), 0);
}

uint64_t sample_get_retry_key(Sample *sample) {
    if (!sample->failed || sample_get_stored_size(sample) < 0)
        return 0;
    const SampleException *exception = sample_get_exception(sample);
    uint64_t input = hash_number(sample_get_stored_hash(sample), (uintptr_t)sample->pcollection);
    return hash_bytes(exception->step, hash_bytes(exception->type, input));
}

int64_t sample_get_stored_size(Sample *sample) {
    const StoredRecord *record = get_exported_record(sample);
    return !record             ? sample->state->entry->element.size
           : record->text.data ? (int64_t)record->text.size
                               : -1;
}

size_t sample_get_read_size(const Sample *sample) {
    const SampleState *state = sample->state;
    const SampleDetail *detail = get_detail(state);
    // narrow_prefixes may decode other elements, which matters if the segment has a very large one.
    constexpr size_t MAX_USUAL_SEGMENT_BYTES = 512 * KIB;
    if (state->segment->bytes.size > MAX_USUAL_SEGMENT_BYTES)
        return state->segment->bytes.size;
    return (size_t)state->entry->element.size + detail->error.size + detail->unmapped.size;
}

bool sample_is_printed(Sample *sample) {
    sample_get_element(sample);
    return sample->state->is_printed;
}

const Error *sample_get_error(Sample *sample) {
    sample_get_element(sample);
    return sample_peek_error(sample);
}

const Error *sample_peek_error(const Sample *sample) {
    return sample->state->has_error ? &sample->state->error : nullptr;
}

static void redact_own_exception(Sample *sample) {
    SampleState *state = sample->state;
    if (!sample->run->redaction)
        return;
    ElementContext context = {&sample_get_element(sample)->value, &state->found};
    redact_exception(sample->run->redaction, &state->record.exception, &context, &sample->arena);
}

const SampleException *sample_get_exception(Sample *sample) {
    SampleState *state = sample->state;
    if (!sample->failed)
        return nullptr;
    if (!state->has_exception && !get_exported_record(sample)) {
        const SampleDetail *detail = get_detail(state);
        RawException raw = {read_range(sample, detail->error),
                            read_range(sample, detail->failed_transform),
                            read_range(sample, detail->instruction)};
        state->record.exception = log_snapshot_join_exception(state->logs, &raw, &sample->arena);
    }
    if (!state->has_exception)
        redact_own_exception(sample);
    state->has_exception = true;
    return &state->record.exception;
}

static bool parse_envelope(Sample *sample, DeadLetter *letter) {
    const SampleState *state = sample->state;
    return state->origin->may_hold_dead_letters && !sample_get_error(sample) &&
           dead_letter_parse(&state->original, state->origin->is_error_output, &sample->arena,
                             letter);
}

bool sample_open_dead_letter(Sample *sample) {
    SampleState *state = sample->state;
    if (sample->failed || !parse_envelope(sample, &state->letter) || !state->letter.error.size)
        return sample->is_caught;
    const Step *step = sample_get_catching_step(sample);
    Slice error = mask_text(sample->run->load.masker, state->letter.error, 0, &sample->arena);
    RawException raw = {error, step ? step->name : (Slice){}, {}};
    state->record.element.value =
        dead_letter_get_payload(&state->letter, &state->shown, &sample->builder);
    state->record.exception = log_snapshot_join_exception(state->logs, &raw, &sample->arena);
    redact_own_exception(sample);
    state->has_exception = sample->failed = sample->is_caught = true;
    return true;
}

const Step *sample_get_catching_step(const Sample *sample) {
    return sample->state->origin->catching_step;
}

Value sample_get_payload(Sample *sample, uint64_t *hash) {
    const SampleState *state = sample->state;
    sample_get_element(sample);
    Value original = state->original, shown = state->shown;
    DeadLetter letter;
    if (parse_envelope(sample, &letter)) {
        original = dead_letter_get_payload(&letter, &state->original, &sample->builder);
        shown = dead_letter_get_payload(&letter, &state->shown, &sample->builder);
    }
    CLEANUP(buffer_free) Buffer json = {};
    json_write(&json, &original);
    *hash = hash_bytes(buffer_view(&json), 0);
    return shown;
}

Slice sample_get_unmapped(Sample *sample) {
    return redact_unmapped_fields(sample->run->redaction,
                                  read_range(sample, get_detail(sample->state)->unmapped),
                                  &sample->builder);
}
