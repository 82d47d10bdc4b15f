// Beam coders: trees that describe an element's binary layout. They are arena-allocated and
// immutable, so threads share them. To implement a coder, see coder_internal.h.
#pragma once

#include "decode/value/element.h"

// The type that a coder decodes to. Also a type hint for parsing printed text.
typedef enum {
    CODER_UNKNOWN, // undecodable: the value is the raw bytes, if their length is known
    CODER_ANY,     // decodable, to any type
    CODER_BYTES,
    CODER_STRING,
    CODER_BOOL,
    CODER_INTEGER,
    CODER_FLOAT,
    CODER_TYPED,         // a decimal, time or enum, which prints as its text
    CODER_KV,            // key, value
    CODER_LIST,          // item
    CODER_MAP,           // key, value
    CODER_ROW,           // a component and a name for each field
    CODER_NULLABLE,      // value
    CODER_OPTIONAL,      // value, which Java prints inside Optional[]
    CODER_LENGTH_PREFIX, // value
    CODER_WINDOWED,      // value, window
    CODER_GLOBAL_WINDOW,
    CODER_INTERVAL_WINDOW,
} CoderKind;

typedef struct {
    Slice rest; // the unread input
    ValueBuilder *builder;
    unsigned depth;
    Error *error; // may be nullptr
    RunnerPrefix prefix;
    bool has_unknown_coder, has_prefixable_coder;
} CoderInput;

// `nested` is Beam's coder context: false if the value extends to the end of the input.
typedef bool CoderRead(const Coder *coder, CoderInput *input, bool nested, Value *value);

struct Coder {
    CoderKind kind;
    Slice name; // for messages: "utf8", "FastPrimitivesCoder"
    CoderRead *read;
    const Coder *const *components;
    size_t component_count;
    const Slice *field_names;
    Slice type_name;      // of a CODER_TYPED, or of a CODER_ROW that yields objects
    Slice generic_schema; // the Avro schema's JSON, if Java holds the value as a GenericRecord
    const void *config;   // private to `read`
    bool passes_context;  // the last value that it decodes has its context; else all are nested
    RunnerPrefix prefixed_from; // PREFIX_NOTHING for a coder that every runner knows
};

// Calls `coder->read`, enforcing the depth limit.
[[nodiscard]] bool coder_read(const Coder *coder, CoderInput *input, bool nested, Value *value);
// Decodes all of `stored` as one element, with or without a windowed-value header. The value stays
// raw bytes if `coder` is nullptr or unknown, or if two of `prefixes` decode to different values.
// Prefixes outside `prefixes` are tried only if all of those fail.
bool coder_read_element(const Coder *coder, PrefixSet prefixes, Slice stored, ValueBuilder *builder,
                        Element *element, Error *error);
// Returns the prefixes that result in distinct layouts, the lowest of each equivalent group.
PrefixSet coder_list_prefixes(const Coder *coder);
// Returns the subset of `prefixes` with which all of `stored` decodes. Resets `builder`.
PrefixSet coder_filter_prefixes(const Coder *coder, PrefixSet prefixes, Slice stored,
                                ValueBuilder *builder);
// Whether `stored` starts with a timestamp in Beam's range and a window count.
bool starts_with_coded_header(Slice stored);
// Decodes all of `bytes` without heuristics. Expects a header if and only if `coder` is windowed.
bool coder_read_exactly(const Coder *coder, Slice bytes, bool nested, ValueBuilder *builder,
                        Element *element, Error *error);
// Strips windowed and length-prefix coders from `coder`, which may be nullptr.
const Coder *coder_get_value_coder(const Coder *coder);

// Names for protobuf fields, from a FileDescriptorSet.
typedef struct Descriptors Descriptors;
const Descriptors *descriptors_parse(Slice descriptor_set, Arena *arena, Error *error);

// The coders of a pipeline's Components message, which must outlive them. `descriptors` may be
// nullptr.
typedef struct CoderTable CoderTable;
CoderTable *coder_table_new(Slice components, const Descriptors *descriptors, Arena *arena);
// Never returns nullptr: a missing or unsupported coder is CODER_UNKNOWN.
const Coder *coder_table_get(CoderTable *table, Slice id);
// The coders remain valid, since the arena owns them.
void coder_table_free(CoderTable *table);

const Coder *coder_new_windowed(Arena *arena, const Coder *value, const Coder *window);
// Parses a SPEC such as windowed(kv(utf8,varint),interval). Returns nullptr on failure.
const Coder *coder_parse_spec(Slice spec, const Descriptors *descriptors, Arena *arena,
                              Error *error);
