// One element of a PCollection: its value, event time, windows and pane.
#pragma once

#include "base/timestamp.h"
#include "decode/value/value.h"

typedef enum { SDK_UNKNOWN, SDK_PYTHON, SDK_JAVA, SDK_GO } Sdk;

// Beam's three special times, to which each SDK's representation is normalized.
#define EVENT_TIME_MIN (-INT64_C(9223372036854775000))
#define EVENT_TIME_MAX INT64_C(9223372036854775000)
#define EVENT_TIME_END_OF_GLOBAL_WINDOW (EVENT_TIME_MAX - MICROS_PER_DAY)

typedef enum { WINDOW_GLOBAL, WINDOW_INTERVAL, WINDOW_CUSTOM } WindowKind;

typedef struct {
    WindowKind kind;
    Micros start, end; // TIME_UNKNOWN for a bound that a custom window lacks
    Value custom;      // a custom window's own value or text
} Window;

// In the order of Beam's encoding.
typedef enum { TIMING_EARLY, TIMING_ON_TIME, TIMING_LATE, TIMING_UNKNOWN } PaneTiming;

typedef struct {
    bool first, last;
    PaneTiming timing;
    int64_t index, on_time_index;
} Pane;

#define PANE_NO_FIRING ((Pane){.first = true, .last = true, .timing = TIMING_UNKNOWN})

typedef struct {
    Sdk sdk; // SDK_UNKNOWN unless the stored form identifies it
    Value value;
    bool has_header; // a bare value has no time, windows or pane
    Micros time;
    const Window *windows;
    size_t window_count;
    Pane pane;
    bool value_inferred;    // the value was split from ambiguous unquoted text
    bool depends_on_prefix; // another RunnerPrefix might decode the bytes differently
    bool is_ambiguous;      // one does, so the value is left as bytes
} Element;

typedef struct Coder Coder;

// A runner length-prefixes the coders that it does not know, which the staged pipeline does not
// show. Each level includes those before it.
typedef enum { PREFIX_NOTHING, PREFIX_SDK_CODERS, PREFIX_ROWS } RunnerPrefix;
// The bit 1 << PREFIX for each RunnerPrefix in the set.
typedef uint8_t PrefixSet;
constexpr PrefixSet ALL_PREFIXES = (2 << PREFIX_ROWS) - 1;

// An element's encoding according to its container.
typedef enum {
    STORED_EITHER,  // printed text or coder bytes
    STORED_PRINTED, // text, with or without its header
    STORED_CACHED,  // as Interactive Beam caches it
    STORED_RECORD,  // a complete JSON record that dfpeek exported, which store/ reads
} StoredForm;

typedef struct {
    StoredForm form;
    Sdk sdk;            // the SDK that printed a bare value, if known
    const Coder *coder; // the PCollection's, windowed or not; may be nullptr
    PrefixSet prefixes; // that the PCollection's other elements allow; empty if unknown
} ElementHints;

// Returns what append_time writes, allocated in `arena`.
Slice arena_format_time(Arena *arena, Micros time);
// A time as records show it: a string, or null for TIME_UNKNOWN.
Value value_make_time(Arena *arena, Micros time);
// "python", "java", "go"; absent for SDK_UNKNOWN.
Slice sdk_get_name(Sdk sdk);
// "EARLY", "ON_TIME", "LATE", "UNKNOWN".
Slice timing_get_name(PaneTiming timing);
// "min", "max", "end_of_global_window"; absent for an ordinary time.
Slice get_time_limit_name(Micros time);
// Converts Beam's milliseconds, normalizing the special times. Returns false if out of range.
bool event_time_from_millis(int64_t millis, Micros *time);
