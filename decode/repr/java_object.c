// Parses text of the form Name(...), Name[...] or Name{...}: objects in each common toString style,
// and Beam's and Scala's classes.
#include "decode/coders/coder_internal.h"
#include "decode/coders/java/classes.h"
#include "decode/repr/java_split.h"
#include "decode/repr/java_value.h"

// Each field name costs one search of the text.
constexpr size_t MAX_SEARCHED_FIELD_COUNT = 32;
constexpr size_t MAX_FIELD_NAME_BYTES = 125;

static bool is_open_quotation(Slice text) {
    return slice_starts_with(text, S("'")) && (text.size == 1 || !slice_ends_with(text, S("'")));
}

static size_t measure_field_name(Slice item, bool any_column) {
    size_t size = measure_java_identifier(item);
    // BigQuery's column names may also hold these, and start with a digit.
    while (any_column && size < item.size &&
           (is_word_char(item.data[size]) || item.data[size] == '-' || item.data[size] == '.' ||
            (item.data[size] == ' ' && size > 0) || (unsigned char)item.data[size] >= 0x80))
        size++;
    return size < item.size && item.data[size] == '=' ? size : 0;
}

// Pushes each field's name and unparsed value. An item without a name continues the previous field.
static bool split_fields(JavaReader reader, JavaBracketed object, Slice separator) {
    ValueBuilder *builder = reader.builder;
    size_t mark = builder_get_mark(builder);
    JavaSplitter splitter = splitter_init(object.body, separator, object.opener);
    Slice last = {};
    for (Slice item; splitter_next_item(&splitter, &item);) {
        size_t name_size = measure_field_name(item, reader.in_table_row);
        // "a=x, b c=z" is ambiguous: a column named "b c", or more of the string in a.
        if (last.data && slice_contains(slice_limit(item, name_size), S(" ")))
            return false;
        if (name_size && (reader.in_table_row || !is_open_quotation(last))) {
            last = slice_skip(item, name_size + 1);
            if (!builder_push_field(builder, slice_limit(item, name_size), value_make_text(last)))
                return false;
        } else if (last.data) {
            last = slice_from_range(last.data, slice_get_end(item));
            VEC_LAST(builder->stack) = value_make_text(last);
        } else {
            return false;
        }
    }
    return !splitter.unbalanced && !is_open_quotation(last) && !has_repeated_key(builder, mark);
}

// Like split_fields, but splits at the known field names of `class`, ignoring brackets.
static bool split_at_names(ValueBuilder *builder, Slice body, const Coder *class) {
    if (!class->field_names || class->component_count == 0 ||
        class->component_count > MAX_SEARCHED_FIELD_COUNT ||
        !slice_strip_prefix(&body, class->field_names[0]) || !slice_strip_prefix(&body, S("=")))
        return false;
    for (size_t i = 1; i < class->component_count; i++) {
        Slice name = class->field_names[i];
        char marker[MAX_FIELD_NAME_BYTES + 3] = ", ";
        if (name.size == 0 || name.size > MAX_FIELD_NAME_BYTES)
            return false;
        memcpy(marker + 2, name.data, name.size);
        marker[name.size + 2] = '=';
        size_t at = find_unique_separator(body, (Slice){marker, name.size + 3});
        if (at == SLICE_NOT_FOUND || !builder_push_field(builder, class->field_names[i - 1],
                                                         value_make_text(slice_limit(body, at))))
            return false;
        body = slice_skip(body, at + name.size + 3);
    }
    return builder_push_field(builder, class->field_names[class->component_count - 1],
                              value_make_text(body));
}

// Whether all known fields are present, plus an unknown one that may be part of a preceding string.
static bool has_ambiguous_field(const ValueBuilder *builder, size_t mark, TypeHint hint) {
    size_t count = (builder_get_mark(builder) - mark) / 2, known = 0;
    if (hint_get_kind(hint) != CODER_ROW || count <= hint.coder->component_count)
        return false;
    bool is_ambiguous = false, after_string = false;
    for (size_t i = 0; i < count; i++) {
        size_t field_index =
            hint_find_field(hint, value_get_chars(&builder->stack.items[mark + 2 * i]), i);
        known += field_index != SLICE_NOT_FOUND;
        is_ambiguous |= field_index == SLICE_NOT_FOUND && after_string;
        after_string =
            hint_get_kind(hint_get_component(hint, CODER_ROW, field_index)) == CODER_STRING;
    }
    return is_ambiguous && known == hint.coder->component_count;
}

