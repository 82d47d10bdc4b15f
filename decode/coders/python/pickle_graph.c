// The pickle virtual machine. It records calls instead of executing them.
#include "decode/coders/python/pickle_graph.h"

#include "decode/coders/coder_internal.h"

enum { OP_PROTO = 0x80, OP_STOP = '.' };
#define UP_TO_MARK UINT32_MAX

typedef struct {
    Slice rest;
    Arena *scratch;
    CoderInput *input;
    PickleNodes stack; // a mark is nullptr
    PickleNodes memo;
    size_t pushed;
} PickleMachine;

// `size` is a node count, or the width in bytes of the number that follows the opcode. `kind` is
// the PickleNodeKind or ValueKind of the result.
#define OPCODE_HANDLER(name)                                                                       \
    static bool name(PickleMachine *machine, [[maybe_unused]] uint32_t size,                       \
                     [[maybe_unused]] int kind)

static inline void append_nodes(PickleMachine *machine, PickleNodes *nodes,
                                PickleNode *const *items, uint32_t count) {
    if (nodes->count + count > nodes->capacity) {
        nodes->capacity = MAX_OF(nodes->count + count, 2 * nodes->capacity);
        PickleNode **moved = arena_alloc(machine->scratch, nodes->capacity * sizeof *moved);
        nodes->items =
            nodes->count ? memcpy(moved, nodes->items, nodes->count * sizeof *moved) : moved;
    }
    for (uint32_t i = 0; i < count; i++)
        nodes->items[nodes->count++] = items[i];
}

static inline bool push_node(PickleMachine *machine, PickleNode *node) {
    if (++machine->pushed > LIMIT_ELEMENT_VALUES)
        return pickle_charge_values(machine->input->builder, machine->pushed + 1);
    append_nodes(machine, &machine->stack, &node, 1);
    return true;
}

static inline PickleNode *allocate_node(PickleMachine *machine, PickleNodeKind kind) {
    PickleNode *node = arena_alloc(machine->scratch, sizeof *node);
    *node = (PickleNode){.kind = (uint8_t)kind};
    return node;
}

static inline bool push_scalar(PickleMachine *machine, Value value) {
    PickleNode *node = allocate_node(machine, NODE_SCALAR);
    node->value = value;
    return push_node(machine, node);
}

// Returns nullptr if the top is a mark or the stack is empty.
static inline PickleNode *peek_node(const PickleMachine *machine) {
    return machine->stack.count ? machine->stack.items[machine->stack.count - 1] : nullptr;
}

static inline PickleNode *pop_node(PickleMachine *machine) {
    PickleNode *node = peek_node(machine);
    machine->stack.count -= node != nullptr;
    return node;
}

// Pops `count` nodes, or for UP_TO_MARK all above the last mark. `group` is valid until the next
// push.
static bool pop_group(PickleMachine *machine, uint32_t count, PickleNodes *group) {
    PickleNodes *stack = &machine->stack;
    uint32_t end = stack->count;
    while (end - stack->count < count && peek_node(machine))
        stack->count--;
    *group = (PickleNodes){stack->items + stack->count, end - stack->count, 0};
    if (count != UP_TO_MARK)
        return group->count == count;
    return stack->count-- > 0;
}

OPCODE_HANDLER(push_container) {
    PickleNodes group;
    if (!pop_group(machine, size, &group))
        return false;
    PickleNode *node = allocate_node(machine, kind);
    append_nodes(machine, &node->items, group.items, group.count);
    return push_node(machine, node);
}

// The target may also be an instance, such as a deque or a subclass of dict.
OPCODE_HANDLER(extend_container) {
    PickleNodes group;
    PickleNode *target = pop_group(machine, size, &group) ? peek_node(machine) : nullptr;
    bool pairs = kind == NODE_DICT;
    if (!target || (pairs && group.count % 2))
        return false;
    if (target->kind == NODE_CALL && !target->items.count)
        target->call->has_pairs = pairs;
    if (target->kind == NODE_CALL ? target->call->has_pairs != pairs : target->kind != kind)
        return false;
    append_nodes(machine, &target->items, group.items, group.count);
    return true;
}

static inline bool consume_sized_bytes(PickleMachine *machine, size_t width, Slice *bytes) {
    uint64_t size;
    return read_little_endian(&machine->rest, width, &size) &&
           read_slice(&machine->rest, size, bytes);
}

OPCODE_HANDLER(push_chars) {
    Slice chars;
    return consume_sized_bytes(machine, size, &chars) &&
           push_scalar(machine, value_make_chars(kind, chars));
}

OPCODE_HANDLER(push_int) {
    uint64_t bits;
    return read_little_endian(&machine->rest, size, &bits) &&
           push_scalar(machine, value_make_int(size == 4 ? (int32_t)bits : (int64_t)bits));
}

