// Each field is encoded as a byte-comparable key. Only KEY_BYTES of it are stored per sample; ties
// are broken by fetching the next bytes.
#include "query/sorter.h"

#include "base/number.h"
#include "decode/value/abbreviate.h"
#include "decode/value/field_path.h"
#include "store/record.h"

#include <assert.h>
#include <math.h>

#define KEY_BYTES 11 // holds any number or time
// Strings that are still tied after this many fetches compare equal.
#define MAX_FETCH_COUNT 64
#define CONTAINER_BYTES 256
#define INSERTION_SORT_THRESHOLD 24
// The approximate number of samples that one binary search of the sorted rows reads.
#define READS_PER_INSERTION 32

// Compared with memcmp.
typedef struct {
    uint8_t key[KEY_BYTES];
    uint8_t size;      // of the key; KEY_BYTES + 1 if it is truncated
    uint8_t number[4]; // big-endian
} SortEntry;

enum { RANK_NULL = 1, RANK_BOOLEAN, RANK_NUMBER, RANK_NAN, RANK_TEXT, RANK_CONTAINER };

struct Sorter {
    const Task *task;
    Arena arena;
    FieldPath path;
    RecordField field; // RECORD_FIELD_COUNT for store order
    const SampleNumbers *chunks;
    size_t chunk_count, sorted_count, count;

    // A snapshot, since the event loop keeps appending to the store.
    SampleStore store;
    const LogSnapshot *evidence;
    Sample *sample;
    const Segment *segment;
    Buffer text, first_text;
    atomic_size_t reads;
    SampleNumbers result;
};

static const void *copy_array(Arena *arena, const void *items, size_t size) {
    return arena_copy(arena, (Slice){items, size}).data;
}

Sorter *sorter_new(const LoadedJob *run, Slice path, const SampleNumbers *chunks,
                   size_t chunk_count, size_t sorted_count) {
    assert(sorted_count == 0 || sorted_count == chunks[0].count);
    Sorter *sorter = NEW(Sorter);
    Arena *arena = &sorter->arena;
    bool has_path = path.size && path_parse(arena_copy(arena, path), arena, &sorter->path);
    sorter->field = has_path ? record_find_field(sorter->path.root) : RECORD_FIELD_COUNT;
    sorter->chunks = copy_array(arena, chunks, chunk_count * sizeof *chunks);
    sorter->chunk_count = chunk_count;
    for (size_t i = 0; i < chunk_count; i++)
        sorter->count += chunks[i].count;
    sorter->sorted_count =
        (sorter->count - sorted_count) * READS_PER_INSERTION < sorted_count ? sorted_count : 0;

    SampleStore *store = &sorter->store;
    *store = *loaded_job_get_store(run);
    store->segments.items = (Segment **)copy_array(arena, store->segments.items,
                                                   store->segments.count * sizeof(Segment *));
    store->first_numbers.items = (SampleNumber *)copy_array(
        arena, store->first_numbers.items, store->first_numbers.count * sizeof(SampleNumber));
    sorter->evidence = log_snapshot_retain(loaded_job_get_logs(run));
    sorter->sample = sample_new(run);
    return sorter;
}

void sorter_free(Sorter *sorter) {
    if (!sorter)
        return;
    sample_free(sorter->sample);
    log_snapshot_release(sorter->evidence);
    buffer_free(&sorter->text);
    buffer_free(&sorter->first_text);
    VEC_FREE(sorter->result);
    arena_free(&sorter->arena);
    free(sorter);
}

static void write_big_endian(void *out, uint64_t number, size_t size) {
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)out)[i] = (uint8_t)(number >> 8 * (size - 1 - i));
}

// `excess` is the difference between an integer and its nearest double.
static void append_number_key(Buffer *out, double number, int64_t excess) {
    buffer_push(out, isnan(number) ? RANK_NAN : RANK_NUMBER);
    if (isnan(number))
        return;
    number += 0.0; // no negative zero
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    char *key = buffer_reserve(out, 10);
    write_big_endian(key, number < 0 ? ~bits : bits | UINT64_C(1) << 63, 8);
    write_big_endian(key + 8, (uint64_t)(excess + 0x8000), 2);
    out->size += 10;
}

static void append_integer_key(Buffer *out, int64_t integer) {
    double nearest = (double)integer;
    append_number_key(out, nearest,
                      nearest >= 0x1p63 ? integer - INT64_MAX - 1 : integer - (int64_t)nearest);
}

// Integers beyond int64 that round to the same double are ordered by their digits.
static void append_big_integer_key(Buffer *out, double nearest, Slice digits) {
    int sign = slice_strip_prefix(&digits, S("-")) ? -1 : 1;
    append_number_key(out, nearest, sign * 0x4000);
    write_big_endian(buffer_reserve(out, 4), sign > 0 ? digits.size : ~digits.size, 4);
    out->size += 4;
    for (size_t i = 0; i < digits.size; i++)
        buffer_push(out, (char)(sign * (digits.data[i] - '0' + 1)));
}

