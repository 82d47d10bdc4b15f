#include "analysis/diagnosis/occurrences.h"

#include "base/hash.h"
#include "base/limits.h"
#include "base/number.h"
#include "store/record.h"

// About 170,000 occurrences; the rest go to a temporary file.
constexpr size_t MAX_RESIDENT_BYTES = 8 * MIB;

void occurrence_batch_free(OccurrenceBatch *batch) {
    VEC_FREE(batch->sites);
    VEC_FREE(batch->items);
    map_free(&batch->site_keys);
}

uint64_t compute_input_key(Sample *sample) {
    static const RecordField parts[] = {RECORD_VALUE, RECORD_EVENT_TIME, RECORD_WINDOWS,
                                        RECORD_PANE};
    if (sample->is_caught) {
        uint64_t hash;
        sample_get_payload(sample, &hash);
        return hash;
    }
    if (sample_get_stored_size(sample) >= 0)
        return sample_get_stored_hash(sample);
    CLEANUP(buffer_free) Buffer json = {};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        record_write_field(&json, sample, parts[i]);
    return hash_bytes(buffer_view(&json), 0);
}

uint64_t compute_instruction_key(Slice instruction, uint64_t signature) {
    return instruction.size ? hash_bytes(instruction, signature) : 0;
}

int64_t parse_transform_number(Slice id) {
    const Slice infix = S("-ptransform-");
    size_t index = slice_find_last(id, infix);
    int64_t number;
    return index != SLICE_NOT_FOUND && parse_int64(slice_skip(id, index + infix.size), &number)
               ? number
               : 0;
}

static size_t intern_site(OccurrenceBatch *batch, Sample *sample,
                          const SampleException *exception) {
    uint64_t key = hash_bytes(exception->step, exception->group + (uintptr_t)sample->pcollection);
    key = hash_bytes(sample_get_step(sample), key + sample->is_caught);
    bool added;
    size_t number = map_add(&batch->site_keys, AS_MAP_KEY(key), &added);
    Arena *arena = &batch->site_keys.keys;
    if (added)
        VEC_PUSH(
            batch->sites,
            (ExceptionSite){
                .group = exception->group,
                .signature = exception->signature ? exception->signature : exception->group,
                .step = arena_copy(arena, exception->step),
                .producer = arena_copy(arena, sample_get_step(sample)),
                .pcollection = sample->pcollection,
                .catching_step = sample->is_caught ? sample_get_catching_step(sample) : nullptr,
                .is_caught = sample->is_caught,
                .first_sample = sample->number,
                .transform_id_number = parse_transform_number(exception->transform)});
    return number;
}

uint64_t get_exception_fused_key(const SampleException *exception, Arena *arena) {
    bool was_exported = !exception->signature;
    if (!was_exported)
        return exception->fused;
    Trace trace = trace_parse(exception->trace, nullptr, arena);
    return compute_fused_key(&trace, exception->instruction);
}

void occurrence_batch_add_sample(OccurrenceBatch *batch, Sample *sample, const Query *query) {
    const SampleException *exception = sample_get_exception(sample);
    if (!exception)
        return;
    Occurrence occurrence = {
        .input = compute_input_key(sample),
        .message_hash = hash_bytes(exception->message, 0),
        .instruction = compute_instruction_key(exception->instruction, exception->signature),
        .fused = get_exception_fused_key(exception, &sample->arena),
        .time = sample->sampled_at,
        .number = sample->number,
        .site = intern_site(batch, sample, exception) & INT32_MAX,
        .matches_query = query_matches(query, sample),
    };
    VEC_PUSH(batch->items, occurrence);
}

static size_t import_site(OccurrenceLog *log, Slice key, ExceptionSite site, const Graph *graph) {
    bool added;
    size_t number = map_add(&log->site_keys, key, &added);
    if (added) {
        const Step *step = site.step.size ? graph_find_step(graph, site.step) : nullptr;
        site.graph_number = step ? step->index + 1 : 0;
        site.step = arena_copy(&log->site_keys.keys, site.step);
        site.producer = arena_copy(&log->site_keys.keys, site.producer);
        VEC_PUSH(log->list.sites, site);
    }
    return number;
}

void occurrence_log_append_batch(OccurrenceLog *log, OccurrenceBatch *batch, const Graph *graph) {
    if (!batch->items.count)
        return;
    AUTO_FREE size_t *numbers = must_alloc(batch->sites.count * sizeof *numbers);
    for (size_t i = 0; i < batch->sites.count; i++)
        numbers[i] =
            import_site(log, batch->site_keys.entries.items[i].key, batch->sites.items[i], graph);
    for (size_t i = 0; i < batch->items.count; i++)
        batch->items.items[i].site = numbers[batch->items.items[i].site] & INT32_MAX;
    if (!log->spill)
        log->spill = spill_file_new(MAX_RESIDENT_BYTES);
    Slice bytes = {(const char *)batch->items.items, batch->items.count * sizeof(Occurrence)};
    VEC_PUSH(log->list.chunks, spillable_buffer_new(log->spill, bytes));
    log->list.count += batch->items.count;
}

static CaughtCounts get_caught_counts(const ExceptionSite *site) {
    const Step *step = site->catching_step;
    CaughtCounts counts = {site->pcollection->element_count,
                           step && step->inputs.count ? step->inputs.items[0]->element_count : 0};
    return counts.letter_count > 0 && counts.input_count > 0 ? counts : (CaughtCounts){};
}

OccurrenceList occurrence_log_take_snapshot(const OccurrenceLog *log) {
    OccurrenceList list = {.count = log->list.count};
    for (size_t i = 0; i < log->list.sites.count; i++) {
        VEC_PUSH(list.sites, log->list.sites.items[i]);
        list.sites.items[i].caught_counts = get_caught_counts(&list.sites.items[i]);
    }
    for (size_t i = 0; i < log->list.chunks.count; i++)
        VEC_PUSH(list.chunks, log->list.chunks.items[i]);
    return list;
}

void occurrence_list_free(OccurrenceList *list) {
    VEC_FREE(list->sites);
    VEC_FREE(list->chunks);
}

void occurrence_log_free(OccurrenceLog *log) {
    for (size_t i = 0; i < log->list.chunks.count; i++)
        spillable_buffer_free(&log->list.chunks.items[i]);
    occurrence_list_free(&log->list);
    map_free(&log->site_keys);
    if (log->spill)
        spill_file_free(log->spill);
    *log = (OccurrenceLog){};
}

const Occurrence *occurrence_cursor_read_next(OccurrenceCursor *cursor) {
    if (!cursor->unread.size) {
        if (cursor->next_chunk == cursor->list->chunks.count || task_is_cancelled(cursor->task)) {
            buffer_free(&cursor->scratch);
            return nullptr;
        }
        const SpillableBuffer *chunk = &cursor->list->chunks.items[cursor->next_chunk++];
        cursor->unread = spillable_buffer_read(chunk, 0, chunk->size, &cursor->scratch);
    }
    const Occurrence *occurrence = (const void *)cursor->unread.data;
    cursor->unread = slice_skip(cursor->unread, sizeof *occurrence);
    return occurrence;
}
