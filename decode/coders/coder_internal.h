// Building blocks for coders. Each SDK registers one CoderType array in types.c, for both the
// pipeline proto and --coder. The array also lists logical types of rows that have their own coder,
// such as beam:logical:pythonsdk_any:v1.
#pragma once

#include "decode/coders/coder.h"
#include "decode/value/protobuf.h"

typedef struct {
    Slice payload; // from the pipeline, or the parenthesized text of an ARITY_TEXT type
    const Coder *const *components; // in the arena
    size_t component_count;
    const Slice *field_names;       // only for ARITY_FIELDS
    Sdk sdk;                        // the pipeline's SDK, if the coder's id identifies it
    bool has_varint_int16;          // as in the rows of Go SDKs before 2.78
    const Descriptors *descriptors; // may be nullptr
    Arena *arena;
    Error *error; // may be nullptr
} CoderRequest;

// Special arities: any component count; name(field: coder, ...); name or name(text).
enum { ARITY_VARIADIC = -1, ARITY_FIELDS = -2, ARITY_TEXT = -3 };

// Arrays of CoderType end with a zeroed entry.
typedef struct {
    const char *name; // in a SPEC; may be nullptr
    const char *urn;  // of a coder, or of a row's logical type; may be nullptr
    int arity;
    // Either a coder or prototype, or a factory that returns nullptr for an invalid request.
    const Coder *coder;
    const Coder *(*make)(const CoderRequest *request);
} CoderType;

extern const CoderType standard_coder_types[];
extern const CoderType go_coder_types[];
extern const CoderType java_coder_types[];
extern const CoderType python_coder_types[];

// Both return nullptr if there is no match. Names are case-insensitive.
const CoderType *coder_type_find_by_name(Slice name);
const CoderType *coder_type_find_by_urn(Slice urn);
bool coder_type_is_standard(const CoderType *type);
// Appends every SPEC name, comma-separated.
void append_coder_names(Buffer *out);
// Returns nullptr if the component count is wrong or the factory rejects `request`.
const Coder *coder_type_instantiate(const CoderType *type, const CoderRequest *request);

// The signature of a CoderRead function, with optional parameters marked.
#define CODER_READER(name)                                                                         \
    bool name([[maybe_unused]] const Coder *coder, [[maybe_unused]] CoderInput *input,             \
              [[maybe_unused]] bool nested, Value *value)
// Initializers for static coders. A prototype is a coder that coder_bind completes: its components
// are missing or PARAMETER.
#define NAME(literal) {literal, sizeof literal - 1}
#define STATIC_CODER(coder_kind, literal, reader, ...)                                             \
    {.kind = coder_kind, .name = NAME(literal), .read = reader, __VA_ARGS__}
#define TYPED_CODER(literal, type, reader, ...)                                                    \
    STATIC_CODER(CODER_TYPED, literal, reader, .type_name = NAME(type), __VA_ARGS__)
#define COMPONENTS(...)                                                                            \
    .components = (const Coder *const[]){__VA_ARGS__},                                             \
    .component_count = COUNT_OF(((const Coder *[]){__VA_ARGS__}))
#define FIELD_NAMES(...) .field_names = ((const Slice[]){__VA_ARGS__})
#define PARAMETER nullptr

Coder *coder_copy(Arena *arena, const Coder *coder);
// Returns a copy of `prototype` with `arguments` for its parameters, or as all its components.
Coder *coder_bind(Arena *arena, const Coder *prototype, const Coder *const *arguments,
                  size_t argument_count);
#define BIND_CODER(arena, prototype, ...)                                                          \
    coder_bind(arena, prototype, (const Coder *[]){__VA_ARGS__},                                   \
               COUNT_OF(((const Coder *[]){__VA_ARGS__})))
// `components` is copied.
Coder *coder_new(Arena *arena, CoderKind kind, Slice name, CoderRead *read,
                 const Coder *const *components, size_t component_count);
const Coder *coder_new_unknown(Arena *arena, Slice name);
// The payload of `request` is a serialized Schema message. Returns nullptr if it is malformed.
const Coder *coder_new_row(const CoderRequest *request);
// A protobuf message, length-prefixed when nested. `type_name` is its full name or its class in any
// SDK. If `descriptors` lacks it, fields are named by number.
const Coder *coder_new_protobuf(Arena *arena, const Descriptors *descriptors, Slice type_name);
bool coder_is_protobuf(const Coder *coder);

// Prototypes.
extern const Coder kv_coder, iterable_coder, map_coder, nullable_coder, length_prefix_coder;
extern const Coder sharded_key_coder, tuple_coder;

// One value in the encoding of a record.
typedef struct {
    size_t field;       // the value is discarded if the record has no such field
    const Coder *coder; // nullptr for the field's own
} RecordStep;

#define STEPS(...) .config = ((const RecordStep[]){__VA_ARGS__, {.field = SIZE_MAX}})

