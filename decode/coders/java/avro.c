#include "decode/coders/java/avro.h"

#include "base/hash_map.h"
#include "base/lookup.h"
#include "base/utf8.h"
#include "decode/coders/java/coders.h"
#include "decode/value/json.h"

#include <stdckdint.h>

// Bounds memory use: each reference to a name copies its namespace.
constexpr size_t MAX_NAME_BYTES = 1024;

static bool consume_long(CoderInput *input, int64_t *number) {
    uint64_t zigzag;
    if (!coder_consume_varint(input, &zigzag))
        return false;
    *number = zigzag_decode(zigzag);
    return true;
}

static CODER_READER(read_int) {
    return coder_read_zigzag(coder, input, nested, value) &&
           (value->integer == (int32_t)value->integer ||
            coder_fail(input, "an Avro int has more than 32 bits"));
}

static CODER_READER(read_real) {
    const size_t *size = coder->config;
    uint64_t bits;
    if (!read_little_endian(&input->rest, *size, &bits))
        return coder_fail_truncated(input, "a number");
    *value = value_decode_float_bits(bits, *size);
    return true;
}

// For the type `fixed`, `coder->config` points to the size.
static CODER_READER(read_chars) {
    int64_t size;
    Slice chars;
    if (coder->config)
        size = *(const int64_t *)coder->config;
    else if (!consume_long(input, &size))
        return false;
    if (!read_slice(&input->rest, (uint64_t)size, &chars))
        return coder_fail_truncated(input, "an Avro string or bytes");
    *value = coder->kind == CODER_STRING ? value_make_string(chars) : value_make_bytes(chars);
    return coder->kind != CODER_STRING || utf8_is_valid(chars) ||
           coder_fail(input, "an Avro string is not UTF-8");
}

static const Coder avro_int = STATIC_CODER(CODER_INTEGER, "int", read_int);
static const Coder avro_long = STATIC_CODER(CODER_INTEGER, "long", coder_read_zigzag);
static const Coder avro_float =
    STATIC_CODER(CODER_FLOAT, "float", read_real, .config = &(const size_t){4});
static const Coder avro_double =
    STATIC_CODER(CODER_FLOAT, "double", read_real, .config = &(const size_t){8});
static const Coder avro_bytes = STATIC_CODER(CODER_BYTES, "bytes", read_chars);
static const Coder avro_string = STATIC_CODER(CODER_STRING, "string", read_chars);

// Reads blocks of items or entries until an empty one. A byte size follows a negative count.
static CODER_READER(read_blocks) {
    size_t mark = builder_get_mark(input->builder);
    for (int64_t count = 1, size; count != 0;) {
        if (!consume_long(input, &count) || (count < 0 && !consume_long(input, &size)) ||
            !coder_push_items(coder, input, true,
                              count < 0 ? 0 - (uint64_t)count : (uint64_t)count))
            return false;
    }
    *value = (coder->kind == CODER_LIST ? builder_close_list
                                        : builder_close_map)(input->builder, mark, SHAPE_PLAIN);
    return true;
}

typedef struct {
    const Coder **branches;
    size_t count;
} AvroUnion;

// Unions cannot nest directly, so this call does not count against the depth limit.
static CODER_READER(read_union) {
    const AvroUnion *choice = coder->config;
    int64_t index;
    if (!consume_long(input, &index))
        return false;
    if ((uint64_t)index >= choice->count)
        return coder_fail(input, "an Avro union has no branch %lld", (long long)index);
    return choice->branches[index]->read(choice->branches[index], input, nested, value);
}

static CODER_READER(read_symbol_as_string) {
    if (!coder_read(coder->components[0], input, nested, value))
        return false;
    *value = value_make_string(value_get_chars(value));
    return true;
}

// `coder->config` points to the microseconds per unit.
static CODER_READER(read_time) {
    const Micros *unit = coder->config;
    Arena *arena = input->builder->arena;
    Micros time;
    if (!coder_read_zigzag(coder, input, nested, value))
        return false;
    if (ckd_mul(&time, value->integer, *unit) || time == TIME_UNKNOWN)
        return true;
    Slice text = arena_format_time(arena, time);
    if (*unit == MICROS_PER_DAY)
        text.size = slice_find(text, S("T"));
    *value = value_make_typed(arena, coder->type_name, text);
    return true;
}

static CODER_READER(read_decimal) {
    const int64_t *scale = coder->config;
    if (!coder_read(coder->components[0], input, nested, value) ||
        !value_decode_twos_complement(input->builder, value_get_chars(value), value))
        return false;
    *value = value_make_decimal(input->builder->arena, value, (int32_t)*scale);
    return true;
}

typedef struct {
    Arena *arena;
    AvroRepresentation representation;
    HashMap named; // coders by full name
    Error *error;
} AvroCoderBuilder;

