// Decodes numpy's arrays and scalars, which are pickled as a dtype and raw memory.
#include "base/number.h"
#include "base/utf8.h"
#include "decode/coders/coder_internal.h"
#include "decode/coders/python/classes.h"
#include "decode/coders/python/pickle_graph.h"

#include <math.h>
#include <stdckdint.h>

constexpr size_t MAX_DIMENSION_COUNT = 32;

typedef struct {
    char kind; // dtype.kind
    size_t size;
    bool big_endian;
    Slice time_unit;
} NumpyDataType;

typedef struct {
    NumpyDataType type;
    const Value *data; // bytes, or for objects a list in C order
    size_t dimensions, lengths[MAX_DIMENSION_COUNT], strides[MAX_DIMENSION_COUNT];
    ValueBuilder *builder;
} NumpyArray;

// dtype('i8', ...) with the state (version, byte order, ..., (metadata, (time unit, count, ...))).
static bool read_data_type(const Value *dtype, NumpyDataType *type) {
    const Value *state = value_find(dtype, S("$state"));
    const Value *code = python_get_argument(value_find(dtype, S("$args")), 0, VALUE_STRING);
    const Value *order = python_get_argument(state, 1, VALUE_STRING);
    int64_t size;
    if (!code || !order || !parse_int64(slice_skip(value_get_chars(code), 1), &size) || size < 0 ||
        (size_t)size > LIMIT_ELEMENT_BYTES)
        return false;
    *type = (NumpyDataType){.kind = code->chars[0],
                            .size = (size_t)size * (code->chars[0] == 'U' ? 4 : 1),
                            .big_endian = slice_equal(value_get_chars(order), S(">"))};
    const Value *tick =
        python_get_argument(python_get_argument(state, 8, VALUE_LIST), 1, VALUE_LIST);
    const Value *unit = python_get_argument(tick, 0, VALUE_BYTES);
    const Value *count = python_get_argument(tick, 1, VALUE_INT);
    if (unit && count && count->integer == 1)
        type->time_unit = value_get_chars(unit);
    return true;
}

static uint64_t consume_word(Slice *bytes, size_t size, const NumpyDataType *type) {
    uint64_t word = 0;
    (type->big_endian ? read_big_endian : read_little_endian)(bytes, size, &word);
    return word;
}

static Value decode_half_float(uint64_t bits) {
    int exponent = (int)(bits >> 10 & 0x1f), fraction = (int)(bits & 0x3ff);
    double magnitude = exponent ? ldexp(fraction + 0x400, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 0x1f)
        magnitude = fraction ? NAN : INFINITY;
    return value_make_float(bits >> 15 ? -magnitude : magnitude);
}

// Formats like numpy: with the precision of `unit`, and no time zone.
static bool decode_datetime(int64_t ticks, Slice unit, Arena *arena, Value *value) {
    static const struct {
        const char *name;
        int64_t seconds, per_second;
        int length;
    } units[] = {{"D", 86400, 1, 10},      {"h", 3600, 1, 13},  {"m", 60, 1, 16},
                 {"s", 1, 1, 19},          {"ms", 1, 1000, 23}, {"us", 1, 1000000, 26},
                 {"ns", 1, 1000000000, 29}};
    Slice text = ticks == INT64_MIN ? S("NaT") : (Slice){};
    for (size_t i = 0; i < COUNT_OF(units) && !text.data; i++) {
        int64_t per_second = units[i].per_second,
                unit_count = ticks / per_second - (ticks % per_second < 0);
        int64_t nanos = (ticks % per_second + per_second) % per_second * (1000000000 / per_second);
        Micros time;
        if (!slice_equal(unit, make_slice(units[i].name)) ||
            ckd_mul(&time, unit_count, units[i].seconds * MICROS_PER_SECOND))
            continue;
        CivilTime civil = time_to_civil(time);
        if (civil.year < 0 || civil.year > 9999)
            return false;
        text = arena_format(arena, "%04d-%02d-%02dT%02d:%02d:%02d.%09d", civil.year, civil.month,
                            civil.day, civil.hour, civil.minute, civil.second, (int)nanos);
        text.size = (size_t)units[i].length;
    }
    *value = value_make_typed(arena, S("datetime64"), text);
    return text.data;
}

// Strings are padded with NULs to the width of the type.
static bool decode_string(Slice bytes, const NumpyDataType *type, Arena *arena, Value *value) {
    if (type->kind == 'U') {
        char *start = arena_alloc(arena, bytes.size), *out = start;
        while (bytes.size) {
            uint64_t code = consume_word(&bytes, 4, type);
            if (code > 0x10ffff)
                return false;
            out += utf8_encode((uint32_t)code, out);
        }
        bytes = slice_from_range(start, out);
    }
    while (bytes.size && !bytes.data[bytes.size - 1])
        bytes.size--;
    *value = type->kind == 'U' ? value_make_string(bytes) : value_make_bytes(bytes);
    return true;
}

