// Converts the datetime module's classes and Beam's times, from a repr's numbers or a pickle's
// bytes.
#include "base/digits.h"
#include "base/number.h"
#include "decode/coders/python/classes.h"
#include "decode/coders/windows.h"

#include <inttypes.h>
#include <math.h>

constexpr int SECONDS_PER_DAY = 86400;
constexpr int MAX_TIMEDELTA_DAYS = 999999999;

typedef enum { HAS_DATE = 1, HAS_CLOCK = 2 } DateTimeFields;

typedef struct {
    DateTimeFields parts;
    CivilTime civil;
    const Value *zone; // nullptr if naive
    bool fold;         // the second occurrence of this local time at the end of daylight saving
} PythonDateTime;

static char *write_number(char *at, int number, int width, char terminator) {
    for (int i = width - 1; i >= 0; i--, number /= 10)
        at[i] = (char)('0' + number % 10);
    at[width] = terminator;
    return at + width + 1;
}

// Formats `date_time`, whose fields must be in range, and appends `offset`.
static Slice format_iso(Arena *arena, const PythonDateTime *date_time, Slice offset) {
    char *start = arena_alloc(arena, sizeof "2000-01-01T00:00:00.000000" + offset.size),
         *at = start;
    CivilTime civil = date_time->civil;
    if (date_time->parts & HAS_DATE) {
        at = write_number(at, civil.year, 4, '-');
        at = write_number(at, civil.month, 2, '-');
        at = write_number(at, civil.day, 2, 'T');
    }
    if (date_time->parts & HAS_CLOCK) {
        at = write_number(at, civil.hour, 2, ':');
        at = write_number(at, civil.minute, 2, ':');
        at = write_number(at, civil.second, 2, '.');
        if (civil.micro)
            at = write_number(at, civil.micro, 6, '\0');
    }
    memcpy(--at, offset.data, offset.size);
    return slice_from_range(start, at + offset.size);
}

static bool is_typed(const Value *value, Slice type) {
    return value && value->kind == VALUE_TYPED && slice_equal(value_get_type(value), type);
}

// Consumes the trailing digits of `text`, then the `mark` before them.
static bool consume_last_number(Slice *text, Slice mark, int64_t *number) {
    Slice before = slice_trim_end(*text, is_digit), digits = slice_skip(*text, before.size);
    *text = before;
    return parse_int64(digits, number) && *number < 100 && slice_strip_suffix(text, mark);
}

// Consumes a trailing str(timedelta) of less than a day: 2:00:00 or -1 day, 19:00:00.
static bool consume_utc_offset(Slice *text, int64_t *seconds) {
    int64_t hour, minute, second;
    if (!consume_last_number(text, S(":"), &second) ||
        !consume_last_number(text, S(":"), &minute) || !consume_last_number(text, S(""), &hour))
        return false;
    *seconds = hour * 3600 + minute * 60 + second;
    if (slice_strip_suffix(text, S("-1 day, ")))
        *seconds -= SECONDS_PER_DAY;
    return true;
}

static bool make_offset_zone(Arena *arena, int64_t seconds, Value *zone) {
    if (seconds <= -SECONDS_PER_DAY || seconds >= SECONDS_PER_DAY)
        return false;
    int size = abs((int)seconds);
    char *text = arena_alloc(arena, sizeof "+00:00:00");
    text[0] = seconds < 0 ? '-' : '+';
    char *at = write_number(text + 1, size / 3600, 2, ':');
    write_number(write_number(at, size / 60 % 60, 2, ':'), size % 60, 2, '\0');
    *zone = value_make_typed(arena, S("timezone"), (Slice){text, size % 60 ? 9 : 6});
    return true;
}

// pytz prints <UTC> and <DstTzInfo 'Europe/Oslo' CET+1:00:00 STD>.
static Value parse_pytz_zone(Arena *arena, const Value *zone) {
    Slice text = value_get_chars(zone);
    int64_t seconds;
    Value known;
    if (slice_equal(text, S("<UTC>")))
        return python_make_utc();
    bool found = slice_starts_with(text, S("<DstTzInfo ")) &&
                 (slice_strip_suffix(&text, S(" STD>")) || slice_strip_suffix(&text, S(" DST>"))) &&
                 consume_utc_offset(&text, &seconds) && make_offset_zone(arena, seconds, &known);
    return found ? known : *zone;
}

static Value make_date_time_value(ValueBuilder *builder, const PythonDateTime *date_time) {
    static const char *const types[] = {nullptr, "date", "time", "datetime"};
    Arena *arena = builder->arena;
    Slice type = make_slice(types[date_time->parts]);
    Value zone = date_time->zone ? *date_time->zone : value_make_null();
    if (zone.kind == VALUE_TEXT)
        zone = parse_pytz_zone(arena, &zone);
    if (zone.kind == VALUE_NULL || is_typed(&zone, S("timezone")))
        return value_make_typed(
            arena, type,
            format_iso(arena, date_time, zone.kind == VALUE_NULL ? S("") : value_get_chars(&zone)));
    // A named zone's offset requires the tz database, so keep the name, as RFC 9557 does.
    if (is_typed(&zone, S("ZoneInfo")) && !date_time->fold) {
        Slice name = arena_format(arena, "[%.*s]", SLICE_ARG(value_get_chars(&zone)));
        return value_make_typed(arena, type, format_iso(arena, date_time, name));
    }
    const Value fields[] = {
        value_make_string(S("local")),  value_make_string(format_iso(arena, date_time, S(""))),
        value_make_string(S("tzinfo")), zone,
        value_make_string(S("fold")),   value_make_int(date_time->fold)};
    return python_make_object(builder, type, &(Value){VALUE_MAP, .count = 3, .items = fields});
}

