// Parses a Python, JVM or Go error text into its root cause and frames, in linear time and memory.
// docs/diagnosing.md has the rules.
#pragma once

#include "decode/value/element.h"

typedef enum {
    FRAME_USER,
    FRAME_LIBRARY, // a dependency
    FRAME_RUNTIME, // the language's standard library
    FRAME_BEAM,    // Beam, Scio, the worker, and the code that they generate
    FRAME_HINT, // not a code location: `function` is a remark that Scio inserted among the frames
} FrameOwner;

// An absent slice, or a line of 0, means unknown.
typedef struct {
    Slice file, function; // on the JVM and in Go, the function's name is qualified
    int64_t line;
    Slice source;     // Python's line of code
    Slice underlined; // the part of `source` that Python underlined
    FrameOwner owner;
} StackFrame;

typedef struct {
    Slice type, message; // the message may span lines
    StackFrame *frames;  // innermost first
    size_t frame_count;
    Sdk language; // a chain may cross languages
} Exception;

typedef enum {
    RELATED_CONTEXT,    // it was being handled when the root was raised
    RELATED_SIBLING,    // another leaf of the same exception group
    RELATED_SUPPRESSED, // a Java suppressed exception
} ExceptionRelation;

typedef struct {
    ExceptionRelation relation;
    Exception exception;
} RelatedException;

typedef struct {
    // SDK_UNKNOWN if the text is not an exception; the text is then the root's message. A stuck
    // step's warning is such a text, but has frames.
    Sdk language;
    Exception *chain; // never empty: the root cause, then each exception that encloses it
    size_t chain_count;
    RelatedException *related;
    size_t related_count;
    const StackFrame *user_frame;    // may be nullptr
    const StackFrame *culprit_frame; // the user's frame, else the most specific one; may be nullptr
    Slice step, instruction;         // as written in the text; may be absent
    Slice dofn;                      // the innermost DoFn: a JVM class, or Go's package.name
    Slice reason; // one line, from the later lines of the root's message; may be absent
    bool partial; // the text was truncated, flattened or escaped, or exceeds a limit
    size_t frames_read;
} Trace;

// Prefixes of files, modules and packages that are the user's own, wherever they are installed.
typedef struct {
    const Slice *prefixes;
    size_t count;
    bool is_installed; // the job installs a Python package of unknown name
} UserCode;

// The result points into the text and the arena. `user_code` may be nullptr.
Trace trace_parse(Slice text, const UserCode *user_code, Arena *arena);
bool trace_has_frames(const Trace *trace);

// Returns the trace that ends a Python or JVM program's output, without interleaved log lines, or
// an absent slice. Sets `last` to the index of its last line.
Slice find_final_trace(const Slice *lines, size_t count, size_t *last, Arena *arena);

// A hash that is equal for every occurrence of one bug. It covers the root's type and innermost
// function, plus the user frame and the identifiers in the message, or else the masked message and
// reason.
uint64_t trace_compute_signature(const Trace *trace);
// Hashes only the type and the masked message, since a Java sample has no frames.
uint64_t compute_exception_signature(const Exception *exception);
uint64_t compute_message_signature(Slice message);
// Whether the root is a KeyError whose key is a literal in the source line.
bool trace_has_literal_key(const Trace *trace);

// Returns the number of consecutive frames from `start` that fold into one row: all but user
// frames, hints and the culprit frame.
size_t trace_count_folded(const Trace *trace, const Exception *exception, size_t start);
// Appends the row for folded frames: "6 Beam frames", "9 frames of Beam and libraries".
void append_fold_summary(Buffer *out, const StackFrame *frames, size_t count);
// Appends "main.py:41 in price", without escaping it for a terminal.
void append_frame(Buffer *out, const StackFrame *frame);
// ValueError for builtins.ValueError, JsonEOFException for com.fasterxml….JsonEOFException.
Slice get_short_type_name(Slice type);
