#include "decode/repr/printed.h"

static const PrintedFormat *const forms[] = {
    &python_format,
    &java_format,
    &go_format,
    nullptr,
};

Slice printed_strip_prefix(Slice text) {
    if (slice_strip_prefix(&text, S("Failed to process input element:")))
        slice_strip_prefix(&text, S(" "));
    return text;
}

bool printed_parse_header(Slice text, Arena *arena, Element *element, Slice *value_text) {
    // Go prints the value first, so leading whitespace may belong to it.
    text = slice_trim_end(text, is_space);
    Slice trimmed = text;
    slice_skip_space(&trimmed);
    for (const PrintedFormat *const *form = forms; *form; form++) {
        *element = (Element){.sdk = (*form)->sdk, .has_header = true};
        Slice found;
        if ((*form)->parse_header(element->sdk == SDK_GO ? text : trimmed, arena, element,
                                  &found)) {
            *value_text = found;
            return true;
        }
    }
    return false;
}

Value printed_parse_value(Sdk sdk, Slice text, const Coder *coder, ValueBuilder *builder) {
    for (const PrintedFormat *const *form = forms; *form; form++)
        if ((*form)->sdk == sdk)
            return (*form)->parse_value(text, coder, builder);
    return value_make_text(text);
}
