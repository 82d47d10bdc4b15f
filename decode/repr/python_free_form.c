// Finds the end of a repr that is not a Python expression, so that the items around it still parse.
#include "decode/repr/protobuf_text.h"
#include "decode/repr/python_libraries.h"
#include "decode/repr/python_parser.h"
#include "decode/repr/python_tokens.h"

static bool charge_rescan(PythonParser *parser, ptrdiff_t size) {
    parser->rescan_budget -= size;
    return parser->rescan_budget >= 0 && !parser->builder->limit_error;
}

static bool read_message(PythonParser *parser, const char *start, Value *value) {
    Slice rest = slice_from_range(start, parser->end),
          after_name = slice_skip(rest, slice_span(rest, is_identifier_byte));
    if (!slice_starts_with(after_name, S(": ")) && !slice_starts_with(after_name, S(" {\n")))
        return false;
    if (protobuf_text_consume(&rest, parser->builder, parser->depth + 1, value) && rest.size) {
        parser->at = rest.data;
        return true;
    }
    charge_rescan(parser, (rest.data ? rest.data : parser->end) - start);
    return false;
}

static bool read_table(PythonParser *parser, const char *start, Value *value) {
    // Leading spaces belong to the table's header, except for the one after a separator.
    while (start[-1] == ' ' && start[-2] != ',' && start[-2] != ':')
        start--;
    size_t scanned_size;
    size_t size = python_measure_pandas_table(slice_from_range(start, parser->end), &scanned_size);
    if (!size) {
        charge_rescan(parser, (ptrdiff_t)scanned_size);
        return false;
    }
    *value = value_make_text((Slice){start, size});
    parser->at = start + size;
    return true;
}

static bool starts_with_keyword(Slice text) {
    Slice rest = slice_skip(text, slice_span(text, is_identifier_byte));
    return rest.size < text.size && slice_starts_with(rest, S("="));
}

// Whether the next item starts at `start`, after `text` and a comma.
static bool starts_next_item(PythonParser *parser, Slice text, const char *start,
                             ItemContext context) {
    if (starts_with_keyword(slice_from_range(start, parser->end)) && context != ITEM_DICT_VALUE)
        return context == ITEM_KEYWORD_VALUE;
    bool is_key = context == ITEM_DICT_VALUE;
    // "Point 1, 2" is more likely one repr than two.
    if (context == ITEM_KEYWORD_VALUE ||
        (!is_key && is_digit(slice_get_end(text)[-1]) && (is_digit(*start) || *start == '-')))
        return false;
    size_t mark = builder_get_mark(parser->builder);
    parser->at = start;
    bool is_item = python_read_expression(parser, &(Value){});
    builder_rewind(parser->builder, mark);
    if (!is_item) {
        charge_rescan(parser, parser->at - start);
        OpaqueText opaque = python_skip_opaque(start, parser->end, is_key);
        is_item = opaque.enclosed;
        parser->at = opaque.end;
    }
    return charge_rescan(parser, parser->at - start) && is_item && parser->at < parser->end &&
           is_python_delimiter(*parser->at) && (*parser->at == ':') == is_key;
}

// Extends `opaque`, which starts at `start`, over each comma that is not followed by an item.
static OpaqueText extend_over_commas(PythonParser *parser, const char *start, OpaqueText opaque,
                                     ItemContext context) {
    while (
        opaque.balanced && parser->end - opaque.end > 2 && *opaque.end == ',' &&
        opaque.end[1] != ')' && charge_rescan(parser, 0) &&
        !(is_space(opaque.end[1]) &&
          starts_next_item(parser, slice_from_range(start, opaque.end), opaque.end + 2, context)))
        opaque = python_skip_opaque(opaque.end + 1, parser->end, false);
    return opaque;
}

// Finds the end of a repr with unbalanced brackets or quotes in the outermost container: the next
// string key or keyword, else the container's closing bracket.
static const char *find_unbalanced_end(const PythonParser *parser, const char *start,
                                       ItemContext context) {
    for (Slice rest = slice_from_range(start, parser->end); rest.size;) {
        rest = slice_skip(rest, slice_find(rest, S(", ")));
        Slice next = slice_skip(rest, 2);
        if (context == ITEM_KEYWORD_VALUE
                ? starts_with_keyword(next)
                : context == ITEM_DICT_VALUE && slice_strip_prefix(&next, S("'")) &&
                      slice_starts_with(slice_skip(next, slice_span(next, is_identifier_byte)),
                                        S("': ")))
            return rest.data;
        rest = slice_skip(rest, 2);
    }
    return parser->end - 1;
}

bool python_read_free_form(PythonParser *parser, const char *start, ItemContext context,
                           Value *value) {
    if (!charge_rescan(parser, parser->at - start))
        return false;
    if (parser->is_multiline && context != ITEM_KEY &&
        (read_message(parser, start, value) || read_table(parser, start, value)))
        return true;
    OpaqueText opaque = python_skip_opaque(start, parser->end, context == ITEM_KEY);
    Slice text = slice_from_range(start, opaque.end);
    parser->at = opaque.end;
    *value = value_make_text(text);
    if (opaque.enclosed && opaque.balanced) {
        python_read_enum(text, parser->builder->arena, value);
        return true;
    }
    // An ellipsis means omitted items or a reference cycle.
    if (context == ITEM_KEY || slice_equal(text, S("...")))
        return context >= ITEM_DICT_VALUE;
    // A protobuf message without fields prints nothing.
    if (text.size == 0)
        return start[-1] == ' ' || start[-1] == '=';

    opaque = extend_over_commas(parser, start, opaque, context);
    Slice after = slice_from_range(opaque.end, parser->end);
    bool is_last = !slice_starts_with(after, S(",")) || slice_starts_with(after, S(",)"));
    bool is_delimited = opaque.balanced && (parser->depth > 1 || parser->end - opaque.end == 1 ||
                                            (opaque.end < parser->end && *opaque.end == ','));
    parser->at = opaque.end;
    // [Smith, John] is ambiguous: it has one item or two.
    bool has_comma = opaque.end != slice_get_end(text);
    if ((!is_delimited && parser->depth > 1) ||
        (context == ITEM_FIRST && (!is_delimited || (is_last && has_comma))))
        return false;
    if (!is_delimited)
        parser->at = find_unbalanced_end(parser, start, context);
    *value = value_make_text(slice_from_range(start, parser->at));
    parser->builder->has_inferred |=
        !is_delimited || (context < ITEM_KEY && (has_comma || !is_last));
    return charge_rescan(parser, opaque.end > parser->at ? opaque.end - parser->at : 0);
}
