// Converts a pickle's graph to a value tree. Each node is converted once, but every reference
// counts in full against the element's limits, since output expands it.
#include "base/base64.h"
#include "base/decompress.h"
#include "decode/coders/python/classes.h"
#include "decode/coders/python/pickle_graph.h"

typedef struct {
    ValueBuilder *builder;
    PickleNames names;
    unsigned depth, max_depth;
    size_t weight; // the expanded value count so far
} PickleConverter;

static bool convert_node(PickleConverter *converter, PickleNode *node, Value *value);

static PickleNode *get_item(const PickleNode *node, size_t index) {
    return node && index < node->items.count ? node->items.items[index] : nullptr;
}

// Returns an absent slice unless `node` is a string.
static Slice get_string(const PickleNode *node) {
    bool is_string = node && node->kind == NODE_SCALAR && node->value.kind == VALUE_STRING;
    return is_string ? value_get_chars(&node->value) : (Slice){};
}

static Slice get_global_name(const PickleNode *node) {
    return get_string(node && node->kind == NODE_GLOBAL ? get_item(node, 1) : nullptr);
}

// Limit the search: any number of objects can refer to one huge dictionary.
static PickleNode *find_class_attribute(const PickleNode *attributes, Slice name) {
    const size_t max_searched_count = 1024;
    for (size_t i = 0; attributes && i < MIN_OF(attributes->items.count, max_searched_count);
         i += 2)
        if (slice_equal(get_string(get_item(attributes, i)), name))
            return get_item(attributes, i + 1);
    return nullptr;
}

static bool convert_optional(PickleConverter *converter, PickleNode *node, Value *value) {
    *value = value_make_null();
    return !node || convert_node(converter, node, value);
}

// A class is a global, or, if it is not importable, a dill or cloudpickle call that rebuilds it.
static bool describe_class(PickleConverter *converter, const PickleNode *node, PickledClass *type) {
    *type = (PickledClass){.module = S("__main__"), .name = get_global_name(node)};
    if (type->name.data) {
        type->module = get_string(get_item(node, 0));
        if (slice_equal(type->module, S("__builtin__")))
            type->module = S("builtins");
        return true;
    }
    if (node->kind != NODE_CALL)
        return true;
    Slice factory = get_global_name(node->call->callee);
    const PickleNode *args = node->call->args, *attributes = nullptr;
    PickleNode *fields = nullptr, *members = nullptr;
    if (slice_equal(factory, S("getattr")) && get_global_name(get_item(args, 0)).data) {
        const PickleNode *owner = get_item(args, 0);
        type->module = get_string(get_item(owner, 0));
        Slice name = get_global_name(owner), method = get_string(get_item(args, 1));
        if (!pickle_charge_values(converter->builder,
                                  (name.size + method.size) / PICKLE_BYTES_PER_VALUE))
            return false;
        type->name = arena_format(converter->builder->arena, "%.*s.%.*s", SLICE_ARG(name),
                                  SLICE_ARG(method));
    } else if (slice_equal(factory, S("_builtin_type")) || slice_equal(factory, S("_load_type"))) {
        type->module = S("builtins");
        type->name = get_string(get_item(args, 0));
    } else if (slice_equal(factory, S("_create_namedtuple"))) {
        type->name = get_string(get_item(args, 0));
        fields = get_item(args, 1);
    } else if (slice_equal(factory, S("_create_function"))) {
        type->name = get_string(get_item(args, 2));
    } else if (slice_equal(factory, S("_create_type"))) {
        type->name = get_string(get_item(args, 1));
        attributes = get_item(args, 3);
    } else if (slice_equal(factory, S("_make_skeleton_class"))) {
        type->name = get_string(get_item(args, 1));
        attributes = get_item(node->call->state, 0);
    } else if (slice_equal(factory, S("_make_skeleton_enum"))) {
        type->name = get_string(get_item(args, 1));
        members = get_item(args, 3);
    }
    if (!fields && !(fields = find_class_attribute(attributes, S("_fields"))))
        fields = find_class_attribute(attributes, S("__match_args__"));
    return convert_optional(converter, fields, &type->fields) &&
           convert_optional(converter, members, &type->members);
}

