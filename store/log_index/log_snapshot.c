#include "store/log_index/log_snapshot.h"

#include "base/hash.h"
#include "base/id_map.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "job/logs/log_entry.h"
#include "job/secrets/signature.h"
#include "store/log_index/log_index.h"

#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

constexpr size_t RANGE_ENTRY_COUNT = 4096;

// The entry indexed under a key. It is ambiguous if the key's entries have different signatures.
typedef struct {
    const LogEntry *logged;
    bool is_ambiguous;
} EntryMatch;

// Join keys, by which an exception without frames finds an entry with frames. Most logs have no
// such exception, so the first lookup builds the table.
typedef struct {
    pthread_mutex_t lock;
    atomic_bool is_built;
    IdMap matches; // 2 * (the entry's index + 1) + is_ambiguous
} JoinTable;

struct LogSnapshot {
    atomic_size_t reference_count;
    const Graph *graph;
    LogChunkSet log;
    LogEntry *entries; // shallow copies of the chunks' entries
    size_t entry_count;
    JoinTable *joins;
    Arena arena;
};

typedef enum { BY_INSTRUCTION, BY_STEP, BY_ANY_STEP } JoinKeyKind;

uint64_t compute_group_id(Slice step, uint64_t signature) {
    return hash_bytes(step, signature);
}

HeaderHashes hash_exception_header(const Exception *exception) {
    uint64_t type = hash_bytes(exception->type, 0);
    return (HeaderHashes){{[HEADER_EXACT] = hash_bytes(get_first_line(exception->message), type),
                           [HEADER_MASKED] = hash_number(compute_exception_signature(exception), 1),
                           [HEADER_TYPE] = type}};
}

uint64_t compute_fused_key(const Trace *trace, Slice instruction) {
    if (trace->language != SDK_JAVA || !instruction.size)
        return 0;
    return hash_bytes(trace->chain->message,
                      hash_bytes(instruction, trace_compute_signature(trace)));
}

static uint64_t compute_join_key(JoinKeyKind kind, Slice name, uint64_t header) {
    return hash_bytes(name, header + kind);
}

static EntryMatch decode_match(const LogSnapshot *logs, uint32_t match) {
    assert(logs->entries);
    return match ? (EntryMatch){&logs->entries[match / 2 - 1], match & 1} : (EntryMatch){};
}

static void index_under_key(const LogSnapshot *logs, uint64_t key, const LogEntry *logged) {
    uint32_t *match = id_map_add(&logs->joins->matches, key);
    if (!*match)
        *match = 2 * (uint32_t)(logged - logs->entries + 1);
    *match |= decode_match(logs, *match).logged->signature != logged->signature;
}

static void index_entry(const LogSnapshot *logs, const LogEntry *logged) {
    for (size_t i = 0; i < logged->trace->chain_count; i++) {
        HeaderHashes hashes =
            logged->headers ? logged->headers[i] : hash_exception_header(&logged->trace->chain[i]);
        const uint64_t *headers = hashes.by_depth;
        for (HeaderDepth depth = 0; depth < HEADER_DEPTHS && logged->instruction.size; depth++)
            index_under_key(logs,
                            compute_join_key(BY_INSTRUCTION, logged->instruction, headers[depth]),
                            logged);
        for (HeaderDepth depth = 0; depth <= HEADER_MASKED; depth++) {
            index_under_key(logs, compute_join_key(BY_STEP, logged->step, headers[depth]), logged);
            index_under_key(logs, compute_join_key(BY_ANY_STEP, S(""), headers[depth]), logged);
        }
    }
}

static bool is_missing_frames(const Trace *trace) {
    return !trace->chain->type.size || !trace->chain->frame_count;
}

// The JVM omits the frames of a frequently thrown exception, but not those of its wrapper.
static bool is_join_target(const LogEntry *logged) {
    const Trace *trace = logged->trace;
    return logged->message.is_exception &&
           (!is_missing_frames(trace) || (!trace->partial && trace_has_frames(trace)));
}

// Thread-safe.
static const IdMap *get_join_matches(const LogSnapshot *logs) {
    JoinTable *joins = logs->joins;
    if (joins->is_built)
        return &joins->matches;
    pthread_mutex_lock(&joins->lock);
    for (size_t i = 0; !joins->is_built && i < logs->entry_count; i++)
        if (is_join_target(&logs->entries[i]))
            index_entry(logs, &logs->entries[i]);
    joins->is_built = true;
    pthread_mutex_unlock(&joins->lock);
    return &joins->matches;
}

static EntryMatch find_match(const LogSnapshot *logs, JoinKeyKind kind, Slice name,
                             uint64_t header) {
    return decode_match(logs,
                        id_map_get(get_join_matches(logs), compute_join_key(kind, name, header)));
}

// An entry without a step name matches any step.
static EntryMatch find_step_match(const LogSnapshot *logs, Slice step, uint64_t header) {
    if (!step.size)
        return find_match(logs, BY_ANY_STEP, S(""), header);
    EntryMatch named = find_match(logs, BY_STEP, step, header);
    EntryMatch unnamed = find_match(logs, BY_STEP, S(""), header);
    if (!named.logged)
        return unnamed;
    named.is_ambiguous |= unnamed.is_ambiguous ||
                          (unnamed.logged && unnamed.logged->signature != named.logged->signature);
    return named;
}

