// Parses values as Java's toString methods print them. The java_read_value functions return
// VALUE_TEXT for ambiguous text. Each splits its entire text before parsing any item, so none is
// parsed twice.
#pragma once

#include "decode/repr/unquoted.h"

typedef struct {
    ValueBuilder *builder;
    size_t *budget; // bytes that may still be scanned, since each level scans its own text
    unsigned depth;
    bool in_table_row; // a TableRow holds only JSON types
    bool in_scala;
} JavaReader;

Value java_parse_value(Slice text, const Coder *coder, ValueBuilder *builder);

Value java_read_value(JavaReader reader, Slice text, TypeHint hint);
Value java_read_token(JavaReader reader, Slice token, TypeHint hint);
// Like java_read_token, and marks the value as inferred if a string would print the same.
Value java_infer_token(JavaReader reader, Slice token, TypeHint hint);
// Replaces the text at `index` of the builder's stack with its parsed value.
void java_read_in_place(JavaReader reader, size_t index, TypeHint hint);
// Charges a container against the depth limit and the scan budget. Returns false if it must stay
// text.
[[nodiscard]] bool java_enter_container(JavaReader *reader, Slice text);
// Parses the output of Arrays.toString(byte[]).
[[nodiscard]] bool java_parse_bytes(Slice text, Arena *arena, Value *bytes);

// A bracketed text and the name before it, which may be empty.
typedef struct {
    Slice full_text, name, body;
    char opener;
} JavaBracketed;

// Whether `text` is one pair of brackets with their content, after an optional class name.
bool java_is_bracketed(Slice text);

// java_containers.c
Value java_read_list(JavaReader reader, JavaBracketed list, Slice separator, TypeHint hint,
                     ValueShape shape);
Value java_read_map(JavaReader reader, JavaBracketed map, Slice arrow, TypeHint hint);
Value java_read_pair(JavaReader reader, JavaBracketed pair, TypeHint hint);

// java_object.c
Value java_read_named(JavaReader reader, JavaBracketed object, TypeHint hint);

// java_row.c: in braces as newer releases print a Row, and after "Row: " as older ones do.
[[nodiscard]] bool java_parse_row(JavaReader reader, Slice text, TypeHint hint, Value *row);
Value java_read_old_row(JavaReader reader, Slice text, TypeHint hint);

// java_avro.c
[[nodiscard]] bool java_parse_avro(JavaReader reader, Slice text, TypeHint hint, Value *record);

// java_spanner.c
[[nodiscard]] bool java_parse_mutation(JavaReader reader, Slice text, Value *mutation);
Value java_read_mutation_group(JavaReader reader, JavaBracketed group);

// java_connectors.c
[[nodiscard]] bool java_parse_producer_record(JavaReader reader, JavaBracketed record,
                                              TypeHint hint, Value *value);
[[nodiscard]] bool java_parse_table_destination(JavaReader reader, Slice text, TypeHint hint,
                                                Value *value);
// Beam's two classes named ShardedKey: "key: K shard: 3", and "ShardedKey{key=K, shardId=[3]}".
[[nodiscard]] bool java_parse_numbered_shard(JavaReader reader, Slice text, TypeHint hint,
                                             Value *value);
[[nodiscard]] bool java_parse_sharded_key(JavaReader reader, JavaBracketed object, TypeHint hint,
                                          Value *value);
