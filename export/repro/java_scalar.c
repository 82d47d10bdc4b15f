// Numbers, strings, bytes and times as Java expressions, typed by their coders.
#include "base/base64.h"
#include "base/number.h"
#include "base/utf8.h"
#include "export/repro/java.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

static Code *make_text_call(Codegen *codegen, const char *function, unsigned features, Slice text) {
    codegen->features |= features;
    return code_new_call(codegen->arena, function, java_make_string(codegen, text));
}

typedef struct {
    const char *coders, *format, *field_type;
    int64_t max_value;
} IntegerType;

// Without a coder, the narrower of Integer and Long, as Jackson reads a TableRow. A Row's field has
// one type for all its values, so there it is Long.
static const IntegerType *choose_integer_type(int64_t number, TypeHint hint, bool in_row) {
    static const IntegerType types[] = {
        {"int8", "(byte) %" PRId64, "FieldType.BYTE", INT8_MAX},
        {"int16", "(short) %" PRId64, "FieldType.INT16", INT16_MAX},
        {"int32 varint32 textual_integer Integer ?", "%" PRId64, "FieldType.INT32", INT32_MAX},
        {"", "%" PRId64 "L", "FieldType.INT64", INT64_MAX},
    };
    Slice coder = hint_get_kind(hint) == CODER_INTEGER ? hint.coder->name
                  : in_row                             ? S("-")
                                                       : S("?");
    const IntegerType *type = types;
    while (type->max_value < INT64_MAX &&
           !(slice_is_among(coder, type->coders) && number <= type->max_value &&
             number >= -type->max_value - 1))
        type++;
    return type;
}

static Code *make_integer(Codegen *codegen, int64_t number, JavaContext context) {
    Arena *arena = codegen->arena;
    if (hint_has_coder(context.hint, "bigint"))
        return make_text_call(codegen, "new BigInteger", JAVA_BIG_INTEGER,
                              arena_format(arena, "%" PRId64, number));
    const char *format = choose_integer_type(number, context.hint, context.in_row)->format;
    return code_new_atom(arena, arena_format(arena, format, number));
}

static Code *make_float(Codegen *codegen, double number, TypeHint hint) {
    Arena *arena = codegen->arena;
    // javac rejects a literal outside its type's range.
    bool is_float = hint_has_coder(hint, "float") &&
                    (!isfinite(number) || number == 0 ||
                     (fabs(number) < 3.4028235677e38 && fabs(number) > FLT_TRUE_MIN / 1.9));
    if (isfinite(number))
        return code_new_atom(arena, arena_format(arena, "%s%s", format_double(arena, number).data,
                                                 is_float ? "f" : ""));
    const char *name = isnan(number) ? "NaN"
                       : number > 0  ? "POSITIVE_INFINITY"
                                     : "NEGATIVE_INFINITY";
    return code_new_atom(arena, arena_format(arena, "%s.%s", is_float ? "Float" : "Double", name));
}

static Code *make_bytes(Codegen *codegen, Slice content) {
    if (utf8_is_text(content))
        return make_text_call(codegen, "utf8", JAVA_UTF8, content);
    CLEANUP(buffer_free) Buffer encoded = {};
    append_base64(&encoded, content);
    return make_text_call(codegen, "base64", JAVA_BASE64, buffer_view(&encoded));
}

typedef struct {
    const char *names, *parse, *field_type;
    unsigned features;
} LibraryType;

#define LOGICAL(type) "FieldType.logicalType(" type ")"
#define SQL_TYPE(name) LOGICAL("org.apache.beam.sdk.schemas.logicaltypes.SqlTypes." name)
#define NEW_LOGICAL(class) LOGICAL("new org.apache.beam.sdk.schemas.logicaltypes." class "()")

static const LibraryType joda_duration = {"", "org.joda.time.Duration.parse", nullptr, 0};

// Joda and java.time both have a Duration. Only Joda's prints a minute or more as seconds, and
// ends a fraction with a zero.
static bool is_joda_duration(Slice name, Slice text) {
    double seconds;
    return slice_is_among(name, "Duration") && slice_strip_prefix(&text, S("PT")) &&
           slice_strip_suffix(&text, S("S")) && parse_double(text, &seconds) &&
           (fabs(seconds) >= 60 || (slice_contains(text, S(".")) && slice_ends_with(text, S("0"))));
}

