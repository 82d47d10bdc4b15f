#include "decode/coders/python/classes.h"

static bool has_other_keywords(const PythonCall *call, Slice allowed) {
    return call->keywords.count > (value_find(&call->keywords, allowed) ? 1U : 0U);
}

// Sets `value` to the only argument, which must be of `kind`, or to an empty value if there is
// none.
static bool get_sole_argument(const PythonCall *call, ValueKind kind, Value *value) {
    const Value *argument = python_get_argument(&call->args, 0, kind);
    *value = argument ? *argument : (Value){.kind = (uint8_t)kind};
    return call->args.count == (argument ? 1 : 0) && !call->keywords.count;
}

static bool make_set(const PythonCall *call, ValueBuilder *, Value *value) {
    bool is_valid = get_sole_argument(call, VALUE_LIST, value);
    value->shape = SHAPE_SET;
    return is_valid;
}

static bool make_list(const PythonCall *call, ValueBuilder *, Value *value) {
    const Value *items = python_get_argument(&call->args, 0, VALUE_LIST);
    *value = items ? *items : (Value){.kind = VALUE_LIST};
    value->shape = SHAPE_PLAIN;
    return (items || !call->args.count) && !has_other_keywords(call, S("maxlen"));
}

static bool make_bytes(const PythonCall *call, ValueBuilder *, Value *value) {
    bool is_valid = get_sole_argument(call, VALUE_BYTES, value);
    *value = value->count ? *value : value_make_bytes(S(""));
    return is_valid;
}

static bool convert_pairs_to_map(const Value *pairs, ValueBuilder *builder, Value *value) {
    size_t mark = builder_get_mark(builder);
    for (size_t i = 0; i < pairs->count; i++) {
        const Value *pair = python_get_argument(pairs, i, VALUE_LIST);
        if (!pair || pair->count != 2 || !builder_push(builder, pair->items[0]) ||
            !builder_push(builder, pair->items[1])) {
            builder_rewind(builder, mark);
            return false;
        }
    }
    *value = builder_close_map(builder, mark, SHAPE_PLAIN);
    return true;
}

// Before Python 3.12 an OrderedDict prints as a list of pairs.
static bool make_map(const PythonCall *call, ValueBuilder *builder, Value *value) {
    Value pairs;
    return get_sole_argument(call, VALUE_MAP, value) ||
           (get_sole_argument(call, VALUE_LIST, &pairs) &&
            convert_pairs_to_map(&pairs, builder, value));
}

static bool make_defaultdict(const PythonCall *call, ValueBuilder *, Value *value) {
    const Value *items = python_get_argument(&call->args, 1, VALUE_MAP);
    *value = items ? *items : (Value){.kind = VALUE_MAP};
    return (items || call->args.count < 2) && !call->keywords.count;
}

static bool make_row(const PythonCall *call, ValueBuilder *builder, Value *value) {
    if (!convert_pairs_to_map(&call->args, builder, value))
        return false;
    value->shape = SHAPE_ROW;
    return true;
}

static bool make_typed(const PythonCall *call, ValueBuilder *builder, Value *value) {
    Value text;
    if (!call->args.count || !get_sole_argument(call, VALUE_STRING, &text))
        return false;
    *value = value_make_typed(builder->arena, call->name, value_get_chars(&text));
    return true;
}

// pandas' Timestamp('2026-03-02 09:20:02+0000', tz='UTC'), with the text of its isoformat().
static bool make_pandas_timestamp(const PythonCall *call, ValueBuilder *builder, Value *value) {
    constexpr size_t DATE_SIZE = sizeof "2026-03-02" - 1;
    constexpr size_t OFFSET_SIZE = sizeof "+0000" - 1;
    const Value *argument = python_get_argument(&call->args, 0, VALUE_STRING);
    Slice text = argument ? value_get_chars(argument) : S("");
    if (call->args.count != 1 || text.size < sizeof "2026-03-02 09:20:02" - 1 ||
        text.data[DATE_SIZE] != ' ')
        return false;
    char sign = text.data[text.size - OFFSET_SIZE];
    Slice minutes = slice_skip(text, sign == '+' || sign == '-' ? text.size - 2 : text.size);
    Slice clock = slice_from_range(text.data + DATE_SIZE + 1, minutes.data);
    *value = value_make_typed(builder->arena, call->name,
                              arena_format(builder->arena, "%.*sT%.*s%s%.*s", (int)DATE_SIZE,
                                           text.data, SLICE_ARG(clock), minutes.size ? ":" : "",
                                           SLICE_ARG(minutes)));
    return true;
}

// A path prints as one string, but may be pickled as its components.
static bool make_path(const PythonCall *call, ValueBuilder *builder, Value *value) {
    if (!call->args.count || call->keywords.count)
        return false;
    Buffer path = {};
    size_t parts = 0;
    for (const Value *part; (part = python_get_argument(&call->args, parts, VALUE_STRING));
         parts++) {
        if (path.size && path.data[path.size - 1] != '/')
            buffer_push(&path, '/');
        buffer_append(&path, value_get_chars(part));
    }
    *value = value_make_typed(builder->arena, call->name, arena_move(builder->arena, &path));
    return parts == call->args.count;
}

static bool make_message(const PythonCall *call, ValueBuilder *builder, Value *value) {
    if (call->args.count != 2 || call->keywords.count)
        return false;
    const Value fields[] = {value_make_string(S("data")), call->args.items[0],
                            value_make_string(S("attributes")), call->args.items[1]};
    *value =
        python_make_object(builder, call->name, &(Value){VALUE_MAP, .count = 2, .items = fields});
    return true;
}

