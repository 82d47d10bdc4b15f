// How failing inputs differ from healthy ones, and which of their values the error refers to.
#pragma once

#include "decode/traces/trace.h"
#include "decode/value/field_path.h"

// A kind is a FieldType, or this for a string that holds JSON.
#define KIND_JSON TYPE_COUNT
#define KIND_COUNT (TYPE_COUNT + 1)
#define MAX_EXAMPLE_COUNT 4

typedef enum {
    DIFFERENCE_MISSING,
    DIFFERENCE_NULL,
    DIFFERENCE_TYPE,
    DIFFERENCE_VALUE,
    DIFFERENCE_EXTRA,
} DifferenceKind;

typedef enum {
    TEST_KIND,
    TEST_LACKS_KEY,
    TEST_PRESENT,
    TEST_VALUE,  // no healthy sample has the value
    TEST_SHAPE,  // nor its pattern of letters, digits and punctuation
    TEST_NUMBER, // the number is outside the healthy range
    TEST_LENGTH, // the length is
} PredicateTest;

typedef struct {
    PredicateTest test;
    Slice path; // of the tested value; for a missing field, of its parent
    int kind;   // that the value must have
    Slice key;
    const uint64_t *healthy_hashes; // sorted hashes of the healthy values or shapes
    size_t healthy_hash_count;
    double low, high; // the healthy range
} ValuePredicate;

// What `count` of the `total` compared inputs, or healthy samples, have at a path.
typedef struct {
    size_t count, total;
    int kind; // for TEST_KIND
    // The first of `value_count` distinct values or lengths, or the bounds of the healthy range.
    Value values[MAX_EXAMPLE_COUNT];
    size_t value_count;
} DifferenceSide;

typedef struct {
    Slice path; // value.qty, value[1].items[*].sku; it may lead into JSON that a string holds
    DifferenceKind kind;
    DifferenceSide failing, healthy;
    bool named; // the error's message or line of code refers to this field too
    double score;
    ValuePredicate predicate; // selects the inputs that have this difference
} InputDifference;

typedef struct {
    Value value;
    bool is_inferred;
} ComparedValue;

typedef struct {
    ComparedValue *items;
    size_t count, capacity;
    bool is_unquoted; // the SDK prints strings without quotes
} ValueList;

typedef struct {
    InputDifference *items; // in descending score
    size_t count;
} InputDifferences;

// The result is allocated in `arena` and does not point into `failing` or `healthy`.
InputDifferences find_input_differences(ValueList failing, ValueList healthy, const Trace *trace,
                                        Arena *arena);
// "missing", "null", "type", "value", "extra".
Slice difference_kind_get_name(DifferenceKind kind);

typedef enum {
    REFERENCE_NONE,
    REFERENCE_VALUE,
    REFERENCE_FIELD,
    REFERENCE_MISSING_KEY,
    REFERENCE_OFFSET
} ReferenceKind;

// An annotated location in one input.
typedef struct {
    Slice path; // without [*]
    // Points into the input. For a missing field it is the parent object, and for a location in
    // embedded JSON it is the string; `rest` is then the remainder of the path, such as ".country".
    const Value *value;
    Slice rest;
    size_t offset; // the byte offset in the value that the message names, or SLICE_NOT_FOUND
    const InputDifference *difference; // may be nullptr
    ReferenceKind reference;           // how the error message refers to it
} Annotation;

typedef struct {
    Annotation *items; // in the order of their differences
    size_t count;
} AnnotationList;

// Locates in `input` the differences, and the key, field or offset that `message` names. `trace`
// provides the line of code. The result is allocated in the builder's arena.
AnnotationList find_annotations(const Value *input, Slice message, const Trace *trace,
                                InputDifferences differences, ValueBuilder *builder);
