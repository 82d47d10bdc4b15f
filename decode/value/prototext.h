// The grammar of protobuf's text format and of key=value text, for printed messages and sample
// files.
#pragma once

#include "base/buffer.h"
#include "base/parse_status.h"

typedef struct {
    // PROTOTEXT_NO_VALUE is for `name=` alone, and for the start of a list.
    enum { PROTOTEXT_NO_VALUE, PROTOTEXT_WORD, PROTOTEXT_STRING, PROTOTEXT_MESSAGE } kind;
    Slice name;
    Slice text;        // a word, or a string's bytes, which are in the visitor's `scratch`
    bool is_truncated; // the input ends within the string
    bool is_canonical; // spelled as protobuf prints it: `name: word`, `name: "string"` or `name {`
} PrototextField;

typedef struct PrototextVisitor PrototextVisitor;
struct PrototextVisitor {
    // Called for each value of a field. For a message it must call prototext_parse_message.
    ParseStatus (*on_field)(PrototextVisitor *visitor, const PrototextField *field, Slice *rest);
    void (*skip_filler)(Slice *rest); // between fields, and between the items of a list
    Buffer *scratch;
};

// Consumes a field name, or an extension or type URL in brackets. Empty if there is none.
Slice prototext_consume_name(Slice *text);
// These advance `rest` past the field or the bracketed message at its start, or to the error.
[[nodiscard]] ParseStatus prototext_parse_field(PrototextVisitor *visitor, Slice *rest);
[[nodiscard]] ParseStatus prototext_parse_message(PrototextVisitor *visitor, Slice *rest);