OPCODE_HANDLER(push_long) {
    Slice little;
    if (!consume_sized_bytes(machine, size, &little))
        return false;
    char *big = arena_alloc(machine->scratch, little.size);
    for (size_t i = 0; i < little.size; i++)
        big[i] = little.data[little.size - 1 - i];
    Value value;
    return value_decode_twos_complement(machine->input->builder, (Slice){big, little.size},
                                        &value) &&
           push_scalar(machine, value);
}

OPCODE_HANDLER(push_float) {
    uint64_t bits;
    return read_big_endian(&machine->rest, sizeof bits, &bits) &&
           push_scalar(machine, value_decode_float_bits(bits, sizeof bits));
}

static bool push_line(PickleMachine *machine) {
    size_t size = slice_find(machine->rest, S("\n"));
    Slice line;
    return size != SLICE_NOT_FOUND && read_slice(&machine->rest, size + 1, &line) &&
           push_scalar(machine, value_make_string(slice_limit(line, size)));
}

static bool is_string(const PickleNode *node) {
    return node->kind == NODE_SCALAR && node->value.kind == VALUE_STRING;
}

OPCODE_HANDLER(push_global) {
    return push_container(machine, size, kind) && is_string(peek_node(machine)->items.items[0]) &&
           is_string(peek_node(machine)->items.items[1]);
}

OPCODE_HANDLER(push_named_global) {
    for (uint32_t i = 0; i < size; i++)
        if (!push_line(machine))
            return false;
    return push_global(machine, size, kind);
}

// cloudpickle creates an empty class, then calls a state setter with it and a pair of dictionaries.
static void record_class_state(const PickleNodes *args) {
    if (args->count != 2 || args->items[0]->kind != NODE_CALL || args->items[1]->kind != NODE_TUPLE)
        return;
    PickleCall *class_call = args->items[0]->call;
    if (class_call->callee->kind == NODE_GLOBAL && !class_call->state &&
        slice_equal(value_get_chars(&class_call->callee->items.items[1]->value),
                    S("_make_skeleton_class")))
        class_call->state = args->items[1];
}

// Pops a callee, its arguments and, if `size` is 3, its keyword arguments.
OPCODE_HANDLER(push_call) {
    PickleCall *call = ARENA_NEW(machine->scratch, PickleCall);
    if (size == 3 && (!(call->keywords = pop_node(machine)) || call->keywords->kind != NODE_DICT))
        return false;
    call->args = pop_node(machine);
    call->callee = pop_node(machine);
    if (!call->args || !call->callee || call->args->kind != NODE_TUPLE)
        return false;
    record_class_state(&call->args->items);
    PickleNode *node = allocate_node(machine, NODE_CALL);
    node->call = call;
    return push_node(machine, node);
}

OPCODE_HANDLER(set_state) {
    PickleNode *state = pop_node(machine), *target = peek_node(machine);
    if (!state || !target || target->kind != NODE_CALL)
        return false;
    target->call->state = state;
    return true;
}

// Picklers assign memo indexes consecutively from 0, and memoize each object once.
OPCODE_HANDLER(store_memo_entry) {
    uint64_t index = machine->memo.count;
    PickleNode *node = peek_node(machine);
    if (!node || (size && !read_little_endian(&machine->rest, size, &index)) ||
        index != machine->memo.count || index >= machine->pushed)
        return false;
    append_nodes(machine, &machine->memo, &node, 1);
    return true;
}

OPCODE_HANDLER(load_memo_entry) {
    uint64_t index;
    return read_little_endian(&machine->rest, size, &index) && index < machine->memo.count &&
           push_node(machine, machine->memo.items[index]);
}

OPCODE_HANDLER(push_constant) {
    return push_scalar(machine, kind == VALUE_BOOL ? value_make_bool(size) : value_make_null());
}

OPCODE_HANDLER(push_mark) {
    return push_node(machine, nullptr);
}

OPCODE_HANDLER(discard_nodes) {
    return size == 1 ? machine->stack.count-- > 0 : pop_group(machine, size, &(PickleNodes){});
}

OPCODE_HANDLER(skip_operand) {
    return read_slice(&machine->rest, size, &(Slice){});
}

