#include "decode/coders/descriptors.h"

#include "base/hash_map.h"
#include "decode/value/protobuf.h"

enum { SET_FILES = 1 };
enum { FILE_PACKAGE = 2, FILE_MESSAGES = 4, FILE_ENUMS = 5 };
enum { TYPE_NAME = 1, TYPE_MEMBERS = 2, MESSAGE_MESSAGES = 3, MESSAGE_ENUMS = 4 };
enum { MESSAGE_OPTIONS = 7, OPTION_MAP_ENTRY = 7 };
enum { MEMBER_NAME = 1, ENUM_NUMBER = 2, FIELD_NUMBER = 3, FIELD_LABEL = 4, FIELD_SCALAR = 5 };
enum { FIELD_TYPE_NAME = 6, LABEL_REPEATED = 3 };

// Bounds memory use: each nested type copies its parent's name.
constexpr size_t MAX_FULL_NAME_BYTES = 1024;

struct Descriptors {
    const ProtoType **types;
    size_t count;
};

typedef struct {
    Arena *arena;
    HashMap types; // by full name
    size_t package_size;
} DescriptorLoader;

static int compare_members(const void *a, const void *b) {
    return ORDER_OF(((const ProtoMember *)a)->number, ((const ProtoMember *)b)->number);
}

static void load_members(Arena *arena, Slice descriptor, ProtoType *type) {
    type->member_count = proto_count_fields(descriptor, TYPE_MEMBERS);
    type->members = ARENA_ARRAY(arena, ProtoMember, type->member_count);
    Slice member;
    for (size_t i = 0; proto_read_bytes(&descriptor, TYPE_MEMBERS, &member); i++) {
        type->members[i] =
            (ProtoMember){.number = (int32_t)proto_get_integer(
                              member, type->is_enum ? ENUM_NUMBER : FIELD_NUMBER),
                          .name = proto_get_bytes(member, MEMBER_NAME),
                          .scalar = proto_get_integer(member, FIELD_SCALAR),
                          .repeated = proto_get_integer(member, FIELD_LABEL) == LABEL_REPEATED,
                          .type_name = proto_get_bytes(member, FIELD_TYPE_NAME)};
    }
    qsort(type->members, type->member_count, sizeof(ProtoMember), compare_members);
}

// Loads the types that `parent`, a file or message, declares in the fields numbered `messages` and
// `enums`.
static void load_types(DescriptorLoader *loader, Slice parent, Slice scope, uint32_t messages,
                       uint32_t enums) {
    for (ProtoField field; scope.size < MAX_FULL_NAME_BYTES && proto_read_field(&parent, &field);) {
        if (field.type != WIRE_BYTES || (field.number != messages && field.number != enums))
            continue;
        ProtoType *type = ARENA_NEW(loader->arena, ProtoType);
        type->name = proto_get_bytes(field.bytes, TYPE_NAME);
        type->full_name = arena_format(loader->arena, "%.*s%s%.*s", SLICE_ARG(scope),
                                       scope.size ? "." : "", SLICE_ARG(type->name));
        type->package_size = loader->package_size;
        type->is_enum = field.number == enums;
        type->is_map_entry =
            proto_get_integer(proto_get_bytes(field.bytes, MESSAGE_OPTIONS), OPTION_MAP_ENTRY);
        load_members(loader->arena, field.bytes, type);
        map_put(&loader->types, type->full_name, type);
        if (!type->is_enum && type->full_name.size > scope.size)
            load_types(loader, field.bytes, type->full_name, MESSAGE_MESSAGES, MESSAGE_ENUMS);
    }
}

static const Descriptors *link_types(DescriptorLoader *loader) {
    Descriptors *descriptors = ARENA_NEW(loader->arena, Descriptors);
    descriptors->types = ARENA_ARRAY(loader->arena, const ProtoType *, loader->types.entries.count);
    for (size_t i = 0; i < loader->types.entries.count; i++) {
        ProtoType *type = loader->types.entries.items[i].value;
        for (size_t m = 0; m < type->member_count; m++) {
            ProtoMember *member = &type->members[m];
            if (slice_strip_prefix(&member->type_name, S(".")))
                member->type = map_get(&loader->types, member->type_name);
        }
        if (!type->is_enum && !type->is_map_entry)
            descriptors->types[descriptors->count++] = type;
    }
    return descriptors;
}

const Descriptors *descriptors_parse(Slice descriptor_set, Arena *arena, Error *error) {
    DescriptorLoader loader = {.arena = arena};
    Slice rest = arena_copy(arena, descriptor_set);
    for (Slice file; proto_read_bytes(&rest, SET_FILES, &file);) {
        Slice package = proto_get_bytes(file, FILE_PACKAGE);
        loader.package_size = package.size ? package.size + 1 : 0;
        load_types(&loader, file, package, FILE_MESSAGES, FILE_ENUMS);
    }
    const Descriptors *descriptors = link_types(&loader);
    map_free(&loader.types);
    if (rest.size == 0 && descriptors->count)
        return descriptors;
    error_set(error, ERROR_USAGE,
              "the FileDescriptorSet is truncated, malformed or has no messages");
    error_advise(error,
                 "Make one with: protoc --include_imports --descriptor_set_out=FILE *.proto");
    return nullptr;
}

// A class name ends with the message's package-relative name, with '$' (Java) or '_' (Go) for dots.
static bool is_generated_class(const ProtoType *type, Slice class_name) {
    Slice local = slice_skip(type->full_name, type->package_size);
    if (local.size > class_name.size)
        return false;
    size_t start = class_name.size - local.size;
    for (size_t i = 0; i < local.size; i++) {
        char c = class_name.data[start + i];
        if (c != local.data[i] && !(local.data[i] == '.' && (c == '$' || c == '_')))
            return false;
    }
    return start == 0 || !is_word_char(class_name.data[start - 1]);
}

const ProtoType *descriptors_find(const Descriptors *descriptors, Slice name) {
    const ProtoType *best = nullptr;
    size_t best_size = 0;
    for (size_t i = 0; descriptors && i < descriptors->count; i++) {
        const ProtoType *type = descriptors->types[i];
        if (slice_equal(type->full_name, name))
            return type;
        size_t size = type->full_name.size - type->package_size;
        if (size >= best_size && is_generated_class(type, name)) {
            best = size > best_size ? type : nullptr;
            best_size = size;
        }
    }
    return best;
}

const ProtoMember *proto_type_find_member(const ProtoType *type, int32_t number) {
    return type ? bsearch(&(ProtoMember){.number = number}, type->members, type->member_count,
                          sizeof(ProtoMember), compare_members)
                : nullptr;
}
