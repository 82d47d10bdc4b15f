#include "store/load/record_read.h"

#include "base/hash.h"
#include "base/number.h"
#include "decode/container/content.h"
#include "decode/value/json.h"

#include <inttypes.h>
#include <math.h>

// Above this, a double cannot represent every integer.
constexpr double MAX_EXACT_INTEGER = 0x1p53;

typedef struct {
    StoredRecord *record;
    Arena *arena;
    size_t invalid_count;
    double micros_per_unit; // of a numeric sampled_at; else 0
} RecordReader;

// A field's dotted path, and its key.
typedef struct {
    const char *path;
    Slice key;
} FieldName;

#define FIELD(parent, key) ((FieldName){parent key, S(key)})

static void reject_field(RecordReader *reader, FieldName name, const char *expected_type) {
    if (reader->invalid_count++)
        return;
    reader->record->invalid_field = name.path;
    reader->record->expected_type = expected_type;
}

// nullptr if the key is absent, null, or NaN, which is null to pandas.
static const Value *find_field(const Value *object, FieldName name) {
    const Value *value = value_find(object, name.key);
    bool is_null =
        !value || value->kind == VALUE_NULL || (value->kind == VALUE_FLOAT && isnan(value->real));
    return is_null ? nullptr : value;
}

static bool convert_to_double(const Value *value, double *number) {
    if (value->kind == VALUE_STRING)
        return parse_double(slice_trim(value_get_chars(value)), number);
    if (value->kind != VALUE_INT && value->kind != VALUE_FLOAT)
        return false;
    *number = value->kind == VALUE_INT ? (double)value->integer : value->real;
    return true;
}

static bool convert_to_integer(const Value *value, int64_t *integer) {
    double number;
    if (value->kind == VALUE_INT)
        *integer = value->integer;
    else if (convert_to_double(value, &number) && fabs(number) < MAX_EXACT_INTEGER &&
             number == floor(number))
        *integer = (int64_t)number;
    else
        return value->kind == VALUE_STRING && parse_int64(value_get_chars(value), integer);
    return true;
}

// pandas turns a column of digit strings into numbers. They are padded to `min_digits` again.
static Slice read_padded_string(RecordReader *reader, const Value *object, FieldName name,
                                int min_digits) {
    const Value *value = find_field(object, name);
    int64_t integer;
    if (value && value->kind == VALUE_STRING)
        return value_get_chars(value);
    if (value && convert_to_integer(value, &integer))
        return arena_format(reader->arena, "%0*" PRId64, min_digits, integer);
    if (value)
        reject_field(reader, name, "a string");
    return (Slice){};
}

static Slice read_string(RecordReader *reader, const Value *object, FieldName name) {
    return read_padded_string(reader, object, name, 1);
}

static bool read_hash(RecordReader *reader, const Value *object, FieldName name, uint64_t *hash) {
    Slice text = read_padded_string(reader, object, name, HASH_DIGITS);
    bool is_valid = parse_hash(text, hash);
    if (text.data && !is_valid)
        reject_field(reader, name, "16 hexadecimal digits");
    return is_valid;
}

static int64_t read_integer(RecordReader *reader, const Value *object, FieldName name,
                            bool is_required) {
    const Value *value = find_field(object, name);
    int64_t integer;
    if (value && convert_to_integer(value, &integer))
        return integer;
    if (value || is_required)
        reject_field(reader, name, "an integer");
    return 0;
}

static bool read_boolean(RecordReader *reader, const Value *object, FieldName name,
                         bool is_required) {
    const Value *value = find_field(object, name);
    int64_t integer;
    if (value && value->kind == VALUE_BOOL)
        return value->boolean;
    if (value && value->kind == VALUE_STRING &&
        equals_any_word(value_get_chars(value), "true false"))
        return equals_any_word(value_get_chars(value), "true");
    if (value && convert_to_integer(value, &integer) && (integer == 0 || integer == 1))
        return integer;
    if (value || is_required)
        reject_field(reader, name, "true or false");
    return false;
}

static const Value *read_object(RecordReader *reader, const Value *object, FieldName name) {
    const Value *value = find_field(object, name);
    if (value && value->kind != VALUE_MAP)
        reject_field(reader, name, "an object");
    return value && value->kind == VALUE_MAP ? value : nullptr;
}

static bool scale_to_time(double count, double micros_per_unit, Micros *time) {
    if (micros_per_unit == 0 || !(fabs(count * micros_per_unit) < (double)EVENT_TIME_MAX))
        return false;
    *time = llround(count * micros_per_unit);
    return true;
}