static bool convert_items(PickleConverter *converter, const PickleNodes *nodes, bool pairs,
                          ValueShape shape, Value *value) {
    Value *items = arena_alloc(converter->builder->arena, nodes->count * sizeof *items);
    for (size_t i = 0; i < nodes->count; i++)
        if (!convert_node(converter, nodes->items[i], &items[i]))
            return false;
    *value = (Value){pairs ? VALUE_MAP : VALUE_LIST, (uint8_t)shape,
                     pairs ? nodes->count / 2 : nodes->count, .items = items};
    return true;
}

Slice pickled_class_format_name(const PickledClass *type, Arena *arena) {
    return arena_format(arena, "%.*s.%.*s", SLICE_ARG(type->module), SLICE_ARG(type->name));
}

static bool add_weight(PickleConverter *converter, size_t weight) {
    converter->weight += weight;
    return pickle_charge_values(converter->builder, weight);
}

static bool add_name_weight(PickleConverter *converter, const PickledClass *type) {
    return add_weight(converter, (type->module.size + type->name.size) / PICKLE_BYTES_PER_VALUE);
}

static bool convert_global(PickleConverter *converter, const PickleNode *node, Value *value) {
    PickledClass type;
    if (!describe_class(converter, node, &type) || !add_name_weight(converter, &type))
        return false;
    *value = value_make_text(pickled_class_format_name(&type, converter->builder->arena));
    return true;
}

// These functions only instantiate the class that is their first argument.
static bool is_instance_factory(Slice function) {
    return slice_equal(function, S("_reconstructor")) ||
           slice_starts_with(function, S("__pyx_unpickle_"));
}

// Python 3.11 pickles an enum member as getattr(class, name).
static Value convert_class_reference(PickleConverter *converter, const PickleCall *call,
                                     const PickledClass *type) {
    Arena *arena = converter->builder->arena;
    if (slice_equal(get_global_name(call->callee), S("getattr")))
        return value_make_typed(arena, get_global_name(get_item(call->args, 0)),
                                get_string(get_item(call->args, 1)));
    return value_make_text(pickled_class_format_name(type, arena));
}

static bool convert_call(PickleConverter *converter, PickleNode *node, Value *value) {
    const PickleCall *call = node->call;
    const PickleNode *callee = call->callee;
    PickleNodes args = call->args->items;
    PickledObject object = {};
    if (is_instance_factory(get_global_name(callee)) && args.count == 3) {
        callee = args.items[0];
        bool has_base_value = args.items[2]->kind != NODE_SCALAR || args.items[2]->value.kind;
        args = (PickleNodes){args.items + 2, has_base_value, 0};
    }
    // Show a class used as a value by its name, without its code.
    if (!describe_class(converter, node, &object.type))
        return false;
    if (object.type.name.data) {
        *value = convert_class_reference(converter, call, &object.type);
        return add_name_weight(converter, &object.type);
    }
    if (!describe_class(converter, callee, &object.type) ||
        !add_name_weight(converter, &object.type) ||
        !convert_items(converter, &args, false, SHAPE_TUPLE, &object.args) ||
        !convert_optional(converter, call->keywords, &object.keywords) ||
        !convert_optional(converter, call->state, &object.state) ||
        (node->items.count &&
         !convert_items(converter, &node->items, call->has_pairs, SHAPE_PLAIN, &object.items)))
        return false;
    *value = pickled_object_convert(&object, converter->builder);
    if (converter->names == PICKLE_FULL_NAMES && value->kind == VALUE_OBJECT) {
        Value fields = *value;
        *value = python_make_object(
            converter->builder, pickled_class_format_name(&object.type, converter->builder->arena),
            &fields);
    }
    return !converter->builder->limit_error;
}

static bool convert_container(PickleConverter *converter, PickleNode *node) {
    static const ValueShape shapes[] = {
        [NODE_TUPLE] = SHAPE_TUPLE, [NODE_SET] = SHAPE_SET, [NODE_DICT] = SHAPE_PLAIN};
    if (node->kind == NODE_GLOBAL)
        return convert_global(converter, node, &node->value);
    if (node->kind == NODE_CALL)
        return convert_call(converter, node, &node->value);
    return convert_items(converter, &node->items, node->kind == NODE_DICT, shapes[node->kind],
                         &node->value);
}