// nullptr for a class of the user's.
static const LibraryType *find_library_type(Slice name, TypeHint hint) {
    static const LibraryType joda_instant = {"", "Instant.parse", "FieldType.DATETIME", 0};
    static const LibraryType types[] = {
        {"Decimal", "new BigDecimal", "FieldType.DECIMAL", JAVA_DECIMAL},
        {"UUID", "java.util.UUID.fromString", SQL_TYPE("UUID"), 0},
        {"Timestamp Instant", "java.time.Instant.parse", NEW_LOGICAL("NanosInstant"), 0},
        {"Duration", "java.time.Duration.parse", NEW_LOGICAL("NanosDuration"), 0},
        {"date LocalDate", "java.time.LocalDate.parse", SQL_TYPE("DATE"), 0},
        {"time LocalTime", "java.time.LocalTime.parse", SQL_TYPE("TIME"), 0},
        {"datetime LocalDateTime", "java.time.LocalDateTime.parse", SQL_TYPE("DATETIME"), 0},
        {"ZonedDateTime", "java.time.ZonedDateTime.parse", nullptr, 0},
        {"OffsetDateTime", "java.time.OffsetDateTime.parse", nullptr, 0},
        {"OffsetTime", "java.time.OffsetTime.parse", nullptr, 0},
        {"Period", "java.time.Period.parse", nullptr, 0},
        {"ZoneId ZoneOffset", "java.time.ZoneId.of", nullptr, 0},
    };
    if (slice_is_among(name, "Timestamp") && (!hint.coder || hint_has_coder(hint, "instant")))
        return &joda_instant;
    if (hint_has_coder(hint, "duration"))
        return &joda_duration;
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (slice_is_among(name, types[i].names))
            return &types[i];
    return nullptr;
}

static Code *make_typed(Codegen *codegen, Slice name, Slice text, JavaContext context) {
    bool is_joda = !context.in_row && hint_get_kind(context.hint) != CODER_TYPED &&
                   is_joda_duration(name, text);
    const LibraryType *type = is_joda ? &joda_duration : find_library_type(name, context.hint);
    Micros time;
    if (type && (type->field_type || !context.in_row))
        return make_text_call(codegen, type->parse, type->features, text);
    if (context.in_row || slice_equal(text, S("(cycle)")))
        return nullptr;
    if (slice_is_among(name, "Date") && parse_time(text, &time))
        return code_join(codegen->arena, make_text_call(codegen, "Instant.parse", 0, text), S("."),
                         code_new_atom(codegen->arena, S("toDate()")));
    // A schema does not name an enum's class, but the field that holds it does.
    if (slice_is_among(name, NAMELESS_TYPES " Class Date") &&
        !(context.in_object && slice_is_among(name, "Enum")))
        return nullptr;
    return code_add(make_text_call(codegen, "constant", JAVA_CONSTANT, name),
                    java_make_string(codegen, text));
}

Code *java_make_scalar(Codegen *codegen, const Value *value, JavaContext context) {
    switch (value->kind) {
    case VALUE_NULL:
        return code_new_atom(codegen->arena, S("null"));
    case VALUE_BOOL:
        return code_new_atom(codegen->arena, value->boolean ? S("true") : S("false"));
    case VALUE_INT:
        return make_integer(codegen, value->integer, context);
    case VALUE_BIG_INT:
        return context.in_row
                   ? make_text_call(codegen, "new BigDecimal", JAVA_DECIMAL, value_get_chars(value))
                   : make_text_call(codegen, "new BigInteger", JAVA_BIG_INTEGER,
                                    value_get_chars(value));
    case VALUE_FLOAT:
        return make_float(codegen, value->real, context.hint);
    case VALUE_STRING:
        return java_make_string(codegen, value_get_chars(value));
    case VALUE_BYTES:
        return make_bytes(codegen, value_get_chars(value));
    case VALUE_TYPED:
        return make_typed(codegen, value_get_type(value), value_get_chars(value), context);
    default:
        return nullptr;
    }
}

static CoderKind get_coder_kind(const Value *value, TypeHint hint) {
    static const CoderKind kinds[VALUE_OBJECT + 1] = {
        [VALUE_BOOL] = CODER_BOOL,   [VALUE_INT] = CODER_INTEGER, [VALUE_FLOAT] = CODER_FLOAT,
        [VALUE_BYTES] = CODER_BYTES, [VALUE_TYPED] = CODER_TYPED,
    };
    return value ? kinds[value->kind] : hint_get_kind(hint);
}

Slice java_get_field_type(const Value *value, TypeHint hint) {
    const LibraryType *type = nullptr;
    switch (get_coder_kind(value, hint)) {
    case CODER_BOOL:
        return S("FieldType.BOOLEAN");
    case CODER_INTEGER:
        return make_slice(choose_integer_type(value ? value->integer : 0, hint, true)->field_type);
    case CODER_FLOAT:
        return hint_has_coder(hint, "float") ? S("FieldType.FLOAT") : S("FieldType.DOUBLE");
    case CODER_BYTES:
        return S("FieldType.BYTES");
    case CODER_TYPED:
        type = find_library_type(value ? value_get_type(value) : hint.coder->type_name, hint);
        break;
    default:
        if (value && value->kind == VALUE_BIG_INT)
            type = find_library_type(S("Decimal"), hint);
    }
    return type && type->field_type ? make_slice(type->field_type) : S("FieldType.STRING");
}
