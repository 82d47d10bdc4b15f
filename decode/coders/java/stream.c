// Follows the grammar of the Java Object Serialization Specification, chapter 6.
#include "decode/coders/java/stream.h"

#include "base/utf8.h"
#include "decode/coders/java/classes.h"

enum {
    TC_NULL = 0x70,
    TC_REFERENCE,
    TC_CLASSDESC,
    TC_OBJECT,
    TC_STRING,
    TC_ARRAY,
    TC_CLASS,
    TC_BLOCKDATA,
    TC_ENDBLOCKDATA,
    TC_BLOCKDATALONG = 0x7a,
    TC_LONGSTRING = 0x7c,
    TC_PROXYCLASSDESC,
    TC_ENUM,
};
enum { SC_WRITE_METHOD = 1, SC_EXTERNALIZABLE = 4, SC_BLOCK_DATA = 8, SC_ENUM = 0x10 };
constexpr size_t FIRST_HANDLE = 0x7e0000;

// A back-reference repeats text at no input cost, so count this many bytes as one value.
constexpr size_t BYTES_PER_VALUE = 64;

typedef struct {
    Slice name, signature; // such as I or Ljava/lang/String;
} JavaField;

typedef struct JavaClass {
    Slice name, display_name;
    uint64_t flags;
    JavaField *fields;
    size_t field_count;
    const struct JavaClass *super;
    const JavaLibraryClass *library; // its own, or that of a superclass to which it adds no data
    bool is_library;
} JavaClass;

typedef struct {
    bool is_class, complete;
    const JavaClass *class;
    Value value;
    size_t weight;   // the value count when expanded
    unsigned height; // the nesting depth when expanded
} JavaHandle;

typedef struct {
    CoderInput *input;
    ValueBuilder *builder;
    JavaStreamMode mode;
    JavaHandle *handles;
    size_t handle_count, handle_capacity;
    unsigned depth, max_depth;
} JavaStream;

static bool consume_object(JavaStream *stream, Value *value);
static bool consume_class(JavaStream *stream, const JavaClass **class);

static bool consume_number(JavaStream *stream, size_t size, uint64_t *number) {
    return coder_consume_fixed(stream->input, size, number);
}

static bool consume_sized_bytes(JavaStream *stream, size_t length_size, Slice *bytes) {
    uint64_t size;
    return consume_number(stream, length_size, &size) &&
           (read_slice(&stream->input->rest, size, bytes) ||
            coder_fail_truncated(stream->input, "a Java object"));
}

static int peek_tag(const JavaStream *stream) {
    return stream->input->rest.size ? (unsigned char)stream->input->rest.data[0] : -1;
}

// Modified UTF-8 encodes NUL in two bytes, and each half of a surrogate pair in three.
static Slice decode_modified_utf8(Arena *arena, Slice text) {
    if (!memchr(text.data, 0xc0, text.size) && !memchr(text.data, 0xed, text.size))
        return text;
    char *start = arena_alloc(arena, text.size), *out = start;
    while (text.size) {
        const unsigned char *at = (const unsigned char *)text.data;
        size_t used = 1;
        if (text.size >= 2 && at[0] == 0xc0 && at[1] == 0x80) {
            *out++ = '\0';
            used = 2;
        } else if (text.size >= 6 && at[0] == 0xed && at[1] >> 4 == 0xa && at[3] == 0xed &&
                   at[4] >> 4 == 0xb) {
            uint32_t high = (at[1] & 0xfU) << 6 | (at[2] & 0x3fU);
            uint32_t low = (at[4] & 0xfU) << 6 | (at[5] & 0x3fU);
            out += utf8_encode(0x10000 + (high << 10 | low), out);
            used = 6;
        } else {
            *out++ = text.data[0];
        }
        text = slice_skip(text, used);
    }
    return slice_from_range(start, out);
}

static bool consume_text(JavaStream *stream, size_t length_size, Slice *text) {
    if (!consume_sized_bytes(stream, length_size, text))
        return false;
    *text = decode_modified_utf8(stream->builder->arena, *text);
    return true;
}

static bool add_handle(JavaStream *stream, JavaHandle handle) {
    if (stream->handle_count == stream->handle_capacity) {
        stream->handle_capacity = MAX_OF(16, 2 * stream->handle_capacity);
        JavaHandle *grown =
            arena_alloc(stream->builder->arena, stream->handle_capacity * sizeof *grown);
        if (stream->handle_count)
            memcpy(grown, stream->handles, stream->handle_count * sizeof *grown);
        stream->handles = grown;
    }
    stream->handles[stream->handle_count++] = handle;
    return builder_count(stream->builder, 1);
}