static void append_value_key(Buffer *out, const Value *value) {
    double number;
    if (value->kind == VALUE_NULL) {
        buffer_push(out, RANK_NULL);
    } else if (value->kind == VALUE_BOOL) {
        buffer_push(out, RANK_BOOLEAN);
        buffer_push(out, (char)value->boolean);
    } else if (value->kind == VALUE_INT) {
        append_integer_key(out, value->integer);
    } else if (value->kind == VALUE_FLOAT) {
        append_number_key(out, value->real, 0);
    } else if (value->kind == VALUE_BIG_INT && parse_double(value_get_chars(value), &number)) {
        append_big_integer_key(out, number, value_get_chars(value));
    } else if (get_field_type(value) == TYPE_DECIMAL &&
               parse_double(value_get_chars(value), &number)) {
        append_number_key(out, number, 0);
    } else if (value_has_chars(value) || value->kind == VALUE_TYPED) {
        buffer_push(out, RANK_TEXT);
        buffer_append(out, value_get_chars(value));
    } else {
        buffer_push(out, RANK_CONTAINER);
        append_brief_value(out, value, CONTAINER_BYTES);
    }
}

// Times are encoded numerically, not as the record's text.
static void append_sample_key(Buffer *out, const Sorter *sorter, Sample *sample) {
    if (sorter->field == RECORD_SAMPLED_AT) {
        append_integer_key(out, sample->sampled_at);
    } else if (sorter->field == RECORD_EVENT_TIME || sorter->field == RECORD_WINDOWS) {
        const Element *element = sample_get_element(sample);
        if (sorter->field == RECORD_EVENT_TIME && element->has_header)
            append_integer_key(out, element->time);
        else if (element->window_count && element->windows[0].kind != WINDOW_GLOBAL)
            append_integer_key(out, element->windows[0].start);
    } else {
        Value root = record_get_field(sample, sorter->field);
        const Value *value = path_find(&sorter->path, &root, &sample->builder);
        if (value)
            append_value_key(out, value);
    }
}

// The result is valid until the next call. `is_dense`: many samples of this segment will be read.
static Slice fetch_key(Sorter *sorter, SampleNumber number, bool is_dense) {
    const Segment *segment = sorter->segment;
    if (!segment || number - segment->first >= segment->count) {
        segment = sorter->segment = store_find_segment(&sorter->store, number);
        sample_enter_segment(sorter->sample, segment, sorter->evidence, is_dense);
    }
    sample_move_to_entry(sorter->sample, number - segment->first);
    sorter->text.size = 0;
    append_sample_key(&sorter->text, sorter, sorter->sample);
    atomic_fetch_add_explicit(&sorter->reads, 1, memory_order_relaxed);
    return buffer_view(&sorter->text);
}

