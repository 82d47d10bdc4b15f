// Parses JSON into nodes. It keeps what precedes a truncation.
#include "base/json_grammar.h"
#include "base/number.h"
#include "base/utf8.h"
#include "decode/container/parse.h"

// Later tuple positions share one path, like list items.
#define MAX_TUPLE_ITEMS 16
#define MIN_BYTE_ARRAY_SIZE 16

// Returns an absent slice if an escape is invalid or memory is exhausted.
static Slice decode_string(RecordTree *tree, JsonScalar string) {
    return !string.is_escaped || tree_charge_memory(tree, string.text.size)
               ? json_decode_string(string, &tree->decoded)
               : (Slice){};
}

static ParseStatus parse_string(RecordTree *tree, SchemaPath *path, Slice *rest) {
    JsonScalar string;
    ParseStatus parsed = json_read_string(rest, false, &string);
    Slice text = parsed == PARSED_COMPLETE ? decode_string(tree, string) : string.text;
    if (parsed == PARSED_CORRUPT || !text.data)
        return PARSED_CORRUPT;
    add_string(tree, path, text, parsed == PARSED_TRUNCATED);
    return parsed;
}

static bool is_literal_char(char c) {
    return is_word_char(c) || is_one_of(c, "-.+");
}

static ParseStatus parse_literal(RecordTree *tree, SchemaPath *path, Slice *rest) {
    Slice unread = slice_limit(*rest, slice_span(*rest, is_literal_char));
    JsonScalar scalar;
    if (unread.size == rest->size)
        return PARSED_TRUNCATED;
    if (json_read_scalar(&unread, false, &scalar) != PARSED_COMPLETE || unread.size)
        return PARSED_CORRUPT;
    NodeKind kind = scalar.kind >= JSON_BOOL         ? NODE_WORD
                    : scalar.kind == JSON_NON_FINITE ? NODE_STRING
                                                     : NODE_NUMBER;
    tree_add_node(tree, path, kind, slice_consume(rest, scalar.text.size));
    return PARSED_COMPLETE;
}

// Whether `key` is a map key, such as a PCollection id or a time, rather than a field name.
static bool is_data_key(RecordTree *tree, const SchemaPath *parent, Slice key, Slice value) {
    bool is_container = value.size && (value.data[0] == '{' || value.data[0] == '[');
    if (parent->is_map && (is_container || starts_with_element(slice_skip(value, 1))))
        return true;
    for (const SchemaPath *child = parent->expected_child; child; child = child->next_sibling)
        if (path_matches(child, STEP_NAME, 0, key))
            return false;
    Micros time;
    if (parse_sample_time(key, &time) || parse_epoch(key, &time))
        return true;
    return match_pcollection_id(tree->hints, key) != ID_NO_MATCH &&
           (is_container || !is_go_pcollection(key));
}

static ParseStatus parse_member(RecordTree *tree, SchemaPath *parent, Slice key, Slice *rest) {
    if (!key.data)
        return PARSED_CORRUPT;
    if (!is_data_key(tree, parent, key, *rest))
        return parse_json_value(tree, get_named_path(tree, parent, key), rest);
    SchemaPath *entry = get_step_path(tree, parent, STEP_ENTRY);
    size_t index = tree_add_node(tree, entry, NODE_OBJECT, key);
    tree_add_node(tree, get_step_path(tree, entry, STEP_KEY), NODE_STRING, key);
    ParseStatus parsed = parse_json_value(tree, get_step_path(tree, entry, STEP_VALUE), rest);
    tree_close_node(tree, index, parsed != PARSED_COMPLETE);
    return parsed;
}

static SchemaPath *get_item_path(RecordTree *tree, SchemaPath *list, uint32_t position) {
    return list->is_tuple && position < MAX_TUPLE_ITEMS ? get_numbered_path(tree, list, position)
                                                        : get_step_path(tree, list, STEP_ITEM);
}

// Parses a key-value item again under the path of its key, which may follow the value.
static ParseStatus parse_item(RecordTree *tree, SchemaPath *path, Slice *rest) {
    if (!path->key)
        return parse_json_value(tree, path, rest);
    Slice item = *rest;
    size_t first = tree->nodes.count;
    ParseStatus parsed = parse_json_value(tree, path, rest);
    if (parsed != PARSED_COMPLETE)
        return parsed;
    FOR_EACH_CHILD (member, &tree->nodes.items[first]) {
        if (member->path == path->key && member->kind == NODE_STRING) {
            SchemaPath *named =
                get_named_path(tree, path->parent, slice_limit(member->text, MAX_MAP_KEY_BYTES));
            tree->nodes.count = first;
            return parse_json_value(tree, named, &item);
        }
    }
    return parsed;
}

// Parses a byte array as Gson and Node.js write it. Returns false unless the bytes are text or an
// element.
static bool parse_byte_array(RecordTree *tree, SchemaPath *path, Slice *rest) {
    Slice after = *rest;
    Buffer *bytes = &tree->decoding;
    bytes->size = 0;
    JsonContainer array;
    JsonScalar item;
    json_enter_container(&after, &array);
    for (int64_t byte; json_next_member(&after, false, &array); buffer_push(bytes, (char)byte))
        if (slice_starts_with(after, S("\"")) ||
            json_read_scalar(&after, false, &item) != PARSED_COMPLETE ||
            !parse_int64(item.text, &byte) || byte < INT8_MIN || byte > UINT8_MAX)
            return false;
    Slice text = buffer_view(bytes);
    if (array.status != PARSED_COMPLETE || text.size == 0 ||
        !(path->holds_bytes || starts_with_coded_element(text) ||
          (text.size >= MIN_BYTE_ARRAY_SIZE && utf8_is_text(text))) ||
        !tree_charge_memory(tree, text.size))
        return false;
    path->holds_bytes = true;
    *rest = after;
    add_string(tree, path, arena_copy(&tree->decoded, text), false);
    return true;
}

ParseStatus parse_json_members(RecordTree *tree, SchemaPath *parent, Slice *rest) {
    JsonContainer container;
    json_enter_container(rest, &container);
    while (json_next_member(rest, false, &container)) {
        if (!tree_check_limits(tree, parent))
            return PARSED_CORRUPT;
        ParseStatus parsed =
            container.is_object
                ? parse_member(tree, parent, decode_string(tree, container.key), rest)
                : parse_item(tree, get_item_path(tree, parent, container.count - 1), rest);
        if (parsed != PARSED_COMPLETE)
            return parsed;
    }
    return container.status;
}

ParseStatus parse_json_value(RecordTree *tree, SchemaPath *path, Slice *rest) {
    if (rest->size == 0)
        return PARSED_TRUNCATED;
    const char *start = rest->data;
    if (*start == '"')
        return parse_string(tree, path, rest);
    if (*start != '{' && *start != '[')
        return parse_literal(tree, path, rest);
    if (*start == '[' && parse_byte_array(tree, path, rest))
        return PARSED_COMPLETE;
    size_t index = tree_add_node(tree, path, *start == '{' ? NODE_OBJECT : NODE_LIST, (Slice){});
    ParseStatus parsed = parse_json_members(tree, path, rest);
    tree_close_node(tree, index, parsed != PARSED_COMPLETE)->text =
        slice_from_range(start, rest->data);
    return parsed;
}
