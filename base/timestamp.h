// Timestamps, as microseconds since 1970 in UTC, with formatting and parsing.
#pragma once

#include "base/error.h"

// Holds Beam's whole range of ±(2^63 - 1) / 1000 milliseconds.
typedef int64_t Micros;

#define TIME_UNKNOWN INT64_MIN
#define MICROS_PER_MILLI ((Micros)1000)
#define MICROS_PER_SECOND (1000 * MICROS_PER_MILLI)
#define MICROS_PER_MINUTE (60 * MICROS_PER_SECOND)
#define MICROS_PER_HOUR (60 * MICROS_PER_MINUTE)
#define MICROS_PER_DAY (24 * MICROS_PER_HOUR)

typedef struct {
    int year, month, day, hour, minute, second, micro;
} CivilTime;

Micros get_wall_time();
// For tests: makes get_wall_time return `now`. Call before any thread starts.
void time_freeze(Micros now);
// For measuring and scheduling: unaffected by changes of the system's clock.
Micros get_monotonic_time();

CivilTime time_to_civil(Micros time);
// False for a date that does not exist or is out of range.
bool time_from_civil(CivilTime civil, Micros *time);

// RFC 3339 in UTC with milliseconds, or six digits where there are microseconds. Years outside
// 0 to 9999 have a sign and six digits, as ISO 8601 and JavaScript write them.
void append_time(Buffer *out, Micros time);
// Appends the one or two largest units: 45s, 3m 20s, 2d 4h.
void append_duration(Buffer *out, Micros duration);

// RFC 3339 with its zone, any number of fraction digits, and a year that may be signed or long.
bool parse_time(Slice text, Micros *time);
// 90s, 15m, 1h30m, 2 days, 250ms.
bool parse_duration(Slice text, Micros *duration);
// Parses user input: RFC 3339, a date, a date and time (UTC unless it has a zone), a time of day
// (the latest before `now`), "now", "today", "yesterday", or a duration before `now`.
bool parse_user_time(Slice text, Micros now, Micros *time, Error *error);