static bool read_packed(const PythonCall *call, const Value *packed, PythonDateTime *date_time) {
    const unsigned char *at = (const unsigned char *)packed->chars;
    CivilTime *civil = &date_time->civil;
    if (packed->count !=
        (date_time->parts & HAS_DATE ? 4U : 0) + (date_time->parts & HAS_CLOCK ? 6U : 0))
        return false;
    // The top bit of the month, or of a time's hour, is the fold.
    date_time->fold = at[date_time->parts & HAS_DATE ? 2 : 0] & 0x80;
    if (date_time->parts & HAS_DATE) {
        *civil = (CivilTime){.year = at[0] << 8 | at[1], .month = at[2] & 0x7f, .day = at[3]};
        at += 4;
    }
    if (date_time->parts & HAS_CLOCK) {
        civil->hour = at[0] & 0x7f;
        civil->minute = at[1];
        civil->second = at[2];
        civil->micro = at[3] << 16 | at[4] << 8 | at[5];
    }
    date_time->zone = call->args.count == 2 ? &call->args.items[1] : nullptr;
    return call->args.count <= 2;
}

static bool read_numbers(const PythonCall *call, PythonDateTime *date_time) {
    CivilTime *civil = &date_time->civil;
    int *const fields[] = {&civil->year,   &civil->month,  &civil->day,  &civil->hour,
                           &civil->minute, &civil->second, &civil->micro};
    size_t first = date_time->parts & HAS_DATE ? 0 : 3, end = date_time->parts & HAS_CLOCK ? 7 : 3;
    size_t count = call->args.count;
    if (count > end - first || count < (first ? 1 : 3))
        return false;
    for (size_t i = 0; i < count; i++) {
        const Value *number = python_get_argument(&call->args, i, VALUE_INT);
        if (!number || number->integer < 0 || number->integer >= MICROS_PER_SECOND)
            return false;
        *fields[first + i] = (int)number->integer;
    }
    date_time->zone = value_find(&call->keywords, S("tzinfo"));
    date_time->fold = value_find(&call->keywords, S("fold"));
    return call->keywords.count == (date_time->zone ? 1U : 0) + date_time->fold;
}

bool python_make_date_time(const PythonCall *call, ValueBuilder *builder, Value *value) {
    DateTimeFields parts = (slice_starts_with(call->name, S("date")) ? HAS_DATE : 0) |
                           (slice_ends_with(call->name, S("time")) ? HAS_CLOCK : 0);
    PythonDateTime date_time = {parts, {.year = 1970, .month = 1, .day = 1}, nullptr, false};
    const Value *packed = python_get_argument(&call->args, 0, VALUE_BYTES);
    Micros unused;
    if (!(packed ? read_packed(call, packed, &date_time) : read_numbers(call, &date_time)) ||
        date_time.civil.year > 9999 || date_time.civil.micro >= MICROS_PER_SECOND ||
        !time_from_civil(date_time.civil, &unused))
        return false;
    *value = make_date_time_value(builder, &date_time);
    return true;
}

Value python_convert_time(ValueBuilder *builder, Micros time, bool has_clock, bool is_utc) {
    Value utc = python_make_utc();
    return make_date_time_value(builder, &(PythonDateTime){HAS_DATE | (has_clock ? HAS_CLOCK : 0),
                                                           time_to_civil(time),
                                                           is_utc ? &utc : nullptr, false});
}

bool python_make_timedelta(const PythonCall *call, ValueBuilder *builder, Value *value) {
    static const char *const names[] = {"days", "seconds", "microseconds"};
    int64_t parts[3] = {};
    size_t found = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const Value *part = i < call->args.count
                                ? &call->args.items[i]
                                : value_find(&call->keywords, make_slice(names[i]));
        if (part && part->kind == VALUE_INT) {
            parts[i] = part->integer;
            found++;
        }
    }
    int64_t days = parts[0], seconds = parts[1], micros = parts[2];
    if (found != call->args.count + call->keywords.count || days < -MAX_TIMEDELTA_DAYS ||
        days > MAX_TIMEDELTA_DAYS || seconds < 0 || seconds >= SECONDS_PER_DAY || micros < 0 ||
        micros >= MICROS_PER_SECOND)
        return false;
    PythonDateTime clock = {HAS_CLOCK, time_to_civil(seconds * MICROS_PER_SECOND + micros), nullptr,
                            false};
    Slice text = format_iso(builder->arena, &clock, S(""));
    slice_strip_prefix(&text, S("0"));
    if (days)
        text = arena_format(builder->arena, "%" PRId64 " day%s, %.*s", days,
                            llabs(days) == 1 ? "" : "s", SLICE_ARG(text));
    *value = value_make_typed(builder->arena, S("timedelta"), text);
    return true;
}

