// Logical types of rows: each is decoded as its representation, then converted to a typed value.
#include "base/lookup.h"
#include "decode/coders/rows.h"

constexpr int NANOS_PER_MICRO = 1000;
constexpr int64_t NANOS_PER_SECOND = 1000000000;

// Converts `value` in place. Returns false and leaves it unchanged if it is invalid or out of
// range.
typedef bool LogicalConverter(Arena *arena, Slice argument, Value *value);

typedef struct {
    LogicalConverter *convert;
    Slice argument; // a FieldValue message
} LogicalConversion;

enum { FIELD_VALUE_ATOMIC = 1, FIELD_VALUE_MAP = 4, ATOMIC_INT32 = 3, ATOMIC_STRING = 7 };
enum { MAP_ENTRIES = 1, ENTRY_KEY = 1, ENTRY_VALUE = 2 };

static int32_t get_int32_value(Slice field_value) {
    return (int32_t)proto_get_integer(proto_get_bytes(field_value, FIELD_VALUE_ATOMIC),
                                      ATOMIC_INT32);
}

// Returns false unless `row` has exactly two integer fields.
static bool get_integer_pair(const Value *row, int64_t *first, int64_t *second) {
    if (row->kind != VALUE_MAP || row->count != 2 || value_get_member(row, 0)->kind != VALUE_INT ||
        value_get_member(row, 1)->kind != VALUE_INT)
        return false;
    *first = value_get_member(row, 0)->integer;
    *second = value_get_member(row, 1)->integer;
    return true;
}

// Six digits like Python's isoformat, nine if needed, or none if `nanos` is 0.
static Slice format_fraction(Arena *arena, int64_t nanos) {
    if (nanos % NANOS_PER_MICRO)
        return arena_format(arena, ".%09d", (int)nanos);
    return nanos ? arena_format(arena, ".%06d", (int)(nanos / NANOS_PER_MICRO)) : S("");
}

static bool convert_instant(Arena *arena, int64_t nanos_per_unit, Value *value) {
    int64_t seconds, units;
    const int64_t max_seconds = EVENT_TIME_MAX / MICROS_PER_SECOND - 1;
    const int64_t units_per_second = NANOS_PER_SECOND / nanos_per_unit;
    if (!get_integer_pair(value, &seconds, &units) || seconds < -max_seconds ||
        seconds > max_seconds || units < 0 || units >= units_per_second)
        return false;
    int64_t nanos = units * nanos_per_unit;
    Slice text = arena_format_time(arena, seconds * MICROS_PER_SECOND + nanos / NANOS_PER_MICRO);
    if (nanos % NANOS_PER_MICRO)
        text =
            arena_format(arena, "%.*s.%09dZ", (int)slice_find(text, S(".")), text.data, (int)nanos);
    *value = value_make_typed(arena, S("Timestamp"), text);
    return true;
}

#define CONVERTER(name)                                                                            \
    static bool name([[maybe_unused]] Arena *arena, [[maybe_unused]] Slice argument, Value *value)

CONVERTER(convert_micros_instant) {
    return convert_instant(arena, NANOS_PER_MICRO, value);
}

CONVERTER(convert_nanos_instant) {
    return convert_instant(arena, 1, value);
}

// `argument` is the number of fractional digits.
CONVERTER(convert_timestamp) {
    int64_t nanos_per_unit = NANOS_PER_SECOND;
    for (int32_t digits = get_int32_value(argument); digits > 0 && nanos_per_unit > 1; digits--)
        nanos_per_unit /= 10;
    return convert_instant(arena, nanos_per_unit, value);
}

static bool format_date(Arena *arena, int64_t days, Slice *text) {
    const int64_t max_days = EVENT_TIME_MAX / MICROS_PER_DAY;
    if (days < -max_days || days > max_days)
        return false;
    *text = arena_format_time(arena, days * MICROS_PER_DAY);
    text->size = slice_find(*text, S("T"));
    return true;
}

static bool format_time_of_day(Arena *arena, int64_t nanos, Slice *text) {
    if (nanos < 0 || nanos >= MICROS_PER_DAY * NANOS_PER_MICRO)
        return false;
    int seconds = (int)(nanos / NANOS_PER_SECOND);
    Slice fraction = format_fraction(arena, nanos % NANOS_PER_SECOND);
    *text = arena_format(arena, "%02d:%02d:%02d%.*s", seconds / 3600, seconds / 60 % 60,
                         seconds % 60, SLICE_ARG(fraction));
    return true;
}

CONVERTER(convert_date) {
    Slice text;
    if (value->kind != VALUE_INT || !format_date(arena, value->integer, &text))
        return false;
    *value = value_make_typed(arena, S("date"), text);
    return true;
}

CONVERTER(convert_time) {
    Slice text;
    if (value->kind != VALUE_INT || !format_time_of_day(arena, value->integer, &text))
        return false;
    *value = value_make_typed(arena, S("time"), text);
    return true;
}

CONVERTER(convert_datetime) {
    int64_t days, nanos;
    Slice date, clock;
    if (!get_integer_pair(value, &days, &nanos) || !format_date(arena, days, &date) ||
        !format_time_of_day(arena, nanos, &clock))
        return false;
    *value = value_make_typed(arena, S("datetime"),
                              arena_format(arena, "%.*sT%.*s", SLICE_ARG(date), SLICE_ARG(clock)));
    return true;
}