// Decodes a CODER_ROW's fields in sequence, or by its STEPS, leaving the other fields null.
CoderRead coder_read_record;
// `config` points to a ValueShape. Decodes a list of one value per component.
CoderRead coder_read_tuple;
// The readers of the prototypes above, for static coders that are composed of them.
CoderRead coder_read_kv, coder_read_collection, coder_read_nullable, coder_read_length_prefix;
CoderRead coder_read_zigzag, coder_read_typed_string;

extern const Coder unknown_coder, bytes_coder, utf8_coder, bool_coder, double_coder, float_coder;
// varint32 keeps the low 32 bits, as Java writes a negative int in five bytes.
extern const Coder varint_coder, varint32_coder, uvarint_coder;
// Big-endian.
extern const Coder int8_coder, int16_coder, int32_coder, int64_coder;
extern const Coder uint8_coder, uint16_coder, uint32_coder, uint64_coder;
// Java's InstantCoder, BigIntegerCoder and BigDecimalCoder, which Python shares.
extern const Coder instant_coder, big_integer_coder, decimal_coder;
extern const Coder global_window_coder, interval_window_coder, pane_coder;

// Decoding helpers. On failure each sets `input->error` and returns false.
#define coder_fail(input, ...) (error_set((input)->error, ERROR_CORRUPT, __VA_ARGS__), false)

static inline bool coder_fail_truncated(CoderInput *input, const char *field_description) {
    return coder_fail(input, "the bytes end in the middle of %s", field_description);
}

[[nodiscard]] static inline bool coder_consume_varint(CoderInput *input, uint64_t *number) {
    if (read_varint(&input->rest, number))
        return true;
    return input->rest.size < 10 ? coder_fail_truncated(input, "a varint")
                                 : coder_fail(input, "a varint is longer than 10 bytes");
}

// Big-endian, of 1 to 8 bytes.
[[nodiscard]] static inline bool coder_consume_fixed(CoderInput *input, size_t size,
                                                     uint64_t *number) {
    return read_big_endian(&input->rest, size, number) || coder_fail_truncated(input, "a number");
}

// Consumes a length and that many bytes if `nested`, else all remaining input.
[[nodiscard]] static inline bool coder_consume_bytes(CoderInput *input, bool nested, Slice *bytes) {
    uint64_t size = input->rest.size;
    if (nested && !coder_consume_varint(input, &size))
        return false;
    return read_slice(&input->rest, size, bytes) ||
           coder_fail(input, "a length of %llu bytes exceeds the %zu remaining",
                      (unsigned long long)size, input->rest.size);
}

// One byte that is 0 or 1.
[[nodiscard]] bool coder_consume_flag(CoderInput *input, bool *flag);
// Eight bytes of milliseconds with the sign bit flipped.
[[nodiscard]] bool coder_consume_time(CoderInput *input, Micros *time);
// Pushes a value of each component on the builder's stack, `count` times.
[[nodiscard]] bool coder_push_items(const Coder *coder, CoderInput *input, bool nested,
                                    uint64_t count);
// Decodes all of `bytes`, which need not be part of `input`, in the outer context.
[[nodiscard]] bool coder_read_within(const Coder *coder, CoderInput *input, Slice bytes,
                                     Value *value);
[[nodiscard]] bool coder_expect_end(CoderInput *input);

// Returns an object if `coder` has a type name, else a map of `shape`. `pairs` holds the name and
// value of each component, and has capacity for the type name.
static inline Value coder_make_record(const Coder *coder, Value *pairs, ValueShape shape) {
    uint32_t count = (uint32_t)coder->component_count;
    pairs[2 * (size_t)count] = value_make_string(coder->type_name);
    return coder->type_name.size ? (Value){VALUE_OBJECT, SHAPE_PLAIN, count, .items = pairs}
                                 : (Value){VALUE_MAP, (uint8_t)shape, count, .items = pairs};
}

// `bits` is an IEEE 754 number of `size` bytes, 4 or 8.
Value value_decode_float_bits(uint64_t bits, size_t size);
// `bytes` is big-endian. Past LIMIT_BIG_INTEGER_BYTES, sets the builder's limit error and returns
// false.
[[nodiscard]] bool value_decode_twos_complement(ValueBuilder *builder, Slice bytes, Value *value);
// `unscaled` × 10^-scale, formatted like Java's BigDecimal and Python's Decimal.
Value value_make_decimal(Arena *arena, const Value *unscaled, int32_t scale);
Value value_make_uuid(Arena *arena, uint64_t high, uint64_t low);
// Encodes the UTF-8 `text` as Latin-1 bytes. Returns false if a code point exceeds 0xff.
[[nodiscard]] bool value_encode_latin1(Slice text, Arena *arena, Value *bytes);

// Returns field `name` of `object`, or nullptr if either is missing or the field is not of `kind`.
static inline const Value *find_field_with_kind(const Value *object, Slice name, ValueKind kind) {
    const Value *field = value_find(object, name);
    return field && field->kind == kind ? field : nullptr;
}

// Sets `integer` to 0 and returns false unless `object` has an integer field `name`.
static inline bool get_integer_field(const Value *object, Slice name, int64_t *integer) {
    const Value *field = find_field_with_kind(object, name, VALUE_INT);
    *integer = field ? field->integer : 0;
    return field;
}
