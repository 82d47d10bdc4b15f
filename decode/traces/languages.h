// Internal interface of decode/traces/.
#pragma once

#include "decode/traces/trace.h"

#define PYTHON_HEADER "Traceback (most recent call last):"
#define PYTHON_GROUP_HEADER "Exception Group " PYTHON_HEADER
#define PYTHON_FIRST_MEMBER "+-+---------------- 1 ----------------"
#define PYTHON_CAUSE "The above exception was the direct cause of the following exception:"
#define PYTHON_CONTEXT "During handling of the above exception, another exception occurred:"
#define PYTHON_ANNOTATION "[while running "
#define JVM_CRASH_TYPE "Fatal JVM error"
#define GO_BUNDLE_FAILED "process bundle failed "

// Appends to an array in the arena, which doubles whenever its count reaches a power of two.
#define ARENA_PUSH(arena, items, count, ...)                                                       \
    ((items) = arena_grow_array(arena, items, count, sizeof *(items)),                             \
     (items)[count] = (__VA_ARGS__), (void)(count)++)
NEVER_NULL void *arena_grow_array(Arena *arena, void *items, size_t count, size_t item_size);

// The number of frames that each exception may keep past LIMIT_TRACE_FRAMES. A power of two, for
// ARENA_PUSH.
constexpr size_t MIN_KEPT_FRAMES = 128;
// Past the limits, both return false and set `trace->partial`.
[[nodiscard]] bool may_add_frame(Trace *trace, const Exception *exception);
[[nodiscard]] bool may_add_exception(Trace *trace, size_t count);

// Each adds its exceptions to the chain, outermost first, and the root last.
void read_python_trace(Slice text, Trace *trace, Arena *arena);
void read_java_trace(Slice text, Trace *trace, Arena *arena);
void read_go_trace(Slice text, Trace *trace, Arena *arena);

// Reads a crash report, or a stuck step's warning. Returns false for any other text.
bool read_stack_dump(Slice text, Trace *trace, Arena *arena);
// Adds the frames of the first goroutine in `text`. Returns false if there is none.
bool read_go_stack(Slice text, Exception *exception, Trace *trace, Arena *arena);
// Sets `trace->dofn` from the exceptions from index `first` on.
void find_java_dofn(Trace *trace, size_t first);
void reverse_frames(Exception *exception);
// Returns the value of Trace.reason for a root cause.
Slice extract_reason(const Exception *exception, Arena *arena);

// Each parses one frame. `line` may be indented.
bool parse_python_frame(Slice line, StackFrame *frame);
bool parse_java_frame(Slice line, StackFrame *frame);
// Like split_header, but also accepts a custom toString(): a.BException; line: 1
bool split_java_header(Slice text, Exception *exception);
// Returns the offset of a Go error in `text`, or SLICE_NOT_FOUND.
size_t find_go_error(Slice text);
// Removes the step annotation and the RuntimeError that Beam's Python SDK adds.
void undo_python_reraise(Exception *exception, Trace *trace, Arena *arena);

// text.c
size_t measure_indent(Slice line);
// Consumes leading digits. Returns false if there are none.
bool consume_decimal(Slice *text, int64_t *number);
bool starts_with_any(Slice text, const char *const *prefixes, size_t count);
bool contains_any(Slice text, const char *const *needles, size_t count);
// The size of the leading word characters, non-ASCII characters, dots and dollar signs.
size_t measure_dotted_name(Slice text);
size_t measure_type_name(Slice text);
// Parses `Type` or `Type: message`. The message extends to the end of `text`.
bool split_header(Slice text, Exception *exception);
// Whether `type` has a suffix such as Error or Exception.
bool is_exception_name(Slice type);
// Whether `type` is qualified and its last component is capitalized.
bool is_class_name(Slice type);
// Removes the prefixes and trailers that the runner and the worker add to an error.
Slice strip_runner_text(Slice text, Trace *trace);
Slice strip_runner_prefixes(Slice text, Trace *trace);

// Restores the line breaks of an escaped or flattened `text`, and converts CRLF to LF.
Slice normalize_trace(Slice text, Trace *trace, Arena *arena);
// Restores the lines of flattened Python exception groups. Returns an empty traceback if their
// nesting is ambiguous.
Slice unflatten_groups(Slice text, Arena *arena);
// Restores the text between two separators of a group, without the gutter. Returns false if an
// exception cannot be distinguished from source code.
bool unflatten_group_part(Slice text, Slice *lines, Arena *arena);

// Sets the owner of every frame, and the trace's user frame and culprit frame.
void classify_frames(Trace *trace, const UserCode *user_code);
// Returns the culprit frame of a classified trace that has no user frame, or nullptr.
const StackFrame *find_culprit_frame(const Trace *trace);
// `name` is a qualified class or method.
FrameOwner classify_jvm_name(Slice name);
// `name` is a directory or file directly below site-packages.
bool is_known_python_package(Slice name);
// Infers the language from the extension of `frame->file`.
Sdk get_frame_language(const StackFrame *frame);
