// Converts serialized java.time values to the text of their toString.
#include "decode/coders/java/stream.h"

#include <stdckdint.h>

constexpr int NANOS_PER_SECOND = 1000000000;
constexpr int SECONDS_PER_HOUR = 3600;

// java.time.Ser's type codes.
enum {
    DURATION = 1,
    INSTANT,
    LOCAL_DATE,
    LOCAL_TIME,
    LOCAL_DATE_TIME,
    ZONED_DATE_TIME,
    ZONE_REGION,
    ZONE_OFFSET,
    OFFSET_TIME,
    OFFSET_DATE_TIME,
    PERIOD = 14,
};

// Reading past the end returns zeros and sets `is_corrupt`.
typedef struct {
    Slice rest;
    bool is_corrupt;
    Buffer text;
} JavaTimeReader;

static int64_t consume_integer(JavaTimeReader *reader, size_t size) {
    uint64_t bits = 0;
    reader->is_corrupt |= !read_big_endian(&reader->rest, size, &bits);
    return extend_sign(bits, size);
}

static int consume_nanos(JavaTimeReader *reader) {
    int64_t nanos = consume_integer(reader, 4);
    reader->is_corrupt |= nanos < 0 || nanos >= NANOS_PER_SECOND;
    return reader->is_corrupt ? 0 : (int)nanos;
}

static void append_date(Buffer *out, long long year, int month, int day) {
    buffer_format(out, "%s%04lld-%02d-%02d",
                  year < 0      ? "-"
                  : year > 9999 ? "+"
                                : "",
                  llabs(year), month, day);
}

// Appends three, six or nine digits; nothing if `nanos` is 0.
static void append_fraction(Buffer *out, int nanos) {
    if (nanos == 0)
        return;
    buffer_format(out, ".%09d", nanos);
    out->size -= nanos % 1000000 == 0 ? 6 : nanos % 1000 == 0 ? 3 : 0;
}

static void consume_date(JavaTimeReader *reader) {
    int64_t year = consume_integer(reader, 4), month = consume_integer(reader, 1);
    append_date(&reader->text, year, (int)month, (int)consume_integer(reader, 1));
}

// Trailing zero fields are omitted, and the last one written is bitwise complemented.
static void consume_time(JavaTimeReader *reader) {
    int parts[3] = {};
    bool more = true;
    for (size_t i = 0; i < 3 && more; i++) {
        parts[i] = (int)consume_integer(reader, 1);
        more = parts[i] >= 0;
        parts[i] = more ? parts[i] : ~parts[i];
    }
    int nanos = more ? consume_nanos(reader) : 0;
    buffer_format(&reader->text, "%02d:%02d", parts[0], parts[1]);
    if (parts[2] || nanos)
        buffer_format(&reader->text, ":%02d", parts[2]);
    append_fraction(&reader->text, nanos);
}

static void consume_date_time(JavaTimeReader *reader) {
    consume_date(reader);
    buffer_push(&reader->text, 'T');
    consume_time(reader);
}

static void consume_offset(JavaTimeReader *reader) {
    int64_t quarters = consume_integer(reader, 1);
    long long offset = quarters == INT8_MAX ? consume_integer(reader, 4) : quarters * 900;
    long long seconds = llabs(offset);
    if (offset == 0)
        buffer_push(&reader->text, 'Z');
    else
        buffer_format(&reader->text, "%c%02lld:%02lld", offset < 0 ? '-' : '+',
                      seconds / SECONDS_PER_HOUR, seconds / 60 % 60);
    if (seconds % 60)
        buffer_format(&reader->text, ":%02lld", seconds % 60);
}

static void consume_region(JavaTimeReader *reader) {
    Slice name = {};
    uint64_t size = (uint64_t)consume_integer(reader, 2);
    reader->is_corrupt |= !read_slice(&reader->rest, size, &name);
    buffer_append(&reader->text, name);
}

static void consume_zone(JavaTimeReader *reader) {
    if (consume_integer(reader, 1) != ZONE_REGION)
        return;
    buffer_push(&reader->text, '[');
    consume_region(reader);
    buffer_push(&reader->text, ']');
}

