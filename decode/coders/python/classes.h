// Constructs values of Python's and Beam's classes. Reprs and pickles both represent them as calls,
// so an object has the same value in either form.
#pragma once

#include "decode/value/element.h"

typedef struct {
    Slice module; // the full module in a pickle; in a repr, the name's qualifier, if any
    Slice name;
    Value args;     // a list
    Value keywords; // a map
} PythonCall;

typedef bool PythonConstructor(const PythonCall *call, ValueBuilder *builder, Value *value);

// Returns false unless both the class and its arguments are recognized.
[[nodiscard]] bool python_construct(const PythonCall *call, ValueBuilder *builder, Value *value);
// Returns an instance of any other class, or a map for a row. `fields` is a map with string keys.
Value python_make_object(ValueBuilder *builder, Slice type, const Value *fields);

// Returns argument `index`, or nullptr if it is missing or not of `kind`.
static inline const Value *python_get_argument(const Value *args, size_t index, ValueKind kind) {
    bool exists = args && args->kind == VALUE_LIST && index < args->count;
    return exists && args->items[index].kind == kind ? &args->items[index] : nullptr;
}

// Dates and times, in time.c. Their text is that of isoformat(), or of str() for timedelta.
PythonConstructor python_make_date_time, python_make_timedelta;
PythonConstructor python_make_timezone, python_make_offset_zone, python_make_named_zone,
    python_make_utc_zone;
Value python_make_utc();
// Returns a datetime if `has_clock`, else a date. `time` must be within the years 1 to 9999.
Value python_convert_time(ValueBuilder *builder, Micros time, bool has_clock, bool is_utc);

// Beam's classes.
Value python_make_timestamp(ValueBuilder *builder, Micros time);
Value python_make_duration(ValueBuilder *builder, Micros duration);
Value python_make_interval_window(ValueBuilder *builder, Micros start, Micros end);
[[nodiscard]] bool python_parse_exact_seconds(Slice text, Micros *time);
// Parses a float's repr, rounding to Beam's special times, which a float cannot hold exactly.
[[nodiscard]] bool python_parse_seconds(Slice text, Micros *time);
