// Framings: the ways of splitting a file into records.
#pragma once

#include "decode/container/parse.h"

typedef struct Framing Framing;

#define MAX_NAMED_COLUMNS 32

// Reads one file's records into a tree, as children of its root.
typedef struct {
    const Framing *framing;
    RecordTree *tree;
    size_t preamble; // bytes before the first record
    bool is_last;    // the current bytes extend to the end of the file
    // The full size of a truncated record if the framing states it; else 0.
    uint64_t truncated_size;

    // State of text framings.
    const char *start;        // of the current bytes
    const char *no_end_until; // an element that starts before this position cannot end before it
    size_t bare_count;        // lines of the batch with a value and no header
    char delimiter;
    bool is_escaped;           // cells use the escapes \n, \t and \\ for those characters
    bool has_possible_escapes; // a cell's backslashes were kept, but may be escapes
    size_t column_count;
    SchemaPath *columns[MAX_NAMED_COLUMNS]; // from the header row
    const char *standalone_until; // lines before this position do not start a multi-line element
} Framer;

struct Framing {
    const char *name; // for --layout and inspect
    // Whether `head` may use this framing. May set the framer's preamble and state.
    bool (*matches)(Framer *framer, Slice head);
    // Consumes one record, or filler. After a corrupt record `rest` starts at the next one, or is
    // absent if that cannot be located.
    ParseStatus (*consume)(Framer *framer, Slice *rest);
    bool is_text;
    bool is_document;      // its records are the fields of one message
    bool has_alternatives; // later framings are tried even if this one yields samples
    uint8_t length_size;
    bool is_big_endian;
};

// In probing order. Each list ends with an entry whose `name` is nullptr.
extern const Framing binary_framings[];
extern const Framing text_framings[];
// The entry of `binary_framings` for a file that is one protobuf message.
extern const Framing *const protobuf_framing;

// A record that is truncated, corrupt or over a limit.
typedef struct {
    ParseStatus kind;
    size_t start;            // offset in the batch
    bool is_unrecoverable;   // the next record cannot be located
    const char *limit_error; // describes the exceeded limit; nullptr if there is none
} RecordError;

#define MAX_RECORD_ERRORS 16

typedef struct {
    size_t size; // bytes consumed
    size_t complete_count, corrupt_count;
    RecordError errors[MAX_RECORD_ERRORS];
    size_t error_count;
} RecordBatch;

// Adds the records in `bytes` to the tree. An incomplete last record is left for the next batch,
// unless `framer->is_last`.
void frame_batch(Framer *framer, Slice bytes, RecordBatch *batch);

// Whether `head` consists of complete records of a binary framing. The last may be truncated.
bool is_cleanly_framed(const Framer *framer, Slice head);

// Consumes a record of `size` bytes. `overhead` is the size of its length prefix and footer.
ParseStatus add_counted_record(Framer *framer, Slice *rest, uint64_t size, size_t overhead);
bool probe_columns(Framer *framer, Slice head);
ParseStatus consume_row(Framer *framer, Slice *rest);
ParseStatus consume_plain_entry(Framer *framer, Slice *rest);

// Consumes a line and its terminator. Returns false if the line is incomplete.
bool framer_consume_line(const Framer *framer, Slice *rest, Slice *line);

typedef enum { SCAN_NOT_FOUND, SCAN_FOUND, SCAN_INCOMPLETE } ScanStatus;
// Finds the printed element at the start of `text`. It may span lines and be followed by other
// text.
ScanStatus find_element(Framer *framer, Slice text, Slice *element);
// Joins an element whose header was wrapped onto a second line. Returns any other unchanged.
Slice join_wrapped_lines(RecordTree *tree, Slice element);
// Like find_element, within one line.
bool find_element_in_line(Arena *scratch, Slice line, Slice *element);