static bool convert_unvisited(PickleConverter *converter, PickleNode *node) {
    unsigned depth = converter->depth, max_depth = converter->max_depth;
    size_t weight = converter->weight;
    if (!builder_allows_depth(converter->builder, depth + 1) || !add_weight(converter, 1))
        return false;
    node->visit_state = NODE_OPEN;
    converter->max_depth = converter->depth = depth + 1;
    if (!convert_container(converter, node))
        return false;
    node->visit_state = NODE_DONE;
    node->height = (uint16_t)(converter->max_depth - depth);
    node->weight = (uint32_t)MIN_OF(converter->weight - weight, UINT32_MAX);
    converter->depth = depth;
    converter->max_depth = MAX_OF(converter->max_depth, max_depth);
    return true;
}

static bool convert_node(PickleConverter *converter, PickleNode *node, Value *value) {
    bool converted;
    if (node->visit_state == NODE_OPEN) {
        // Show a reference cycle as repr does.
        *value = value_make_text(node->kind == NODE_LIST   ? S("[...]")
                                 : node->kind == NODE_DICT ? S("{...}")
                                                           : S("..."));
        return add_weight(converter, 1);
    }
    if (node->visit_state == NODE_DONE) {
        converter->max_depth = MAX_OF(converter->max_depth, converter->depth + node->height);
        converted = builder_allows_depth(converter->builder, converter->max_depth) &&
                    add_weight(converter, node->weight);
    } else if (node->kind == NODE_SCALAR) {
        // The input size already bounds the first copy of the characters.
        node->visit_state = NODE_DONE;
        node->weight = 1 + node->value.count / PICKLE_BYTES_PER_VALUE;
        converter->weight += node->weight;
        converted = pickle_charge_values(converter->builder, 1);
    } else {
        converted = convert_unvisited(converter, node);
    }
    *value = node->value;
    return converted;
}

bool pickle_read(Slice bytes, PickleNames names, CoderInput *input, Value *value) {
    void *initial_block[1024]; // large enough for most pickles, which then need no heap allocation
    CLEANUP(arena_free) Arena scratch = {.next = (char *)initial_block,
                                         .free_bytes = sizeof initial_block};
    PickleConverter converter = {input->builder, names, input->depth, input->depth, 0};
    PickleNode *root = pickle_build_graph(bytes, &scratch, input);
    return root && convert_node(&converter, root, value);
}

bool pickle_read_class(Slice bytes, CoderInput *input, PickledClass *type) {
    CLEANUP(arena_free) Arena scratch = {};
    PickleConverter converter = {input->builder, PICKLE_SHORT_NAMES, input->depth, input->depth, 0};
    PickleNode *root = pickle_build_graph(bytes, &scratch, input);
    return root && describe_class(&converter, root, type) && add_name_weight(&converter, type);
}

bool pickle_unpack(Slice packed, CoderInput *input, Slice *bytes) {
    *bytes = packed;
    if (slice_starts_with(packed, S("\x80")))
        return true;
    ValueBuilder *builder = input->builder;
    size_t remaining_count = LIMIT_ELEMENT_VALUES - MIN_OF(builder->pushed, LIMIT_ELEMENT_VALUES);
    CLEANUP(buffer_free) Buffer decoded = {}, inflated = {};
    bool unpacked = base64_decode(&decoded, packed);
    bool compressed = unpacked && detect_compression(buffer_view(&decoded)) != COMPRESSION_NONE;
    if (compressed)
        unpacked = inflate_all(buffer_view(&decoded), &inflated,
                               (remaining_count + 1) * PICKLE_BYTES_PER_VALUE);
    unpacked = pickle_charge_values(builder, inflated.size / PICKLE_BYTES_PER_VALUE) && unpacked;
    if (unpacked)
        *bytes = arena_copy(builder->arena, buffer_view(compressed ? &inflated : &decoded));
    return unpacked ||
           error_set(input->error, ERROR_CORRUPT, "not a pickle, either raw or in base64");
}
