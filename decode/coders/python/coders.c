#include "decode/coders/python/coders.h"

#include "decode/coders/python/classes.h"
#include "decode/coders/python/pickle.h"

// The first byte of each value of FastPrimitivesCoder.
enum {
    TAG_NONE,
    TAG_INT,
    TAG_FLOAT,
    TAG_BYTES,
    TAG_STRING,
    TAG_LIST,
    TAG_TUPLE,
    TAG_DICT,
    TAG_SET,
    TAG_BOOL,
    TAG_ITERABLE,
    // Used only by the deterministic encoding, as for keys.
    TAG_PROTO = 100,
    TAG_DATACLASS,
    TAG_NAMED_TUPLE,
    TAG_ENUM,
    TAG_STATE,
    TAG_DATACLASS_BY_KEYWORD,
    TAG_DATE,
    TAG_DATETIME,
    TAG_TIMEDELTA,
    TAG_FALLBACK = 0xff,
};

enum { FALLBACK, ITERABLE }; // component indexes

// Python's date ordinals start at the year 1.
constexpr int ORDINAL_OF_1970 = 719163;
constexpr size_t MAX_ORDINAL = 3652059;

static CODER_READER(read_pickle) {
    Slice packed, bytes;
    return coder_consume_bytes(input, nested, &packed) && pickle_unpack(packed, input, &bytes) &&
           pickle_read(bytes, PICKLE_SHORT_NAMES, input, value);
}

static const Coder pickle_coder = STATIC_CODER(CODER_ANY, "pickle", read_pickle);

static CODER_READER(read_primitive);

// Decodes a dictionary if `key` is not nullptr, else a list.
static bool read_items(const Coder *coder, const Coder *key, CoderInput *input, Value *value) {
    uint64_t count;
    if (!coder_consume_varint(input, &count))
        return false;
    if (count > input->rest.size)
        return coder_fail(input, "%llu items do not fit in %zu bytes", (unsigned long long)count,
                          input->rest.size);
    size_t total = (size_t)count * (key ? 2 : 1);
    if (!builder_count(input->builder, total))
        return false;
    Value *items = arena_alloc(input->builder->arena, total * sizeof *items);
    *value = (Value){key ? VALUE_MAP : VALUE_LIST, SHAPE_PLAIN, (uint32_t)count, .items = items};
    bool read = builder_allows_depth(input->builder, input->depth);
    input->depth++;
    for (size_t i = 0; read && i < total; i++)
        read = key && key != coder && i % 2 == 0 ? coder_read(key, input, true, &items[i])
                                                 : read_primitive(coder, input, true, &items[i]);
    input->depth--;
    return read;
}

static bool read_instance(const Coder *coder, unsigned tag, CoderInput *input, Value *value) {
    ValueBuilder *builder = input->builder;
    Slice packed, bytes;
    PickledObject object = {};
    if (!coder_consume_bytes(input, true, &packed) || !pickle_unpack(packed, input, &bytes) ||
        !pickle_read_class(bytes, input, &object.type))
        return false;
    if (tag == TAG_PROTO) {
        Slice name = pickled_class_format_name(&object.type, builder->arena);
        return coder_read(coder_new_protobuf(builder->arena, coder->config, name), input, true,
                          value);
    }
    Value *content = arena_alloc(builder->arena, sizeof *content);
    bool is_list = tag == TAG_DATACLASS || tag == TAG_NAMED_TUPLE;
    Coder unprefixed = *coder; // the runner length-prefixes only the outermost value
    unprefixed.prefixed_from = PREFIX_NOTHING;
    if (tag == TAG_DATACLASS_BY_KEYWORD
            ? !read_items(coder, &utf8_coder, input, content)
            : !coder_read(is_list ? coder->components[ITERABLE] : &unprefixed, input, true,
                          content))
        return false;
    if (tag == TAG_ENUM)
        object.args = (Value){VALUE_LIST, SHAPE_TUPLE, 1, .items = content};
    else
        *(is_list ? &object.args : &object.state) = *content;
    *value = pickled_object_convert(&object, builder);
    return !builder->limit_error;
}