static const JavaHandle *consume_handle(JavaStream *stream) {
    uint64_t number;
    if (!consume_number(stream, 4, &number))
        return nullptr;
    if (number - FIRST_HANDLE < stream->handle_count)
        return &stream->handles[number - FIRST_HANDLE];
    (void)coder_fail(stream->input, "a Java back-reference has an unassigned handle");
    return nullptr;
}

static bool record_depth(JavaStream *stream, unsigned depth) {
    stream->max_depth = MAX_OF(stream->max_depth, depth);
    return builder_allows_depth(stream->builder, depth);
}

// Pushes the objects before TC_ENDBLOCKDATA. Sets `first_block` to the first primitive data.
static bool consume_annotation(JavaStream *stream, bool push_blocks, Slice *first_block) {
    for (int tag; (tag = peek_tag(stream)) != TC_ENDBLOCKDATA;) {
        Value value;
        Slice block;
        if (tag != TC_BLOCKDATA && tag != TC_BLOCKDATALONG) {
            if (!consume_object(stream, &value) || !builder_push(stream->builder, value))
                return false;
            continue;
        }
        stream->input->rest = slice_skip(stream->input->rest, 1);
        if (!consume_sized_bytes(stream, tag == TC_BLOCKDATA ? 1 : 4, &block) ||
            (push_blocks && !builder_push(stream->builder, value_make_bytes(block))))
            return false;
        if (!first_block->data)
            *first_block = block;
    }
    stream->input->rest = slice_skip(stream->input->rest, 1);
    return true;
}

static bool consume_field_list(JavaStream *stream, JavaClass *class) {
    uint64_t version, count;
    if (!consume_text(stream, 2, &class->name) || !consume_number(stream, 8, &version) ||
        !consume_number(stream, 1, &class->flags) || !consume_number(stream, 2, &count))
        return false;
    if (count > stream->input->rest.size / 3)
        return coder_fail_truncated(stream->input, "a Java class");
    class->fields = arena_alloc(stream->builder->arena, count * sizeof *class->fields);
    for (; class->field_count < count; class->field_count++) {
        JavaField *field = &class->fields[class->field_count];
        Value signature;
        if (!read_slice(&stream->input->rest, 1, &field->signature))
            return coder_fail_truncated(stream->input, "a Java class");
        if (!consume_text(stream, 2, &field->name))
            return false;
        if (field->signature.data[0] != 'L' && field->signature.data[0] != '[')
            continue;
        if (!consume_object(stream, &signature))
            return false;
        if (signature.kind == VALUE_STRING && signature.count &&
            signature.chars[0] == field->signature.data[0])
            field->signature = value_get_chars(&signature);
    }
    return true;
}

static bool consume_proxy_interfaces(JavaStream *stream, JavaClass *class) {
    uint64_t count;
    class->name = S("Proxy");
    if (!consume_number(stream, 4, &count))
        return false;
    for (Slice interface; count > 0; count--)
        if (!consume_sized_bytes(stream, 2, &interface))
            return false;
    return true;
}

static void resolve_class(const JavaStream *stream, JavaClass *class) {
    class->display_name =
        stream->mode == STREAM_CODER ? class->name : java_get_simple_name(class->name);
    class->library = java_find_library_class(class->name);
    class->is_library = class->library != nullptr;
    bool adds_nothing = slice_starts_with(class->name, S("java.")) ||
                        (class->field_count == 0 && !(class->flags & SC_WRITE_METHOD));
    if (!class->library && class->super && adds_nothing)
        class->library = class->super->library;
}

static bool consume_new_class(JavaStream *stream, bool is_proxy, const JavaClass **result) {
    JavaClass *class = arena_alloc(stream->builder->arena, sizeof *class);
    *class = (JavaClass){};
    size_t number = stream->handle_count, mark = builder_get_mark(stream->builder);
    Slice ignored = {};
    if (!builder_allows_depth(stream->builder, ++stream->depth) ||
        !add_handle(stream, (JavaHandle){.is_class = true, .class = class}) ||
        !(is_proxy ? consume_proxy_interfaces : consume_field_list)(stream, class) ||
        !consume_annotation(stream, false, &ignored) || !consume_class(stream, &class->super))
        return false;
    stream->depth--;
    builder_rewind(stream->builder, mark);
    resolve_class(stream, class);
    stream->handles[number].complete = true;
    *result = class;
    return true;
}

// Sets `class` to nullptr for TC_NULL.
static bool consume_class(JavaStream *stream, const JavaClass **class) {
    uint64_t tag;
    *class = nullptr;
    if (!consume_number(stream, 1, &tag))
        return false;
    if (tag == TC_CLASSDESC || tag == TC_PROXYCLASSDESC)
        return consume_new_class(stream, tag == TC_PROXYCLASSDESC, class);
    const JavaHandle *handle = tag == TC_REFERENCE ? consume_handle(stream) : nullptr;
    if (handle && handle->is_class && handle->complete)
        *class = handle->class;
    return tag == TC_NULL || *class ||
           coder_fail(stream->input, "a Java class descriptor is corrupt");
}

