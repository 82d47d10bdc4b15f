// Coders without components.
#include "base/number.h"
#include "base/utf8.h"
#include "decode/coders/coder_internal.h"

#include <assert.h>
#include <openssl/bn.h>
#include <openssl/crypto.h>

static CODER_READER(read_chars) {
    Slice chars;
    if (!coder_consume_bytes(input, nested, &chars))
        return false;
    *value = value_make_chars(coder->kind == CODER_STRING ? VALUE_STRING : VALUE_BYTES, chars);
    return true;
}

const Coder bytes_coder = STATIC_CODER(CODER_BYTES, "bytes", read_chars);
const Coder utf8_coder = STATIC_CODER(CODER_STRING, "utf8", read_chars);

CODER_READER(coder_read_typed_string) {
    Slice text;
    if (!coder_consume_bytes(input, nested, &text))
        return false;
    *value = value_make_typed(input->builder->arena, coder->type_name, text);
    return true;
}

bool value_encode_latin1(Slice text, Arena *arena, Value *bytes) {
    char *start = arena_alloc(arena, text.size), *out = start;
    while (text.size) {
        uint32_t code_point;
        size_t size = utf8_decode(text, &code_point);
        if (size == 0 || code_point > UINT8_MAX)
            return false;
        *out++ = (char)code_point;
        text = slice_skip(text, size);
    }
    *bytes = value_make_bytes(slice_from_range(start, out));
    return true;
}

static CODER_READER(read_bool) {
    *value = value_make_bool(false);
    return coder_consume_flag(input, &value->boolean);
}

const Coder bool_coder = STATIC_CODER(CODER_BOOL, "bool", read_bool);

typedef struct {
    unsigned size; // the integer's width in bytes
    bool is_varint, is_unsigned;
} IntegerFormat;

static CODER_READER(read_integer) {
    const IntegerFormat *format = coder->config;
    uint64_t bits;
    if (format->is_varint ? !coder_consume_varint(input, &bits)
                          : !coder_consume_fixed(input, format->size, &bits))
        return false;
    *value = format->is_unsigned ? value_make_uint(input->builder->arena, bits)
                                 : value_make_int(extend_sign(bits, format->size));
    return true;
}

CODER_READER(coder_read_zigzag) {
    uint64_t bits;
    if (!coder_consume_varint(input, &bits))
        return false;
    *value = value_make_int(zigzag_decode(bits));
    return true;
}

#define INTEGER_CODER(name, ...)                                                                   \
    STATIC_CODER(CODER_INTEGER, name, read_integer, .config = (&(const IntegerFormat){__VA_ARGS__}))

const Coder varint_coder = INTEGER_CODER("varint", .size = 8, .is_varint = true);
const Coder varint32_coder = INTEGER_CODER("varint32", .size = 4, .is_varint = true);
const Coder uvarint_coder =
    INTEGER_CODER("uvarint", .size = 8, .is_varint = true, .is_unsigned = true);
const Coder int8_coder = INTEGER_CODER("int8", .size = 1);
const Coder int16_coder = INTEGER_CODER("int16", .size = 2);
const Coder int32_coder = INTEGER_CODER("int32", .size = 4);
const Coder int64_coder = INTEGER_CODER("int64", .size = 8);
const Coder uint8_coder = INTEGER_CODER("uint8", .size = 1, .is_unsigned = true);
const Coder uint16_coder = INTEGER_CODER("uint16", .size = 2, .is_unsigned = true);
const Coder uint32_coder = INTEGER_CODER("uint32", .size = 4, .is_unsigned = true);
const Coder uint64_coder = INTEGER_CODER("uint64", .size = 8, .is_unsigned = true);

Value value_decode_float_bits(uint64_t bits, size_t size) {
    union {
        uint64_t bits;
        double real;
    } wide = {bits};
    union {
        uint32_t bits;
        float real;
    } narrow = {(uint32_t)bits};
    return value_make_float(size == sizeof(double) ? wide.real : widen_float(narrow.real));
}

static CODER_READER(read_real) {
    const size_t *size = coder->config;
    uint64_t bits;
    if (!coder_consume_fixed(input, *size, &bits))
        return false;
    *value = value_decode_float_bits(bits, *size);
    return true;
}

