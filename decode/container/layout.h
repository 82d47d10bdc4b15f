// One file's layout (its framing and the roles of its paths), and the state of reading it.
#pragma once

#include "decode/container/infer.h"
#include "decode/container/input.h"
#include "decode/container/layout_cache.h"

typedef enum {
    WARNING_NO_BREAK_SPACES,
    WARNING_UNATTACHED_ERROR,
    WARNING_ERROR_REFERENCE,
    WARNING_LATE_ERROR_INDEX,
    WARNING_PCOLLECTION_REFERENCE,
    WARNING_NUMERIC_DIRECTORY,
    WARNING_TIME_IN_VALUE,
    WARNING_POSSIBLE_ESCAPES,
} FileWarning;

typedef struct FileLayout FileLayout;

// The state of reading one file.
typedef struct {
    LayoutCache *cache;
    const ContainerFile *file;
    InputStream *input;
    Error failure; // written by `input`
    ReadAttempt attempt;
    bool keeps_examples;
    bool needs_only_samples; // so `layout` may stay nullptr
    uint64_t sample_count;
    uint64_t failed_count, placed_count, timed_count; // with an error, a PCollection, a time
    FileLayout *layout;                               // may be nullptr
    const char *description;                          // of a file of a fixed or unsupported format
    uint64_t error_table_size; // value count at the path of an error that is in no sample's record
    const SchemaPath *error_index; // an unnamed field of samples that may refer to such errors
    bool is_free_text;
    unsigned reported_warnings; // a bit for each FileWarning

    Arena arena;
    bool has_searched_name;
    IdMatch name_match;
    Slice name_id;
} FileReader;

struct FileLayout {
    RecordTree tree;
    Framer framer;
    RecordBatch batch; // the batch that is currently in `tree`
    PCollectionGuess guess;
    bool is_whole_file; // the first batch was the whole file
    bool is_from_cache; // the element paths came from the layout cache
    bool is_sample_response;
    uint64_t samples; // estimated count so far; 0 if the file has none
};

// Sets `id` to the PCollection id in the object name. The result is cached.
IdMatch reader_get_name_id(FileReader *reader, Slice *id);
// Returns the next `size` bytes, or all that remain, without consuming them.
Slice reader_peek(FileReader *reader, size_t size, bool *is_last);

// Passes `sample` to the file's callback. Returns false to stop reading.
bool reader_emit(FileReader *reader, const RawSample *sample);
void report_note(const FileReader *reader, Slice text);
// `start` is a record's offset in the file.
void report_record_error(FileReader *reader, ErrorKind kind, uint64_t start,
                         const char *description);
void report_corrupt_record(FileReader *reader, uint64_t start);
void report_oversized_record(FileReader *reader, uint64_t start);
// Reports that the file ends in the record at `start`, or the input error that caused it.
void report_truncated_record(FileReader *reader, uint64_t start);
void report_input_failure(FileReader *reader);
void report_unreadable_layout(FileReader *reader);
// Reports `warning` at most once per file: as a problem if data is lost, else as a note.
void report_warning_once(FileReader *reader, FileWarning warning);
// Returns false and reports ERROR_LIMIT if `element` exceeds LIMIT_ELEMENT_BYTES.
[[nodiscard]] bool is_within_element_limit(FileReader *reader, Slice element, uint64_t start);

#define HEAD_BYTES (128 * KIB)
// The maximum head size in the search for a first sample or a PCollection id.
constexpr size_t MAX_SEARCH_BYTES = 8 * MIB;

// Fills the head, removes a BOM, a code fence and a sep= line, converts CR line ends, and reports
// no-break spaces. Unless `is_text`, only an element's header proves that a CR ends a line.
Slice read_normalized_head(FileReader *reader, bool is_text);
bool has_no_break_header(Slice text);
// Whether `head` has elements in YAML quotes, blocks or folded lines, which are unsupported.
bool is_yaml_of_elements(Slice head);

// Detects the layout from at least `head_size` bytes, without consuming them. Returns the most
// likely layout even if it has no samples, or nullptr if no framing matches.
[[nodiscard]] FileLayout *layout_detect(FileReader *reader, size_t head_size);
// Returns the offset of the first text that is unique to element headers, or SLICE_NOT_FOUND.
size_t find_element_marker(Slice bytes);
// For a file whose head has no samples. Replaces its layout and returns true if some follow.
[[nodiscard]] bool find_late_samples(FileReader *reader);
// Updates the statistics and roles after a batch was parsed.
void layout_update(FileLayout *layout, FileReader *reader);
void layout_free(FileLayout *layout);
// Whether the tree's last string starts like an element.
bool ends_in_element(const RecordTree *tree);

// Reports and skips the record that fills the window. Returns false if the next record cannot be
// located.
[[nodiscard]] bool skip_oversized_record(const FileLayout *layout, FileReader *reader);
// Passes every sample to the file's callback.
void layout_read_samples(FileLayout *layout, FileReader *reader);

// Read dfpeek's exports, Interactive Beam's caches and files of Beam's published schema. For other
// files they return false and consume nothing.
[[nodiscard]] bool read_export(FileReader *reader);
[[nodiscard]] bool read_published_response(FileReader *reader);
[[nodiscard]] bool read_notebook(FileReader *reader, FileStatus *status);

void reader_open(FileReader *reader, LayoutCache *cache, const ContainerFile *file);
FileStatus reader_run(FileReader *reader);
void reader_close(FileReader *reader);