static bool consume_typed_value(JavaStream *stream, char type, Value *value) {
    static const uint8_t sizes[128] = {['B'] = 1, ['Z'] = 1, ['C'] = 2, ['S'] = 2,
                                       ['F'] = 4, ['I'] = 4, ['D'] = 8, ['J'] = 8};
    if (type == 'L' || type == '[')
        return consume_object(stream, value);
    size_t size = (unsigned char)type < sizeof sizes ? sizes[(unsigned char)type] : 0;
    uint64_t bits;
    if (size == 0)
        return coder_fail(stream->input, "a Java field has an unknown type");
    if (!consume_number(stream, size, &bits))
        return false;
    if (type == 'C') {
        char *text = arena_alloc(stream->builder->arena, 4);
        *value = value_make_string((Slice){text, utf8_encode((uint32_t)bits, text)});
    } else if (type == 'F' || type == 'D') {
        *value = value_decode_float_bits(bits, size);
    } else {
        *value = type == 'Z' ? value_make_bool(bits) : value_make_int(extend_sign(bits, size));
    }
    return true;
}

static bool push_field(JavaStream *stream, Slice name, Value value) {
    return builder_count(stream->builder, name.size / BYTES_PER_VALUE) &&
           builder_push_field(stream->builder, name, value);
}

// A writeObject method may omit the fields. That is detectable only if the first is an object.
static bool omits_fields(const JavaStream *stream, const JavaClass *class) {
    int tag = peek_tag(stream);
    return class->flags & SC_WRITE_METHOD && class->field_count &&
           class->fields[0].signature.size > 1 &&
           (tag == TC_BLOCKDATA || tag == TC_BLOCKDATALONG || tag == TC_ENDBLOCKDATA);
}

// Pushes the fields of `class` and its superclasses. Custom writeObject data becomes an extra
// field.
static bool consume_class_data(JavaStream *stream, const JavaClass *class, unsigned generation,
                               JavaStreamObject *object) {
    ValueBuilder *builder = stream->builder;
    bool external = class->flags & SC_EXTERNALIZABLE;
    if (external && !(class->flags & SC_BLOCK_DATA))
        return coder_fail(stream->input, "the Externalizable class %.*s has no block data framing",
                          SLICE_ARG(class->name));
    if (!builder_allows_depth(builder, generation) || !builder_count(builder, 1) ||
        (!external && class->super &&
         !consume_class_data(stream, class->super, generation + 1, object)))
        return false;
    size_t count = external || omits_fields(stream, class) ? 0 : class->field_count;
    for (size_t i = 0; i < count; i++) {
        Value value;
        if (!consume_typed_value(stream, class->fields[i].signature.data[0], &value) ||
            !push_field(stream, class->fields[i].name, value))
            return false;
    }
    if (!external && !(class->flags & SC_WRITE_METHOD))
        return true;
    size_t mark = builder_get_mark(builder);
    Slice block = {};
    if (!consume_annotation(stream, !class->is_library, &block))
        return false;
    Value written = builder_close_list(builder, mark, SHAPE_PLAIN);
    if (class->is_library) {
        object->objects = written;
        object->block = block;
    }
    if (written.count == 0 && block.size)
        written = value_make_bytes(block);
    return written.count == 0 || push_field(stream, class->display_name, written);
}

static bool consume_instance(JavaStream *stream, const JavaClass *class, Value *value) {
    JavaStreamObject object = {class->library, .objects = {.kind = VALUE_LIST},
                               .builder = stream->builder};
    size_t mark = builder_get_mark(stream->builder);
    if (!consume_class_data(stream, class, 1, &object))
        return false;
    object.fields = builder_close_object(stream->builder, mark, class->display_name);
    if (!class->library || !class->library->convert(&object, value))
        *value = object.fields;
    return !stream->builder->limit_error;
}

static bool consume_array(JavaStream *stream, const JavaClass *class, Value *value) {
    if (class->name.size < 2)
        return coder_fail(stream->input, "a Java array has no type");
    if (class->name.data[1] == 'B') {
        Slice bytes = {};
        bool is_read = consume_sized_bytes(stream, 4, &bytes);
        *value = value_make_bytes(bytes);
        return is_read && builder_count(stream->builder, bytes.size / BYTES_PER_VALUE);
    }
    uint64_t count;
    size_t mark = builder_get_mark(stream->builder);
    if (!consume_number(stream, 4, &count))
        return false;
    for (; count > 0; count--)
        if (!consume_typed_value(stream, class->name.data[1], value) ||
            !builder_push(stream->builder, *value))
            return false;
    *value = builder_close_list(stream->builder, mark, SHAPE_PLAIN);
    return true;
}

