#include "decode/coders/go.h"

#include "base/base64.h"
#include "base/lookup.h"
#include "base/number.h"
#include "decode/value/json.h"

// From the Go SDK's graphx/v1/v1.proto.
enum { CUSTOM_NAME = 1, CUSTOM_TYPE = 2, CUSTOM_ENCODER = 3, FUNCTION_NAME = 1 };
enum { TYPE_KIND = 1, TYPE_ELEMENT = 2, TYPE_EXTERNAL_KEY = 9, KIND_FLOAT32 = 13 };

// An environment's capability names its SDK, as in
// beam:version:sdk_base:go:apache/beam_go_sdk:2.77.0. The oldest SDKs omit the version.
bool go_writes_int16_as_varint(Slice components) {
    enum { COMPONENTS_ENVIRONMENTS = 5, ENVIRONMENT_CAPABILITIES = 5, FIRST_WITH_TWO_BYTES = 78 };
    Slice id, environment, capability, part;
    while (proto_read_entry(&components, COMPONENTS_ENVIRONMENTS, &id, &environment)) {
        while (proto_read_bytes(&environment, ENVIRONMENT_CAPABILITIES, &capability)) {
            if (!slice_strip_prefix(&capability, S("beam:version:sdk_base:go")))
                continue;
            int64_t minor;
            return capability.size == 0 ||
                   (slice_strip_prefix(&capability, S(":apache/beam_go_sdk:2.")) &&
                    slice_split(&capability, '.', &part) && parse_int64(part, &minor) &&
                    minor < FIRST_WITH_TWO_BYTES);
        }
    }
    return false;
}

// A time.Time is encoded as a row with one field.
static CODER_READER(read_time) {
    return slice_strip_prefix(&input->rest, S("\1\0"))
               ? coder_read_typed_string(coder, input, true, value)
               : coder_fail(input, "a time.Time lacks the header of a one-field row");
}

const Coder go_time_coder = TYPED_CODER("go_time", "Time", read_time);

// The bytes of a double, reversed, as a varint.
static CODER_READER(read_float) {
    uint64_t bits;
    if (!coder_consume_varint(input, &bits))
        return false;
    *value = value_decode_float_bits(__builtin_bswap64(bits), sizeof(double));
    if (coder->config)
        value->real = widen_float((float)value->real);
    return true;
}

static CODER_READER(read_json) {
    Slice text;
    return coder_consume_bytes(input, nested, &text) &&
           json_parse(text, JSON_PLAIN, input->builder, value, input->error);
}

static const Coder zigzag_coder = STATIC_CODER(CODER_INTEGER, "varintz", coder_read_zigzag);
static const Coder float64_coder = STATIC_CODER(CODER_FLOAT, "go_float", read_float);
static const Coder float32_coder =
    STATIC_CODER(CODER_FLOAT, "go_float", read_float, .config = "narrow");
static const Coder json_coder = STATIC_CODER(CODER_ANY, "json", read_json);

// Matched by encoder function, since a user's coder may have any name.
static const struct {
    const char *encoder;
    const Coder *coder;
} custom_coders[] = {
    {"/core/runtime/coderx.encVarIntZ", &zigzag_coder},
    {"/core/runtime/coderx.encVarUintZ", &uvarint_coder},
    {"/core/runtime/coderx.encFloat", &float64_coder},
    {"/core/runtime/coderx.encInt32", &int32_coder},
    {"/core/runtime/coderx.encInt64", &int64_coder},
    {"/core/runtime/coderx.encUint32", &uint32_coder},
    {"/core/runtime/coderx.encUint64", &uint64_coder},
    {"/core/runtime/coderx.encString", &utf8_coder},
    {".jsonEnc", &json_coder},
};

static const Coder *resolve_custom_coder(const CoderRequest *request, Slice custom) {
    Slice type = proto_get_bytes(custom, CUSTOM_TYPE);
    Slice encoder = proto_get_bytes(proto_get_bytes(custom, CUSTOM_ENCODER), FUNCTION_NAME);
    size_t sdk_offset = slice_find(encoder, S("/go/pkg/beam"));
    encoder = sdk_offset == SLICE_NOT_FOUND
                  ? S("")
                  : slice_skip(encoder, sdk_offset + strlen("/go/pkg/beam"));
    auto known = FIND_ROW(custom_coders, encoder);
    if (known)
        return known->coder == &float64_coder && proto_get_integer(type, TYPE_KIND) == KIND_FLOAT32
                   ? &float32_coder
                   : known->coder;
    if (slice_equal(encoder, S(".protoEnc")))
        return coder_new_protobuf(
            request->arena, request->descriptors,
            proto_get_bytes(proto_get_bytes(type, TYPE_ELEMENT), TYPE_EXTERNAL_KEY));
    return coder_new_unknown(request->arena, proto_get_bytes(custom, CUSTOM_NAME));
}

// The payload is a CustomCoder message in base64. The pipeline adds the length prefix.
static const Coder *make_custom(const CoderRequest *request) {
    CLEANUP(buffer_free) Buffer custom = {};
    return base64_decode(&custom, request->payload)
               ? resolve_custom_coder(request, arena_copy(request->arena, buffer_view(&custom)))
               : nullptr;
}

#define LENGTH_PREFIXED(inner)                                                                     \
    &(const Coder)STATIC_CODER(CODER_LENGTH_PREFIX, "length_prefix", coder_read_length_prefix,     \
                               COMPONENTS(inner))

const CoderType go_coder_types[] = {
    {nullptr, "beam:go:coder:custom:v1", .make = make_custom},
    {"go_int", .coder = LENGTH_PREFIXED(&zigzag_coder)},
    {"go_uint", .coder = LENGTH_PREFIXED(&uvarint_coder)},
    {"go_float32", .coder = LENGTH_PREFIXED(&float32_coder)},
    {"json", .coder = &json_coder},
    // Logical types of rows.
    {"go_time", "time.Time", .coder = &go_time_coder},
    {nullptr, "uint", .coder = &uvarint_coder},
    {nullptr, "uint16", .coder = &uint16_coder},
    {nullptr, "uint32", .coder = &uvarint_coder},
    {nullptr, "uint64", .coder = &uvarint_coder},
    {},
};
