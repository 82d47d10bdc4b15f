// Converts Go's single-line protobuf text format to the multi-line form, and parses that.
#include "decode/repr/go.h"
#include "decode/repr/protobuf_text.h"

static Slice insert_line_breaks(Arena *arena, Slice text) {
    char *start = arena_alloc(arena, 2 * text.size), *out = start;
    bool quoted = false;
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        Slice rest = slice_skip(text, i), piece = slice_limit(rest, quoted && c == '\\' ? 2 : 1);
        i += piece.size - 1;
        if (c == '"' || quoted)
            quoted ^= c == '"';
        else if (c == ':')
            piece = slice_starts_with(rest, S(":{")) ? S(" ") : S(": ");
        else if (c == '{')
            piece = S("{\n");
        else if (c == '}' && out > start && out[-1] != '\n')
            piece = S("\n}");
        else if (c == ' ') // one or two: the protobuf library randomizes it
            piece = slice_starts_with(rest, S("  ")) ? S("") : S("\n");
        memcpy(out, piece.data, piece.size);
        out += piece.size;
    }
    return slice_from_range(start, out);
}

Value go_parse_message(Slice text, ValueBuilder *builder, unsigned depth) {
    Value message;
    return protobuf_text_parse(insert_line_breaks(builder->arena, text), builder, depth, &message)
               ? message
               : value_make_text(text);
}
