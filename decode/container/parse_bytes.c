// Parses protobuf without a schema, and detects nested structure in strings.
#include "base/base64.h"
#include "base/decompress.h"
#include "base/utf8.h"
#include "decode/container/parse.h"
#include "decode/value/protobuf.h"

#define MAX_NUMBERS_IN_TEXT 64
#define MIN_RECORD_BYTES 12
#define MAX_TRUNCATED_GROUPS 8

const char field_inflation_error[] = "has a field that inflates past the limit of 128 MiB";

uint64_t measure_proto_field(Slice bytes) {
    Slice rest = bytes;
    uint64_t tag, size;
    if (!read_varint(&rest, &tag) || tag >> 3 == 0 || tag > UINT32_MAX || (tag & 7) != WIRE_BYTES ||
        !read_varint(&rest, &size) || size > INT32_MAX)
        return 0;
    return size + (bytes.size - rest.size);
}

bool is_truncated_group(Slice bytes) {
    int depth = 0;
    // Many ASCII letters are valid start-group tags.
    if (bytes.size >= 10 && starts_as_text(bytes))
        return false;
    for (ProtoField field; depth < MAX_TRUNCATED_GROUPS && proto_enter_group(&bytes); depth++)
        while (proto_read_field(&bytes, &field))
            continue;
    return depth && (bytes.size < 10 || measure_proto_field(bytes));
}

// Parses a group or length-delimited field whose end is missing.
static ParseStatus parse_truncated_field(RecordTree *tree, SchemaPath *parent, Slice *rest) {
    Slice bytes = *rest;
    uint64_t tag, size;
    if (!read_varint(&bytes, &tag))
        return rest->size < 5 ? PARSED_TRUNCATED : PARSED_CORRUPT;
    unsigned type = tag & 7;
    if (!is_truncated_group(*rest)) {
        if (tag >> 3 == 0 || tag > UINT32_MAX || (type > WIRE_BYTES && type != WIRE_FIXED32))
            return PARSED_CORRUPT;
        if (type != WIRE_BYTES || !read_varint(&bytes, &size))
            return bytes.size < 10 ? PARSED_TRUNCATED : PARSED_CORRUPT;
        if (size > INT32_MAX)
            return PARSED_CORRUPT;
    }
    add_string(tree, get_numbered_path(tree, parent, (uint32_t)(tag >> 3)), bytes, true);
    *rest = slice_skip(*rest, rest->size);
    return PARSED_TRUNCATED;
}

ParseStatus parse_proto_field(RecordTree *tree, SchemaPath *parent, Slice *rest) {
    ProtoField field;
    if (!tree_check_limits(tree, parent))
        return PARSED_CORRUPT;
    if (!proto_read_field(rest, &field))
        return parse_truncated_field(tree, parent, rest);
    SchemaPath *path = get_numbered_path(tree, parent, field.number);
    if (field.type == WIRE_BYTES) {
        if (path->key)
            path = get_named_path(tree, parent,
                                  slice_limit(proto_get_bytes(field.bytes, 1), MAX_MAP_KEY_BYTES));
        add_string(tree, path, field.bytes, false);
    } else {
        tree_add_node(tree, path, field.type == WIRE_FIXED64 ? NODE_FIXED64 : NODE_INTEGER,
                      (Slice){});
        VEC_LAST(tree->nodes).integer = field.integer;
    }
    return PARSED_COMPLETE;
}

static ParseStatus parse_nested_proto(RecordTree *tree, SchemaPath *path, Slice bytes,
                                      bool is_truncated) {
    Slice whole_fields = bytes;
    // In a long binary string, keep the fields that precede a corrupt one.
    if (!is_truncated && !path->is_open && !proto_is_message(bytes)) {
        ProtoField first;
        if (bytes.size < 256 || starts_as_text(bytes) || !proto_read_field(&whole_fields, &first))
            return PARSED_CORRUPT;
    }
    // A run of one letter parses as a series of numeric fields, so limit their count.
    size_t numbers_left = starts_as_text(bytes) ? MAX_NUMBERS_IN_TEXT : SIZE_MAX;
    ParseStatus parsed = PARSED_COMPLETE;
    while (bytes.size && parsed == PARSED_COMPLETE) {
        numbers_left = (bytes.data[0] & 7) == WIRE_BYTES && numbers_left <= MAX_NUMBERS_IN_TEXT
                           ? MAX_NUMBERS_IN_TEXT
                           : numbers_left - 1;
        parsed = numbers_left ? parse_proto_field(tree, path, &bytes) : PARSED_CORRUPT;
    }
    return parsed;
}