static bool consume_enum(JavaStream *stream, const JavaClass *class, Value *value) {
    if (!consume_object(stream, value))
        return false;
    if (value->kind != VALUE_STRING)
        return coder_fail(stream->input, "a Java enum constant has no name");
    *value = value_make_typed(stream->builder->arena, class->display_name, value_get_chars(value));
    return true;
}

static bool describe_class(JavaStream *stream, const JavaClass *class, Value *value) {
    ValueBuilder *builder = stream->builder;
    if (stream->mode == STREAM_ELEMENT) {
        *value = value_make_typed(builder->arena, S("Class"), class->name);
        return builder_count(builder, class->name.size / BYTES_PER_VALUE);
    }
    size_t mark = builder_get_mark(builder);
    builder_push_field(builder, S("name"), value_make_string(class->name));
    builder_push_field(builder, S("isEnum"), value_make_bool(class->flags & SC_ENUM));
    size_t fields_mark = builder_get_mark(builder);
    for (const JavaClass *each = class; each && builder_count(builder, 1); each = each->super)
        for (size_t i = 0; i < each->field_count; i++)
            builder_push_field(builder, each->fields[i].name,
                               value_make_string(each->fields[i].signature));
    builder_push_field(builder, S("fields"), builder_close_map(builder, fields_mark, SHAPE_PLAIN));
    *value = builder_close_map(builder, mark, SHAPE_PLAIN);
    return !builder->limit_error;
}

static bool consume_class_and_value(JavaStream *stream, uint64_t tag, Value *value) {
    const JavaClass *class;
    if (!consume_class(stream, &class))
        return false;
    if (!class)
        return coder_fail(stream->input, "a Java object has no class");
    size_t number = stream->handle_count, counted = stream->builder->pushed;
    unsigned max_depth = stream->max_depth;
    stream->max_depth = 0;
    if (!add_handle(stream, (JavaHandle){.class = class}) ||
        !record_depth(stream, ++stream->depth) ||
        !builder_count(stream->builder, class->display_name.size / BYTES_PER_VALUE) ||
        !(tag == TC_OBJECT  ? consume_instance
          : tag == TC_ARRAY ? consume_array
          : tag == TC_ENUM  ? consume_enum
                            : describe_class)(stream, class, value))
        return false;
    stream->depth--;
    stream->handles[number] = (JavaHandle){.complete = true,
                                           .value = *value,
                                           .weight = stream->builder->pushed - counted,
                                           .height = stream->max_depth - stream->depth};
    stream->max_depth = MAX_OF(max_depth, stream->max_depth);
    return true;
}

// Each back-reference counts against the limits again, since output expands it.
static bool consume_reference(JavaStream *stream, Value *value) {
    const JavaHandle *handle = consume_handle(stream);
    if (!handle)
        return false;
    if (handle->is_class)
        return coder_fail(stream->input, "expected a Java object, but found a class descriptor");
    if (!handle->complete) {
        *value =
            value_make_typed(stream->builder->arena, handle->class->display_name, S("(cycle)"));
        return builder_count(stream->builder, handle->class->display_name.size / BYTES_PER_VALUE);
    }
    *value = handle->value;
    return builder_count(stream->builder, handle->weight) &&
           record_depth(stream, stream->depth + handle->height);
}

static bool consume_object(JavaStream *stream, Value *value) {
    uint64_t tag;
    Slice text;
    *value = value_make_null();
    if (!consume_number(stream, 1, &tag))
        return false;
    switch (tag) {
    case TC_NULL:
        return true;
    case TC_REFERENCE:
        return consume_reference(stream, value);
    case TC_STRING:
    case TC_LONGSTRING:
        if (!consume_text(stream, tag == TC_STRING ? 2 : 8, &text))
            return false;
        *value = value_make_string(text);
        size_t weight = text.size / BYTES_PER_VALUE;
        return add_handle(stream,
                          (JavaHandle){.complete = true, .value = *value, .weight = weight}) &&
               builder_count(stream->builder, weight);
    case TC_OBJECT:
    case TC_ARRAY:
    case TC_ENUM:
    case TC_CLASS:
        return consume_class_and_value(stream, tag, value);
    default:
        return coder_fail(stream->input, "a Java object cannot start with byte 0x%02x", (int)tag);
    }
}

bool java_stream_consume(CoderInput *input, JavaStreamMode mode, Value *value) {
    if (!slice_strip_prefix(&input->rest, S("\xac\xed\x00\x05")))
        return coder_fail(input, "the Java serialization header AC ED 00 05 is missing");
    // The calling coder has already counted the outermost level.
    unsigned depth = input->depth ? input->depth - 1 : 0;
    JavaStream stream = {.input = input, .builder = input->builder, .mode = mode, .depth = depth};
    return consume_object(&stream, value);
}
