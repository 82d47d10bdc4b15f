#include "store/log_index/log_index.h"

#include "base/hash.h"
#include "base/id_map.h"
#include "base/parallel.h"
#include "job/api_json.h"
#include "job/logs/launcher.h"
#include "job/logs/log_lines.h"
#include "store/log_index/mask_records.h"

// Total size of the evictable chunks. The newest is kept regardless of its size.
constexpr size_t MAX_EVICTABLE_BYTES = 12 * MIB;
// The first entries of each signature are never evicted, so that a frequent bug cannot evict a rare
// one.
constexpr uint32_t MAX_PINNED_PER_SIGNATURE = 10;
constexpr size_t MAX_PINNED_BYTES = 8 * MIB;
// Far more than the overlap of two consecutive reads.
constexpr size_t MAX_RECENT_KEYS = 20000;
// How long a refresh may still continue the last entry of a stream.
constexpr Micros MAX_OPEN_AGE = MICROS_PER_MINUTE;
// The unit of parallel analysis.
constexpr size_t MAX_CHUNK_ENTRY_COUNT = 1024;
constexpr size_t ID_PREFETCH_DISTANCE = 8; // in records
constexpr size_t CACHE_LINE_BYTES = 64;
constexpr size_t MAX_PREFETCH_BYTES = 2 * KIB;

struct LogIndex {
    LogIndexOptions options;
    LogAnalysisContext context; // its job is valid only while a snapshot is created
    Arena arena;

    // Records whose analysis may still change, and which each snapshot analyzes again.
    LogBatch pending;
    size_t record_count;
    Micros newest_entry_time;
    IdMap recent_keys, older_keys; // of the records that were added
    IdMap repeat_counts; // content hash to count, for the current read's records without an id
    bool has_changed, has_unsealed_records, is_reading_finished, is_refresh;

    LogChunkList pinned, evictable;
    IdMap pinned_counts; // by signature
    size_t pinned_bytes;
    UnreadLogSpan evicted_span;
    bool has_evicted;

    VEC(UnreadLogSpan) unread_spans; // as the source last reported them
    Arena span_arena;
};

LogIndex *log_index_new(LogIndexOptions options) {
    LogIndex *index = NEW(LogIndex);
    index->options = options;
    index->context.masker = options.masker;
    index->newest_entry_time = TIME_UNKNOWN;
    Slice list = make_slice(options.user_code);
    Slice *prefixes = ARENA_ARRAY(&index->arena, Slice, list.size / 2 + 1);
    for (Slice prefix; slice_split(&list, ',', &prefix);)
        if (slice_trim(prefix).size)
            prefixes[index->context.user_code.count++] =
                arena_copy(&index->arena, slice_trim(prefix));
    index->context.user_code.prefixes = prefixes;
    return index;
}

void log_index_free(LogIndex *index) {
    for (size_t i = 0; i < index->pinned.count; i++)
        log_chunk_release(index->pinned.items[i]);
    for (size_t i = 0; i < index->evictable.count; i++)
        log_chunk_release(index->evictable.items[i]);
    VEC_FREE(index->pinned);
    VEC_FREE(index->evictable);
    log_batch_free(&index->pending);
    VEC_FREE(index->unread_spans);
    id_map_free(&index->recent_keys);
    id_map_free(&index->older_keys);
    id_map_free(&index->repeat_counts);
    id_map_free(&index->pinned_counts);
    arena_free(&index->span_arena);
    arena_free(&index->arena);
    free(index);
}

// Logging identifies an entry by its time and insertId. Without an id, equal entries are numbered.
static uint64_t compute_record_key(LogIndex *index, const LogRecord *record) {
    uint64_t key = hash_number((uint64_t)record->message.time, record->is_log_entry);
    if (record->id.size && record->is_log_entry)
        return hash_bytes(record->id, key);
    key = hash_bytes(record->message.text, hash_bytes(record->message.log, key));
    return hash_number(++*id_map_add(&index->repeat_counts, key), key);
}

// Numbers `record`. Returns false if the index already has it.
static bool register_record(LogIndex *index, LogRecord *record) {
    uint64_t key = compute_record_key(index, record);
    if ((*id_map_add(&index->recent_keys, key))++ || id_map_get(&index->older_keys, key))
        return false;
    if (record->is_log_entry)
        index->newest_entry_time = MAX_OF(index->newest_entry_time, record->message.time);
    record->number = index->record_count++;
    index->has_changed = index->has_unsealed_records = true;
    return true;
}

