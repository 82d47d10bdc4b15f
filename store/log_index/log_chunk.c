#include "store/log_index/log_chunk.h"

#include "base/hash.h"
#include "base/id_map.h"
#include "decode/traces/copy.h"
#include "job/secrets/signature.h"
#include "store/redact/sample.h"

#include <stdatomic.h>

struct LogChunk {
    atomic_size_t reference_count;
    VEC(LogEntry) entries;
    IdMap analyses; // content hash to the index, plus one, of the first entry with that content
    StackTable stacks;
    size_t byte_count;
    Arena arena;
    Arena scratch; // for parsing or redacting one entry
};

LogChunk *log_chunk_new(size_t capacity) {
    LogChunk *chunk = NEW(LogChunk);
    VEC_RESERVE(chunk->entries, capacity);
    return log_chunk_retain(chunk);
}

LogChunk *log_chunk_retain(LogChunk *chunk) {
    atomic_fetch_add(&chunk->reference_count, 1);
    return chunk;
}

void log_chunk_release(LogChunk *chunk) {
    if (atomic_fetch_sub(&chunk->reference_count, 1) > 1)
        return;
    VEC_FREE(chunk->entries);
    arena_free(&chunk->arena);
    free(chunk);
}

Arena *log_chunk_get_arena(LogChunk *chunk) {
    return &chunk->arena;
}

// Any program may start a line of its log with "Error:" or "Warning:".
static bool has_exception_type(const Trace *trace) {
    static const char *const labels[] = {"Error", "Warning", "Failure", "Timeout", "Fault", "Exit"};
    for (size_t i = 0; i < COUNT_OF(labels) && !trace_has_frames(trace); i++)
        if (slice_equal(trace->chain->type, make_slice(labels[i])))
            return false;
    return trace->language != SDK_UNKNOWN && trace->chain->type.size;
}

static Trace parse_trace(LogChunk *chunk, Slice text, const UserCode *user_code) {
    arena_reset(&chunk->scratch);
    Trace trace = trace_parse(text, user_code, &chunk->scratch);
    return trace_copy(&trace, text, &chunk->stacks, &chunk->arena);
}

static void analyze_entry(LogChunk *chunk, LogEntry *logged, const LogAnalysisContext *context) {
    JobMessage *message = &logged->message;
    Trace *trace = logged->trace = ARENA_NEW(&chunk->arena, Trace);
    Slice text = slice_skip(message->text, logged->trace_offset);
    *trace = parse_trace(chunk, text, &context->user_code);
    if (!trace->instruction.size && logged->trace_offset)
        trace->instruction =
            parse_trace(chunk, slice_limit(message->text, logged->trace_offset), nullptr)
                .instruction;
    bool is_severe = message->importance == IMPORTANCE_ERROR ||
                     slice_starts_with(message->text, S("Error message from worker"));
    message->is_summary =
        !message->log.data && slice_starts_with(message->text, S("Workflow failed"));
    message->is_exception =
        has_exception_type(trace) && (is_severe || (!message->log.data && trace_has_frames(trace)));
    if (message->importance >= IMPORTANCE_WARNING || message->is_exception)
        message->cause =
            find_known_cause(&(CauseInput){message->text, message->log, message->importance,
                                           message->is_exception ? trace : nullptr, context->job});
    if (message->cause && !message->is_exception)
        message->slow_step = parse_slow_step_warning(message->text, &chunk->arena);
    if (message->slow_step && message->slow_step->step.size)
        trace->step = message->slow_step->step;
    logged->signature = compute_masked_signature(context->masker, text, trace, &context->user_code);
}

// Failures are joined by the hashes of their real headers, so those are computed beforehand.
static void redact_entry(LogChunk *chunk, const Redaction *redaction, LogEntry *logged) {
    Arena *arena = &chunk->arena;
    Trace *trace = logged->trace;
    if (logged->message.is_exception) {
        HeaderHashes *headers = ARENA_ARRAY(arena, HeaderHashes, trace->chain_count);
        for (size_t i = 0; i < trace->chain_count; i++)
            headers[i] = hash_exception_header(&trace->chain[i]);
        logged->headers = headers;
    }
    Slice original = logged->message.text;
    arena_reset(&chunk->scratch);
    redact_log_entry(redaction, logged, &chunk->scratch);
    Slice redacted = logged->message.text;
    logged->message.text = slice_equal(redacted, original) ? original : arena_copy(arena, redacted);
    *trace = trace_copy(trace, original, &chunk->stacks, arena);
}

static void copy_analysis(LogEntry *logged, const LogEntry *original) {
    Micros time = logged->message.time;
    logged->message = original->message;
    logged->message.time = time;
    logged->trace = original->trace;
    logged->trace_offset = original->trace_offset;
    logged->signature = original->signature;
    logged->headers = original->headers;
}

static uint32_t *find_analysis(LogChunk *chunk, const LogEntry *logged) {
    uint64_t seed =
        hash_number(logged->trace_offset, logged->text_hash + logged->message.importance);
    // The size tells apart texts that differ only in the white space around them.
    return id_map_add(&chunk->analyses,
                      hash_bytes(logged->message.log, seed + logged->message.text.size));
}

LogEntry *log_chunk_add_entry(LogChunk *chunk, const LogRecord *record,
                              const LogAnalysisContext *context) {
    VEC_PUSH(chunk->entries, (LogEntry){.message = record->message,
                                        .number = record->number,
                                        .trace_offset = record->trace_offset,
                                        .worker = record->worker,
                                        .is_log_entry = record->is_log_entry,
                                        .step = record->step,
                                        .instruction = record->instruction});
    LogEntry *logged = &VEC_LAST(chunk->entries);
    logged->text_hash = hash_bytes(slice_trim(logged->message.text), 0);
    chunk->byte_count += sizeof *logged + logged->message.text.size;
    uint32_t *first = find_analysis(chunk, logged);
    if (*first) {
        copy_analysis(logged, &chunk->entries.items[*first - 1]);
    } else {
        *first = (uint32_t)chunk->entries.count;
        analyze_entry(chunk, logged, context);
        chunk->byte_count += sizeof(Trace);
    }
    if (logged->trace->instruction.size)
        logged->instruction = logged->trace->instruction;
    return logged;
}

void log_chunk_remove_last_entry(LogChunk *chunk) {
    uint32_t *first = find_analysis(chunk, &VEC_LAST(chunk->entries));
    *first = *first == chunk->entries.count ? 0 : *first;
    chunk->entries.count--;
}

void log_chunk_finish(LogChunk *chunk, const Redaction *redaction) {
    // Redaction changes the key that maps a duplicate to its original, so look all of them up
    // first.
    AUTO_FREE VEC(uint32_t) originals = {};
    for (size_t i = 0; redaction && i < chunk->entries.count; i++)
        VEC_PUSH(originals, *find_analysis(chunk, &chunk->entries.items[i]) - 1);
    for (size_t i = 0; i < originals.count; i++) {
        if (originals.items[i] == i)
            redact_entry(chunk, redaction, &chunk->entries.items[i]);
        else
            copy_analysis(&chunk->entries.items[i], &chunk->entries.items[originals.items[i]]);
    }
    id_map_free(&chunk->analyses);
    stack_table_free(&chunk->stacks);
    arena_free(&chunk->scratch);
}

const LogEntry *log_chunk_get_entries(const LogChunk *chunk, size_t *count) {
    *count = chunk->entries.count;
    return chunk->entries.items;
}

size_t log_chunk_get_byte_count(const LogChunk *chunk) {
    return chunk->byte_count + chunk->stacks.byte_count;
}