typedef struct {
    const LogEntry *logged; // nullptr if there is no match or it is ambiguous
    bool is_same_failure;   // the same occurrence, not only the same signature
    bool is_same_bundle;
} JoinResult;

// `root` is the hashes of the trace's root cause, or nullptr to compute them.
static JoinResult join_trace(const LogSnapshot *logs, const Trace *trace, const HeaderHashes *root,
                             Slice step, Slice instruction) {
    if (!logs->entry_count || !is_missing_frames(trace))
        return (JoinResult){};
    HeaderHashes hashes = root ? *root : hash_exception_header(trace->chain);
    const uint64_t *headers = hashes.by_depth;
    bool has_type = trace->chain->type.size > 0;
    for (HeaderDepth depth = has_type ? HEADER_EXACT : HEADER_NONE;
         instruction.size && depth <= (has_type ? HEADER_TYPE : HEADER_NONE); depth++) {
        EntryMatch match = find_match(logs, BY_INSTRUCTION, instruction, headers[depth]);
        if (match.logged && !match.is_ambiguous)
            return (JoinResult){match.logged, depth != HEADER_MASKED, true};
    }
    for (HeaderDepth depth = HEADER_EXACT; has_type && depth <= HEADER_MASKED; depth++) {
        EntryMatch match = find_step_match(logs, step, headers[depth]);
        if (match.logged && !match.is_ambiguous)
            return (JoinResult){match.logged, depth == HEADER_EXACT, false};
    }
    return (JoinResult){};
}

// The step that runs a trace's DoFn takes precedence over the step in the entry's fields. `dofns`
// caches the step of each DoFn, since a job may have thousands of both.
static void resolve_dofn_step(LogSnapshot *logs, const Job *job, LogEntry *logged, HashMap *dofns) {
    const Trace *trace = logged->trace;
    Slice *step = map_get(dofns, trace->dofn);
    if (!step) {
        step = ARENA_NEW(&logs->arena, Slice);
        *step = arena_copy(&logs->arena, find_dofn_step(job, logs->graph, trace->dofn));
        map_put(dofns, trace->dofn, step);
    }
    if (step->size)
        logged->step = *step;
}

static void join_entry(const LogSnapshot *logs, LogEntry *logged) {
    const LogEntry *detailed =
        join_trace(logs, logged->trace, logged->headers, logged->step, logged->instruction).logged;
    if (!detailed)
        return;
    logged->fullest = detailed;
    logged->signature = detailed->signature;
    logged->step = logged->step.size ? logged->step : detailed->step;
}

// At equal times, job messages come before log entries.
static int compare_entries(const void *left, const void *right) {
    const LogEntry *a = left, *b = right;
    int order = ORDER_OF(a->message.time, b->message.time);
    if (!order)
        order = ORDER_OF(a->is_log_entry, b->is_log_entry);
    return order ? order : ORDER_OF(a->number, b->number);
}

typedef VEC(const LogEntry *) EntryList;

// The chunks' entries, oldest first, without the log's copies of job messages.
static EntryList collect_entries(const LogChunkList *chunks) {
    EntryList entries = {};
    CLEANUP(id_map_free) IdMap message_texts = {};
    for (size_t i = 0; i < chunks->count; i++) {
        size_t count;
        const LogEntry *chunk = log_chunk_get_entries(chunks->items[i], &count);
        for (size_t j = 0; j < count; j++) {
            VEC_PUSH(entries, &chunk[j]);
            if (!chunk[j].is_log_entry)
                *id_map_add(&message_texts, chunk[j].text_hash) = 1;
        }
    }
    sort_pointers((void **)entries.items, entries.count, compare_entries);
    size_t count = 0;
    for (size_t i = 0; i < entries.count; i++) {
        const LogEntry *logged = entries.items[i];
        if (!message_texts.count || !logged->is_log_entry || logged->message.log.data ||
            !id_map_get(&message_texts, logged->text_hash))
            entries.items[count++] = logged;
    }
    entries.count = count;
    return entries;
}

static bool did_workers_run(const Job *job, const EntryList *entries) {
    bool workers_ran = slice_equal(job->state, S("DONE"));
    for (size_t i = 0; !workers_ran && i < entries->count; i++)
        workers_ran = shows_workers_ran(&entries->items[i]->message);
    return workers_ran;
}

// The lookups that an entry still needs after it is copied. They use shared tables.
typedef struct {
    bool needs_dofn_step, needs_frames;
} EntryLookups;

typedef struct {
    const LogSnapshot *logs;
    const LogEntry *const *originals;
    bool workers_ran;
    EntryLookups *lookups;
} EntryCopy;