static const Coder *make_coder(AvroCoderBuilder *coder_builder, const Value *schema,
                               Slice name_space);

static const Coder *report_malformed(const AvroCoderBuilder *coder_builder, const char *problem) {
    error_set(coder_builder->error, ERROR_USAGE, "the Avro schema has %s", problem);
    return nullptr;
}

static Slice get_string_member(const Value *schema, Slice name) {
    const Value *found = find_field_with_kind(schema, name, VALUE_STRING);
    return found ? value_get_chars(found) : (Slice){};
}

static Slice qualify_name(AvroCoderBuilder *coder_builder, Slice name_space, Slice name) {
    if (name_space.size == 0 || slice_contains(name, S(".")))
        return name;
    return arena_format(coder_builder->arena, "%.*s.%.*s", SLICE_ARG(name_space), SLICE_ARG(name));
}

static const Coder *resolve_type_name(AvroCoderBuilder *coder_builder, Slice name,
                                      Slice name_space) {
    static const struct {
        const char *name;
        const Coder *coder;
    } primitives[] = {
        {"null", &java_void_coder}, {"boolean", &bool_coder}, {"int", &avro_int},
        {"long", &avro_long},       {"float", &avro_float},   {"double", &avro_double},
        {"bytes", &avro_bytes},     {"string", &avro_string},
    };
    auto primitive = FIND_ROW(primitives, name);
    if (primitive)
        return primitive->coder;
    const Coder *named =
        map_get(&coder_builder->named, qualify_name(coder_builder, name_space, name));
    if (!named)
        named = map_get(&coder_builder->named, name);
    if (!named)
        error_set(coder_builder->error, ERROR_USAGE,
                  "the Avro schema uses the undefined type \"%.*s\"",
                  SLICE_ARG(slice_limit(name, MAX_NAME_BYTES)));
    return named;
}

static const Coder *make_union(AvroCoderBuilder *coder_builder, const Value *schema,
                               Slice name_space) {
    AvroUnion *choice = ARENA_NEW(coder_builder->arena, AvroUnion);
    *choice =
        (AvroUnion){ARENA_ARRAY(coder_builder->arena, const Coder *, schema->count), schema->count};
    const Coder *present = nullptr;
    size_t present_count = 0;
    for (size_t i = 0; i < choice->count; i++) {
        const Coder *branch = make_coder(coder_builder, &schema->items[i], name_space);
        if (!branch || branch->read == read_union)
            return branch ? report_malformed(coder_builder, "a union within a union") : nullptr;
        choice->branches[i] = branch;
        if (branch != &java_void_coder) {
            present = branch;
            present_count++;
        }
    }
    bool nullable = present_count == 1;
    Coder *coder = coder_new(coder_builder->arena, nullable ? CODER_NULLABLE : CODER_ANY,
                             S("union"), read_union, &present, nullable);
    coder->config = choice;
    return coder;
}

static const Coder *make_record(AvroCoderBuilder *coder_builder, const Value *schema,
                                Slice name_space, Coder *coder) {
    const Value *fields = find_field_with_kind(schema, S("fields"), VALUE_LIST);
    if (!fields)
        return report_malformed(coder_builder, "a record without fields");
    Slice *names = ARENA_ARRAY(coder_builder->arena, Slice, fields->count);
    const Coder **components = ARENA_ARRAY(coder_builder->arena, const Coder *, fields->count);
    *coder = (Coder){.kind = CODER_ROW,
                     .name = coder->name,
                     .read = coder_read_record,
                     .components = components,
                     .component_count = fields->count,
                     .field_names = names,
                     .type_name =
                         coder_builder->representation == AVRO_AS_PYTHON ? (Slice){} : coder->name};
    for (size_t i = 0; i < fields->count; i++) {
        names[i] = get_string_member(&fields->items[i], S("name"));
        components[i] =
            make_coder(coder_builder, value_find(&fields->items[i], S("type")), name_space);
        if (!components[i])
            return nullptr;
    }
    return coder;
}

static const Coder *make_enum(AvroCoderBuilder *coder_builder, const Value *schema, Coder *coder) {
    const Value *symbols = find_field_with_kind(schema, S("symbols"), VALUE_LIST);
    if (!symbols)
        return report_malformed(coder_builder, "an enum without symbols");
    const Coder *typed = coder_new_enum(coder_builder->arena, coder->name, &avro_long, *symbols);
    *coder = coder_builder->representation == AVRO_AS_PYTHON
                 ? *coder_new(coder_builder->arena, CODER_STRING, coder->name,
                              read_symbol_as_string, &typed, 1)
                 : *typed;
    return coder;
}