static bool decode_scalar(Slice bytes, const NumpyDataType *type, Arena *arena, Value *value) {
    size_t size = type->size;
    if (bytes.size != size)
        return false;
    if (type->kind == 'U' || type->kind == 'S')
        return decode_string(bytes, type, arena, value);
    if (size != 1 && size != 2 && size != 4 && size != 8)
        return false;
    uint64_t bits = consume_word(&bytes, size, type);
    int64_t integer = extend_sign(bits, size);
    if (type->kind == 'f' && size > 1) {
        *value = size == 2 ? decode_half_float(bits) : value_decode_float_bits(bits, size);
        return true;
    }
    if (type->kind == 'M')
        return decode_datetime(integer, type->time_unit, arena, value);
    *value = type->kind == 'b'   ? value_make_bool(bits)
             : type->kind == 'u' ? value_make_uint(arena, bits)
                                 : value_make_int(integer);
    return type->kind == 'b' || type->kind == 'u' || type->kind == 'i';
}

static bool decode_array(const NumpyArray *array, size_t dimension, size_t index, Value *value) {
    Arena *arena = array->builder->arena;
    if (dimension == array->dimensions && array->data->kind == VALUE_LIST) {
        *value = array->data->items[index];
        return true;
    }
    if (dimension == array->dimensions) {
        Slice bytes = {array->data->chars + index * array->type.size, array->type.size};
        return decode_scalar(bytes, &array->type, arena, value);
    }
    size_t length = array->lengths[dimension];
    if (!pickle_charge_values(array->builder, length))
        return false;
    Value *items = arena_alloc(arena, length * sizeof *items);
    for (size_t i = 0; i < length; i++)
        if (!decode_array(array, dimension + 1, index + i * array->strides[dimension], &items[i]))
            return false;
    *value = (Value){.kind = VALUE_LIST, .count = (uint32_t)length, .items = items};
    return true;
}

static bool read_array(const Value *shape, const Value *dtype, bool fortran_order,
                       const Value *data, ValueBuilder *builder, Value *value) {
    NumpyArray array = {.data = data, .dimensions = shape->count, .builder = builder};
    if (shape->kind != VALUE_LIST || shape->count > MAX_DIMENSION_COUNT ||
        !read_data_type(dtype, &array.type) ||
        data->kind != (array.type.kind == 'O' ? VALUE_LIST : VALUE_BYTES))
        return false;
    uint64_t count = 1;
    for (size_t i = 0; i < array.dimensions; i++) {
        size_t dimension =
            fortran_order && data->kind == VALUE_BYTES ? i : array.dimensions - 1 - i;
        const Value *length = python_get_argument(shape, dimension, VALUE_INT);
        if (!length || length->integer < 0 || length->integer > INT32_MAX || count > INT32_MAX)
            return false;
        array.lengths[dimension] = (size_t)length->integer;
        array.strides[dimension] = (size_t)count;
        count *= (uint64_t)length->integer;
    }
    return count <= INT32_MAX &&
           data->count == count * (data->kind == VALUE_LIST ? 1 : array.type.size) &&
           decode_array(&array, 0, 0, value);
}

bool pickled_object_convert_numpy(const PickledObject *object, ValueBuilder *builder,
                                  Value *value) {
    const Value *args = &object->args, *state = &object->state;
    Slice name = object->type.name;
    if (!slice_starts_with(object->type.module, S("numpy.")))
        return false;
    const Value *bytes = python_get_argument(args, 1, VALUE_BYTES);
    NumpyDataType type;
    if (slice_equal(name, S("scalar")))
        return bytes && read_data_type(&args->items[0], &type) &&
               decode_scalar(value_get_chars(bytes), &type, builder->arena, value);
    // (data, dtype, shape, order)
    const Value *order = python_get_argument(args, 3, VALUE_STRING);
    if (slice_equal(name, S("_frombuffer")))
        return order && args->count == 4 &&
               read_array(&args->items[2], &args->items[1],
                          slice_equal(value_get_chars(order), S("F")), &args->items[0], builder,
                          value);
    // (version, shape, dtype, is in Fortran order, data)
    const Value *fortran_order = python_get_argument(state, 3, VALUE_BOOL);
    return slice_equal(name, S("_reconstruct")) && fortran_order && state->count == 5 &&
           read_array(&state->items[1], &state->items[2], fortran_order->boolean, &state->items[4],
                      builder, value);
}