static bool convert_to_time(RecordReader *reader, const Value *value, Micros *time) {
    Slice text = value->kind == VALUE_STRING ? value_get_chars(value) : (Slice){};
    double count;
    if (parse_time(text, time) || parse_sample_time(text, time))
        return true;
    // Windows PowerShell.
    if (slice_strip_prefix(&text, S("/Date(")) && slice_strip_suffix(&text, S(")/")))
        return parse_double(text, &count) && scale_to_time(count, MICROS_PER_MILLI, time);
    if (!convert_to_double(value, &count))
        return false;
    // A recent time's unit follows from its magnitude. Other times use the unit of sampled_at.
    int64_t integer;
    if (!(convert_to_integer(value, &integer) ? convert_epoch((uint64_t)integer, time)
                                              : convert_float_epoch(count, time)))
        return scale_to_time(count, reader->micros_per_unit, time);
    if (reader->micros_per_unit == 0)
        reader->micros_per_unit = pow(10, round(log10((double)*time / count)));
    return true;
}

static Micros read_time(RecordReader *reader, const Value *object, FieldName name) {
    const Value *value = find_field(object, name);
    Micros time;
    if (value && convert_to_time(reader, value, &time))
        return time;
    if (value)
        reject_field(reader, name, "a time, such as 2026-03-02T09:20:31Z");
    return TIME_UNKNOWN;
}

static Micros read_event_time(RecordReader *reader, const Value *record) {
    static const Micros limits[] = {EVENT_TIME_MIN, EVENT_TIME_MAX,
                                    EVENT_TIME_END_OF_GLOBAL_WINDOW};
    FieldName name = FIELD("", "event_time_limit");
    Slice limit = read_string(reader, record, name);
    for (size_t i = 0; limit.data && i < COUNT_OF(limits); i++)
        if (slice_equal_nocase(limit, get_time_limit_name(limits[i])))
            return limits[i];
    if (limit.size)
        reject_field(reader, name, "min, max or end_of_global_window");
    return read_time(reader, record, FIELD("", "event_time"));
}

static Window read_window(RecordReader *reader, const Value *object) {
    Slice type = read_string(reader, object, FIELD("windows[].", "type"));
    const Value *custom = value_find(object, S("value"));
    Window window = {
        .kind = slice_equal_nocase(type, S("global"))     ? WINDOW_GLOBAL
                : slice_equal_nocase(type, S("interval")) ? WINDOW_INTERVAL
                                                          : WINDOW_CUSTOM,
        .start = read_time(reader, object, FIELD("windows[].", "start")),
        .end = read_time(reader, object, FIELD("windows[].", "end")),
        .custom = custom ? *custom : value_make_null(),
    };
    if (window.kind == WINDOW_CUSTOM && !slice_equal_nocase(type, S("custom")))
        reject_field(reader, FIELD("windows[].", "type"), "global, interval or custom");
    if (window.kind == WINDOW_INTERVAL &&
        (window.start == TIME_UNKNOWN || window.end == TIME_UNKNOWN))
        reject_field(reader, FIELD("", "windows[]"), "an interval with a start and an end");
    return window;
}

static Pane read_pane(RecordReader *reader, const Value *object) {
    Pane pane = {.timing = TIMING_EARLY};
    pane.first = read_boolean(reader, object, FIELD("pane.", "first"), true);
    pane.last = read_boolean(reader, object, FIELD("pane.", "last"), true);
    pane.index = read_integer(reader, object, FIELD("pane.", "index"), true);
    pane.on_time_index = read_integer(reader, object, FIELD("pane.", "on_time_index"), true);
    Slice timing = read_string(reader, object, FIELD("pane.", "timing"));
    while (pane.timing < TIMING_UNKNOWN &&
           !slice_equal_nocase(timing, timing_get_name(pane.timing)))
        pane.timing++;
    if (!slice_equal_nocase(timing, timing_get_name(pane.timing)))
        reject_field(reader, FIELD("pane.", "timing"), "EARLY, ON_TIME, LATE or UNKNOWN");
    return pane;
}

// An element has windows and a pane or neither, so an invalid one leaves both unknown.
static void read_header(RecordReader *reader, const Value *record, Element *element) {
    size_t invalid_count = reader->invalid_count;
    const Value *windows = find_field(record, FIELD("", "windows"));
    const Value *pane = read_object(reader, record, FIELD("", "pane"));
    if (!windows && !pane)
        return;
    if (!pane)
        reject_field(reader, FIELD("", "pane"), "an object");
    // PowerShell unwraps an array of one item.
    bool is_list = windows && windows->kind == VALUE_LIST;
    size_t count = is_list ? windows->count : 1;
    Window *list = arena_alloc(reader->arena, count * sizeof *list);
    for (size_t i = 0; i < count; i++) {
        const Value *window = is_list ? &windows->items[i] : windows;
        if (window && window->kind == VALUE_MAP)
            list[i] = read_window(reader, window);
        else
            reject_field(reader, FIELD("", "windows"), "an array of objects");
    }
    Pane parsed = read_pane(reader, pane);
    if (reader->invalid_count > invalid_count)
        return;
    element->has_header = true;
    element->windows = list;
    element->window_count = count;
    element->pane = parsed;
}