static void on_record(void *context, LogRecord *record) {
    LogIndex *index = context;
    if (register_record(index, record))
        log_batch_add(&index->pending, record);
}

static void on_unread_spans(void *context, const Value *list) {
    LogIndex *index = context;
    index->has_changed |= list->count || index->unread_spans.count;
    index->unread_spans.count = 0;
    arena_reset(&index->span_arena);
    for (size_t i = 0; i < list->count; i++)
        VEC_PUSH(index->unread_spans, unread_span_from_json(&list->items[i], &index->span_arena));
}

bool log_index_add_document(LogIndex *index, Slice document, Error *error) {
    size_t start = index->pending.records.count;
    bool is_valid = parse_log_document(
        document, &(LogDocumentEvents){index, on_record, on_unread_spans}, error);
    mask_log_records(index->options.masker, &index->pending, start);
    return is_valid;
}

void log_index_add_batch(LogIndex *index, LogBatch *batch) {
    LogRecordList *records = &batch->records, *pending = &index->pending.records;
    size_t start = pending->count, new_count = 0;
    for (size_t i = 0; i < records->count; i++) {
        if (i + ID_PREFETCH_DISTANCE < records->count)
            __builtin_prefetch(records->items[i + ID_PREFETCH_DISTANCE].id.data);
        if (register_record(index, &records->items[i]))
            records->items[new_count++] = records->items[i];
    }
    // The texts are not copied again, unless that frees most of them.
    bool keeps_arena = 2 * new_count > records->count;
    records->count = new_count;
    if (keeps_arena)
        arena_adopt(&index->pending.arena, &batch->arena);
    for (size_t i = 0; !keeps_arena && i < new_count; i++)
        log_record_copy_texts(&records->items[i], &index->pending.arena);
    if (start == 0) {
        VEC_FREE(*pending);
        *pending = *records;
        *records = (LogRecordList){};
    }
    for (size_t i = 0; i < records->count; i++)
        VEC_PUSH(*pending, records->items[i]);
    log_batch_free(batch);
    mask_log_records(index->options.masker, &index->pending, start);
}

void log_index_finish_reading(LogIndex *index, bool is_refresh) {
    index->has_changed |= index->has_unsealed_records;
    index->is_reading_finished = index->has_unsealed_records;
    index->has_unsealed_records = false;
    index->is_refresh = is_refresh;
    id_map_free(&index->repeat_counts);
    if (index->recent_keys.count > MAX_RECENT_KEYS) {
        id_map_free(&index->older_keys);
        index->older_keys = index->recent_keys;
        index->recent_keys = (IdMap){};
    }
}

bool log_index_has_changed(const LogIndex *index) {
    return index->has_changed;
}

static bool is_launcher_record(const LogRecord *record) {
    return slice_equal(record->message.log, S("launcher"));
}

// Moves the launcher's records from `records` to the result.
static LogRecordList extract_launcher_records(LogRecordList *records) {
    LogRecordList launcher = {};
    size_t kept = 0;
    for (size_t i = 0; i < records->count; i++) {
        if (is_launcher_record(&records->items[i]))
            VEC_PUSH(launcher, records->items[i]);
        else
            records->items[kept++] = records->items[i];
    }
    records->count = kept;
    return launcher;
}

static LogEntry *add_record(const LogIndex *index, LogChunk *chunk, LogRecord record) {
    return index->options.is_listing || classify_log_entry(&record.message)
               ? log_chunk_add_entry(chunk, &record, &index->context)
               : nullptr;
}

static void add_evictable_record(LogIndex *index, LogChunk *chunk, LogChunk *pinned,
                                 LogRecord record) {
    const LogEntry *logged = add_record(index, chunk, record);
    if (!logged || index->pinned_bytes + log_chunk_get_byte_count(pinned) > MAX_PINNED_BYTES)
        return;
    uint32_t *count = id_map_add(&index->pinned_counts, logged->signature);
    if (*count == MAX_PINNED_PER_SIGNATURE)
        return;
    ++*count;
    log_chunk_remove_last_entry(chunk);
    log_record_copy_texts(&record, log_chunk_get_arena(pinned));
    add_record(index, pinned, record);
}