static bool read_date(unsigned tag, CoderInput *input, Value *value) {
    enum { IS_UTC = 2 };
    uint64_t ordinal, micros = 0, flags = 0;
    if (!coder_consume_varint(input, &ordinal) ||
        (tag == TAG_DATETIME &&
         (!coder_consume_varint(input, &micros) || !coder_consume_fixed(input, 1, &flags))))
        return false;
    if (ordinal < 1 || ordinal > MAX_ORDINAL || micros >= MICROS_PER_DAY)
        return coder_fail(input, "a date is outside Python's range");
    Micros time = ((Micros)ordinal - ORDINAL_OF_1970) * MICROS_PER_DAY + (Micros)micros;
    *value = python_convert_time(input->builder, time, tag == TAG_DATETIME, flags & IS_UTC);
    return true;
}

static bool read_timedelta(CoderInput *input, Value *value) {
    Value parts[3];
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (!varint_coder.read(&varint_coder, input, true, &parts[i]))
            return false;
    PythonCall call = {.args = {VALUE_LIST, SHAPE_TUPLE, COUNT_OF(parts), .items = parts}};
    return python_make_timedelta(&call, input->builder, value) ||
           coder_fail(input, "a timedelta is outside Python's range");
}

static bool read_extended_type(const Coder *coder, unsigned tag, CoderInput *input, bool nested,
                               Value *value) {
    if (tag == TAG_FALLBACK || tag == TAG_ITERABLE)
        return coder_read(coder->components[tag == TAG_FALLBACK ? FALLBACK : ITERABLE], input,
                          nested, value);
    if (tag >= TAG_PROTO && tag <= TAG_DATACLASS_BY_KEYWORD)
        return read_instance(coder, tag, input, value);
    if (tag == TAG_DATE || tag == TAG_DATETIME)
        return read_date(tag, input, value);
    if (tag == TAG_TIMEDELTA)
        return read_timedelta(input, value);
    return coder_fail(input, "0x%02x is not a type of FastPrimitivesCoder", tag);
}

static CODER_READER(read_primitive) {
    uint64_t tag, number;
    Slice chars;
    if (!read_big_endian(&input->rest, 1, &tag))
        return coder_fail_truncated(input, "a Python value");
    switch (tag) {
    case TAG_NONE:
        *value = value_make_null();
        return true;
    case TAG_INT:
        if (!coder_consume_varint(input, &number))
            return false;
        *value = value_make_int((int64_t)number);
        return true;
    case TAG_FLOAT:
        return double_coder.read(&double_coder, input, nested, value);
    case TAG_BOOL:
        return bool_coder.read(&bool_coder, input, nested, value);
    case TAG_BYTES:
    case TAG_STRING:
        if (!coder_consume_bytes(input, nested, &chars))
            return false;
        *value = tag == TAG_STRING ? value_make_string(chars) : value_make_bytes(chars);
        return true;
    case TAG_LIST:
    case TAG_TUPLE:
    case TAG_SET:
    case TAG_DICT:
        if (!read_items(coder, tag == TAG_DICT ? coder : nullptr, input, value))
            return false;
        value->shape = tag == TAG_TUPLE ? SHAPE_TUPLE : tag == TAG_SET ? SHAPE_SET : SHAPE_PLAIN;
        return true;
    default:
        return read_extended_type(coder, (unsigned)tag, input, nested, value);
    }
}

const Coder *coder_new_fast_primitives(Arena *arena, const Coder *fallback,
                                       const Descriptors *descriptors) {
    const Coder **components = ARENA_ARRAY(arena, const Coder *, 2);
    Coder *coder =
        coder_new(arena, CODER_ANY, S("FastPrimitivesCoder"), read_primitive, nullptr, 0);
    components[FALLBACK] = fallback;
    components[ITERABLE] = BIND_CODER(arena, &iterable_coder, coder);
    // component_count stays 0: the coder is recursive, and tree walks must terminate.
    coder->components = components;
    coder->config = descriptors;
    return coder;
}

static const Coder *make_fast_primitives(const CoderRequest *request) {
    return coder_new_fast_primitives(request->arena, &pickle_coder, request->descriptors);
}

static const Coder *make_deterministic(const CoderRequest *request) {
    return coder_new_fast_primitives(request->arena, make_fast_primitives(request),
                                     request->descriptors);
}

const CoderType python_coder_types[] = {
    {"fast_primitives", "beam:logical:pythonsdk_any:v1", .make = make_fast_primitives},
    {"deterministic_primitives", .make = make_deterministic},
    {"pickle", .coder = &pickle_coder},
    {"tuple", "beam:coder:tuple:v1", ARITY_VARIADIC, .coder = &tuple_coder},
    {nullptr, "beam:coder:pickled_python:v1", ARITY_VARIADIC, .make = coder_new_from_pickle},
    {},
};