static const Coder *apply_logical_type(AvroCoderBuilder *coder_builder, const Value *schema,
                                       const Coder *stored) {
    static const struct {
        const char *name, *type;
        Micros unit;
    } times[] = {
        {"timestamp-millis", "Timestamp", MICROS_PER_MILLI},
        {"timestamp-micros", "Timestamp", 1},
        {"date", "date", MICROS_PER_DAY},
    };
    static const int64_t no_scale = 0;
    Slice logical = get_string_member(schema, S("logicalType"));
    if (!stored || coder_builder->representation == AVRO_AS_GENERIC)
        return stored;
    const Value *scale = find_field_with_kind(schema, S("scale"), VALUE_INT);
    Coder decimal = {CODER_TYPED, logical, read_decimal, .type_name = S("Decimal"),
                     .config = scale ? &scale->integer : &no_scale};
    if (stored->kind == CODER_BYTES && slice_equal(logical, S("decimal")))
        return BIND_CODER(coder_builder->arena, &decimal, stored);
    auto time = FIND_ROW(times, logical);
    if (stored->kind != CODER_INTEGER || !time)
        return stored;
    return coder_copy(coder_builder->arena,
                      &(Coder){CODER_TYPED, logical, read_time, .type_name = make_slice(time->type),
                               .config = &time->unit});
}

// Registers the coder's name before building it, since a record may be recursive.
static const Coder *make_named(AvroCoderBuilder *coder_builder, const Value *schema, Slice type,
                               Slice name_space) {
    Slice declared_name_space = get_string_member(schema, S("namespace"));
    Slice name =
        qualify_name(coder_builder, declared_name_space.data ? declared_name_space : name_space,
                     get_string_member(schema, S("name")));
    size_t dot = slice_find_last(name, S("."));
    Coder *coder = ARENA_NEW(coder_builder->arena, Coder);
    coder->name = slice_skip(name, dot + 1);
    if (coder->name.size == 0 || name.size > MAX_NAME_BYTES)
        return report_malformed(
            coder_builder,
            "a record, enum or fixed whose name is missing or longer than 1,024 bytes");
    map_put(&coder_builder->named, name, coder);
    if (slice_equal(type, S("enum")))
        return make_enum(coder_builder, schema, coder);
    if (!slice_equal(type, S("fixed")))
        return make_record(coder_builder, schema,
                           slice_limit(name, dot == SLICE_NOT_FOUND ? 0 : dot), coder);
    const Value *size = find_field_with_kind(schema, S("size"), VALUE_INT);
    if (!size)
        return report_malformed(coder_builder, "a fixed without a size");
    Coder *stored =
        coder_new(coder_builder->arena, CODER_BYTES, coder->name, read_chars, nullptr, 0);
    stored->config = &size->integer;
    *coder = *apply_logical_type(coder_builder, schema, stored);
    return coder;
}

static const Coder *make_coder(AvroCoderBuilder *coder_builder, const Value *schema,
                               Slice name_space) {
    if (schema && schema->kind == VALUE_STRING)
        return resolve_type_name(coder_builder, value_get_chars(schema), name_space);
    if (schema && schema->kind == VALUE_LIST)
        return make_union(coder_builder, schema, name_space);
    Slice type = get_string_member(schema, S("type"));
    if (slice_is_among(type, "record error enum fixed"))
        return make_named(coder_builder, schema, type, name_space);
    bool is_map = slice_equal(type, S("map"));
    if (!is_map && !slice_equal(type, S("array")))
        return apply_logical_type(coder_builder, schema,
                                  resolve_type_name(coder_builder, type, name_space));
    const Coder *parts[] = {&avro_string,
                            make_coder(coder_builder,
                                       value_find(schema, is_map ? S("values") : S("items")),
                                       name_space)};
    if (!parts[1])
        return nullptr;
    return coder_new(coder_builder->arena, is_map ? CODER_MAP : CODER_LIST, type, read_blocks,
                     parts + !is_map, 1 + is_map);
}

const Coder *coder_new_avro(Arena *arena, Slice schema, AvroRepresentation representation,
                            Error *error) {
    AvroCoderBuilder coder_builder = {
        .arena = arena, .representation = representation, .error = error};
    CLEANUP(builder_free) ValueBuilder builder = {.arena = arena};
    Value json;
    const Coder *coder = nullptr;
    if (json_parse(schema, JSON_PLAIN, &builder, &json, nullptr))
        coder = make_coder(&coder_builder, &json, (Slice){});
    else
        error_set(error, ERROR_USAGE, "the Avro schema is not JSON");
    map_free(&coder_builder.named);
    if (!coder || coder->kind != CODER_ROW || representation != AVRO_AS_GENERIC)
        return coder;
    Coder *outermost = coder_copy(arena, coder);
    outermost->generic_schema = schema;
    return outermost;
}