static Sdk read_sdk(RecordReader *reader, const Value *record) {
    Slice name = read_string(reader, record, FIELD("", "sdk"));
    Sdk sdk = SDK_GO;
    while (sdk > SDK_UNKNOWN && !slice_equal_nocase(name, sdk_get_name(sdk)))
        sdk--;
    if (name.size && sdk == SDK_UNKNOWN)
        reject_field(reader, FIELD("", "sdk"), "python, java or go");
    return sdk;
}

// pandas' json_normalize produces keys such as "exception.type".
static bool has_flattened_field(const Value *record, Slice prefix) {
    for (size_t i = 0; i < record->count; i++) {
        Slice key = value_get_chars(value_get_key(record, i));
        if (slice_starts_with(key, prefix) && find_field(record, (FieldName){.key = key}))
            return true;
    }
    return false;
}

// Sets `record->failed` even if the exception field is invalid.
static void read_exception(RecordReader *reader, const Value *root, StoredRecord *record) {
    FieldName name = FIELD("", "exception");
    const Value *object = read_object(reader, root, name), *field = find_field(root, name);
    record->failed = field || has_flattened_field(root, S("exception."));
    if (!record->failed)
        return;
    SampleException *exception = &record->exception;
    if (!object) {
        reject_field(reader, name, "an object");
        exception->trace =
            field && field->kind == VALUE_STRING ? value_get_chars(field) : (Slice){};
        return;
    }
    exception->step = read_string(reader, object, FIELD("exception.", "step"));
    exception->type = read_string(reader, object, FIELD("exception.", "type"));
    exception->message = read_string(reader, object, FIELD("exception.", "message"));
    exception->instruction = read_string(reader, object, FIELD("exception.", "instruction_id"));
    exception->trace = read_string(reader, object, FIELD("exception.", "trace"));
    const Value *frame = read_object(reader, object, FIELD("exception.", "frame"));
    exception->file = read_string(reader, frame, FIELD("exception.frame.", "file"));
    exception->function = read_string(reader, frame, FIELD("exception.frame.", "function"));
    exception->line = read_integer(reader, frame, FIELD("exception.frame.", "line"), false);
    if (!read_hash(reader, object, FIELD("exception.", "group"), &exception->group))
        exception->group = 0;
}

// Every record has a null, in event_time or event_time_limit, unless a tool has dropped them all.
static bool has_null_field(const Value *record) {
    for (size_t i = 0; i < record->count; i++)
        if (value_get_member(record, i)->kind == VALUE_NULL)
            return true;
    return false;
}

static bool parse_record(Slice json, ValueBuilder *builder, Value *root, Error *error) {
    if (json_parse(json, JSON_TAGGED, builder, root, error))
        return root->kind == VALUE_MAP ||
               error_set(error, ERROR_CORRUPT, "it is not a JSON object");
    if (!builder->limit_error && json_parse(json, JSON_PLAIN, builder, root, nullptr))
        error_set(error, ERROR_CORRUPT,
                  "field value or text has an invalid $type, $text, $bytes, $float or $map");
    return false;
}

bool record_read(Slice json, ValueBuilder *builder, StoredRecord *record, Error *error) {
    Value root;
    *record = (StoredRecord){.sampled_at = TIME_UNKNOWN, .element.time = TIME_UNKNOWN};
    if (!parse_record(json, builder, &root, error))
        return false;
    const Value *value = value_find(&root, S("value"));
    if (!find_field(&root, FIELD("", "value")) && has_flattened_field(&root, S("value.")))
        return error_set(error, ERROR_CORRUPT, "field value has been flattened into several keys");
    if (!value && has_null_field(&root))
        return error_set(error, ERROR_CORRUPT, "field value is missing");
    RecordReader *reader = &(RecordReader){.record = record, .arena = builder->arena};
    if (!read_hash(reader, &root, FIELD("", "id"), &record->id))
        record->id = hash_bytes(json, 0);
    record->job = read_string(reader, &root, FIELD("", "job"));
    record->step = read_string(reader, &root, FIELD("", "step"));
    record->pcollection = read_string(reader, &root, FIELD("", "pcollection"));
    record->source = read_string(reader, &root, FIELD("", "source"));
    record->step_is_inferred = read_boolean(reader, &root, FIELD("", "step_inferred"), false);
    record->sampled_at = read_time(reader, &root, FIELD("", "sampled_at"));
    record->element.value = value ? *value : value_make_null();
    record->element.value_inferred =
        read_boolean(reader, &root, FIELD("", "value_inferred"), false);
    record->element.sdk = read_sdk(reader, &root);
    record->element.time = read_event_time(reader, &root);
    read_header(reader, &root, &record->element);
    read_exception(reader, &root, record);
    const Value *text = find_field(&root, FIELD("", "text"));
    record->text_is_printed = text && text->kind != VALUE_BYTES;
    record->text = text && text->kind == VALUE_BYTES
                       ? value_get_chars(text)
                       : read_string(reader, &root, FIELD("", "text"));
    return true;
}
