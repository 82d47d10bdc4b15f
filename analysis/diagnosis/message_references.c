#include "analysis/diagnosis/message_references.h"

#include "base/number.h"
#include "store/redact/redact.h"

// The rest of a long message is usually an element, whose fields would all count as referenced.
#define MAX_SEARCHED_BYTES 4096

static Slice get_leading_word(Slice text) {
    return slice_limit(text, slice_span(text, is_word_char));
}

// Empty if `index`, at which `prefix` was found, is SLICE_NOT_FOUND.
static Slice get_word_after(Slice text, size_t index, Slice prefix) {
    return get_leading_word(slice_skip(slice_skip(text, index), prefix.size));
}

static void add_name(MessageReferences *references, Slice name) {
    if (name.size && references->name_count < MAX_REFERENCE_COUNT)
        references->names[references->name_count++] = name;
}

// Java's NullPointerException messages: "parcel.postcode" is null; "Parcel.getPostcode()" is null.
static void add_null_name(MessageReferences *references, Slice expression) {
    Slice callee = slice_limit(expression, slice_find(expression, S("(")));
    Slice name = get_leading_word(get_short_type_name(callee));
    if (name.size > 3)
        slice_strip_prefix(&name, S("get"));
    add_name(references, name);
}

static void read_quotes(MessageReferences *references, Slice message) {
    size_t depth = 0;
    for (size_t index = 0; index < message.size && references->quoted_count < MAX_REFERENCE_COUNT;
         index++) {
        char c = message.data[index];
        depth += c == '{';
        depth -= c == '}' && depth;
        bool follows_word =
            index && is_word_char(message.data[index - 1]) && message.data[index - 1] != 'b';
        if (depth || (c != '"' && c != '\'') || follows_word)
            continue;
        Slice rest = slice_skip(message, index + 1);
        size_t size = slice_find(rest, (Slice){&c, 1});
        if (size == SLICE_NOT_FOUND)
            continue;
        if (slice_starts_with(slice_skip(rest, size + 1), S(" is null")))
            add_null_name(references, slice_limit(rest, size));
        else if (!slice_equal(slice_limit(rest, size), S(REDACTED)))
            references->quoted[references->quoted_count++] = slice_limit(rest, size);
        index += size + 1;
    }
}

static void read_names(MessageReferences *references, Slice message) {
    static const char *const prefixes[] = {"field=",  "field ",    "field: ", "column ",
                                           "column=", "property ", "Null ",   "properties: "};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        Slice prefix = make_slice(prefixes[i]);
        Slice name = get_word_after(message, slice_find_nocase(message, prefix), prefix);
        if (name.size && !is_digit(*name.data))
            add_name(references, name);
    }
    // Jackson ends with the reference chain: Parcel["weight"])
    if (slice_contains(message, S("reference chain")))
        add_name(references, get_word_after(message, slice_find_last(message, S("[\"")), S("[\"")));
}

static int64_t parse_number_after(Slice message, Slice prefix) {
    int64_t number;
    Slice word = get_word_after(message, slice_find_last(message, prefix), prefix);
    return parse_int64(word, &number) ? number : -1;
}

// The formats of Python's json and codecs, Jackson, Gson, org.json and java.time.
static void read_position(MessageReferences *references, Slice message) {
    references->counts_bytes =
        slice_contains(message, S("can't decode")) || slice_contains(message, S("(byte[])"));
    references->offset = MAX_OF(parse_number_after(message, S("(char ")),
                                parse_number_after(message, S("in position ")));
    if (slice_contains(message, S("could not be parsed")))
        references->offset = parse_number_after(message, S("at index "));
    references->line =
        MAX_OF(parse_number_after(message, S("line ")), parse_number_after(message, S("line: ")));
    references->column = MAX_OF(parse_number_after(message, S("column ")),
                                parse_number_after(message, S("column: ")));
    references->column = MAX_OF(references->column, parse_number_after(message, S("[character ")));
}

MessageReferences parse_references(Slice message, const Trace *trace) {
    MessageReferences references = {};
    if (trace->user_frame) {
        references.source = slice_limit(trace->user_frame->source, MAX_SEARCHED_BYTES);
        references.blamed = slice_limit(trace->user_frame->underlined, MAX_SEARCHED_BYTES);
    }
    read_position(&references, message);
    message = slice_limit(message, MAX_SEARCHED_BYTES);
    read_quotes(&references, get_first_line(message));
    read_names(&references, message);
    if (trace_has_literal_key(trace) && references.quoted_count)
        references.missing_key = references.quoted[0];
    // A KeyError's number has no quotes.
    if (slice_equal(trace->chain->type, S("KeyError")) && !references.quoted_count &&
        !slice_contains(message, S(REDACTED)))
        references.quoted[references.quoted_count++] = get_first_line(message);
    return references;
}

static bool is_same_name(Slice a, Slice b) {
    while (a.size && b.size) {
        if (slice_strip_prefix(&a, S("_")) || slice_strip_prefix(&b, S("_")))
            continue;
        if (!slice_equal_nocase(slice_limit(a, 1), slice_limit(b, 1)))
            return false;
        a = slice_skip(a, 1);
        b = slice_skip(b, 1);
    }
    return !a.size && !b.size;
}

bool references_have_field(const MessageReferences *references, Slice name) {
    for (size_t i = 0; i < references->name_count; i++)
        if (is_same_name(references->names[i], name))
            return true;
    for (size_t i = 0; i < references->quoted_count && name.size; i++)
        if (slice_equal(references->quoted[i], name))
            return true;
    return false;
}

bool references_have_value(const MessageReferences *references, const Value *value) {
    for (size_t i = 0; i < references->quoted_count; i++) {
        int64_t number;
        if (value_has_chars(value)
                ? slice_equal(references->quoted[i], value_get_chars(value))
                : value->kind == VALUE_INT && parse_int64(references->quoted[i], &number) &&
                      number == value->integer)
            return true;
    }
    return false;
}

bool code_has_identifier(Slice code, Slice name) {
    while (code.size && name.size) {
        Slice word = get_leading_word(code);
        if (slice_equal(word, name))
            return true;
        code = slice_skip(code, MAX_OF(word.size, 1));
    }
    return false;
}

size_t references_find_offset(const MessageReferences *references, Slice text) {
    size_t index = 0;
    int64_t count = references->offset;
    if (count < 0) {
        if (references->line < 1 || references->column < 1)
            return SLICE_NOT_FOUND;
        Slice rest = text, line;
        for (int64_t i = 1; i < references->line; i++)
            if (!slice_read_line(&rest, &line))
                return SLICE_NOT_FOUND;
        index = text.size - rest.size;
        count = references->column - 1;
    }
    for (; count > 0 && index < text.size; count--)
        do
            index++;
        while (!references->counts_bytes && index < text.size && (text.data[index] & 0xC0) == 0x80);
    // Parsers report the end of input one or two characters past it.
    return count <= 1 ? index : SLICE_NOT_FOUND;
}