static void read_field(JavaReader reader, size_t index, TypeHint hint, JavaBracketed object) {
    static const Coder quoted = {.kind = CODER_STRING};
    Value *slot = &reader.builder->stack.items[index];
    Slice text = value_get_chars(slot), inner = text;
    if (object.opener == '[' && slice_equal(text, S("<null>"))) { // as Commons Lang prints it
        *slot = value_make_null();
    } else if (object.opener == '{' && !reader.in_table_row && slice_strip_prefix(&inner, S("'")) &&
               slice_strip_suffix(&inner, S("'"))) { // as IntelliJ prints a string, even a null one
        *slot = java_infer_token(reader, inner, (TypeHint){&quoted, hint.nullable || !hint.coder});
    } else {
        java_read_in_place(reader, index, hint);
    }
}

static void read_fields(JavaReader reader, size_t mark, TypeHint hint, JavaBracketed object) {
    size_t field_index = SLICE_NOT_FOUND;
    for (size_t i = mark, end = builder_get_mark(reader.builder); i < end; i += 2) {
        field_index = hint_find_field(hint, value_get_chars(&reader.builder->stack.items[i]),
                                      field_index + 1);
        // An unknown field name may be part of the preceding string.
        reader.builder->has_inferred |= field_index == SLICE_NOT_FOUND;
        Value *slot = &reader.builder->stack.items[i + 1];
        // A topic or message id is never the string "null".
        if (hint.coder == &java_pubsub_message && slice_equal(value_get_chars(slot), S("null")))
            *slot = value_make_null();
        else
            read_field(reader, i + 1, hint_get_component(hint, CODER_ROW, field_index), object);
    }
}

static Value java_read_table_row(JavaReader reader, JavaBracketed columns) {
    size_t mark = builder_get_mark(reader.builder);
    reader.in_table_row = true;
    if (!split_fields(reader, columns, S(", "))) {
        builder_rewind(reader.builder, mark);
        return value_make_text(columns.full_text);
    }
    read_fields(reader, mark, (TypeHint){}, columns);
    return builder_close_map(reader.builder, mark, SHAPE_TABLE_ROW);
}

static const Coder *find_known_class(JavaBracketed object) {
    if (slice_equal(object.name, S("Impl")) &&
        (slice_starts_with(object.body, S("topic=")) ||
         slice_starts_with(object.body, S("payload=["))) &&
        slice_contains(object.body, S("], attributeMap=")))
        return &java_pubsub_message;
    if (slice_equal(object.name, java_failsafe_element.type_name))
        return &java_failsafe_element;
    return nullptr;
}

static Value read_object(JavaReader reader, JavaBracketed object, TypeHint hint) {
    ValueBuilder *builder = reader.builder;
    size_t mark = builder_get_mark(builder), at_sign = slice_find(object.name, S("@"));
    Slice type = java_get_simple_name(slice_limit(object.name, at_sign));
    const Coder *known = find_known_class(object);
    if (known) {
        type = known->type_name;
        if (known == &java_pubsub_message || hint_get_kind(hint) != CODER_ROW)
            hint = (TypeHint){known, false};
    }
    bool split = known && split_at_names(builder, object.body, known);
    if (!split) {
        builder_rewind(builder, mark);
        split = split_fields(reader, object, at_sign == SLICE_NOT_FOUND ? S(", ") : S(","));
    }
    if (!split && hint_get_kind(hint) == CODER_ROW) {
        builder_rewind(builder, mark);
        split = split_at_names(builder, object.body, hint.coder);
    }
    // A subclass may have more fields than the coder's class.
    bool is_exact = hint.coder && slice_equal(type, hint.coder->type_name);
    if (!split || (is_exact && has_ambiguous_field(builder, mark, hint))) {
        builder_rewind(builder, mark);
        return value_make_text(object.full_text);
    }
    read_fields(reader, mark, hint, object);
    return builder_close_object(builder, mark, type);
}

