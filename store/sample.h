// A cursor on one sample, which reads and decodes lazily. Returned data is valid until the cursor
// moves. Not thread-safe.
#pragma once

#include "store/loaded_job.h"

typedef struct Sample {
    SampleNumber number;
    const PCollection *pcollection;
    Micros sampled_at;
    bool failed;        // an exception sample, or an opened dead letter
    bool is_caught;     // an opened dead letter
    const char *source; // URL of its file
    // The caller may use these too; both are reset when the cursor moves.
    Arena arena;
    ValueBuilder builder;

    const LoadedJob *run;
    struct SampleState *state;
} Sample;

Sample *sample_new(const LoadedJob *run);
void sample_free(Sample *sample);

// Call on the event loop's thread. Reads no bytes.
void sample_seek(Sample *sample, SampleNumber number);
// On any thread: enter a segment, then move to each entry. `reads_all` reads a spilled segment in
// one call.
void sample_enter_segment(Sample *sample, const Segment *segment, const LogSnapshot *logs,
                          bool reads_all);
void sample_move_to_entry(Sample *sample, uint32_t entry);
// Returns false if the current segment is an excerpt that lacks the sample.
[[nodiscard]] bool sample_move_to_number(Sample *sample, SampleNumber number);
// All bytes of the current segment, valid until the cursor enters another.
Slice sample_get_segment_bytes(Sample *sample);

uint64_t sample_get_id(Sample *sample);
Slice sample_get_job(Sample *sample);
Sdk sample_get_sdk(Sample *sample);
// The full name of the step that produced it; absent if unknown.
Slice sample_get_step(Sample *sample);
bool sample_step_is_inferred(Sample *sample);
// The element exactly as it was stored; absent if an export did not keep it. With --redact, a
// printed element has its redacted JSON for a value, and coder bytes are absent.
Slice sample_get_stored(Sample *sample);
// The stored size, unaffected by --redact; -1 if unknown.
int64_t sample_get_stored_size(Sample *sample);
// The bytes that decoding the sample and its exception may read. Reads none of them.
size_t sample_get_read_size(const Sample *sample);
// The hash of the stored bytes, unaffected by --redact. Meaningful only if the size is known.
uint64_t sample_get_stored_hash(Sample *sample);
// Equal for the exception samples of one input at one step; 0 for any other sample.
uint64_t sample_get_retry_key(Sample *sample);
bool sample_is_printed(Sample *sample);
// Whether it was read from one of dfpeek's own records.
bool sample_is_exported(const Sample *sample);
// The coder that decodes the element; may be nullptr.
const Coder *sample_get_coder(const Sample *sample);
// Sets `prefixes` to the length prefixes that fit the sample and its neighbours, if that matters.
// Returns true if no other sample of its origin can narrow them.
bool sample_infer_prefixes(Sample *sample, PrefixSet *prefixes);
// Never nullptr: an element that cannot be decoded has its bytes or text as its value.
const Element *sample_get_element(Sample *sample);
// The element's decoding error, or nullptr.
const Error *sample_get_error(Sample *sample);
// nullptr for a healthy sample. The frame and group may change when the log snapshot does.
const SampleException *sample_get_exception(Sample *sample);
// If the sample is a dead letter, presents it as an exception sample until the cursor moves: the
// element's value is the payload, and the exception is the caught error. Returns `is_caught`.
bool sample_open_dead_letter(Sample *sample);
// The step that caught an opened dead letter's error; nullptr if unknown.
const Step *sample_get_catching_step(const Sample *sample);
// The value without its dead-letter envelope, if it has one, as a healthy FailsafeElement does.
// Sets `hash` to that of the result before redaction.
Value sample_get_payload(Sample *sample, uint64_t *hash);
// As sample_get_error, but does not decode: nullptr if the element has not been decoded yet.
const Error *sample_peek_error(const Sample *sample);
// The URL of the original sample file, which an export preserves.
Slice sample_get_source(Sample *sample);
// The fields of the container record that the layout does not map, as JSON; may be absent.
Slice sample_get_unmapped(Sample *sample);
