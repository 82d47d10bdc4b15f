// Decodes the elements of Interactive Beam's caches, and infers their coders.
#include "base/utf8.h"
#include "decode/coders/python/pickle.h"
#include "decode/coders/windows.h"
#include "decode/container/notebook.h"

#include <assert.h>
#include <math.h>

// FastPrimitivesCoder's type tag for a pickle, which replaces the header in a streaming cache.
#define PICKLE_MARK "\xff"

static const Value *get_arguments(const Value *object, size_t count) {
    const Value *arguments = value_find(object, S("$args"));
    return arguments && arguments->kind == VALUE_LIST && arguments->count >= count
               ? arguments->items
               : nullptr;
}

static bool read_time(const Value *text, Micros *time) {
    return text && (text->kind == VALUE_STRING || text->kind == VALUE_TYPED) &&
           parse_time(value_get_chars(text), time);
}

static Window parse_window(const Value *value) {
    const Value *type = value_find(value, S("type"));
    Window window = {.kind = WINDOW_INTERVAL};
    if (type && type->kind == VALUE_STRING && slice_equal(value_get_chars(type), S("global")))
        return (Window){.kind = WINDOW_GLOBAL};
    if (read_time(value_find(value, S("start")), &window.start) &&
        read_time(value_find(value, S("end")), &window.end))
        return window;
    return (Window){WINDOW_CUSTOM, TIME_UNKNOWN, TIME_UNKNOWN, *value};
}

static bool read_pane(const Value *object, Pane *pane) {
    const Value *parts = get_arguments(object, 5);
    if (!parts || parts[0].kind != VALUE_BOOL || parts[1].kind != VALUE_BOOL ||
        parts[2].kind != VALUE_INT || parts[3].kind != VALUE_INT || parts[4].kind != VALUE_INT ||
        (uint64_t)parts[2].integer > TIMING_UNKNOWN)
        return false;
    *pane = (Pane){parts[0].boolean, parts[1].boolean, (PaneTiming)parts[2].integer,
                   parts[3].integer, parts[4].integer};
    return true;
}

// Unwraps a pickled WindowedValueHolder. Leaves any other value without a header.
static void unwrap_holder(Arena *arena, Element *element) {
    const Value *parts = get_arguments(value_find(&element->value, S("windowed_value")), 4);
    Micros time;
    if (!parts || !read_time(&parts[1], &time) || parts[2].kind != VALUE_LIST ||
        !read_pane(&parts[3], &element->pane))
        return;
    Window *windows = ARENA_ARRAY(arena, Window, parts[2].count);
    for (size_t i = 0; i < parts[2].count; i++)
        windows[i] = parse_window(&parts[2].items[i]);
    // Python's global window ends slightly earlier than that of the other SDKs.
    bool ends_global_window = time <= EVENT_TIME_END_OF_GLOBAL_WINDOW &&
                              time >= EVENT_TIME_END_OF_GLOBAL_WINDOW - 2 * MICROS_PER_MILLI;
    element->time = ends_global_window ? EVENT_TIME_END_OF_GLOBAL_WINDOW : time;
    element->value = parts[0];
    element->windows = windows;
    element->window_count = parts[2].count;
    element->has_header = true;
}

bool cached_element_decode(Slice stored, const Coder *coder, ValueBuilder *builder,
                           Element *element, Error *error) {
    CoderInput input = {.rest = stored, .builder = builder, .error = error};
    *element = (Element){.sdk = SDK_PYTHON, .time = TIME_UNKNOWN};
    if (slice_strip_prefix(&input.rest, S(PICKLE_MARK))) {
        bool read = pickle_read(input.rest, PICKLE_SHORT_NAMES, &input, &element->value);
        if (read)
            unwrap_holder(builder->arena, element);
        return read;
    }
    bool is_windowed = coder && coder->kind == CODER_WINDOWED;
    if (starts_with_coded_header(stored) && !coder_consume_header(coder, &input, element))
        return error_set(error, ERROR_CORRUPT, "its windows are of a kind that needs --coder");
    element->value = value_make_bytes(input.rest);
    return !coder || (coder_read(is_windowed ? coder->components[0] : coder, &input, false,
                                 &element->value) &&
                      coder_expect_end(&input));
}

// In priority order. Later tiers accept more input: a tuple's last string consumes any remainder,
// and FastPrimitivesCoder's type tag is also a valid varint or length.
enum { TIER_SCALAR, TIER_CLOSED_TUPLE, TIER_ANY_PRIMITIVES, TIER_OPEN_TUPLE };

