// dfpeek decode: decodes one value with a coder and prints it as JSON.
#include "base/file.h"
#include "base/utf8.h"
#include "cli/session/session.h"
#include "decode/coders/windows.h"
#include "decode/input_encoding.h"
#include "decode/value/json.h"
#include "store/descriptor_file.h"

#include <strings.h>
#include <unistd.h>

enum { PIPELINE_COMPONENTS = 1 };

typedef struct {
    Arena arena;
    ValueBuilder builder;
    const Coder *coder;
    Buffer bytes;
    Element element;
} DecodeCommandState;

static bool read_file(const char *path, Arena *arena, Slice *content, Error *error) {
    CLEANUP(buffer_free) Buffer buffer = {.limit = LIMIT_DOCUMENT_BYTES};
    bool read = file_read(path, &buffer, error);
    *content = arena_copy(arena, buffer_view(&buffer));
    return read;
}

static const Coder *load_pipeline_coder(const char *path, const char *id,
                                        const Descriptors *descriptors, Arena *arena,
                                        Error *error) {
    Slice pipeline;
    if (!read_file(path, arena, &pipeline, error))
        return nullptr;
    CoderTable *table =
        coder_table_new(proto_get_bytes(pipeline, PIPELINE_COMPONENTS), descriptors, arena);
    const Coder *coder = coder_table_get(table, make_slice(id));
    coder_table_free(table);
    if (coder->kind != CODER_UNKNOWN)
        return coder;
    error_set(error, ERROR_USAGE, "%s has no coder with the id %s that dfpeek can read", path, id);
    return nullptr;
}

static const Coder *resolve_coder(const Cli *cli, Arena *arena, Error *error) {
    const char *spec = cli->options[OPTION_CODER], *set_path = cli->options[OPTION_DESCRIPTOR_SET];
    if (!spec) {
        error_set(error, ERROR_USAGE, "decode needs --coder SPEC");
        error_advise(error, "For example: --coder 'windowed(kv(utf8,varint),interval)'");
        return nullptr;
    }
    const Descriptors *descriptors = nullptr;
    if (set_path && !(descriptors = descriptors_read_file(set_path, arena, error)))
        return nullptr;
    return cli->options[OPTION_PIPELINE]
               ? load_pipeline_coder(cli->options[OPTION_PIPELINE], spec, descriptors, arena, error)
               : coder_parse_spec(make_slice(spec), descriptors, arena, error);
}

static bool is_choice(const char *argument, const char *choice) {
    return argument && strcasecmp(argument, choice) == 0;
}

static bool check_choices(const Cli *cli, Error *error) {
    const char *form = cli->options[OPTION_INPUT], *context = cli->options[OPTION_CONTEXT];
    if (form && !is_choice(form, "raw") && !is_choice(form, "hex") && !is_choice(form, "base64"))
        return error_set(error, ERROR_USAGE, "--input must be raw, hex or base64, not '%s'", form);
    return !context || is_choice(context, "nested") || is_choice(context, "outer") ||
           error_set(error, ERROR_USAGE, "--context must be nested or outer, not '%s'", context);
}

// In the nested context, accept a windowed-value header that the coder omits, as for samples.
static bool decode_input_bytes(DecodeCommandState *state, bool nested, Error *error) {
    Slice bytes = buffer_view(&state->bytes);
    builder_reset(&state->builder);
    if (bytes.size > LIMIT_ELEMENT_BYTES)
        return error_set(error, ERROR_LIMIT, "the element is larger than the limit of %zu MiB",
                         LIMIT_ELEMENT_BYTES / MIB);
    if (nested && state->coder->kind != CODER_WINDOWED)
        return coder_read_element(state->coder, ALL_PREFIXES, bytes, &state->builder,
                                  &state->element, error);
    return coder_read_exactly(state->coder, bytes, nested, &state->builder, &state->element, error);
}

