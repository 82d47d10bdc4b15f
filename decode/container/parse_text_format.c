// Parses protobuf text format and key=value text into nodes.
#include "base/number.h"
#include "decode/container/parse.h"
#include "decode/value/prototext.h"

void skip_text_filler(Slice *rest) {
    for (Slice line;;) {
        slice_skip_space(rest);
        if (slice_starts_with(*rest, S("#")) || slice_starts_with(*rest, S("---")))
            slice_split(rest, '\n', &line);
        else if (slice_starts_with(*rest, S("goo.gle/"))) // the prefix of C++'s DebugString
            while (rest->size && !is_space(rest->data[0]))
                *rest = slice_skip(*rest, 1);
        else if (!consume_byte(rest, ',') && !consume_byte(rest, ';'))
            return;
    }
}

bool starts_with_text_field(Slice text) {
    text = slice_limit(text, 4 * KIB);
    Slice rest = text;
    if (rest.size == 0 || (!is_word_char(rest.data[0]) && rest.data[0] != '#'))
        return false;
    skip_text_filler(&rest);
    if (starts_with_named_element(rest) || prototext_consume_name(&rest).size == 0)
        return false;
    consume_byte(&rest, ' ');
    return slice_starts_with_one_of(rest, ":={<") && starts_as_text(text) &&
           (memchr(text.data, '"', text.size) || memchr(text.data, '\'', text.size));
}

typedef struct {
    PrototextVisitor visitor;
    RecordTree *tree;
    SchemaPath *parent;
} NodeVisitor;

static ParseStatus add_field(PrototextVisitor *visitor, const PrototextField *field, Slice *rest) {
    NodeVisitor inner = *(NodeVisitor *)visitor;
    RecordTree *tree = inner.tree;
    if (field->kind == PROTOTEXT_NO_VALUE)
        return PARSED_COMPLETE;
    SchemaPath *path = inner.parent = get_named_path(tree, inner.parent, field->name);
    if (!tree_check_limits(tree, path))
        return PARSED_CORRUPT;
    ParseStatus parsed = PARSED_COMPLETE;
    int64_t integer;
    if (field->kind == PROTOTEXT_MESSAGE) {
        const char *start = rest->data;
        size_t index = tree_add_node(tree, path, NODE_OBJECT, (Slice){});
        parsed = prototext_parse_message(&inner.visitor, rest);
        tree_close_node(tree, index, parsed != PARSED_COMPLETE)->text =
            slice_from_range(start, rest->data);
    } else if (field->kind == PROTOTEXT_STRING) {
        if (!tree_charge_memory(tree, field->text.size))
            return PARSED_CORRUPT;
        add_string(tree, path, arena_copy(&tree->decoded, field->text), field->is_truncated);
    } else if (parse_int64(field->text, &integer)) {
        tree_add_node(tree, path, NODE_INTEGER, (Slice){});
        VEC_LAST(tree->nodes).integer = (uint64_t)integer;
    } else {
        add_string(tree, path, field->text, false);
    }
    return parsed;
}

ParseStatus parse_text_field(RecordTree *tree, SchemaPath *parent, Slice *rest) {
    NodeVisitor nodes = {{add_field, skip_text_filler, &tree->decoding}, tree, parent};
    return prototext_parse_field(&nodes.visitor, rest);
}
