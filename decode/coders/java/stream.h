// Parses Java's object serialization stream as data: no class is loaded and no code is run.
#pragma once

#include "decode/coders/coder_internal.h"

typedef enum {
    STREAM_ELEMENT, // short class names, and a Class is its name
    STREAM_CODER,   // full class names, and a Class is {name, isEnum, fields: {name: signature}}
} JavaStreamMode;

// Consumes a stream's header and its first object.
[[nodiscard]] bool java_stream_consume(CoderInput *input, JavaStreamMode mode, Value *value);

typedef struct JavaLibraryClass JavaLibraryClass;

// An object's raw contents in the stream.
typedef struct {
    const JavaLibraryClass *class; // may be nullptr
    Value fields;                  // its own and its superclasses'
    Value objects; // a list of the objects that its library class wrote after its fields
    Slice block;   // the first primitive data that the class wrote after its fields
    ValueBuilder *builder;
} JavaStreamObject;

// A class that represents a plain value, such as ArrayList and BigDecimal.
struct JavaLibraryClass {
    Slice name;
    // Returns false if `object` does not have the class's serialized form.
    bool (*convert)(const JavaStreamObject *object, Value *value);
    const char *field; // the field that holds the value, if one does
    ValueShape shape;
};

// Returns nullptr for any other class.
const JavaLibraryClass *java_find_library_class(Slice name);

// time.c: converts the data of java.time.Ser to the text of the value's toString.
[[nodiscard]] bool java_convert_time(const JavaStreamObject *object, Value *value);
Value java_make_joda_duration(Arena *arena, int64_t millis);