// ISO 8601 with only seconds: PT-1.500000S.
CONVERTER(convert_duration) {
    int64_t seconds, nanos;
    if (!get_integer_pair(value, &seconds, &nanos) || nanos < 0 || nanos >= NANOS_PER_SECOND)
        return false;
    bool borrows = seconds < 0 && nanos > 0;
    Slice fraction = format_fraction(arena, borrows ? NANOS_PER_SECOND - nanos : nanos);
    *value =
        value_make_typed(arena, S("Duration"),
                         arena_format(arena, "PT%s%lld%.*sS", borrows && seconds == -1 ? "-" : "",
                                      (long long)seconds + borrows, SLICE_ARG(fraction)));
    return true;
}

Value value_make_uuid(Arena *arena, uint64_t high, uint64_t low) {
    const char *hex =
        arena_format(arena, "%016llx%016llx", (unsigned long long)high, (unsigned long long)low)
            .data;
    return value_make_typed(
        arena, S("UUID"),
        arena_format(arena, "%.8s-%.4s-%.4s-%.4s-%s", hex, hex + 8, hex + 12, hex + 16, hex + 20));
}

CONVERTER(convert_uuid) {
    int64_t high, low;
    if (!get_integer_pair(value, &high, &low))
        return false;
    *value = value_make_uuid(arena, (uint64_t)high, (uint64_t)low);
    return true;
}

// `argument` maps each name to its number.
CONVERTER(convert_enum) {
    Slice entries = proto_get_bytes(argument, FIELD_VALUE_MAP), entry;
    while (value->kind == VALUE_INT && proto_read_bytes(&entries, MAP_ENTRIES, &entry)) {
        if (get_int32_value(proto_get_bytes(entry, ENTRY_VALUE)) == value->integer) {
            Slice name = proto_get_bytes(proto_get_bytes(entry, ENTRY_KEY), FIELD_VALUE_ATOMIC);
            *value = value_make_typed(arena, S("Enum"), proto_get_bytes(name, ATOMIC_STRING));
            return true;
        }
    }
    return false;
}

// The representation is a row with one non-null field.
CONVERTER(convert_one_of) {
    for (size_t i = 0; value->kind == VALUE_MAP && i < value->count; i++) {
        if (value_get_member(value, i)->kind != VALUE_NULL) {
            *value = (Value){.kind = VALUE_MAP, .count = 1, .items = value_get_key(value, i)};
            return true;
        }
    }
    return false;
}

CONVERTER(convert_tuple) {
    if (value->kind != VALUE_MAP)
        return false;
    Value *items = arena_alloc(arena, value->count * sizeof *items);
    for (size_t i = 0; i < value->count; i++)
        items[i] = *value_get_member(value, i);
    *value =
        (Value){.kind = VALUE_LIST, .shape = SHAPE_TUPLE, .count = value->count, .items = items};
    return true;
}

CONVERTER(convert_var_tuple) {
    if (value->kind == VALUE_LIST)
        value->shape = SHAPE_TUPLE;
    return true;
}

static CODER_READER(read_logical) {
    const LogicalConversion *conversion = coder->config;
    if (!coder_read(coder->components[0], input, nested, value))
        return false;
    conversion->convert(input->builder->arena, conversion->argument, value);
    return true;
}

bool coder_convert_logical(const Coder *coder, Arena *arena, Value *value) {
    const LogicalConversion *conversion = coder->config;
    return coder->read == read_logical && conversion->convert(arena, conversion->argument, value);
}

static const struct {
    const char *name;
    LogicalConverter *convert;
    const Coder *coder; // set if the representation does not determine the encoding
    const char *type;   // the type name of the converted value
} logical_types[] = {
    {"millis_instant", .coder = &instant_coder},
    {"decimal", .coder = &decimal_coder},
    {"micros_instant", .convert = convert_micros_instant, .type = "Timestamp"},
    {"nanos_instant", .convert = convert_nanos_instant, .type = "Timestamp"},
    {"timestamp", .convert = convert_timestamp, .type = "Timestamp"},
    {"date", .convert = convert_date, .type = "date"},
    {"time", .convert = convert_time, .type = "time"},
    {"datetime", .convert = convert_datetime, .type = "datetime"},
    {"nanos_duration", .convert = convert_duration, .type = "Duration"},
    {"uuid", .convert = convert_uuid, .type = "UUID"},
    {"javasdk_enum", .convert = convert_enum, .type = "Enum"},
    {"javasdk_oneof", .convert = convert_one_of},
    {"fixed_tuple", .convert = convert_tuple},
    {"var_tuple", .convert = convert_var_tuple},
};

const Coder *coder_new_logical(Arena *arena, Slice urn, Slice argument,
                               const Coder *representation) {
    if (!slice_strip_prefix(&urn, S("beam:logical_type:")) || !slice_strip_suffix(&urn, S(":v1")))
        return representation;
    auto type = FIND_ROW(logical_types, urn);
    if (!type || type->coder)
        return type ? type->coder : representation;
    LogicalConversion *conversion = ARENA_NEW(arena, LogicalConversion);
    *conversion = (LogicalConversion){type->convert, argument};
    return BIND_CODER(arena,
                      (&(Coder){type->type ? CODER_TYPED : CODER_ANY, urn, read_logical,
                                .type_name = make_slice(type->type), .config = conversion}),
                      representation);
}