static void copy_entry_range(void *context, size_t start, size_t end) {
    const EntryCopy *copy = context;
    for (size_t i = start; i < end; i++) {
        LogEntry *logged = &copy->logs->entries[i];
        *logged = *copy->originals[i];
        const Trace *trace = logged->trace;
        Slice step = trace->step.size ? trace->step : logged->step;
        logged->step = step.size ? graph_get_step_name(copy->logs->graph, step) : (Slice){};
        logged->fullest = logged;
        logged->message.weight = weigh_message(&logged->message, copy->workers_ran);
        copy->lookups[i] = (EntryLookups){!trace->step.size && trace->dofn.size,
                                          logged->message.is_exception && is_missing_frames(trace)};
    }
}

static void build_entries(LogSnapshot *logs, const Job *job) {
    AUTO_FREE EntryList originals = collect_entries(&logs->log.chunks);
    size_t count = originals.count;
    logs->entries = arena_alloc(&logs->arena, count * sizeof *logs->entries);
    logs->entry_count = count;
    AUTO_FREE EntryLookups *lookups = must_zalloc(count, sizeof *lookups);
    parallel_for(count, RANGE_ENTRY_COUNT, copy_entry_range,
                 &(EntryCopy){logs, originals.items, did_workers_run(job, &originals), lookups});
    CLEANUP(map_free) HashMap dofns = {};
    for (size_t i = 0; i < count; i++)
        if (lookups[i].needs_dofn_step)
            resolve_dofn_step(logs, job, &logs->entries[i], &dofns);
    for (size_t i = 0; i < count; i++)
        if (lookups[i].needs_frames)
            join_entry(logs, &logs->entries[i]);
}

LogSnapshot *log_snapshot_new(const Job *job, const Graph *graph, LogIndex *index) {
    LogSnapshot *logs = NEW(LogSnapshot);
    logs->reference_count = 1;
    logs->graph = graph;
    logs->joins = ARENA_NEW(&logs->arena, JoinTable);
    pthread_mutex_init(&logs->joins->lock, nullptr);
    logs->log = log_index_collect_chunks(index, job, &logs->arena);
    build_entries(logs, job);
    return logs;
}

const LogSnapshot *log_snapshot_retain(const LogSnapshot *logs) {
    if (logs)
        atomic_fetch_add(&((LogSnapshot *)logs)->reference_count, 1);
    return logs;
}

static void free_snapshot(LogSnapshot *logs) {
    log_chunk_set_free(&logs->log);
    id_map_free(&logs->joins->matches);
    pthread_mutex_destroy(&logs->joins->lock);
    arena_free(&logs->arena);
    free(logs);
}

void log_snapshot_release(const LogSnapshot *logs) {
    if (logs && atomic_fetch_sub(&((LogSnapshot *)logs)->reference_count, 1) == 1)
        free_snapshot((LogSnapshot *)logs);
}

SampleException log_snapshot_join_exception(const LogSnapshot *logs, const RawException *raw,
                                            Arena *arena) {
    Trace own = trace_parse(raw->error, &logs->log.user_code, arena);
    Slice transform = raw->failed_transform.size ? raw->failed_transform : own.step;
    SampleException exception = {
        .step = transform.size ? graph_get_step_name(logs->graph, transform) : (Slice){},
        .instruction = raw->instruction.size ? raw->instruction : own.instruction,
        .trace = raw->error,
        .transform = transform};
    JoinResult joined = join_trace(logs, &own, nullptr, exception.step, exception.instruction);
    const LogEntry *logged = exception.logged = joined.logged;
    // An upstream step may wrap the failure in its own exception; the logged chain has both.
    bool shares_chain =
        joined.is_same_bundle && joined.is_same_failure && logged->trace->language == own.language;
    exception.fused = compute_fused_key(shares_chain ? logged->trace : &own, exception.instruction);
    const Exception *root = joined.is_same_failure ? logged->trace->chain : own.chain;
    const StackFrame *frame = logged ? logged->trace->user_frame : own.user_frame;
    exception.type = root->type;
    if (root->type.size || root->message.size)
        exception.message = root->message.size ? slice_trim(get_first_line(root->message)) : S("");
    if (frame) {
        exception.file = frame->file;
        exception.function = frame->function;
        exception.line = frame->line;
    }
    if (logged && !exception.step.size)
        exception.step = logged->step;
    exception.signature =
        logged ? logged->signature
               : compute_masked_signature(logs->log.masker, raw->error, &own, &logs->log.user_code);
    // Java also reports a failure for each upstream fused step; the log names the step that threw.
    bool trusts_log = logged && logged->step.size && logged->trace->dofn.size;
    exception.group =
        compute_group_id(trusts_log ? logged->step : exception.step, exception.signature);
    return exception;
}

const LogEntry *log_snapshot_get_entries(const LogSnapshot *logs, size_t *count) {
    *count = logs ? logs->entry_count : 0;
    return logs ? logs->entries : nullptr;
}

const UnreadLogSpan *log_snapshot_get_unread_spans(const LogSnapshot *logs, size_t *count) {
    *count = logs ? logs->log.unread_spans.count : 0;
    return logs ? logs->log.unread_spans.items : nullptr;
}

const UserCode *log_snapshot_get_user_code(const LogSnapshot *logs) {
    return logs ? &logs->log.user_code : nullptr;
}