static void consume_instant(JavaTimeReader *reader) {
    Micros time;
    if (ckd_mul(&time, consume_integer(reader, 8), MICROS_PER_SECOND)) {
        reader->is_corrupt = true;
        return;
    }
    CivilTime civil = time_to_civil(time);
    append_date(&reader->text, civil.year, civil.month, civil.day);
    buffer_format(&reader->text, "T%02d:%02d:%02d", civil.hour, civil.minute, civil.second);
    append_fraction(&reader->text, consume_nanos(reader));
    buffer_push(&reader->text, 'Z');
}

static void append_part(Buffer *out, long long amount, char unit) {
    if (amount)
        buffer_format(out, "%lld%c", amount, unit);
}

// Each component has its own sign: PT-1H-30M-0.5S.
static void consume_duration(JavaTimeReader *reader) {
    Buffer *out = &reader->text;
    long long seconds = consume_integer(reader, 8);
    int nanos = consume_nanos(reader);
    bool negative = seconds < 0;
    if (negative && nanos) {
        seconds++;
        nanos = NANOS_PER_SECOND - nanos;
    }
    buffer_append(out, S("PT"));
    append_part(out, seconds / SECONDS_PER_HOUR, 'H');
    append_part(out, seconds / 60 % 60, 'M');
    if (seconds % 60 == 0 && nanos == 0 && seconds != 0)
        return;
    buffer_format(out, "%s%lld", negative ? "-" : "", llabs(seconds % 60));
    append_fraction(out, nanos);
    while (nanos && out->data[out->size - 1] == '0')
        out->size--;
    buffer_push(out, 'S');
}

static void consume_period(JavaTimeReader *reader) {
    buffer_push(&reader->text, 'P');
    for (const char *unit = "YMD"; *unit; unit++)
        append_part(&reader->text, consume_integer(reader, 4), *unit);
    if (reader->text.size == 1)
        buffer_append(&reader->text, S("0D"));
}

bool java_convert_time(const JavaStreamObject *object, Value *value) {
    static const struct {
        const char *name;
        void (*parts[3])(JavaTimeReader *reader);
    } types[] = {
        [DURATION] = {"Duration", {consume_duration}},
        [INSTANT] = {"Instant", {consume_instant}},
        [LOCAL_DATE] = {"LocalDate", {consume_date}},
        [LOCAL_TIME] = {"LocalTime", {consume_time}},
        [LOCAL_DATE_TIME] = {"LocalDateTime", {consume_date_time}},
        [ZONED_DATE_TIME] = {"ZonedDateTime", {consume_date_time, consume_offset, consume_zone}},
        [ZONE_REGION] = {"ZoneId", {consume_region}},
        [ZONE_OFFSET] = {"ZoneOffset", {consume_offset}},
        [OFFSET_TIME] = {"OffsetTime", {consume_time, consume_offset}},
        [OFFSET_DATE_TIME] = {"OffsetDateTime", {consume_date_time, consume_offset}},
        [PERIOD] = {"Period", {consume_period}},
    };
    Arena *arena = object->builder->arena;
    JavaTimeReader reader = {.rest = object->block};
    uint64_t type = (uint64_t)consume_integer(&reader, 1);
    if (type >= COUNT_OF(types) || !types[type].name)
        return false;
    for (size_t i = 0; i < COUNT_OF(types->parts) && types[type].parts[i]; i++)
        types[type].parts[i](&reader);
    *value = value_make_typed(arena, make_slice(types[type].name), arena_move(arena, &reader.text));
    return !reader.is_corrupt;
}

Value java_make_joda_duration(Arena *arena, int64_t millis) {
    const char *sign = millis < 0 ? "-" : "";
    long long seconds = llabs(millis / 1000), rest = llabs(millis % 1000);
    return value_make_typed(arena, S("Duration"),
                            rest ? arena_format(arena, "PT%s%lld.%03lldS", sign, seconds, rest)
                                 : arena_format(arena, "PT%s%lldS", sign, seconds));
}
