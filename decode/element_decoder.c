#include "decode/element_decoder.h"

#include "base/utf8.h"
#include "decode/coders/coder.h"
#include "decode/container/notebook.h"
#include "decode/repr/printed.h"

static bool decode_coder_bytes(Slice stored, const ElementHints *hints, ValueBuilder *builder,
                               Element *element, Error *error) {
    *element = (Element){.value = value_make_bytes(stored), .time = TIME_UNKNOWN};
    if (hints->form == STORED_CACHED)
        return cached_element_decode(stored, hints->coder, builder, element, error);
    return coder_read_element(hints->coder, hints->prefixes, stored, builder, element, error);
}

// Whether `stored`, which has no printed header, is printed text rather than coder bytes.
static bool is_bare_text(Slice stored, const ElementHints *hints, ValueBuilder *builder) {
    if (hints->form != STORED_EITHER)
        return hints->form == STORED_PRINTED;
    if (!utf8_is_text(stored))
        return false;
    // Go's coder bytes always have a header, whose NUL bytes fail the text check above.
    if (!hints->coder || hints->sdk == SDK_GO)
        return true;
    Element trial;
    bool coded = decode_coder_bytes(stored, hints, builder, &trial, nullptr);
    builder_reset(builder);
    return !coded;
}

bool element_decode(Slice stored, const ElementHints *hints, ValueBuilder *builder,
                    Element *element, bool *is_printed, Error *error) {
    Slice text = printed_strip_prefix(stored), value_text = text;
    *is_printed = true;
    if (hints->form == STORED_CACHED ||
        !printed_parse_header(text, builder->arena, element, &value_text)) {
        *is_printed = text.size < stored.size || is_bare_text(stored, hints, builder);
        *element = (Element){.sdk = hints->sdk, .time = TIME_UNKNOWN};
    }
    bool decoded = true;
    if (*is_printed) {
        builder->has_inferred = false;
        element->value = printed_parse_value(element->sdk, value_text, hints->coder, builder);
        element->value_inferred =
            builder->has_inferred && !builder->limit_error && element->value.kind != VALUE_TEXT;
    } else {
        decoded = decode_coder_bytes(stored, hints, builder, element, error);
    }
    if (builder->limit_error)
        decoded = error_set(error, ERROR_LIMIT, "the element %s", builder->limit_error);
    if (!decoded)
        element->value = value_make_chars(*is_printed ? VALUE_TEXT : VALUE_BYTES,
                                          *is_printed ? value_text : stored);
    return decoded;
}