// Whether `bytes` is two or more varint-delimited messages.
static bool is_delimited(Slice bytes, bool is_truncated) {
    size_t count = 0;
    uint64_t size;
    for (Slice record; read_varint(&bytes, &size); count++) {
        if (!read_slice(&bytes, size, &record))
            return is_truncated && count > 2;
        if (size < MIN_RECORD_BYTES || !proto_is_message(record))
            return false;
    }
    return (bytes.size == 0 || is_truncated) && count > 1;
}

static ParseStatus parse_nested_delimited(RecordTree *tree, SchemaPath *path, Slice bytes) {
    uint64_t size;
    for (Slice record; read_varint(&bytes, &size) && read_slice(&bytes, size, &record);) {
        if (!tree_check_limits(tree, path))
            return PARSED_CORRUPT;
        add_string(tree, get_step_path(tree, path, STEP_ITEM), record, false);
    }
    return PARSED_COMPLETE;
}

static ParseStatus parse_nested_json_lines(RecordTree *tree, SchemaPath *path, Slice text) {
    ParseStatus parsed = PARSED_COMPLETE;
    while (parsed == PARSED_COMPLETE && (slice_skip_space(&text), text.size))
        parsed = parse_json_value(tree, get_step_path(tree, path, STEP_ITEM), &text);
    return parsed;
}

static ParseStatus parse_nested_json(RecordTree *tree, SchemaPath *path, Slice text) {
    if (slice_starts_with(text, S("{\"")) && slice_contains(text, S("}\n{\"")))
        return parse_nested_json_lines(tree, path, text);
    ParseStatus parsed = parse_json_members(tree, path, &text);
    slice_skip_space(&text);
    return parsed == PARSED_COMPLETE && text.size ? PARSED_CORRUPT : parsed;
}

static ParseStatus parse_nested_text_format(RecordTree *tree, SchemaPath *path, Slice text) {
    ParseStatus parsed = PARSED_COMPLETE;
    while (parsed == PARSED_COMPLETE && (skip_text_filler(&text), text.size))
        parsed = parse_text_field(tree, path, &text);
    return parsed;
}

// Adds the contents of `tree->decoding` as a child of `path`.
static ParseStatus add_decoded_string(RecordTree *tree, SchemaPath *path, Slice method,
                                      bool is_truncated) {
    if (!tree_charge_memory(tree, tree->decoding.size))
        return PARSED_CORRUPT;
    Slice bytes = arena_copy(&tree->decoded, buffer_view(&tree->decoding));
    if (tree->decoding.capacity > 16 * MIB)
        buffer_free(&tree->decoding);
    add_string(tree, get_child_path(tree, path, STEP_DECODED, 0, method), bytes, is_truncated);
    return PARSED_COMPLETE;
}

static bool inflate_field(RecordTree *tree, Slice bytes) {
    tree->decoding.size = 0;
    size_t max_size = MIN_OF(tree->memory_budget / 2, 2 * LIMIT_ELEMENT_BYTES);
    if (inflate_all(bytes, &tree->decoding, MIN_OF(max_size, MAX_UNRESERVED_BYTES)))
        return true;
    if (tree->decoding.size > MAX_UNRESERVED_BYTES) {
        file_wait_for_memory(tree->file);
        tree->decoding.size = 0;
        if (inflate_all(bytes, &tree->decoding, max_size))
            return true;
    }
    // Charge the discarded output too, which bounds the total cost of many small compression bombs.
    tree_charge_memory(tree, tree->decoding.size);
    if (tree->decoding.size > max_size)
        tree->limit_error = field_inflation_error;
    return false;
}

static bool decode_hex(Buffer *out, Slice text) {
    out->size = 0;
    if (text.size % 2 || text.size < 24)
        return false;
    for (size_t i = 0; i < text.size; i += 2) {
        int high = parse_hex_digit(text.data[i]), low = parse_hex_digit(text.data[i + 1]);
        if (high < 0 || low < 0)
            return false;
        buffer_push(out, (char)(high << 4 | low));
    }
    return true;
}

