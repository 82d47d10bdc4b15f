// Avro's binary encoding, with the writer's schema.
#pragma once

#include "decode/coders/coder_internal.h"

// How the SDK represents an Avro datum.
typedef enum {
    AVRO_AS_GENERIC, // Java's GenericRecord: objects, and logical types as they are stored
    AVRO_AS_CLASS,   // a generated or reflected class: objects, times and decimals
    AVRO_AS_PYTHON,  // dicts and strings for enums, times and decimals
} AvroRepresentation;

// Returns nullptr if `schema` is malformed. `schema` must outlive the coder, which may be
// recursive.
const Coder *coder_new_avro(Arena *arena, Slice schema, AvroRepresentation representation,
                            Error *error);