static void evict_oldest_chunk(LogIndex *index) {
    LogChunk **chunks = index->evictable.items;
    UnreadLogSpan *span = &index->evicted_span;
    span->reason = UNREAD_EVICTED;
    size_t count;
    const LogEntry *entries = log_chunk_get_entries(chunks[0], &count);
    for (size_t i = 0; i < count; i++) {
        Micros time = entries[i].message.time;
        span->start = index->has_evicted ? MIN_OF(span->start, time) : time;
        span->end = index->has_evicted ? MAX_OF(span->end, time) : time;
        index->has_evicted = true;
    }
    log_chunk_release(chunks[0]);
    memmove(chunks, chunks + 1, --index->evictable.count * sizeof(LogChunk *));
}

static size_t count_evictable_bytes(const LogIndex *index) {
    size_t byte_count = 0;
    for (size_t i = 0; i < index->evictable.count; i++)
        byte_count += log_chunk_get_byte_count(index->evictable.items[i]);
    return byte_count;
}

static bool can_be_continued(const LogIndex *index, const LogRecord *record) {
    const JobMessage *message = &record->message;
    return record->is_stream_end && message->log.data && message->time != TIME_UNKNOWN &&
           index->newest_entry_time - message->time < MAX_OPEN_AGE;
}

// Returns false, and frees the chunk, if it has no entries.
static bool finish_chunk(const LogIndex *index, LogChunk *chunk) {
    size_t count;
    log_chunk_finish(chunk, index->options.redaction);
    log_chunk_get_entries(chunk, &count);
    if (!count)
        log_chunk_release(chunk);
    return count > 0;
}

static void add_refreshed_records(LogIndex *index, LogBatch *batch) {
    LogChunk *chunk = log_chunk_new(0), *pinned = log_chunk_new(0);
    arena_adopt(log_chunk_get_arena(chunk), &batch->arena);
    VEC_SORT(batch->records, compare_log_records);
    for (size_t i = 0; i < batch->records.count; i++)
        add_evictable_record(index, chunk, pinned, batch->records.items[i]);
    index->pinned_bytes += log_chunk_get_byte_count(pinned);
    if (finish_chunk(index, pinned))
        VEC_PUSH(index->pinned, pinned);
    if (finish_chunk(index, chunk))
        VEC_PUSH(index->evictable, chunk);
    while (index->evictable.count > 1 && count_evictable_bytes(index) > MAX_EVICTABLE_BYTES)
        evict_oldest_chunk(index);
}

typedef struct {
    const LogIndex *index;
    const LogRecord *records;
    LogChunk **chunks;
} ChunkAnalysis;

// The texts of a large log are no longer in the cache when they are analyzed.
static void prefetch_text(Slice text) {
    for (size_t i = 0; i < MIN_OF(text.size, MAX_PREFETCH_BYTES); i += CACHE_LINE_BYTES)
        __builtin_prefetch(text.data + i);
}

static void analyze_range(void *context, size_t start, size_t end) {
    const ChunkAnalysis *analysis = context;
    LogChunk *chunk = analysis->chunks[start / MAX_CHUNK_ENTRY_COUNT] = log_chunk_new(end - start);
    for (size_t i = start; i < end; i++) {
        if (i + 1 < end)
            prefetch_text(analysis->records[i + 1].message.text);
        add_record(analysis->index, chunk, analysis->records[i]);
    }
    log_chunk_finish(chunk, analysis->index->options.redaction);
}

// The first of the new chunks owns the texts of all, so they must be released together.
static void analyze_batch(const LogIndex *index, LogBatch *batch, LogChunkList *chunks) {
    size_t first = chunks->count, count = batch->records.count;
    VEC_RESERVE(*chunks, first + count / MAX_CHUNK_ENTRY_COUNT + 1);
    chunks->count += (count + MAX_CHUNK_ENTRY_COUNT - 1) / MAX_CHUNK_ENTRY_COUNT;
    parallel_for(count, MAX_CHUNK_ENTRY_COUNT, analyze_range,
                 &(ChunkAnalysis){index, batch->records.items, chunks->items + first});
    if (count)
        arena_adopt(log_chunk_get_arena(chunks->items[first]), &batch->arena);
}

