#include "decode/coders/java/classes.h"

Value java_make_record_header(ValueBuilder *builder, Value key, Value value) {
    size_t mark = builder_get_mark(builder);
    builder_push_field(builder, S("key"), key);
    builder_push_field(builder, S("value"), value);
    return builder_close_object(builder, mark, S("RecordHeader"));
}

Value java_make_record_headers(ValueBuilder *builder, Value headers, bool is_read_only) {
    size_t mark = builder_get_mark(builder);
    builder_push_field(builder, S("headers"), headers);
    builder_push_field(builder, S("isReadOnly"), value_make_bool(is_read_only));
    return builder_close_object(builder, mark, S("RecordHeaders"));
}

Slice java_get_simple_name(Slice class_name) {
    size_t start = class_name.size;
    // An anonymous class is Outer$1, and a Scala object Name$.
    for (; start > 0 && class_name.data[start - 1] != '.'; start--)
        if (class_name.data[start - 1] == '$' && start < class_name.size &&
            !is_digit(class_name.data[start]))
            break;
    return slice_skip(class_name, start);
}