Value python_make_utc() {
    static const Value parts[] = {{VALUE_STRING, .count = 8, .chars = "timezone"},
                                  {VALUE_STRING, .count = 6, .chars = "+00:00"}};
    return (Value){.kind = VALUE_TYPED, .items = parts};
}

bool python_make_utc_zone(const PythonCall *call, ValueBuilder *, Value *value) {
    *value = python_make_utc();
    return !call->args.count && !call->keywords.count;
}

bool python_make_timezone(const PythonCall *call, ValueBuilder *builder, Value *value) {
    const Value *offset = python_get_argument(&call->args, 0, VALUE_TYPED);
    if (!is_typed(offset, S("timedelta")))
        return false;
    Slice text = value_get_chars(offset);
    int64_t seconds;
    return consume_utc_offset(&text, &seconds) && !text.size &&
           make_offset_zone(builder->arena, seconds, value);
}

// The arguments are a name and an offset in seconds.
bool python_make_offset_zone(const PythonCall *call, ValueBuilder *builder, Value *value) {
    const Value *seconds = python_get_argument(&call->args, 1, VALUE_INT);
    return seconds && make_offset_zone(builder->arena, seconds->integer, value);
}

bool python_make_named_zone(const PythonCall *call, ValueBuilder *builder, Value *value) {
    const Value *key = call->args.count ? call->args.items : value_find(&call->keywords, S("key"));
    if (!key || key->kind != VALUE_STRING)
        return false;
    *value = value_make_typed(builder->arena, S("ZoneInfo"), value_get_chars(key));
    return true;
}

Value python_make_timestamp(ValueBuilder *builder, Micros time) {
    return value_make_typed(builder->arena, S("Timestamp"),
                            arena_format_time(builder->arena, time));
}

Value python_make_duration(ValueBuilder *builder, Micros duration) {
    const Value fields[] = {value_make_string(S("micros")), value_make_int(duration)};
    return python_make_object(builder, S("Duration"),
                              &(Value){VALUE_MAP, .count = 1, .items = fields});
}

Value python_make_interval_window(ValueBuilder *builder, Micros start, Micros end) {
    return make_window_value(builder,
                             &(Window){.kind = WINDOW_INTERVAL, .start = start, .end = end});
}

// Parses an unsigned decimal of seconds, without an exponent, rounding to microseconds.
[[gnu::always_inline]] static inline bool parse_magnitude(Slice text, uint64_t *micros) {
    // One more than a microsecond has, for rounding.
    constexpr size_t FRACTION_DIGITS = 7;
    uint64_t seconds = 0, fraction = 0;
    const char *end = slice_get_end(text), *at = accumulate_digits(text.data, end, &seconds);
    if (at == text.data || (size_t)(at - text.data) > sizeof "9223372036854" - 1 ||
        (at < end && *at++ != '.'))
        return false;
    Slice rest = slice_from_range(at, end), digits = slice_consume(&rest, FRACTION_DIGITS);
    if (accumulate_digits(at, at + digits.size, &fraction) != at + digits.size ||
        slice_span(rest, is_digit) != rest.size)
        return false;
    fraction *= get_power_of_ten(FRACTION_DIGITS - digits.size);
    *micros = seconds * MICROS_PER_SECOND + (fraction + 5) / 10;
    return true;
}

bool python_parse_exact_seconds(Slice text, Micros *time) {
    bool negative = slice_strip_prefix(&text, S("-"));
    uint64_t micros;
    if (!parse_magnitude(text, &micros) || micros > INT64_MAX)
        return false;
    *time = negative ? -(Micros)micros : (Micros)micros;
    return true;
}

bool python_parse_seconds(Slice text, Micros *time) {
    // Near Beam's maximum timestamp, adjacent doubles differ by two milliseconds.
    const uint64_t tolerance = 3 * MICROS_PER_MILLI;
    const uint64_t max = EVENT_TIME_MAX, global_end = EVENT_TIME_END_OF_GLOBAL_WINDOW;
    bool negative = slice_strip_prefix(&text, S("-"));
    uint64_t micros;
    if (!parse_magnitude(text, &micros)) {
        double small_seconds; // as in 5e-05
        if (!parse_double(text, &small_seconds) || small_seconds < 0 || small_seconds >= 1)
            return false;
        micros = (uint64_t)llround(small_seconds * (double)MICROS_PER_SECOND);
    }
    if (micros > max + tolerance)
        return false;
    if (micros >= max - tolerance)
        micros = max;
    else if (!negative && micros >= global_end - tolerance && micros <= global_end + tolerance)
        micros = global_end;
    *time = negative ? -(Micros)micros : (Micros)micros;
    return true;
}
