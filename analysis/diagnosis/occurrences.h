// Exception samples, reduced to the fields that grouping needs. A scan produces them in batches,
// which are appended to one log.
#pragma once

#include "analysis/diagnosis/diagnosis.h"

// The attributes shared by many exception samples.
typedef struct {
    uint64_t group, signature;
    Slice step, producer; // the failing step, and the producer of its input; each may be absent
    const PCollection *pcollection;
    const Step *catching_step; // of a dead letter; may be nullptr
    bool is_caught;
    SampleNumber first_sample;
    CaughtCounts caught_counts;  // set in a snapshot
    int64_t transform_id_number; // the N of -ptransform-N, or 0
    size_t graph_number; // topological index plus one; 0 if the graph does not have the step
} ExceptionSite;

typedef struct {
    uint64_t input, message_hash; // hashes of the element and of the root cause's message
    uint64_t instruction;         // from compute_instruction_key
    uint64_t fused;               // from compute_fused_key
    Micros time;
    SampleNumber number;
    uint32_t site : 31, matches_query : 1;
} Occurrence;

typedef struct {
    VEC(ExceptionSite) sites;
    VEC(Occurrence) items;
    HashMap site_keys;
} OccurrenceBatch;

// Call on any thread.
void occurrence_batch_add_sample(OccurrenceBatch *batch, Sample *sample, const Query *query);
void occurrence_batch_free(OccurrenceBatch *batch);

typedef struct {
    VEC(ExceptionSite) sites;
    VEC(SpillableBuffer) chunks; // immutable arrays of Occurrence, in store order
    size_t count;
} OccurrenceList;

// Zero-initialized, it is empty. Use it on the event loop's thread.
typedef struct {
    OccurrenceList list;
    HashMap site_keys;
    SpillFile *spill;
} OccurrenceLog;

// Also changes the `site` of the batch's items to an index into the log's sites.
void occurrence_log_append_batch(OccurrenceLog *log, OccurrenceBatch *batch, const Graph *graph);
// A snapshot for a worker, with the current element counts. Free it before the log.
OccurrenceList occurrence_log_take_snapshot(const OccurrenceLog *log);
void occurrence_log_free(OccurrenceLog *log);
void occurrence_list_free(OccurrenceList *list);

// Set `list` and `task`, and read it to its end.
typedef struct {
    const OccurrenceList *list;
    const Task *task; // whose cancellation ends the iteration
    size_t next_chunk;
    Slice unread;
    Buffer scratch;
} OccurrenceCursor;

// Returns nullptr at the end. The result is valid until the next call.
const Occurrence *occurrence_cursor_read_next(OccurrenceCursor *cursor);

// Equal for all retries of one element.
uint64_t compute_input_key(Sample *sample);
// Identifies one bug in one bundle; 0 without an instruction id.
uint64_t compute_instruction_key(Slice instruction, uint64_t signature);
// Recomputes the compute_fused_key of an exported exception.
uint64_t get_exception_fused_key(const SampleException *exception, Arena *arena);
// The N of -ptransform-N, or 0.
int64_t parse_transform_number(Slice id);
