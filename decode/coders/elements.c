// Decodes a stored element. The staged pipeline shows neither whether the runner wrote a header nor
// which coders it length-prefixed, so each layout is tried and must consume every byte.
#include "decode/coders/windows.h"

// Coders are shared within a tree, so an unbounded walk could take exponential time.
constexpr size_t MAX_VISITED_CODER_COUNT = 256;

typedef struct {
    const Coder *coder;
    Slice stored;
    ValueBuilder *builder;
    Element *element;
    Slice value_bytes; // the bytes after the header in the last attempt
    bool has_unknown_coder;
} ElementDecoder;

static bool is_windowed(const Coder *coder) {
    return coder && coder->kind == CODER_WINDOWED;
}

bool starts_with_coded_header(Slice stored) {
    CoderInput input = {.rest = stored};
    Micros time;
    return coder_consume_time(&input, &time) && slice_starts_with(input.rest, S("\0\0"));
}

static bool try_layout(ElementDecoder *decoder, bool has_header, RunnerPrefix prefix, bool nested,
                       Error *error) {
    const Coder *coder = decoder->coder;
    Element *element = decoder->element;
    ValueBuilder *builder = decoder->builder;
    size_t mark = builder_get_mark(builder), pushed = builder->pushed;
    CoderInput input = {
        .rest = decoder->stored, .builder = builder, .error = error, .prefix = prefix};
    *element = (Element){.time = TIME_UNKNOWN};
    bool read = !has_header || coder_consume_header(coder, &input, element);
    decoder->value_bytes = read ? input.rest : decoder->stored;
    element->value = value_make_bytes(decoder->value_bytes);
    if (read && coder)
        read = coder_read(is_windowed(coder) ? coder->components[0] : coder, &input, nested,
                          &element->value) &&
               coder_expect_end(&input);
    decoder->has_unknown_coder = input.has_unknown_coder;
    element->depends_on_prefix = input.has_prefixable_coder;
    if (read)
        return true;
    builder_rewind(builder, mark);
    builder->pushed = pushed;
    element->value = value_make_bytes(decoder->value_bytes);
    if (builder->limit_error)
        return error_set(error, ERROR_LIMIT, "the element %s", builder->limit_error);
    return error_locate(error, "byte %zu", decoder->stored.size - input.rest.size);
}

static PrefixSet collect_prefixes(const Coder *coder, size_t *visited_count) {
    if (++*visited_count > MAX_VISITED_CODER_COUNT)
        return ALL_PREFIXES;
    PrefixSet prefixes = 1 << PREFIX_NOTHING | 1 << coder->prefixed_from;
    // A runner adds no prefix inside a length prefix or inside a non-standard coder.
    if (coder->prefixed_from || coder->kind == CODER_LENGTH_PREFIX)
        return prefixes;
    for (size_t i = 0; i < coder->component_count && prefixes != ALL_PREFIXES; i++)
        prefixes |= collect_prefixes(coder->components[i], visited_count);
    return prefixes;
}

PrefixSet coder_list_prefixes(const Coder *coder) {
    return coder ? collect_prefixes(coder, &(size_t){}) : 1 << PREFIX_NOTHING;
}

// Whether `a` and `b` are equal, except that an unknown coder's bytes in `a` include the length.
static bool is_equal_ignoring_length(const Value *a, const Value *b) {
    if (a->kind == VALUE_BYTES && b->kind == VALUE_BYTES)
        return slice_ends_with(value_get_chars(a), value_get_chars(b));
    if (a->kind != b->kind || a->count != b->count ||
        (a->kind != VALUE_LIST && !value_has_pairs(a)))
        return value_equal(a, b);
    for (size_t i = 0; i < (a->kind == VALUE_LIST ? 1 : 2) * (size_t)a->count; i++)
        if (!is_equal_ignoring_length(&a->items[i], &b->items[i]))
            return false;
    return true;
}

// Whether one of `prefixes` also decodes, to a different value than `decoder` has.
static bool has_other_decoding(const ElementDecoder *decoder, bool has_header, PrefixSet prefixes) {
    Element element;
    ElementDecoder other = *decoder;
    other.element = &element;
    ValueBuilder *builder = decoder->builder;
    size_t pushed = builder->pushed;
    bool differs = false;
    for (; prefixes && !differs; prefixes &= prefixes - 1) {
        builder->pushed = 0;
        differs = try_layout(&other, has_header, __builtin_ctz(prefixes), true, nullptr) &&
                  !(decoder->has_unknown_coder ? is_equal_ignoring_length : value_equal)(
                      &decoder->element->value, &element.value);
        builder->limit_error = nullptr;
    }
    builder->pushed = pushed;
    return differs;
}

static bool try_prefix_set(ElementDecoder *decoder, bool has_header, PrefixSet prefixes) {
    Element *element = decoder->element;
    while (prefixes && !decoder->builder->limit_error) {
        RunnerPrefix prefix = __builtin_ctz(prefixes);
        prefixes &= prefixes - 1;
        if (!try_layout(decoder, has_header, prefix, true, nullptr))
            continue;
        element->is_ambiguous = prefixes && element->depends_on_prefix &&
                                has_other_decoding(decoder, has_header, prefixes);
        if (element->is_ambiguous)
            element->value = value_make_bytes(decoder->value_bytes);
        return true;
    }
    return false;
}

static bool try_all_prefixes(ElementDecoder *decoder, bool has_header, PrefixSet preferred) {
    return try_prefix_set(decoder, has_header, preferred) ||
           try_prefix_set(decoder, has_header, ALL_PREFIXES & ~preferred);
}

PrefixSet coder_filter_prefixes(const Coder *coder, PrefixSet prefixes, Slice stored,
                                ValueBuilder *builder) {
    Element element;
    ElementDecoder decoder = {
        .coder = coder, .stored = stored, .builder = builder, .element = &element};
    bool has_header = starts_with_coded_header(stored);
    for (RunnerPrefix prefix = PREFIX_NOTHING; prefix <= PREFIX_ROWS; prefix++) {
        builder_reset(builder);
        if (prefixes & 1 << prefix && !try_layout(&decoder, has_header, prefix, true, nullptr))
            prefixes ^= 1 << prefix;
    }
    builder_reset(builder);
    return prefixes;
}

bool coder_read_element(const Coder *coder, PrefixSet prefixes, Slice stored, ValueBuilder *builder,
                        Element *element, Error *error) {
    ElementDecoder decoder = {
        .coder = coder, .stored = stored, .builder = builder, .element = element};
    if (try_all_prefixes(&decoder, true, prefixes))
        return true;

    bool has_header = element->has_header || starts_with_coded_header(stored);
    if (try_all_prefixes(&decoder, false, prefixes) && !(has_header && decoder.has_unknown_coder))
        return true;
    // Decode again to set `error` and keep the partial result.
    builder->limit_error = nullptr;
    return try_layout(&decoder, has_header, PREFIX_NOTHING, true, error) ||
           (decoder.has_unknown_coder && !builder->limit_error);
}

bool coder_read_exactly(const Coder *coder, Slice bytes, bool nested, ValueBuilder *builder,
                        Element *element, Error *error) {
    ElementDecoder decoder = {
        .coder = coder, .stored = bytes, .builder = builder, .element = element};
    return try_layout(&decoder, is_windowed(coder), PREFIX_NOTHING, nested, error);
}
