// Protobuf messages as every SDK prints them: the text format, a line for each field, no type name.
#pragma once

#include "decode/value/value.h"

// Consumes the lines of one message, up to the end of `text` or to a line that starts with a comma
// or a closing bracket of the value around it. `depth` is the message's nesting depth.
[[nodiscard]] bool protobuf_text_consume(Slice *text, ValueBuilder *builder, unsigned depth,
                                         Value *message);
// All of `text` must be one message.
[[nodiscard]] bool protobuf_text_parse(Slice text, ValueBuilder *builder, unsigned depth,
                                       Value *message);
