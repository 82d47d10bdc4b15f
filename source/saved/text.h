// Text that a program printed or a person pasted: lines, then records, then entries.
#pragma once

#include "source/saved/reader.h"

// From least to most specific.
typedef enum {
    PREFIX_NONE,
    PREFIX_TIME,        // only a time, with or without a level
    PREFIX_RELAY,       // added to every line by what ran the program: Airflow, Maven, Gradle
    PREFIX_LOGGER,      // added to the first line of a record by the program's logger
    PREFIX_JOB_MESSAGE, // a client repeats one of the job's messages
} PrefixKind;

typedef struct {
    Slice text; // without prefixes; indentation is kept
    PrefixKind prefix;
    uint64_t channel; // equal for the lines that one relay took from one stream
    Micros time;
    Importance importance;
    bool has_importance;
} SavedTextLine;

// text_line.c
// Whether `head` has no control characters except those of terminal output.
bool is_terminal_text(Slice head);
// Both results point into their input and the reader's arena.
Slice remove_terminal_codes(SavedReader *reader, Slice line);
SavedTextLine parse_text_line(SavedReader *reader, Slice text);
// The last time in `text`, or TIME_UNKNOWN.
Micros find_line_time(SavedReader *reader, Slice text);
// Of the last level's name in `text`; IMPORTANCE_BASIC if there is none.
Importance find_line_importance(SavedReader *reader, Slice text);
// Equal for texts that differ only in times, counts and ids.
uint64_t hash_without_digits(Slice text, uint64_t seed);

typedef enum {
    TRACE_NONE,
    TRACE_HEADER, // an exception's first line, which frames may follow
    TRACE_JAVA_FRAMES,
    TRACE_PYTHON_FRAMES,
    TRACE_PYTHON_MESSAGE,
    TRACE_PYTHON_LINK, // another exception of the same chain is announced
    TRACE_GO,
} TextTraceState;

// The lines of one message.
typedef struct {
    SavedTextLine first; // without its text
    Buffer text;
    TextTraceState state;
    bool has_prefix_on_each_line;
    bool expects_source; // the last line is a Python frame that has lost its indentation
    bool was_handled;    // a preceding warning shows that the exception was caught
} TextRecord;

typedef struct TextReader {
    TextRecord record;
    Micros time;           // of the most recent line with a timestamp
    SavedTextLine heading; // a row's time inside a trace, whose next line the row may hold
    Slice job_id;
    IdMap failures; // by failure key: the digit-free hash of its first text
    size_t error_count;
    // The latest error is buffered, because the client's repetition of it may add the step name.
    SavedEntry pending;
    Buffer pending_text;
    uint64_t pending_key;
} TextReader;

// read_text.c
void text_reader_add_line(SavedReader *reader, Slice text);
// Emits the last record and frees `reader->text`, which may be nullptr.
void text_reader_finish(SavedReader *reader);

// text_margin.c
// Replaces `margin` if `line` is a trace's first frame, after a prefix that `previous` has too.
void detect_margin(SavedReader *reader, Slice previous, Slice line, Buffer *margin);
Slice remove_margin(Slice line, Slice margin);

// text_notebook.c
typedef struct {
    bool is_active;
    Buffer file, function; // of the current frame
} NotebookTrace;

// Returns false, and adds no line to the reader, unless `line` is among an IPython trace's frames.
bool consume_notebook_line(SavedReader *reader, Slice line, NotebookTrace *trace);

// text_record.c
// Whether a text without a level or a trace reports an error.
bool is_error_text(SavedReader *reader, Slice text);
void emit_text_record(SavedReader *reader, const TextRecord *record);
void flush_pending_error(SavedReader *reader);