static Value read_timestamped(JavaReader reader, JavaBracketed object, TypeHint hint) {
    size_t mark = builder_get_mark(reader.builder), at = slice_find_last(object.body, S(", "));
    if (at == SLICE_NOT_FOUND)
        return value_make_text(object.full_text);
    Value value = java_read_value(reader, slice_limit(object.body, at),
                                  hint_get_component(hint, CODER_ROW, 0));
    builder_push_field(reader.builder, S("value"), value);
    builder_push_field(
        reader.builder, S("timestamp"),
        java_read_token(reader, slice_skip(object.body, at + 2), make_type_hint(&instant_coder)));
    return builder_close_object(reader.builder, mark, object.name);
}

// A case class prints no field names, so use a tuple's: _1, _2 and so on.
static Value read_case_class(JavaReader reader, JavaBracketed object, TypeHint hint) {
    ValueBuilder *builder = reader.builder;
    Value items = java_read_list(reader, object, S(","), (TypeHint){}, SHAPE_TUPLE);
    if (items.kind != VALUE_LIST ||
        (hint_get_kind(hint) == CODER_ROW && items.count != hint.coder->component_count))
        return value_make_text(object.full_text);
    size_t mark = builder_get_mark(builder);
    for (uint32_t i = 0; i < items.count; i++)
        builder_push_field(builder, arena_format(builder->arena, "_%u", i + 1), items.items[i]);
    return builder_close_object(builder, mark, java_get_simple_name(object.name));
}

static Value read_scala(JavaReader reader, JavaBracketed object, TypeHint hint) {
    bool is_scala = reader.in_scala || slice_contains(object.body, S(","));
    reader.in_scala = true;
    if (slice_equal(object.name, S("Some")))
        return java_read_value(reader, object.body, (TypeHint){});
    if (slice_is_among(object.name, "Left Right")) {
        size_t mark = builder_get_mark(reader.builder);
        builder_push_field(reader.builder, S("value"),
                           java_read_value(reader, object.body, (TypeHint){}));
        reader.builder->has_inferred = true; // no coder specifies the content's type
        return builder_close_object(reader.builder, mark, object.name);
    }
    if (slice_is_among(object.name, "List Vector Seq ArraySeq ArrayBuffer ListBuffer WrappedArray"))
        return java_read_list(reader, object, S(", "), hint, SHAPE_PLAIN);
    if (slice_is_among(object.name, "Set HashSet TreeSet"))
        return java_read_list(reader, object, S(", "), hint, SHAPE_SET);
    if (slice_is_among(object.name, "Map HashMap TreeMap ListMap"))
        return java_read_map(reader, object, S(" -> "), hint);
    return is_scala ? read_case_class(reader, object, hint) : value_make_text(object.full_text);
}

Value java_read_named(JavaReader reader, JavaBracketed object, TypeHint hint) {
    if (slice_equal(object.name, S("GenericData")) &&
        slice_starts_with(object.body, S("classInfo=["))) {
        size_t at = slice_find(object.body, S("], {"));
        object.body = slice_skip(object.body, at == SLICE_NOT_FOUND ? at : at + 4);
        return slice_strip_suffix(&object.body, S("}")) ? java_read_table_row(reader, object)
                                                        : value_make_text(object.full_text);
    }
    if (reader.in_table_row)
        return value_make_string(object.full_text);
    if (object.opener == '{' && slice_equal(object.name, S("KV")))
        return java_read_pair(reader, object, hint);
    if (object.opener == '[' && slice_equal(object.name, S("Optional")))
        return java_read_value(reader, object.body, hint_get_component(hint, CODER_OPTIONAL, 0));
    if (object.opener == '(' && slice_equal(object.name, S("TimestampedValue")))
        return read_timestamped(reader, object, hint);
    if (object.opener == '(' && slice_equal(object.name, S("MutationGroup")))
        return java_read_mutation_group(reader, object);
    Value value;
    if ((slice_equal(object.name, S("ProducerRecord")) &&
         java_parse_producer_record(reader, object, hint, &value)) ||
        (slice_equal(object.name, S("ShardedKey")) &&
         java_parse_sharded_key(reader, object, hint, &value)))
        return value;
    if (object.opener == '(' &&
        (!measure_field_name(object.body, false) || slice_is_among(object.name, "Some Left Right")))
        return read_scala(reader, object, hint);
    return read_object(reader, object, hint);
}
