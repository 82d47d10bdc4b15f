// Parses elements as the SDKs print them. The SDK is detected per element, since a job can mix
// SDKs.
#pragma once

#include "decode/value/element.h"

// Strips the console's "Failed to process input element:" from the start of `text`.
Slice printed_strip_prefix(Slice text);

// Parses the header of a printed windowed value and sets `value_make_text` to the unparsed value.
// Rejects other text quickly, since sample file detection calls it.
bool printed_parse_header(Slice text, Arena *arena, Element *element, Slice *value_text);

// Never fails: ambiguous text stays VALUE_TEXT. `coder` may be windowed, or nullptr.
Value printed_parse_value(Sdk sdk, Slice text, const Coder *coder, ValueBuilder *builder);

// One SDK's printed format. `parse_header` parses the time, windows and pane of trimmed text.
typedef struct {
    Sdk sdk;
    bool (*parse_header)(Slice text, Arena *arena, Element *element, Slice *value_text);
    Value (*parse_value)(Slice text, const Coder *coder, ValueBuilder *builder);
} PrintedFormat;

extern const PrintedFormat python_format;
extern const PrintedFormat java_format;
extern const PrintedFormat go_format;
