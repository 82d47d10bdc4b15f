// Parses a coder SPEC such as windowed(kv(utf8,varint),interval).
#include "decode/coders/coder_internal.h"

typedef struct {
    Slice spec, rest;
    const Descriptors *descriptors;
    Arena *arena;
    Error *error;
} SpecParser;

typedef struct {
    VEC(const Coder *) coders;
    VEC(Slice) names;
} SpecArguments;

static bool consume_punctuation(SpecParser *parser, Slice mark) {
    slice_skip_space(&parser->rest);
    return slice_strip_prefix(&parser->rest, mark);
}

// Field names may contain non-ASCII characters.
static Slice consume_name(SpecParser *parser) {
    slice_skip_space(&parser->rest);
    return slice_consume_while(&parser->rest, is_identifier_byte);
}

static bool report_expected(SpecParser *parser, const char *expected) {
    slice_skip_space(&parser->rest);
    if (parser->rest.size == 0)
        return error_set(parser->error, ERROR_USAGE, "expected %s at the end", expected);
    return error_set(parser->error, ERROR_USAGE, "expected %s at character %zu, before \"%.*s\"",
                     expected, parser->spec.size - parser->rest.size + 1,
                     SLICE_ARG(slice_limit(parser->rest, 20)));
}

static const Coder *parse_coder(SpecParser *parser, unsigned depth);

static bool parse_arguments(SpecParser *parser, bool named, unsigned depth,
                            SpecArguments *arguments) {
    if (consume_punctuation(parser, S(")")))
        return true;
    do {
        if (named) {
            Slice name = consume_name(parser);
            if (name.size == 0 || !consume_punctuation(parser, S(":")))
                return report_expected(parser, "a field, as name:coder,");
            VEC_PUSH(arguments->names, name);
        }
        const Coder *coder = parse_coder(parser, depth + 1);
        if (!coder)
            return false;
        VEC_PUSH(arguments->coders, coder);
    } while (consume_punctuation(parser, S(",")));
    return consume_punctuation(parser, S(")")) || report_expected(parser, "\",\" or \")\"");
}

// Consumes up to the matching parenthesis, ignoring those in double-quoted strings.
static bool parse_text(SpecParser *parser, Slice *text) {
    size_t open = 1;
    bool quoted = false;
    for (size_t i = 0; i < parser->rest.size; i++) {
        char c = parser->rest.data[i];
        quoted ^= c == '"';
        i += quoted && c == '\\';
        open += !quoted && c == '(';
        if (!quoted && c == ')' && --open == 0) {
            *text = slice_trim(slice_limit(parser->rest, i));
            parser->rest = slice_skip(parser->rest, i + 1);
            return true;
        }
    }
    parser->rest = slice_skip(parser->rest, parser->rest.size);
    return report_expected(parser, "\")\"");
}

static void report_unknown_name(SpecParser *parser, Slice name) {
    if (name.size == 0) {
        report_expected(parser, "the name of a coder");
        return;
    }
    CLEANUP(buffer_free) Buffer names = {};
    append_coder_names(&names);
    error_set(parser->error, ERROR_USAGE, "no coder is named \"%.*s\"", SLICE_ARG(name));
    error_advise(parser->error, "The coders are: %s.", buffer_get_text(&names));
}

static const Coder *parse_coder(SpecParser *parser, unsigned depth) {
    if (depth > LIMIT_NESTING) {
        error_set(parser->error, ERROR_USAGE, "coders are nested deeper than the limit of %d",
                  LIMIT_NESTING);
        return nullptr;
    }
    Slice name = consume_name(parser);
    const CoderType *type = coder_type_find_by_name(name);
    if (!type) {
        report_unknown_name(parser, name);
        return nullptr;
    }
    CoderRequest request = {
        .descriptors = parser->descriptors, .arena = parser->arena, .error = parser->error};
    SpecArguments arguments = {};
    bool parsed = !consume_punctuation(parser, S("(")) ||
                  (type->arity == ARITY_TEXT
                       ? parse_text(parser, &request.payload)
                       : parse_arguments(parser, type->arity == ARITY_FIELDS, depth, &arguments));
    request.component_count = arguments.coders.count;
    request.components = ARENA_COPY_VEC(parser->arena, arguments.coders);
    request.field_names = ARENA_COPY_VEC(parser->arena, arguments.names);
    VEC_FREE(arguments.coders);
    VEC_FREE(arguments.names);
    if (!parsed)
        return nullptr;
    // The default error, which the type's factory may replace.
    error_set(parser->error, ERROR_USAGE, "invalid arguments for %s", type->name);
    return coder_type_instantiate(type, &request);
}

const Coder *coder_parse_spec(Slice spec, const Descriptors *descriptors, Arena *arena,
                              Error *error) {
    spec = arena_copy(arena, spec);
    Error failure;
    SpecParser parser = {spec, spec, descriptors, arena, &failure};
    const Coder *coder = parse_coder(&parser, 0);
    slice_skip_space(&parser.rest);
    if (coder && (parser.rest.size == 0 || report_expected(&parser, "the end of the SPEC")))
        return coder;
    if (error)
        *error = failure;
    error_locate(error, "coder \"%.*s\"", SLICE_ARG(slice_limit(spec, 200)));
    return nullptr;
}
