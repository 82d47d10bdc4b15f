// Parses Python pickles of protocols 2 to 5 as data: nothing is imported or run.
#pragma once

#include "decode/coders/coder.h"

typedef enum {
    PICKLE_SHORT_NAMES, // Order
    PICKLE_FULL_NAMES,  // shop.orders.Order
} PickleNames;

// Decodes all of `bytes`. `input` supplies the builder, depth and error; its bytes are not
// consumed.
[[nodiscard]] bool pickle_read(Slice bytes, PickleNames names, CoderInput *input, Value *value);

typedef struct {
    Slice module, name;
    Value fields;  // the names of its positional arguments, if the class is pickled by value
    Value members; // likewise, an enum's map of names to values
} PickledClass;

[[nodiscard]] bool pickle_read_class(Slice bytes, CoderInput *input, PickledClass *type);
Slice pickled_class_format_name(const PickledClass *type, Arena *arena);

// The contents of one pickled object. Absent members are VALUE_NULL.
typedef struct {
    PickledClass type;
    Value args, keywords, state, items;
} PickledObject;

Value pickled_object_convert(const PickledObject *object, ValueBuilder *builder);

// Extracts the pickle from the output of Beam's pickler.dumps: base64, usually of bzip2 or zlib. A
// plain pickle is returned unchanged.
[[nodiscard]] bool pickle_unpack(Slice packed, CoderInput *input, Slice *bytes);