static void add_candidate(CoderInference *guesses, int tier, Slice spec) {
    const Coder *coder = coder_parse_spec(spec, nullptr, &guesses->arena, nullptr);
    if (coder)
        VEC_PUSH(guesses->candidates, (CoderCandidate){spec, coder, tier});
}

void coder_inference_init(CoderInference *inference) {
    static const char *const atoms[] = {"fast_primitives", "utf8", "varint", "double"};
    Arena *arena = &inference->arena;
    if (inference->candidates.count)
        return;
    add_candidate(inference, TIER_ANY_PRIMITIVES, S("fast_primitives"));
    add_candidate(inference, TIER_SCALAR, S("bool"));
    for (size_t i = 0; i < COUNT_OF(atoms); i++) {
        add_candidate(inference, TIER_SCALAR, make_slice(atoms[i]));
        add_candidate(inference, TIER_CLOSED_TUPLE, arena_format(arena, "iterable(%s)", atoms[i]));
        add_candidate(inference, TIER_CLOSED_TUPLE, arena_format(arena, "map(utf8,%s)", atoms[i]));
        for (size_t j = 0; j < COUNT_OF(atoms); j++) {
            bool is_open = strcmp(atoms[j], "utf8") == 0;
            add_candidate(inference, is_open ? TIER_OPEN_TUPLE : TIER_CLOSED_TUPLE,
                          arena_format(arena, "tuple(%s,%s)", atoms[i], atoms[j]));
            add_candidate(inference, TIER_CLOSED_TUPLE,
                          arena_format(arena, "tuple(%s,iterable(%s))", atoms[i], atoms[j]));
        }
    }
}

void coder_inference_free(CoderInference *inference) {
    VEC_FREE(inference->candidates);
    map_free(&inference->exclusions);
    arena_free(&inference->arena);
}

// Any bytes decode as a string and any 8 as a double, so reject unrealistic values.
static bool is_plausible(const Coder *coder, const Value *value) {
    if (value->kind == VALUE_STRING || value->kind == VALUE_BYTES)
        return utf8_is_text(value_get_chars(value));
    if (coder->kind == CODER_FLOAT)
        return value->real == 0 || !isfinite(value->real) || fabs(log10(fabs(value->real))) < 100;
    for (size_t i = 0; i < coder->component_count && value->kind == VALUE_LIST && i < value->count;
         i++)
        if (!is_plausible(coder->components[i], &value->items[i]))
            return false;
    return true;
}

void coder_inference_test(const CoderInference *inference, Slice stored, ValueBuilder *builder,
                          bool *ruled_out) {
    assert(inference->candidates.count > 0);
    for (size_t i = 0; i < inference->candidates.count; i++) {
        const CoderCandidate *candidate = &inference->candidates.items[i];
        Element element;
        if (ruled_out[i])
            continue;
        bool matches =
            cached_element_decode(stored, candidate->coder, builder, &element, nullptr) &&
            (candidate->tier == TIER_ANY_PRIMITIVES ||
             is_plausible(candidate->coder, &element.value));
        // A value over a limit is no evidence; it is reported when it is displayed.
        ruled_out[i] = !matches && !builder->limit_error;
        builder_reset(builder);
        arena_reset(builder->arena);
    }
}

const Coder *coder_inference_choose(const CoderInference *inference, const bool *ruled_out,
                                    Buffer *note) {
    const CoderCandidate *best = nullptr, *tied = nullptr;
    for (size_t i = 0; i < inference->candidates.count; i++) {
        const CoderCandidate *candidate = &inference->candidates.items[i];
        if (ruled_out[i] || (best && candidate->tier > best->tier))
            continue;
        tied = best && best->tier == candidate->tier ? candidate : nullptr;
        best = tied ? best : candidate;
    }
    if (best && !tied) {
        buffer_format(note, "its coder is not saved, and was inferred to be %.*s.",
                      SLICE_ARG(best->spec));
        return best->coder;
    }
    buffer_append(note, S("its coder is not saved, and "));
    if (best)
        buffer_format(note, "both %.*s and %.*s fit", SLICE_ARG(best->spec), SLICE_ARG(tied->spec));
    else
        buffer_append(note, S("no usual one fits"));
    buffer_append(note, S(", so values are shown as bytes. --coder names it."));
    return nullptr;
}
