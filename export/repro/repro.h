// A reproducer: failing inputs as a Beam test. docs/reproducers.md describes the result.
#pragma once

#include "decode/coders/coder.h"
#include "export/repro/template.h"
#include "export/repro/text.h"
#include "store/log_index/log_snapshot.h"

// Feature bits: the template sections that an input requires, and the data that it is missing. Each
// language's bits start at FIRST_LANGUAGE_FEATURE.
enum {
    FEATURE_TEXT = 1 << 0, // a value is embedded as text
    FEATURE_WINDOWS = 1 << 1,
    MISSING_DECODING = 1 << 2,
    MISSING_WINDOW = 1 << 3,
    MISSING_PANE = 1 << 4,
    MISSING_TYPES = 1 << 5,
    MISSING_TAGS = 1 << 6,
    MISSING_MESSAGE = 1 << 7,
    MISSING_QUOTES = 1 << 8, // the value is inferred from unquoted text
    FIRST_LANGUAGE_FEATURE = 1 << 9,
};

// Python's parser stops at 200 brackets, and javac's stack not much later.
#define MAX_REBUILT_DEPTH 60

typedef struct {
    Arena *arena;
    unsigned features;
    unsigned depth;
} Codegen;

typedef struct {
    Slice code;        // indented for a test's body
    Slice stored_text; // of an inferred value; else empty
    size_t weight;
    unsigned features;
    uint64_t sample_id;
    size_t sample_count;
} ReproInput;

typedef struct {
    Slice step;
    bool failed;
    SampleException exception; // its step is the failing step according to the logs, if known
    VEC(ReproInput *) inputs;
    size_t omitted_count; // by --limit
    size_t sample_count, number;
} ReproTest;

typedef struct {
    const Job *job;
    bool is_redacted;
    Slice name;         // the file's base name without extension; empty for standard output
    bool has_extension; // the path ends in the language's extension
    VEC(ReproTest *) tests;
    HashMap steps; // of the tests
    unsigned features;
    Arena *arena;
} Reproducer;

typedef struct {
    const char *name, *extension;
    CodeStyle style;
    size_t input_indent;
    const char *comment, *body_comment; // with the indent of a test's body
    NameCase name_case;
    // The call of element(). `coder` may be nullptr.
    Code *(*element)(Codegen *codegen, const Element *element, const Coder *coder);
    bool (*write_file)(Buffer *out, const Reproducer *reproducer, Error *error);
} ReproLanguage;

extern const ReproLanguage python_language, java_language;

// codegen_common.c
void append_job_comment(Buffer *out, const ReproLanguage *language, const Reproducer *reproducer);
void append_test_comment(Buffer *out, const ReproLanguage *language, const ReproTest *test);
// Appends a name that is not in `taken`, and adds it there.
void append_test_name(Buffer *out, const ReproLanguage *language, const ReproTest *test,
                      HashMap *taken);
// Adds each input, under its comments, to a group.
void add_inputs(Code *group, const ReproLanguage *language, const ReproTest *test, Arena *arena);

// Returns the fallback text for a value that cannot be rebuilt.
Slice format_fallback_text(Codegen *codegen, const Value *value);
// RFC 3339; absent outside the years 1 to 9999.
Slice format_calendar_time(Arena *arena, Micros time);
// A call of window() for each window that is an interval.
Code *make_window_calls(Codegen *codegen, const Element *element,
                        Code *(*make_time)(Codegen *, Micros));
// Whether `test` is true of `coder`, which may be nullptr, or of any nested coder.
bool coder_contains(const Coder *coder, bool (*test)(const Coder *));
bool has_fired_pane(const Element *element);
// False for EVENT_TIME_MIN, which is Beam's default.
bool has_event_time(const Element *element);
Slice format_double(Arena *arena, double number);
// Placeholder type names that decoders use when the bytes name no class.
#define NAMELESS_TYPES "Enum fixed32 fixed64 MoreInRunnerState"