static SampleNumber get_entry_number(const SortEntry *entry) {
    const uint8_t *bytes = entry->number;
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

static void sort_by_insertion(SortEntry *entries, size_t count) {
    for (size_t i = 1; i < count; i++) {
        SortEntry entry = entries[i];
        size_t at = i;
        for (; at > 0 && memcmp(&entries[at - 1], &entry, sizeof entry) > 0; at--)
            entries[at] = entries[at - 1];
        entries[at] = entry;
    }
}

// In-place radix sort. qsort would double the memory, and cannot be cancelled.
static void sort_entries(const Task *task, SortEntry *entries, size_t count, size_t byte) {
    if (count <= INSERTION_SORT_THRESHOLD || byte == sizeof(SortEntry)) {
        sort_by_insertion(entries, count);
        return;
    }
    uint32_t next[256], end[256] = {};
    for (size_t i = 0; i < count && !task_is_cancelled(task); i++)
        end[((const uint8_t *)&entries[i])[byte]]++;
    for (uint32_t digit = 0, total = 0; digit < 256; digit++) {
        next[digit] = total;
        end[digit] = total += end[digit];
    }
    for (size_t digit = 0; digit < 256; digit++)
        while (next[digit] < end[digit]) {
            if (task_is_cancelled(task))
                return;
            uint32_t from = next[digit];
            SortEntry entry = entries[from];
            uint32_t index = next[((const uint8_t *)&entry)[byte]]++;
            entries[from] = entries[index];
            entries[index] = entry;
        }
    for (size_t digit = 0, start = 0; digit < 256; start = end[digit++])
        sort_entries(task, entries + start, end[digit] - start, byte + 1);
}

// Fills each entry with its key from `offset` on. Returns the length of the keys' common prefix.
static size_t fetch_keys(Sorter *sorter, SortEntry *entries, size_t count, size_t offset) {
    size_t shared = 0;
    for (size_t i = 0; i < count && !task_is_cancelled(sorter->task); i++) {
        SampleNumber number = get_entry_number(&entries[i]);
        bool is_dense = i + 8 < count && get_entry_number(&entries[i + 8]) - number < 128;
        Slice key = slice_skip(fetch_key(sorter, number, is_dense), offset);
        memset(entries[i].key, 0, KEY_BYTES);
        memcpy(entries[i].key, key.data, MIN_OF(key.size, KEY_BYTES));
        entries[i].size = (uint8_t)MIN_OF(key.size, KEY_BYTES + 1);
        if (i == 0) {
            sorter->first_text.size = 0;
            buffer_append(&sorter->first_text, key);
            shared = key.size;
        }
        size_t same = 0;
        while (same < MIN_OF(shared, key.size) && key.data[same] == sorter->first_text.data[same])
            same++;
        shared = same;
    }
    return shared;
}

// `entries` must be in store order, with keys that are equal before `offset`.
static void sort_by_keys(Sorter *sorter, SortEntry *entries, size_t count, size_t offset,
                         int fetches) {
    size_t shared = fetch_keys(sorter, entries, count, offset);
    sort_entries(sorter->task, entries, count, 0);
    for (size_t start = 0, end; start < count && !task_is_cancelled(sorter->task); start = end) {
        for (end = start + 1;
             end < count && !memcmp(&entries[start], &entries[end], KEY_BYTES + 1);)
            end++;
        if (end - start > 1 && entries[start].size > KEY_BYTES && fetches < MAX_FETCH_COUNT)
            sort_by_keys(sorter, entries + start, end - start, offset + MAX_OF(shared, KEY_BYTES),
                         fetches + 1);
    }
}

// Returns the first index >= `low` among the sorted rows whose key is greater than that of
// `number`.
static size_t find_insertion_index(Sorter *sorter, SampleNumber number, size_t low) {
    sorter->first_text.size = 0;
    buffer_append(&sorter->first_text, fetch_key(sorter, number, false));
    for (size_t high = sorter->sorted_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        Slice key = fetch_key(sorter, sorter->chunks[0].items[middle], false);
        if (slice_compare(key, buffer_view(&sorter->first_text)) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void merge_with_sorted(Sorter *sorter, const SortEntry *entries, size_t count) {
    SampleNumbers *result = &sorter->result;
    VEC_RESERVE(*result, sorter->count);
    for (size_t i = 0, copied = 0; i <= count && !task_is_cancelled(sorter->task); i++) {
        size_t index = i < count
                           ? find_insertion_index(sorter, get_entry_number(&entries[i]), copied)
                           : sorter->sorted_count;
        while (copied < index)
            result->items[result->count++] = sorter->chunks[0].items[copied++];
        if (i < count)
            result->items[result->count++] = get_entry_number(&entries[i]);
    }
}

// Reuses the memory of `entries` for the result.
static void compact_to_numbers(Sorter *sorter, SortEntry *entries, size_t count) {
    for (size_t i = 0; i < count && !task_is_cancelled(sorter->task); i++) {
        SampleNumber number = get_entry_number(&entries[i]);
        memcpy((char *)entries + i * sizeof number, &number, sizeof number);
    }
    sorter->result =
        (SampleNumbers){must_realloc(entries, count * sizeof(SampleNumber)), count, count};
}

void sorter_run(Sorter *sorter, const Task *task) {
    sorter->task = task;
    SortEntry *entries = must_zalloc(sorter->count - sorter->sorted_count, sizeof *entries);
    size_t count = 0;
    bool is_ascending = true;
    for (size_t chunk = sorter->sorted_count > 0; chunk < sorter->chunk_count; chunk++)
        for (size_t i = 0; i < sorter->chunks[chunk].count && !task_is_cancelled(task); i++) {
            SampleNumber number = sorter->chunks[chunk].items[i];
            is_ascending &= count == 0 || get_entry_number(&entries[count - 1]) < number;
            write_big_endian(entries[count++].number, number, sizeof number);
        }
    if (!is_ascending)
        sort_entries(task, entries, count, KEY_BYTES + 1);
    if (sorter->field != RECORD_FIELD_COUNT)
        sort_by_keys(sorter, entries, count, 0, 1);
    if (sorter->sorted_count || count == 0) {
        merge_with_sorted(sorter, entries, count);
        free(entries);
    } else {
        compact_to_numbers(sorter, entries, count);
    }
}

int sorter_get_percent(const Sorter *sorter) {
    uint64_t reads = atomic_load_explicit(&sorter->reads, memory_order_relaxed);
    return (int)MIN_OF(100 * reads / (sorter->count + 1), 99);
}

SampleNumbers sorter_release_result(Sorter *sorter) {
    SampleNumbers result = sorter->result;
    sorter->result = (SampleNumbers){};
    return result;
}
