// Builds coders from the types in a description: a Class for SerializableCoder, a Schema for
// SchemaCoder.
#include "base/lookup.h"
#include "decode/coders/java/classes.h"
#include "decode/coders/java/coders.h"
#include "decode/coders/rows.h"

// Enum numbers index an array, so this bounds its size.
constexpr size_t MAX_ENUM_NUMBER = 65535;

static Slice get_text_field(const Value *object, Slice name) {
    const Value *field = value_find(object, name);
    return field && (field->kind == VALUE_STRING || field->kind == VALUE_TYPED)
               ? value_get_chars(field)
               : S("");
}

static bool get_bool_field(const Value *object, Slice name) {
    const Value *field = value_find(object, name);
    return field && field->kind == VALUE_BOOL && field->boolean;
}

Slice java_get_class_name(const Value *class) {
    const Value *token = value_find(class, S("token"));
    return get_text_field(token ? value_find(token, S("runtimeType")) : class, S("name"));
}

static const Coder *make_hint(Arena *arena, CoderKind kind, Slice type, const Coder *component) {
    Coder *coder = coder_new(arena, kind, type, nullptr, &component, component != nullptr);
    coder->type_name = type;
    return coder;
}

// `name` is a qualified class name. Returns nullptr for a user's class.
static const Coder *make_library_hint(Arena *arena, Slice name) {
    static const struct {
        const char *name, *type;
        CoderKind kind;
    } classes[] = {
        {"String", "", CODER_STRING},
        {"Character", "", CODER_STRING},
        {"Boolean", "", CODER_BOOL},
        {"Byte", "", CODER_INTEGER},
        {"Short", "", CODER_INTEGER},
        {"Integer", "", CODER_INTEGER},
        {"Long", "", CODER_INTEGER},
        {"BigInteger", "", CODER_INTEGER},
        {"Float", "", CODER_FLOAT},
        {"Double", "", CODER_FLOAT},
        {"UUID", "UUID", CODER_TYPED},
        {"Date", "Date", CODER_TYPED},
        {"BigDecimal", "Decimal", CODER_TYPED},
    };
    Slice last = java_get_simple_name(name);
    if (slice_starts_with(name, S("org.joda.time.")))
        return slice_equal(last, S("Instant")) || slice_equal(last, S("DateTime"))
                   ? &instant_coder
                   : make_hint(arena, CODER_TYPED, last, nullptr);
    if (slice_starts_with(name, S("java.time.")))
        return make_hint(arena, CODER_TYPED, last, nullptr);
    if (!slice_starts_with(name, S("java.")) && !slice_starts_with(name, S("scala.")))
        return nullptr;
    auto known = FIND_ROW(classes, last);
    return make_hint(arena, known ? known->kind : CODER_ANY, known ? make_slice(known->type) : last,
                     nullptr);
}

// `signature` is a JVM field descriptor, such as I, [B or Ljava/lang/String;
static const Coder *make_signature_hint(Arena *arena, Slice signature) {
    if (slice_equal(signature, S("[B")))
        return &bytes_coder;
    if (slice_strip_prefix(&signature, S("[")))
        return make_hint(
            arena, CODER_LIST, S(""),
            slice_starts_with(signature, S("[")) ? nullptr : make_signature_hint(arena, signature));
    if (slice_strip_prefix(&signature, S("L")) && slice_strip_suffix(&signature, S(";"))) {
        char *name = arena_alloc(arena, signature.size);
        for (size_t i = 0; i < signature.size; i++)
            name[i] = (char)(signature.data[i] == '/' ? '.' : signature.data[i]);
        Slice class = {name, signature.size};
        const Coder *hint = make_library_hint(arena, class);
        return BIND_CODER(
            arena, &nullable_coder,
            hint ? hint : make_hint(arena, CODER_TYPED, java_get_simple_name(class), nullptr));
    }
    if (slice_equal(signature, S("F")) || slice_equal(signature, S("D")))
        return &double_coder;
    if (slice_equal(signature, S("C")))
        return &utf8_coder;
    return slice_equal(signature, S("Z")) ? &bool_coder : &varint_coder;
}

// The stream is self-describing, so `class` only provides type hints for printed text.
const Coder *coder_new_java_serializable(Arena *arena, const Value *class) {
    Coder *coder = coder_copy(arena, &java_serializable_coder);
    Slice name = java_get_class_name(class);
    const Coder *library = make_library_hint(arena, name);
    const Value *fields = value_find(class, S("fields"));
    coder->type_name = library ? library->type_name : java_get_simple_name(name);
    if (library || get_bool_field(class, S("isEnum"))) {
        coder->kind = library ? library->kind : CODER_TYPED;
    } else if (fields && fields->kind == VALUE_MAP) {
        Slice *names = ARENA_ARRAY(arena, Slice, fields->count);
        const Coder **hints = ARENA_ARRAY(arena, const Coder *, fields->count);
        for (size_t i = 0; i < fields->count; i++) {
            const Value *key = value_get_key(fields, i), *signature = value_get_member(fields, i);
            if (key->kind != VALUE_STRING || signature->kind != VALUE_STRING)
                return coder;
            names[i] = value_get_chars(key);
            hints[i] = make_signature_hint(arena, value_get_chars(signature));
        }
        coder->kind = CODER_ROW;
        coder->field_names = names;
        coder->components = hints;
        coder->component_count = fields->count;
    }
    return coder;
}

static const Coder *make_field_coder(Arena *arena, const Value *type);