// The launcher's log stays pending, because its meaning depends on how the launch ends.
static void seal_pending_records(LogIndex *index) {
    CLEANUP(log_batch_free) LogBatch batch = index->pending;
    LogRecordList *records = &batch.records;
    index->pending = (LogBatch){.records = extract_launcher_records(records)};
    for (size_t i = 0; i < index->pending.records.count; i++)
        log_record_copy_texts(&index->pending.records.items[i], &index->pending.arena);
    join_trace_lines(records, &batch.arena);
    size_t sealed_count = 0;
    for (size_t i = 0; i < records->count; i++) {
        if (can_be_continued(index, &records->items[i]))
            log_batch_add(&index->pending, &records->items[i]);
        else
            records->items[sealed_count++] = records->items[i];
    }
    records->count = sealed_count;
    if (index->is_refresh)
        add_refreshed_records(index, &batch);
    else
        analyze_batch(index, &batch, &index->pinned);
}

static bool has_launch_failed(const Job *job, const LogRecordList *launcher) {
    // Saved logs may come without their job.
    if (job->created == TIME_UNKNOWN)
        return launcher->count && (!job->state.size || job_has_failed(job));
    return job_failed_at_launch(job);
}

static void analyze_pending_records(const LogIndex *index, const Job *job, LogChunkList *chunks) {
    CLEANUP(log_batch_free) LogBatch batch = {};
    for (size_t i = 0; i < index->pending.records.count; i++)
        log_batch_add(&batch, &index->pending.records.items[i]);
    AUTO_FREE LogRecordList launcher = extract_launcher_records(&batch.records);
    if (!index->options.is_listing && has_launch_failed(job, &launcher))
        launcher_condense(&launcher, &batch.arena);
    else
        join_trace_lines(&launcher, &batch.arena);
    join_trace_lines(&batch.records, &batch.arena);
    VEC_SORT(launcher, compare_log_records);
    for (size_t i = 0; i < launcher.count; i++) {
        launcher.items[i].number = i; // a page has equal times in reverse order
        VEC_PUSH(batch.records, launcher.items[i]);
    }
    analyze_batch(index, &batch, chunks);
}

static bool has_installed_package(const Job *job) {
    static const char *const options[] = {"setup_file", "extra_packages", "extra_package",
                                          "sdk_container_image"};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        json_t *option = api_get(job_get_options(job), options[i]);
        if (json_string_length(option) || json_array_size(option))
            return true;
    }
    return false;
}

LogChunkSet log_index_collect_chunks(LogIndex *index, const Job *job, Arena *arena) {
    index->context.job = job;
    index->context.user_code.is_installed = has_installed_package(job);
    if (index->is_reading_finished)
        seal_pending_records(index);
    index->has_changed = index->is_reading_finished = false;
    LogChunkSet set = {.user_code = index->context.user_code, .masker = index->context.masker};
    for (size_t i = 0; i < index->pinned.count; i++)
        VEC_PUSH(set.chunks, log_chunk_retain(index->pinned.items[i]));
    for (size_t i = 0; i < index->evictable.count; i++)
        VEC_PUSH(set.chunks, log_chunk_retain(index->evictable.items[i]));
    analyze_pending_records(index, job, &set.chunks);
    for (size_t i = 0; i < index->unread_spans.count; i++) {
        UnreadLogSpan span = index->unread_spans.items[i];
        span.log = arena_copy(arena, span.log);
        // The text is quoted from an entry, so it may hold a value that --redact hides.
        span.excluded_text =
            index->options.redaction
                ? (Slice){}
                : mask_text(index->context.masker, arena_copy(arena, span.excluded_text), 0, arena);
        VEC_PUSH(set.unread_spans, span);
    }
    if (index->has_evicted)
        VEC_PUSH(set.unread_spans, index->evicted_span);
    return set;
}

void log_chunk_set_free(LogChunkSet *set) {
    for (size_t i = 0; i < set->chunks.count; i++)
        log_chunk_release(set->chunks.items[i]);
    VEC_FREE(set->chunks);
    VEC_FREE(set->unread_spans);
}
