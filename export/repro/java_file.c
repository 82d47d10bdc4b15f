// The Java reproducer: a JUnit 4 class in the syntax of Java 8.
#include "export/repro/java.h"

#define BODY_INDENT 4
// The weight that the class's constant pool can hold, at up to three constants per expression.
#define MAX_CLASS_WEIGHT 10000

static const char template[] = {
#embed "templates/ReproTest.java"
};
static const TemplateFeature template_features[] = {
    FEATURE(JAVA_TABLE_ROW), FEATURE(JAVA_DECIMAL),    FEATURE(JAVA_BIG_INTEGER),
    FEATURE(JAVA_AVRO),      FEATURE(JAVA_UTF8),       FEATURE(JAVA_BASE64),
    FEATURE(JAVA_BITS),      FEATURE(JAVA_PUBSUB),     FEATURE(JAVA_ROW),
    FEATURE(JAVA_KAFKA),     FEATURE(FEATURE_WINDOWS), FEATURE(FEATURE_TEXT),
    FEATURE(JAVA_LIST),      FEATURE(JAVA_SET),        FEATURE(JAVA_KV),
    FEATURE(JAVA_PAIRS),     FEATURE(JAVA_OBJECT),     FEATURE(JAVA_CONSTANT),
    FEATURE(JAVA_CONCAT),    FEATURE(JAVA_JOINED),     {}};

static const char keywords[] =
    "_ abstract assert boolean break byte case catch char class const continue default do double "
    "else enum extends false final finally float for goto if implements import instanceof int "
    "interface java long native new null org package permits private protected public record "
    "return sealed short static strictfp super switch synchronized this throw throws transient "
    "true try var void volatile while yield";

// Whether `name` is an identifier in `text`, outside comments and strings.
static bool has_identifier(Slice text, Slice name) {
    for (Slice line; slice_read_line(&text, &line);) {
        if (slice_starts_with(slice_trim(line), S("/")))
            continue;
        bool is_quoted = false;
        for (size_t start = 0, end = 0; start < line.size; start = ++end) {
            while (end < line.size && is_word_char(line.data[end]))
                end++;
            if (!is_quoted && slice_equal(slice_skip(slice_limit(line, end), start), name))
                return true;
            is_quoted ^= end < line.size && line.data[end] == '"';
        }
    }
    return false;
}

// Whether a class called `name` would shadow one that the file uses.
static bool is_reserved_name(Slice name) {
    CLEANUP(buffer_free) Buffer fixed = {};
    TemplateReader reader = {{template, sizeof template}, template_features};
    while (reader.rest.size)
        template_append_next(&fixed, &reader, ~0U);
    return name.data[0] <= 'Z' &&
           (has_identifier(buffer_view(&fixed), name) || slice_is_among(name, "Double Float"));
}

static bool is_class_name(Slice name) {
    return is_plain_name(name, keywords) && !is_reserved_name(name);
}

static bool choose_class_name(const Reproducer *reproducer, Slice *name, Error *error) {
    *name = reproducer->name;
    if (is_class_name(*name))
        return true;
    Buffer words = {};
    append_words(&words, *name, CAMEL_CASE);
    *name = arena_move(reproducer->arena, &words);
    if (!is_class_name(*name))
        *name = S("ReproTest");
    if (!reproducer->has_extension)
        return true;
    error_set(error, ERROR_USAGE,
              "Java names a class after its file, and '%.*s' cannot be its name",
              SLICE_ARG(reproducer->name));
    return error_advise(error, "Call the file %s.java.", name->data);
}

static void append_transforms(Buffer *out, const Reproducer *reproducer, Codegen *codegen) {
    for (size_t i = 0; i < reproducer->steps.entries.count; i++) {
        buffer_append(out, S("    transforms.put("));
        code_write(out, java_make_string(codegen, reproducer->steps.entries.items[i].key),
                   &java_language.style, BODY_INDENT);
        buffer_append(out, S(", null);\n"));
    }
}

static void append_tests(Buffer *out, const Reproducer *reproducer, Codegen *codegen,
                         bool hides_test) {
    CLEANUP(map_free) HashMap names = {};
    size_t weight = 0;
    for (size_t i = 0; i < reproducer->tests.count; i++) {
        const ReproTest *test = reproducer->tests.items[i];
        buffer_format(out, "\n  @%sTest\n  public void ", hides_test ? "org.junit." : "");
        append_test_name(out, &java_language, test, &names);
        buffer_append(out, S("() throws Throwable {\n"));
        append_test_comment(out, &java_language, test);
        Code *inputs = code_new_group(codegen->arena, S(""), S(""));
        add_inputs(inputs, &java_language, test, codegen->arena);
        Code *transform =
            code_new_call(codegen->arena, "transformFor", java_make_string(codegen, test->step));
        Code *call = java_add_varargs(codegen, code_new_call(codegen->arena, "replay", transform),
                                      inputs, weight < MAX_CLASS_WEIGHT ? 4 * JAVA_MAX_WEIGHT : 0);
        weight += call->weight;
        buffer_repeat(out, ' ', BODY_INDENT);
        code_write(out, call, &java_language.style, BODY_INDENT);
        buffer_append(out, S(";\n  }\n"));
    }
}

static bool write_file(Buffer *out, const Reproducer *reproducer, Error *error) {
    Slice name;
    if (!choose_class_name(reproducer, &name, error))
        return false;
    bool hides_test = slice_equal(name, S("Test"));
    TemplateReader reader = {{template, sizeof template}, template_features};
    template_append_next(out, &reader, reproducer->features);
    append_job_comment(out, &java_language, reproducer);
    template_append_next(out, &reader, reproducer->features);
    buffer_format(out,
                  "%s\n@SuppressWarnings({\"deprecation\", \"rawtypes\", \"serial\", "
                  "\"unchecked\"})\npublic class %.*s {\n",
                  hides_test ? "" : "import org.junit.Test;\n", SLICE_ARG(name));
    Codegen codegen = {.arena = reproducer->arena, .features = reproducer->features};
    template_append_next(out, &reader, codegen.features);
    append_transforms(out, reproducer, &codegen);
    template_append_next(out, &reader, codegen.features);
    append_tests(out, reproducer, &codegen, hides_test);
    template_append_next(out, &reader, codegen.features);
    return true;
}

const ReproLanguage java_language = {
    .name = "Java",
    .extension = ".java",
    .style = {.columns = 100},
    .input_indent = BODY_INDENT + 4,
    .comment = "//",
    .body_comment = "    //",
    .name_case = CAMEL_CASE,
    .element = java_make_element,
    .write_file = write_file,
};
