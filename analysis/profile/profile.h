// Statistics of each PCollection's samples: fields, types, ranges, top values, hot keys, sizes,
// windows and panes. Updated as the job loads, in bounded memory.
#pragma once

#include "decode/value/field_path.h"
#include "query/scan.h"

typedef struct {
    Value value; // a string or bytes may be truncated
    bool is_truncated;
    size_t count;
} TopValue;

// The number of top values that reports list.
#define MAX_LISTED_TOP_VALUES 10

typedef struct {
    const TopValue *items; // by descending count
    size_t count;
    size_t total;    // values counted; excludes nulls and containers
    size_t distinct; // an estimate unless `is_exact`
    // If false, `items` has only frequent values, and each count may be low by up to `max_error`.
    bool is_exact;
    size_t max_error;
} TopValues;

#define HISTOGRAM_BINS 16

// The half-open interval [low, high).
typedef struct {
    double low, high;
    size_t count;
} HistogramBin;

// Statistics of finite numbers. The other fields are valid only if `count` is not 0.
typedef struct {
    size_t count;
    size_t increase_count; // values that were greater than their predecessor
    Value min, max;        // exact
    double mean, median, p95;
    HistogramBin bins[HISTOGRAM_BINS];
    size_t bin_count;
    // The source of the median, p95 and bins: all numbers, or a random sample of them.
    const double *sampled; // ascending
    size_t sampled_count;
} Distribution;

// Both are TIME_UNKNOWN if the range is empty.
typedef struct {
    Micros first, last;
} TimeRange;

typedef struct FieldProfile {
    Slice path; // a list's items share [*]
    const struct FieldProfile *parent;
    unsigned depth;
    size_t present, missing;  // samples with and without this path
    size_t count;             // values; exceeds `present` only inside a list
    double effective_size;    // effective sample size, since the items of one list are correlated
    size_t types[TYPE_COUNT]; // values of each type; types[TYPE_NULL] are the nulls
    // Those of `types` that were read from Java's or Go's unquoted text, and may have another type.
    size_t inferred_types[TYPE_COUNT];
    size_t json_count;      // strings or bytes that contain JSON, whose fields are profiled too
    size_t container_count; // values that are an object or a list, or JSON text of one
    bool has_more_fields;   // has more distinct keys than the field count limit
    Distribution numbers;
    Distribution lengths; // of strings and bytes in bytes, and of lists in items
    TimeRange times;
    size_t time_count; // values that are a date or a time, including such strings
    TopValues top;
} FieldProfile;

// One window or, beyond 240 windows, all that start in one time bucket.
typedef struct {
    WindowKind kind;
    Micros start, end; // TIME_UNKNOWN for the global window and custom ones without bounds
    Micros last_start; // the same as `start` for one window
    bool is_merged;
    size_t count;
    size_t timings[TIMING_UNKNOWN + 1]; // samples by PaneTiming
} WindowProfile;

typedef struct {
    const PCollection *pcollection;
    Slice step, job; // absent if unknown
    size_t sample_count, failed_count;
    const FieldProfile *fields; // in preorder, starting with `value`
    size_t field_count;
    TopValues keys;     // of the elements that are key-value pairs
    Distribution sizes; // stored bytes
    TimeRange sampled, event_times;
    const WindowProfile *windows; // by start
    size_t window_count;
    size_t timings[TIMING_UNKNOWN + 1];
} PCollectionProfile;

typedef struct {
    const PCollectionProfile *items; // in the graph's order; only those with samples
    size_t count;
} ProfileSummary;

typedef struct Profile Profile;

// `options` selects the samples. Free the profile before the job.
Profile *profile_start(LoadedJob *run, const ScanOptions *options);
// Excludes exception samples, which are sampled at a far higher rate than others, and leaves out
// the keys, sizes, event times, windows and panes.
Profile *profile_start_for_diff(LoadedJob *run, const ScanOptions *options);
// For progress and completion.
const Scan *profile_get_scan(const Profile *profile);
// Summarizes the samples so far. Valid until the next call, which is cheap if nothing changed.
ProfileSummary profile_summarize(Profile *profile);
// Accepts nullptr.
void profile_free(Profile *profile);

// The most frequent non-null type, or TYPE_NULL if there is none.
FieldType field_get_dominant_type(const FieldProfile *field);
// Whether the type is in doubt: numbers or booleans were read from unquoted text, or containers
// were where other values are strings.
bool field_has_inferred_type(const FieldProfile *field);
