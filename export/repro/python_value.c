// Values as Python expressions.
#include "base/number.h"
#include "export/repro/python.h"

#include <inttypes.h>
#include <math.h>

// Python rejects a longer integer literal, so it is converted through Decimal.
#define MAX_LITERAL_DIGITS 4000

static const char keywords[] =
    "False None True __debug__ and as assert async await break class continue def del elif else "
    "except finally for from global if import in is lambda nonlocal not or pass raise return try "
    "while with yield";

// Within a set or a dict's key, every value must be hashable.
static Code *make_expression(Codegen *codegen, const Value *value, bool hashable);

static Code *make_text_call(Codegen *codegen, const char *function, Slice text) {
    return code_new_call(codegen->arena, function, python_make_string(codegen->arena, text));
}

static Code *make_text_fallback(Codegen *codegen, const Value *value) {
    return make_text_call(codegen, "as_text", format_fallback_text(codegen, value));
}

static Code *make_keyword(Codegen *codegen, Slice name, Code *value) {
    return code_join(codegen->arena, code_new_atom(codegen->arena, name), S("="), value);
}

static Code *make_integer(Codegen *codegen, int64_t number) {
    return code_new_atom(codegen->arena, arena_format(codegen->arena, "%" PRId64, number));
}

static Code *make_big_integer(Codegen *codegen, Slice digits) {
    if (digits.size <= MAX_LITERAL_DIGITS)
        return code_new_atom(codegen->arena, digits);
    codegen->features |= PYTHON_DECIMAL;
    return code_new_call(codegen->arena, "int", make_text_call(codegen, "Decimal", digits));
}

static Code *make_float(Codegen *codegen, double number) {
    Slice text = format_double(codegen->arena, number);
    return isfinite(number) ? code_new_atom(codegen->arena, text)
                            : make_text_call(codegen, "float", text);
}

// Returns an argument for at() or window().
static Code *make_time(Codegen *codegen, Micros time) {
    Slice text = format_calendar_time(codegen->arena, time);
    if (text.data)
        return python_make_string(codegen->arena, text);
    if (time == EVENT_TIME_MIN || time == EVENT_TIME_MAX)
        return code_new_atom(codegen->arena, time < 0 ? S("timestamp.MIN_TIMESTAMP")
                                                      : S("timestamp.MAX_TIMESTAMP"));
    if (time == EVENT_TIME_END_OF_GLOBAL_WINDOW)
        return code_new_atom(codegen->arena, S("GlobalWindow().max_timestamp()"));
    return code_new_call(codegen->arena, "timestamp.Timestamp",
                         make_keyword(codegen, S("micros"), make_integer(codegen, time)));
}

static Code *add_time_zone(Codegen *codegen, Code *local, Code *zone, bool fold) {
    Code *replace =
        code_new_call(codegen->arena, "replace", make_keyword(codegen, S("tzinfo"), zone));
    if (fold)
        code_add(replace, make_keyword(codegen, S("fold"), make_integer(codegen, 1)));
    return code_join(codegen->arena, local, S("."), replace);
}

static Code *make_datetime(Codegen *codegen, Slice type, Slice text) {
    codegen->features |= PYTHON_DATETIME;
    const char *parse =
        arena_format(codegen->arena, "datetime.%.*s.fromisoformat", SLICE_ARG(type)).data;
    size_t bracket = slice_find(text, S("["));
    Code *local = make_text_call(codegen, parse, slice_limit(text, bracket));
    if (bracket == SLICE_NOT_FOUND || !slice_strip_suffix(&text, S("]")))
        return local;
    codegen->features |= PYTHON_ZONES;
    return add_time_zone(codegen, local,
                         make_text_call(codegen, "ZoneInfo", slice_skip(text, bracket + 1)), false);
}

// Parses "-1 day, 19:00:00.500000". Returns nullptr for another form.
static Code *make_timedelta(Codegen *codegen, Slice text) {
    static const char *const units[] = {"days", "hours", "minutes", "seconds", "microseconds"};
    Slice parts[COUNT_OF(units)] = {S("0"), [4] = S("0")}, words;
    if (slice_contains(text, S(", "))) {
        slice_split(&text, ' ', &parts[0]);
        slice_split(&text, ' ', &words);
    }
    for (size_t i = 1; i < COUNT_OF(units) && text.size; i++)
        slice_split(&text, i < 3 ? ':' : '.', &parts[i]);
    Code *call = code_new_call(codegen->arena, "datetime.timedelta", nullptr);
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        int64_t number;
        if (!parse_int64(parts[i], &number))
            return nullptr;
        if (number)
            code_add(call,
                     make_keyword(codegen, make_slice(units[i]), make_integer(codegen, number)));
    }
    codegen->features |= PYTHON_DATETIME;
    return call;
}