// The comments are the names in Python's pickletools.
static const struct {
    bool (*execute)(PickleMachine *machine, uint32_t size, int kind);
    uint32_t size;
    int kind;
} opcodes[UINT8_MAX + 1] = {
    ['N'] = {push_constant, 0, VALUE_NULL},            // NONE
    [0x88] = {push_constant, true, VALUE_BOOL},        // NEWTRUE
    [0x89] = {push_constant, false, VALUE_BOOL},       // NEWFALSE
    ['K'] = {push_int, .size = 1},                     // BININT1
    ['M'] = {push_int, .size = 2},                     // BININT2
    ['J'] = {push_int, .size = 4},                     // BININT
    [0x8a] = {push_long, .size = 1},                   // LONG1
    [0x8b] = {push_long, .size = 4},                   // LONG4
    ['G'] = {push_float, .size = 8},                   // BINFLOAT
    [0x8c] = {push_chars, 1, VALUE_STRING},            // SHORT_BINUNICODE
    ['X'] = {push_chars, 4, VALUE_STRING},             // BINUNICODE
    [0x8d] = {push_chars, 8, VALUE_STRING},            // BINUNICODE8
    ['C'] = {push_chars, 1, VALUE_BYTES},              // SHORT_BINBYTES
    ['B'] = {push_chars, 4, VALUE_BYTES},              // BINBYTES
    [0x8e] = {push_chars, 8, VALUE_BYTES},             // BINBYTES8
    [0x96] = {push_chars, 8, VALUE_BYTES},             // BYTEARRAY8
    [']'] = {push_container, 0, NODE_LIST},            // EMPTY_LIST
    ['}'] = {push_container, 0, NODE_DICT},            // EMPTY_DICT
    [0x8f] = {push_container, 0, NODE_SET},            // EMPTY_SET
    [')'] = {push_container, 0, NODE_TUPLE},           // EMPTY_TUPLE
    [0x85] = {push_container, 1, NODE_TUPLE},          // TUPLE1
    [0x86] = {push_container, 2, NODE_TUPLE},          // TUPLE2
    [0x87] = {push_container, 3, NODE_TUPLE},          // TUPLE3
    ['t'] = {push_container, UP_TO_MARK, NODE_TUPLE},  // TUPLE
    [0x91] = {push_container, UP_TO_MARK, NODE_SET},   // FROZENSET
    ['a'] = {extend_container, 1, NODE_LIST},          // APPEND
    ['e'] = {extend_container, UP_TO_MARK, NODE_LIST}, // APPENDS
    ['s'] = {extend_container, 2, NODE_DICT},          // SETITEM
    ['u'] = {extend_container, UP_TO_MARK, NODE_DICT}, // SETITEMS
    [0x90] = {extend_container, UP_TO_MARK, NODE_SET}, // ADDITEMS
    ['c'] = {push_named_global, 2, NODE_GLOBAL},       // GLOBAL
    [0x93] = {push_global, 2, NODE_GLOBAL},            // STACK_GLOBAL
    ['R'] = {push_call, .size = 2},                    // REDUCE
    [0x81] = {push_call, .size = 2},                   // NEWOBJ
    [0x92] = {push_call, .size = 3},                   // NEWOBJ_EX
    ['b'] = {set_state, .size = 0},                    // BUILD
    [0x94] = {store_memo_entry, .size = 0},            // MEMOIZE
    ['q'] = {store_memo_entry, .size = 1},             // BINPUT
    ['r'] = {store_memo_entry, .size = 4},             // LONG_BINPUT
    ['h'] = {load_memo_entry, .size = 1},              // BINGET
    ['j'] = {load_memo_entry, .size = 4},              // LONG_BINGET
    ['('] = {push_mark, .size = 0},                    // MARK
    ['0'] = {discard_nodes, .size = 1},                // POP
    ['1'] = {discard_nodes, .size = UP_TO_MARK},       // POP_MARK
    [0x95] = {skip_operand, .size = 8},                // FRAME
};

PickleNode *pickle_build_graph(Slice bytes, Arena *scratch, CoderInput *input) {
    if (bytes.size < 2 || (uint8_t)bytes.data[0] != OP_PROTO || bytes.data[1] < 2 ||
        bytes.data[1] > 5) {
        error_set(input->error, ERROR_CORRUPT, "not a pickle of protocol 2 to 5");
        return nullptr;
    }
    enum { INITIAL_NODE_CAPACITY = 32 };
    PickleMachine machine = {.rest = slice_skip(bytes, 2), .scratch = scratch, .input = input};
    PickleNode **slots = arena_alloc(scratch, sizeof *slots * 2 * INITIAL_NODE_CAPACITY);
    machine.stack = (PickleNodes){slots, 0, INITIAL_NODE_CAPACITY};
    machine.memo = (PickleNodes){slots + INITIAL_NODE_CAPACITY, 0, INITIAL_NODE_CAPACITY};
    while (machine.rest.size) {
        size_t offset = bytes.size - machine.rest.size;
        unsigned opcode = (uint8_t)machine.rest.data[0];
        machine.rest = slice_skip(machine.rest, 1);
        if (opcode == OP_STOP && !machine.rest.size && peek_node(&machine))
            return peek_node(&machine);
        if (opcodes[opcode].execute &&
            opcodes[opcode].execute(&machine, opcodes[opcode].size, opcodes[opcode].kind))
            continue;
        error_set(input->error, ERROR_CORRUPT,
                  "cannot read a pickle's opcode 0x%02x at its byte %zu", opcode, offset);
        return nullptr;
    }
    error_set(input->error, ERROR_CORRUPT, "a pickle is truncated");
    return nullptr;
}
