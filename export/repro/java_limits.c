// Splits expressions and strings that exceed the limits of a Java class file.
#include "export/repro/java.h"

// Each byte needs at most three in a class file.
#define MAX_LITERAL_BYTES 16000

static Code *wrap_in_class(Arena *arena, const char *type, Code *value) {
    Code *holder =
        code_new_group(arena, arena_format(arena, "new Object() { %s it = ", type), S("; }.it"));
    holder->separator = S("");
    code_add(holder, value)->weight = 2;
    return holder;
}

// Moves items, starting at `*item`, into one anonymous class.
static Code *extract_part(Arena *arena, Code **item, bool are_parts) {
    Code *part =
        are_parts ? code_new_call(arena, "joined", nullptr) : code_new_group(arena, S("{"), S("}"));
    while (*item && part->weight < JAVA_MAX_WEIGHT) {
        Code *taken = *item;
        *item = taken->next;
        code_add(part, taken);
    }
    return wrap_in_class(arena, "Object[]", part);
}

Code *java_add_varargs(Codegen *codegen, Code *call, Code *items, size_t max_weight) {
    if (items->weight <= max_weight) {
        for (Code *item = items->first, *next; item; item = next) {
            next = item->next;
            // A single null argument would be passed as the varargs array.
            bool is_lone_null = items->count == 1 && slice_equal(item->open, S("null"));
            code_add(call, is_lone_null ? code_new_atom(codegen->arena, S("(Object) null")) : item);
        }
        return call;
    }
    codegen->features |= JAVA_JOINED;
    for (bool are_parts = false; !are_parts || items->weight > JAVA_MAX_WEIGHT; are_parts = true) {
        Code *item = items->first;
        for (items = code_new_call(codegen->arena, "joined", nullptr); item;)
            code_add(items, extract_part(codegen->arena, &item, are_parts));
    }
    return code_add(call, items);
}

Code *java_limit_weight(Codegen *codegen, Code *value) {
    return value->weight > JAVA_MAX_WEIGHT ? wrap_in_class(codegen->arena, "Object", value) : value;
}

Code *java_make_string(Codegen *codegen, Slice text) {
    if (text.size <= MAX_LITERAL_BYTES)
        return java_make_literal(codegen->arena, text);
    Code *pieces = code_new_group(codegen->arena, S(""), S(""));
    while (text.size) {
        size_t size = MIN_OF(text.size, MAX_LITERAL_BYTES);
        // Back to the start of a character.
        for (int i = 0; i < 3 && size < text.size && (text.data[size] & 0xc0) == 0x80; i++)
            size--;
        code_add(pieces, java_make_literal(codegen->arena, slice_limit(text, size)));
        text = slice_skip(text, size);
    }
    codegen->features |= JAVA_CONCAT;
    return java_add_varargs(codegen, code_new_call(codegen->arena, "concat", nullptr), pieces,
                            JAVA_MAX_WEIGHT);
}