// nullptr if it cannot be rebuilt.
static Code *make_typed(Codegen *codegen, Slice type, Slice text) {
    static const struct {
        const char *type, *function;
        unsigned features;
    } from_text[] = {
        {"Decimal", "Decimal", PYTHON_DECIMAL},
        {"UUID", "UUID", PYTHON_UUID},
        {"ZoneInfo", "ZoneInfo", PYTHON_ZONES},
        {"PosixPath", "pathlib.PosixPath", PYTHON_PATHLIB},
        {"PurePosixPath", "pathlib.PurePosixPath", PYTHON_PATHLIB},
        {"datetime64", "numpy.datetime64", PYTHON_NUMPY},
        {"Timedelta", "pandas.Timedelta", PYTHON_PANDAS},
    };
    for (size_t i = 0; i < COUNT_OF(from_text); i++)
        if (slice_equal(type, make_slice(from_text[i].type))) {
            codegen->features |= from_text[i].features;
            return make_text_call(codegen, from_text[i].function, text);
        }
    Micros time;
    if (slice_is_among(type, "date time datetime"))
        return make_datetime(codegen, type, text);
    if (slice_is_among(type, "timedelta"))
        return make_timedelta(codegen, text);
    if (slice_is_among(type, "timezone"))
        return code_join(codegen->arena,
                         make_datetime(codegen, S("time"),
                                       arena_format(codegen->arena, "00:00%.*s", SLICE_ARG(text))),
                         S("."), code_new_atom(codegen->arena, S("tzinfo")));
    // Beam's Timestamp ends in Z; pandas' ends in a digit.
    if (slice_is_among(type, "Timestamp") && text.size && is_digit(slice_get_end(text)[-1])) {
        codegen->features |= PYTHON_PANDAS;
        return make_text_call(codegen, "pandas.Timestamp", text);
    }
    if (slice_is_among(type, "Timestamp"))
        return parse_time(text, &time)
                   ? code_new_call(codegen->arena, "at", make_time(codegen, time))
                   : nullptr;
    if (slice_is_among(type, NAMELESS_TYPES " Duration"))
        return nullptr;
    codegen->features |= PYTHON_MEMBER;
    return code_add(make_text_call(codegen, "member", type),
                    python_make_string(codegen->arena, text));
}

static Code *add_items(Codegen *codegen, Code *group, const Value *list, bool hashable) {
    for (size_t i = 0; i < list->count; i++)
        code_add(group, make_expression(codegen, &list->items[i], hashable));
    return group;
}

static Code *make_sequence(Codegen *codegen, const Value *list, bool hashable) {
    Arena *arena = codegen->arena;
    if (list->shape == SHAPE_SET) {
        if (list->count == 0)
            return code_new_call(arena, hashable ? "frozenset" : "set", nullptr);
        Code *set = add_items(codegen, code_new_group(arena, S("{"), S("}")), list, true);
        return hashable ? code_new_call(arena, "frozenset", set) : set;
    }
    if (list->shape == SHAPE_PLAIN && !hashable)
        return add_items(codegen, code_new_group(arena, S("["), S("]")), list, false);
    Code *tuple = code_new_group(arena, S("("), S(")"));
    tuple->ends_in_comma = list->count == 1;
    return add_items(codegen, tuple, list, hashable);
}

static Code *make_dict(Codegen *codegen, const Value *map, size_t first_pair,
                       bool hashable_values) {
    Code *group = code_new_group(codegen->arena, S("{"), S("}"));
    for (size_t i = first_pair; i < map->count; i++)
        code_add(group,
                 code_join(codegen->arena, make_expression(codegen, value_get_key(map, i), true),
                           S(": "),
                           make_expression(codegen, value_get_member(map, i), hashable_values)));
    return group;
}

// Within a class, Python mangles names that start with two underscores.
static bool can_be_keywords(const Value *fields, size_t first_pair) {
    CLEANUP(map_free) HashMap seen = {};
    bool can = true;
    for (size_t i = first_pair; can && i < fields->count; i++) {
        const Value *key = value_get_key(fields, i);
        can = key->kind == VALUE_STRING && is_plain_name(value_get_chars(key), keywords) &&
              !slice_starts_with(value_get_chars(key), S("__"));
        if (can)
            map_add(&seen, value_get_chars(key), &can);
    }
    return can;
}

static Code *add_fields(Codegen *codegen, Code *call, const Value *fields, size_t first_pair,
                        bool hashable) {
    if (!can_be_keywords(fields, first_pair))
        return code_add(call, code_join(codegen->arena, code_new_atom(codegen->arena, S("**")),
                                        S(""), make_dict(codegen, fields, first_pair, hashable)));
    for (size_t i = first_pair; i < fields->count; i++)
        code_add(call,
                 make_keyword(codegen, value_get_chars(value_get_key(fields, i)),
                              make_expression(codegen, value_get_member(fields, i), hashable)));
    return call;
}