static bool starts_as_base64(Slice text) {
    for (size_t i = 0; i < text.size - 2 && i < 32; i++) {
        char c = text.data[i];
        if (!is_word_char(c) && c != '+' && c != '/' && c != '-')
            return false;
    }
    return true;
}

// Accepts MIME line breaks.
static bool decode_base64(Buffer *out, Slice text, bool is_truncated) {
    out->size = 0;
    for (Slice line; slice_read_line(&text, &line);) {
        if (is_truncated && text.size == 0)
            line.size -= line.size % 4;
        if ((text.size && line.size % 4) || !base64_decode(out, line))
            return false;
    }
    return true;
}

// A tag and a length may both be letters, so a message can look like text.
static bool is_printable_message(Slice bytes) {
    return (bytes.data[0] & 7) == WIRE_BYTES && proto_is_message(bytes);
}

// Base64's size is a multiple of 4, and each enclosing message adds 2 bytes.
static bool is_message_around_base64(Slice bytes) {
    return is_printable_message(bytes) &&
           (bytes.size % 4 || ((unsigned char)bytes.data[1] == bytes.size - 2 && bytes.size > 4 &&
                               is_printable_message(slice_skip(bytes, 2))));
}

static ParseStatus parse_nested_string(RecordTree *tree, SchemaPath *path, Slice bytes,
                                       bool is_truncated) {
    // The tags of fields 1 to 3 are control characters, which start no other format.
    if ((unsigned char)bytes.data[0] < 0x1f && bytes.size > 2 && path->step != STEP_DECODED)
        return parse_nested_proto(tree, path, bytes, is_truncated);
    Compression compression = detect_compression(bytes);
    if (compression != COMPRESSION_NONE && !is_truncated && inflate_field(tree, bytes))
        return add_decoded_string(tree, path, S("inflated"), false);
    if (path->step == STEP_DECODED && is_delimited(bytes, is_truncated) && !proto_is_message(bytes))
        return parse_nested_delimited(tree, path, bytes);
    if (bytes.data[0] == '{' || bytes.data[0] == '[')
        return parse_nested_json(tree, path, bytes);
    if (starts_as_base64(bytes) && !is_message_around_base64(bytes)) {
        if (decode_hex(&tree->decoding, bytes))
            return add_decoded_string(tree, path, S("hex"), is_truncated);
        if (decode_base64(&tree->decoding, bytes, is_truncated))
            return add_decoded_string(tree, path, S("base64"), is_truncated);
    }
    if (starts_with_text_field(bytes) && (!proto_is_message(bytes) || utf8_is_text(bytes))) {
        size_t first = tree->nodes.count;
        ParseStatus parsed = parse_nested_text_format(tree, path, bytes);
        if (parsed == PARSED_COMPLETE || is_truncated || !is_printable_message(bytes))
            return parsed;
        tree->nodes.count = first;
    }
    return parse_nested_proto(tree, path, bytes, is_truncated);
}

static bool may_have_structure(const SchemaPath *path, Slice bytes) {
    if (bytes.size < 2 || path->depth >= LIMIT_NESTING ||
        (bytes.size > 4 * KIB && starts_with_element(bytes) && starts_as_text(bytes)))
        return false;
    return path->is_open || path->misses < MAX_PLAIN_STRINGS ||
           (bytes.data[0] == '{' && path->role == ROLE_NONE) || bytes.data[0] == '\x1f';
}

void add_string(RecordTree *tree, SchemaPath *path, Slice bytes, bool is_truncated) {
    size_t index = tree_add_node(tree, path, NODE_STRING, bytes);
    tree->nodes.items[index].is_truncated = is_truncated;
    if (!may_have_structure(path, bytes))
        return;
    ParseStatus parsed = parse_nested_string(tree, path, bytes, is_truncated);
    TreeNode *node = tree_close_node(tree, index, is_truncated || parsed != PARSED_COMPLETE);
    node->is_opened = node->descendants > 0;
    node->is_corrupt = node->is_opened && !is_truncated && parsed != PARSED_COMPLETE;
    node->is_truncated = is_truncated;
    bool holds_structure =
        node->is_opened && !node->is_corrupt && (path->is_open || path->role == ROLE_NONE);
    path->misses = holds_structure ? 0 : path->misses + 1;
}