// A truncated nested string also decodes in the outer context, with its length prefix as content.
static bool is_possibly_truncated(const Value *value) {
    while (value->kind == VALUE_LIST && value->shape == SHAPE_KV)
        value = &value->items[1];
    return value->kind == VALUE_BYTES ||
           (value->kind == VALUE_STRING &&
            (!utf8_is_text(value_get_chars(value)) || (value->count && is_space(value->chars[0]))));
}

static bool try_outer_context(DecodeCommandState *state, Error *error) {
    Error outer = {};
    if (!decode_input_bytes(state, false, &outer)) {
        if (outer.kind == ERROR_LIMIT)
            *error = outer;
        return false;
    }
    if (is_possibly_truncated(&state->element.value))
        return error_advise(error,
                            "If the last value has no length before it, add --context outer.");
    cli_print_message("read in the outer context, where the last value has no length before it");
    return true;
}

// The input can be valid as hex, base64 and raw bytes. Errors refer to the first valid encoding.
static bool decode_input_text(const Cli *cli, DecodeCommandState *state, Slice text, Error *error) {
    const char *requested = cli->options[OPTION_INPUT], *context = cli->options[OPTION_CONTEXT];
    bool nested = !is_choice(context, "outer");
    const char *first_encoding = nullptr;
    for (InputEncoding form = 0; form < INPUT_ENCODING_COUNT; form++) {
        const char *name = input_encoding_get_name(form);
        if ((requested && !is_choice(requested, name)) ||
            !input_encoding_decode(text, form, &state->bytes))
            continue;
        if (first_encoding && decode_input_bytes(state, nested, nullptr)) {
            cli_print_message("read as %s, since as %s it does not fit the coder", name,
                              first_encoding);
            return true;
        }
        if (first_encoding)
            continue;
        first_encoding = name;
        if (decode_input_bytes(state, nested, error) ||
            (!context && try_outer_context(state, error)))
            return true;
    }
    if (!first_encoding)
        return error_set(error, ERROR_CORRUPT, "the input is not %s", requested);
    if (text.size == 0)
        return error_set(error, ERROR_CORRUPT, "the input is empty");
    return error_locate(error, "the input, read as %s, does not fit the coder", first_encoding);
}

static ExitCode print_element(const Cli *cli, DecodeCommandState *state) {
    const Element *element = &state->element;
    builder_reset(&state->builder);
    Value value =
        element->has_header ? make_windowed_value(&state->builder, element) : element->value;
    CLEANUP(buffer_free) Buffer json = {};
    if (cli->format == FORMAT_JSONL)
        json_write(&json, &value);
    else
        json_write_indented(&json, &value, 0);
    buffer_push(&json, '\n');
    return cli_write_output(buffer_view(&json));
}

static ExitCode run_decode(Cli *cli) {
    const char *path = cli->operand_count ? cli->operands[0] : "-";
    DecodeCommandState state = {.builder.arena = &state.arena};
    Error error;
    Slice text;
    if (check_choices(cli, &error))
        state.coder = resolve_coder(cli, &state.arena, &error);
    if (state.coder && strcmp(path, "-") == 0 && isatty(STDIN_FILENO))
        cli_print_message("paste hex or base64, then press Enter and Ctrl-D");
    bool read = state.coder && read_file(path, &state.arena, &text, &error) &&
                decode_input_text(cli, &state, text, &error);
    ExitCode code = read ? print_element(cli, &state) : cli_report_error(&error);
    buffer_free(&state.bytes);
    builder_free(&state.builder);
    arena_free(&state.arena);
    return code;
}

const Command decode_command = {
    .name = "decode",
    .operands = "--coder SPEC [FILE]",
    .summary = "Turn coder bytes (raw, hex or base64) into a value",
    .example = "echo 0354484501 | dfpeek decode --coder 'kv(utf8,varint)'",
    .max_operands = 1,
    .options =
        OPTION(CODER) | OPTION(DESCRIPTOR_SET) | OPTION(PIPELINE) | OPTION(INPUT) | OPTION(CONTEXT),
    .formats = FORMAT_BIT(TABLE) | FORMAT_BIT(JSON) | FORMAT_BIT(JSONL),
    .run = run_decode,
};
