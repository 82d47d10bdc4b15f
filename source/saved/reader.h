// What the readers of saved files share.
#pragma once

#include "decode/container/input.h"
#include "job/causes/causes.h"
#include "source/saved/formats.h"

// The state for reading one file.
typedef struct {
    SavedJob *job;
    InputStream *input;
    Slice name;
    SavedFileOptions options;
    size_t line_number, problem_count;
    struct TextReader *text; // for records that are lines of a program's output
    Arena arena;             // of the current record
    ValueBuilder builder;
    Buffer json;
} SavedReader;

// One row of the table in formats.c.
typedef struct {
    bool (*matches)(SavedReader *reader, Slice head);
    void (*read)(SavedReader *reader);
} SavedFormat;

extern const SavedFormat saved_pipeline_format, saved_json_format, saved_yaml_format,
    saved_csv_format, saved_text_format;

// Reports lost data. The message is a clause about the file.
PRINTF_LIKE(3)
void saved_report_error(SavedReader *reader, ErrorKind kind, const char *format, ...);
// Doubles the input's window. False at the end of the file, or at the limit, which it reports.
bool saved_grow_window(SavedReader *reader);
// The line has no line end, and is valid until the input is next used.
bool saved_read_line(SavedReader *reader, Slice *line);
// Invalidates what `arena` and `builder` hold.
void saved_reset_record(SavedReader *reader);

// A regular expression that is compiled on first use. Threads may share it.
typedef struct {
    const char *source;
    const char *needle; // optional: a text without it cannot match, which is quicker to test
    struct Pattern *_Atomic pattern;
} LazyRegex;

// `match` may be nullptr.
bool saved_find_regex(SavedReader *reader, LazyRegex *regex, Slice text, Slice *match);

// records.c: the objects of JSON, YAML and CSV.
bool is_saved_record(const Value *record);
// `json` is the record's own text, or absent. Returns false for an object of no known kind.
bool saved_add_record(SavedReader *reader, const Value *record, Slice json);
// The list that a reply holds under `key`, or nullptr.
SavedList *saved_find_reply_list(SavedJob *job, Slice key);
// Keeps a member that a reply has beside its list.
void saved_keep_reply_member(SavedList *list, Slice key, const Value *value);

// json_records.c: adds the valid JSON objects that start the input, between commas or white space.
// Returns how many of them are of no known kind.
size_t saved_read_json_records(SavedReader *reader);

// A message or log entry that is synthesized from other text.
typedef struct {
    Micros time;
    Importance importance;
    Slice log; // absent for a job message
    Slice job_id, text;
    Slice launcher_line; // the launcher's own source location
} SavedEntry;

void saved_add_entry(SavedReader *reader, const SavedEntry *entry);

// properties.c: job properties found in text.
Slice saved_find_job_id(SavedReader *reader, Slice text);
// Records the final state of job `job_id`, if `text` states it.
void saved_extract_state(SavedReader *reader, Slice job_id, Slice text);
// Records every property that `text` states. Returns the id of the job that it names, else
// `job_id`.
Slice saved_extract_properties(SavedReader *reader, Slice job_id, Slice text);
