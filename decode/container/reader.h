// Finds the samples in a file of unknown layout, by its content.
#pragma once

#include "decode/container/unsupported.h"
#include "decode/value/element.h"

// A sample as stored. The slices are valid until the callback returns, and absent where the file
// has no such field.
typedef struct {
    Slice element;
    ElementHints hints; // has a coder only if the reader inferred one; that coder outlives the file
    Slice pcollection;  // as written in the file or the object name
    Micros sampled_at;  // or TIME_UNKNOWN
    Slice error, failed_transform, instruction;
    Slice extra_fields; // the record's other fields, as a JSON object
} RawSample;

// Facts about the job that guide inference. The functions may be nullptr, and must be thread-safe.
typedef struct {
    const void *graph;
    bool (*knows_pcollection)(const void *graph, Slice id);
    bool (*knows_transform)(const void *graph, Slice id);
    Slice job_id;
    Micros job_start_time, job_end_time; // each may be TIME_UNKNOWN
    Slice layout;                        // the user's --layout
    bool has_coder;                      // --coder was specified
} ContainerHints;

// The layouts inferred so far from one job's files. Thread-safe.
typedef struct LayoutCache LayoutCache;
// Returns nullptr if `hints->layout` is malformed. What `hints` points to must outlive the result.
// `hints` is nullptr for an unknown job.
[[nodiscard]] LayoutCache *layout_cache_new(const ContainerHints *hints, Error *error);
size_t layout_cache_count_layouts(LayoutCache *cache);
void layout_cache_free(LayoutCache *cache);

// A first attempt does not use the layout cache, and second attempts run after all first ones, so
// the result is independent of file order.
typedef enum {
    ATTEMPT_ONLY,  // the file cannot be read again
    ATTEMPT_FIRST, // a second attempt follows if the result is FILE_UNDETERMINED
    ATTEMPT_SECOND,
} ReadAttempt;

typedef struct {
    Slice name; // the object's name or the file's path
    void *context;
    // Sets `bytes` to the next chunk, which is valid until the next call and empty at the end.
    // If it is nullptr the file is `content`. The other callbacks may be nullptr too.
    bool (*read)(void *context, Slice *bytes, Error *error);
    // Returns false to stop reading.
    bool (*sample)(void *context, const RawSample *sample);
    // Reports lost data: truncation, a corrupt record or a limit. Reading continues.
    void (*problem)(void *context, const Error *error);
    // Reports an inference that the user should know of, as a sentence.
    void (*note)(void *context, Slice text);
    ReadAttempt attempt;
    // Blocks until the reader may use more than MAX_UNRESERVED_BYTES.
    void (*wait_for_memory)(void *context);
    // Reports an unsupported format; with CONTENT_SAMPLES, `problem` is called too.
    void (*unsupported)(void *context, UnsupportedFile file);
    Slice content;
} ContainerFile;

constexpr size_t MAX_UNRESERVED_BYTES = 4 * MIB;

static inline void file_wait_for_memory(const ContainerFile *file) {
    if (file && file->wait_for_memory)
        file->wait_for_memory(file->context);
}

typedef enum {
    FILE_HAS_SAMPLES,
    FILE_HAS_NONE,     // some other kind of file
    FILE_UNDETERMINED, // no sample was emitted; retry if layout_cache_count_layouts is above 0
                       // after the first pass
} FileStatus;

// Without a `cache` the file is read alone, as that of an unknown job.
FileStatus container_read(LayoutCache *cache, const ContainerFile *file);

// Reads the file and appends a report of its structure and layout. Unless `with_values` is set, the
// report contains no user data.
void container_inspect(LayoutCache *cache, const ContainerFile *file, bool with_values,
                       Buffer *out);