static bool make_namespace(const PythonCall *call, ValueBuilder *builder, Value *value) {
    *value = python_make_object(builder, S("SimpleNamespace"), &call->keywords);
    return !call->args.count;
}

// np.int64(3), np.str_('a')
static bool make_numpy_scalar(const PythonCall *call, ValueBuilder *builder, Value *value) {
    if (slice_equal(call->name, S("datetime64")))
        return make_typed(call, builder, value);
    bool is_string = slice_equal(call->name, S("str_")) || slice_equal(call->name, S("bytes_"));
    if (call->args.count != 1 || call->keywords.count)
        return false;
    *value = call->args.items[0];
    if (is_string)
        return value->kind == VALUE_STRING || value->kind == VALUE_BYTES;
    return (value->kind == VALUE_INT || value->kind == VALUE_BIG_INT ||
            value->kind == VALUE_FLOAT) &&
           !slice_equal(call->name, S("timedelta64"));
}

static bool make_numpy_array(const PythonCall *call, ValueBuilder *, Value *value) {
    // Times print as bare strings and numbers, which are meaningless without the dtype.
    const Value *type = value_find(&call->keywords, S("dtype"));
    Slice type_name = type && value_has_chars(type) ? value_get_chars(type) : S("");
    if (call->args.count != 1 || call->args.items[0].kind == VALUE_TEXT ||
        has_other_keywords(call, S("dtype")) || slice_contains(type_name, S("64[")))
        return false;
    *value = call->args.items[0];
    return true;
}

#define CLASS(name, printed_module, package, make)                                                 \
    {{name, sizeof(name) - 1}, printed_module, package, make}

static const struct {
    Slice name;
    const char *printed_module, *package; // nullptr if it is never printed, or never pickled
    PythonConstructor *make;
} classes[] = {
    CLASS("Decimal", "", "decimal", make_typed),
    CLASS("datetime", "datetime", "datetime", python_make_date_time),
    CLASS("date", "datetime", "datetime", python_make_date_time),
    CLASS("time", "datetime", "datetime", python_make_date_time),
    CLASS("timedelta", "datetime", "datetime", python_make_timedelta),
    CLASS("timezone", "datetime", "datetime", python_make_timezone),
    CLASS("ZoneInfo", "zoneinfo", nullptr, python_make_named_zone),
    CLASS("ZoneInfo._unpickle", nullptr, "zoneinfo", python_make_named_zone),
    CLASS("tzutc", "", "dateutil", python_make_utc_zone),
    CLASS("tzoffset", "", nullptr, python_make_offset_zone),
    CLASS("_UTC", nullptr, "pytz", python_make_utc_zone),
    CLASS("_p", nullptr, "pytz", python_make_offset_zone),
    CLASS("PubsubMessage", "", nullptr, make_message),
    CLASS("_make_Row", nullptr, "apache_beam", make_row),
    CLASS("set", "", "builtins", make_set),
    CLASS("frozenset", "", "builtins", make_set),
    CLASS("list", "", "builtins", make_list),
    CLASS("bytes", nullptr, "builtins", make_bytes),
    CLASS("bytearray", "", "builtins", make_bytes),
    CLASS("deque", "", "collections", make_list),
    CLASS("OrderedDict", "", "collections", make_map),
    CLASS("Counter", "", "collections", make_map),
    CLASS("defaultdict", "", "collections", make_defaultdict),
    CLASS("namespace", "", nullptr, make_namespace),
    CLASS("Timestamp", "", nullptr, make_pandas_timestamp),
    CLASS("Timedelta", "", nullptr, make_typed),
    CLASS("UUID", "", nullptr, make_typed),
    CLASS("PosixPath", "", "pathlib", make_path),
    CLASS("PurePosixPath", "", "pathlib", make_path),
    CLASS("array", "", nullptr, make_numpy_array),
};

static bool is_in_package(Slice module, const char *package) {
    return package && slice_strip_prefix(&module, make_slice(package)) &&
           (!module.size || module.data[0] == '.');
}

bool python_construct(const PythonCall *call, ValueBuilder *builder, Value *value) {
    if (slice_equal(call->module, S("np")))
        return make_numpy_scalar(call, builder, value);
    for (size_t i = 0; i < COUNT_OF(classes); i++) {
        if (!slice_equal(call->name, classes[i].name))
            continue;
        const char *printed = classes[i].printed_module;
        return ((printed && slice_equal(call->module, make_slice(printed))) ||
                is_in_package(call->module, classes[i].package)) &&
               classes[i].make(call, builder, value);
    }
    return false;
}

Value python_make_object(ValueBuilder *builder, Slice type, const Value *fields) {
    size_t count = 2 * (size_t)fields->count;
    Value *items = arena_alloc(builder->arena, (count + 1) * sizeof *items);
    if (count)
        memcpy(items, fields->items, count * sizeof *items);
    items[count] = value_make_string(type);
    // A row coder generates a BeamSchema_ class if it does not know the original.
    if (slice_equal(type, S("Row")) || slice_starts_with(type, S("BeamSchema_")))
        return (Value){VALUE_MAP, SHAPE_ROW, fields->count, .items = items};
    return (Value){VALUE_OBJECT, SHAPE_PLAIN, fields->count, .items = items};
}