// A time in a zone that ISO 8601 cannot name. nullptr if the zone is only text.
static Code *make_zoned_time(Codegen *codegen, const Value *value) {
    const Value *local = value_find(value, S("local")), *zone = value_find(value, S("tzinfo"));
    const Value *fold = value_find(value, S("fold"));
    if (!local || local->kind != VALUE_STRING || !zone || zone->kind != VALUE_TYPED || !fold)
        return nullptr;
    return add_time_zone(
        codegen, make_datetime(codegen, value_get_type(value), value_get_chars(local)),
        make_expression(codegen, zone, false), fold->kind == VALUE_INT && fold->integer);
}

// nullptr if it cannot be rebuilt.
static Code *make_object(Codegen *codegen, const Value *value, bool hashable) {
    Slice type = value_get_type(value);
    if (slice_is_among(type, "datetime time"))
        return make_zoned_time(codegen, value);
    if (slice_is_among(type, "PubsubMessage") && value_find(value, S("data"))) {
        codegen->features |= PYTHON_PUBSUB;
        return add_fields(codegen, code_new_call(codegen->arena, "PubsubMessage", nullptr), value,
                          0, false);
    }
    if (slice_is_among(type, "SimpleNamespace")) {
        codegen->features |= PYTHON_NAMESPACE;
        return add_fields(codegen, code_new_call(codegen->arena, "types.SimpleNamespace", nullptr),
                          value, 0, false);
    }
    if (slice_is_among(type, NAMELESS_TYPES) || value_find(value, S("$state")) ||
        value_find(value, S("$items")))
        return nullptr;
    codegen->features |= PYTHON_INSTANCE;
    Code *call = make_text_call(codegen, "instance", type);
    const Value *arguments = value_find(value, S("$args"));
    bool has_arguments =
        arguments && arguments == value_get_member(value, 0) && arguments->kind == VALUE_LIST;
    if (has_arguments)
        add_items(codegen, call, arguments, hashable);
    return add_fields(codegen, call, value, has_arguments, hashable);
}

// nullptr if it cannot be rebuilt.
static Code *make_container(Codegen *codegen, const Value *value, bool hashable) {
    if (value->kind == VALUE_LIST)
        return make_sequence(codegen, value, hashable);
    if (value->kind == VALUE_OBJECT)
        return make_object(codegen, value, hashable);
    if (value->shape == SHAPE_MESSAGE)
        codegen->features |= MISSING_MESSAGE;
    if (value->shape == SHAPE_ROW)
        return add_fields(codegen, code_new_call(codegen->arena, "beam.Row", nullptr), value, 0,
                          hashable);
    return hashable ? nullptr : make_dict(codegen, value, 0, false);
}

static Code *make_expression(Codegen *codegen, const Value *value, bool hashable) {
    Code *code = nullptr;
    switch ((ValueKind)value->kind) {
    case VALUE_NULL:
        return code_new_atom(codegen->arena, S("None"));
    case VALUE_BOOL:
        return code_new_atom(codegen->arena, value->boolean ? S("True") : S("False"));
    case VALUE_INT:
        return make_integer(codegen, value->integer);
    case VALUE_BIG_INT:
        return make_big_integer(codegen, value_get_chars(value));
    case VALUE_FLOAT:
        return make_float(codegen, value->real);
    case VALUE_STRING:
        return python_make_string(codegen->arena, value_get_chars(value));
    case VALUE_BYTES:
        return python_make_bytes(codegen->arena, value_get_chars(value));
    case VALUE_TEXT:
        break;
    case VALUE_TYPED:
        code = make_typed(codegen, value_get_type(value), value_get_chars(value));
        break;
    case VALUE_LIST:
    case VALUE_MAP:
    case VALUE_OBJECT:
        code = ++codegen->depth <= MAX_REBUILT_DEPTH ? make_container(codegen, value, hashable)
                                                     : nullptr;
        codegen->depth--;
        break;
    }
    return code ? code : make_text_fallback(codegen, value);
}

static Code *make_pane_info(Codegen *codegen, const Pane *pane) {
    Slice call = arena_format(
        codegen->arena, "PaneInfo(%s, %s, PaneInfoTiming.%.*s, %" PRId64 ", %" PRId64 ")",
        pane->first ? "True" : "False", pane->last ? "True" : "False",
        SLICE_ARG(timing_get_name(pane->timing)), pane->index, pane->on_time_index);
    codegen->features |= PYTHON_PANE;
    return code_new_atom(codegen->arena, call);
}

Code *python_make_element(Codegen *codegen, const Element *element, const Coder *) {
    Code *call =
        code_new_call(codegen->arena, "element", make_expression(codegen, &element->value, false));
    if (has_event_time(element))
        code_add(call, make_keyword(codegen, S("time"), make_time(codegen, element->time)));
    Code *windows = make_window_calls(codegen, element, make_time);
    if (windows->count)
        code_add(call, make_keyword(codegen, S("windows"), windows));
    if (has_fired_pane(element))
        code_add(call, make_keyword(codegen, S("pane"), make_pane_info(codegen, &element->pane)));
    return call;
}