const Coder double_coder =
    STATIC_CODER(CODER_FLOAT, "double", read_real, .config = &(const size_t){8});
const Coder float_coder =
    STATIC_CODER(CODER_FLOAT, "float", read_real, .config = &(const size_t){4});

static CODER_READER(read_instant) {
    Micros time;
    if (!coder_consume_time(input, &time))
        return false;
    Arena *arena = input->builder->arena;
    *value = value_make_typed(arena, coder->type_name, arena_format_time(arena, time));
    return true;
}

const Coder instant_coder = TYPED_CODER("instant", "Timestamp", read_instant);

static Slice format_big_integer(Arena *arena, Slice bytes) {
    BIGNUM *number = BN_bin2bn((const unsigned char *)bytes.data, (int)bytes.size, nullptr);
    BIGNUM *bias = BN_new();
    bool negative = bytes.data[0] & 0x80;
    char *digits = nullptr;
    if (number && bias && (!negative || BN_set_bit(bias, (int)bytes.size * 8)) &&
        BN_sub(number, number, bias))
        digits = BN_bn2dec(number);
    if (!digits)
        exit_out_of_memory();
    Slice copy = arena_copy(arena, make_slice(digits));
    OPENSSL_free(digits);
    BN_free(bias);
    BN_free(number);
    return copy;
}

bool value_decode_twos_complement(ValueBuilder *builder, Slice bytes, Value *value) {
    if (bytes.size > LIMIT_BIG_INTEGER_BYTES) {
        builder->limit_error = "has an integer longer than the limit of 8,192 bytes";
        return false;
    }
    if (bytes.size > sizeof(uint64_t)) {
        *value = value_from_digits(format_big_integer(builder->arena, bytes));
        return true;
    }
    uint64_t bits;
    size_t size = bytes.size;
    *value =
        value_make_int(size && read_big_endian(&bytes, size, &bits) ? extend_sign(bits, size) : 0);
    return true;
}

static CODER_READER(read_big_integer) {
    Slice bytes;
    return coder_consume_bytes(input, nested, &bytes) &&
           value_decode_twos_complement(input->builder, bytes, value);
}

const Coder big_integer_coder = STATIC_CODER(CODER_INTEGER, "bigint", read_big_integer);

// The "to-scientific-string" of the General Decimal Arithmetic specification.
static Slice format_decimal(Arena *arena, Slice digits, int32_t scale) {
    const char *sign = slice_strip_prefix(&digits, S("-")) ? "-" : "";
    long long integer_digit_count = (long long)digits.size - scale,
              exponent = integer_digit_count - 1;
    if (scale < 0 || exponent < -6)
        return arena_format(arena, "%s%c%s%.*sE%+lld", sign, digits.data[0],
                            digits.size > 1 ? "." : "", SLICE_ARG(slice_skip(digits, 1)), exponent);
    if (integer_digit_count <= 0)
        return arena_format(arena, "%s0.%.*s%.*s", sign, (int)-integer_digit_count, "00000",
                            SLICE_ARG(digits));
    return arena_format(arena, "%s%.*s%s%.*s", sign, (int)integer_digit_count, digits.data,
                        scale ? "." : "", scale, digits.data + integer_digit_count);
}

Value value_make_decimal(Arena *arena, const Value *unscaled, int32_t scale) {
    assert(unscaled->kind == VALUE_INT || unscaled->kind == VALUE_BIG_INT);
    Slice digits = unscaled->kind == VALUE_INT
                       ? arena_format(arena, "%lld", (long long)unscaled->integer)
                       : value_get_chars(unscaled);
    return value_make_typed(arena, S("Decimal"), format_decimal(arena, digits, scale));
}

static CODER_READER(read_decimal) {
    uint64_t scale;
    Value unscaled;
    if (!coder_consume_varint(input, &scale) || !read_big_integer(coder, input, nested, &unscaled))
        return false;
    *value = value_make_decimal(input->builder->arena, &unscaled, (int32_t)scale);
    return true;
}

const Coder decimal_coder = TYPED_CODER("decimal", "Decimal", read_decimal);
