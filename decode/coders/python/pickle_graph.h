// The object graph that a pickle's opcodes build. Memo references can make it cyclic.
#pragma once

#include "decode/coders/python/pickle.h"

typedef struct PickleNode PickleNode;

typedef struct {
    PickleNode **items;
    uint32_t count, capacity;
} PickleNodes;

typedef enum {
    NODE_SCALAR,
    NODE_LIST,
    NODE_TUPLE,
    NODE_SET,
    NODE_DICT,   // alternating keys and values
    NODE_GLOBAL, // a module and a name
    NODE_CALL,
} PickleNodeKind;

typedef struct {
    PickleNode *callee, *args, *keywords, *state; // the last two may be nullptr
    bool has_pairs;                               // the node's items were set by key, not appended
} PickleCall;

typedef enum { NODE_UNVISITED, NODE_OPEN, NODE_DONE } PickleVisitState;

struct PickleNode {
    uint8_t kind;        // PickleNodeKind
    uint8_t visit_state; // PickleVisitState
    // For NODE_DONE: the depth and value count that each further reference adds to the element.
    uint16_t height;
    uint32_t weight;
    Value value;
    PickleNodes items;
    PickleCall *call;
};

// Allocates nodes in `scratch`; their values point into `bytes` or the builder's arena. Returns
// nullptr on failure.
PickleNode *pickle_build_graph(Slice bytes, Arena *scratch, CoderInput *input);

// Counts work that the input size does not bound against LIMIT_ELEMENT_VALUES.
[[nodiscard]] static inline bool pickle_charge_values(ValueBuilder *builder, size_t values) {
    builder->pushed += MIN_OF(values, LIMIT_ELEMENT_VALUES);
    if (builder->pushed > LIMIT_ELEMENT_VALUES)
        builder->limit_error =
            "has a pickle that expands past the limit of 4,194,304 values or 64 MiB";
    return !builder->limit_error;
}

#define PICKLE_BYTES_PER_VALUE (LIMIT_ELEMENT_BYTES / LIMIT_ELEMENT_VALUES)

// Returns false if `object` is not numpy's, or its dtype is unsupported.
[[nodiscard]] bool pickled_object_convert_numpy(const PickledObject *object, ValueBuilder *builder,
                                                Value *value);