static const Coder *make_enumeration_coder(Arena *arena, const Value *numbers) {
    int64_t max_number = 0;
    for (size_t i = 0; numbers && numbers->kind == VALUE_MAP && i < numbers->count; i++) {
        const Value *number = value_get_member(numbers, i);
        if (number->kind != VALUE_INT || (uint64_t)number->integer > MAX_ENUM_NUMBER ||
            number->integer > 64 * (int64_t)numbers->count)
            return &varint32_coder;
        max_number = MAX_OF(max_number, number->integer);
    }
    if (!numbers || numbers->kind != VALUE_MAP)
        return &varint32_coder;
    Value *names = ARENA_ARRAY(arena, Value, (size_t)max_number + 1);
    for (size_t i = 0; i < numbers->count; i++)
        names[value_get_member(numbers, i)->integer] = *value_get_key(numbers, i);
    return coder_new_enum(
        arena, S("Enum"), &varint32_coder,
        (Value){.kind = VALUE_LIST, .count = (uint32_t)max_number + 1, .items = names});
}

// These classes have no fields, so only their name identifies their representation.
static const Coder *make_stateless_logical_coder(Arena *arena, Slice class) {
    static const struct {
        const char *class, *urn;
        const Coder *parts[2];
    } types[] = {
        {"Date", "beam:logical_type:date:v1", {&varint_coder}},
        {"Time", "beam:logical_type:time:v1", {&varint_coder}},
        {"DateTime", "beam:logical_type:datetime:v1", {&varint_coder, &varint_coder}},
        {"MicrosInstant", "beam:logical_type:micros_instant:v1", {&varint_coder, &varint32_coder}},
        {"NanosInstant", "beam:logical_type:nanos_instant:v1", {&varint_coder, &varint32_coder}},
        {"NanosDuration", "beam:logical_type:nanos_duration:v1", {&varint_coder, &varint32_coder}},
        {"UuidLogicalType", "beam:logical_type:uuid:v1", {&varint_coder, &varint_coder}},
    };
    static const Slice names[] = {{"first", 5}, {"second", 6}};
    auto type = slice_strip_prefix(&class, S("org.apache.beam.sdk.schemas.logicaltypes."))
                    ? FIND_ROW(types, class)
                    : nullptr;
    if (!type)
        return nullptr;
    return coder_new_logical(
        arena, make_slice(type->urn), (Slice){},
        type->parts[1] ? coder_new_row_from_fields(arena, names, type->parts, 2) : type->parts[0]);
}

static const Coder *make_logical_coder(Arena *arena, const Value *logical) {
    if (!logical || logical->kind != VALUE_OBJECT)
        return nullptr;
    Slice class = value_get_type(logical);
    if (slice_ends_with(class, S(".logicaltypes.EnumerationType")))
        return make_enumeration_coder(arena, value_find(logical, S("enumValues")));
    if (slice_ends_with(class, S(".logicaltypes.OneOfType"))) {
        const Coder *row = coder_new_java_schema(arena, value_find(logical, S("oneOfSchema")));
        return row ? coder_new_logical(arena, S("beam:logical_type:javasdk_oneof:v1"), (Slice){},
                                       row)
                   : nullptr;
    }
    const Value *passed_through = value_find(logical, S("fieldType"));
    return passed_through ? make_field_coder(arena, passed_through)
                          : make_stateless_logical_coder(arena, class);
}

static const Coder *make_non_null_coder(Arena *arena, const Value *type) {
    static const struct {
        const char *name;
        const Coder *coder;
    } atomic[] = {
        {"BYTE", &int8_coder},     {"INT16", &int16_coder},     {"INT32", &varint32_coder},
        {"INT64", &varint_coder},  {"DECIMAL", &decimal_coder}, {"FLOAT", &float_coder},
        {"DOUBLE", &double_coder}, {"STRING", &utf8_coder},     {"DATETIME", &instant_coder},
        {"BOOLEAN", &bool_coder},  {"BYTES", &bytes_coder},
    };
    Slice name = get_text_field(type, S("typeName"));
    auto known = FIND_ROW(atomic, name);
    if (known)
        return known->coder;
    if (slice_equal(name, S("ARRAY")) || slice_equal(name, S("ITERABLE")))
        return BIND_CODER(arena, &iterable_coder,
                          make_field_coder(arena, value_find(type, S("collectionElementType"))));
    if (slice_equal(name, S("MAP")))
        return BIND_CODER(arena, &map_coder,
                          make_field_coder(arena, value_find(type, S("mapKeyType"))),
                          make_field_coder(arena, value_find(type, S("mapValueType"))));
    if (slice_equal(name, S("ROW")))
        return coder_new_java_schema(arena, value_find(type, S("rowSchema")));
    return make_logical_coder(arena, value_find(type, S("logicalType")));
}

static const Coder *make_field_coder(Arena *arena, const Value *type) {
    const Coder *coder = make_non_null_coder(arena, type);
    if (!coder)
        coder = coder_new_unknown(arena, S("of a row's field"));
    return get_bool_field(type, S("nullable")) ? BIND_CODER(arena, &nullable_coder, coder) : coder;
}

const Coder *coder_new_java_schema(Arena *arena, const Value *schema) {
    const Value *fields = value_find(schema, S("fields"));
    // Only a runner overrides the field order, and only after the pipeline is staged.
    if (!fields || fields->kind != VALUE_LIST ||
        get_bool_field(schema, S("encodingPositionsOverridden")))
        return nullptr;
    Slice *names = ARENA_ARRAY(arena, Slice, fields->count);
    const Coder **coders = ARENA_ARRAY(arena, const Coder *, fields->count);
    for (size_t i = 0; i < fields->count; i++) {
        names[i] = get_text_field(&fields->items[i], S("name"));
        coders[i] = make_field_coder(arena, value_find(&fields->items[i], S("type")));
    }
    return coder_new_row_from_fields(arena, names, coders, fields->count);
}
