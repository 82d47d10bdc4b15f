// The Python reproducer: a unittest module, which pytest runs too.
#include "export/repro/python.h"

#define BODY_INDENT 8

// The docstring comes first, because a comment in the first two lines could set the encoding.
static const char template[] = {
#embed "templates/repro_test.py"
};
static const TemplateFeature template_features[] = {
    FEATURE(PYTHON_DATETIME),  FEATURE(PYTHON_PATHLIB),
    FEATURE(PYTHON_CLASSES),   FEATURE(PYTHON_INSTANCE),
    FEATURE(PYTHON_NAMESPACE), FEATURE(PYTHON_DECIMAL),
    FEATURE(PYTHON_UUID),      FEATURE(PYTHON_ZONES),
    FEATURE(PYTHON_NUMPY),     FEATURE(PYTHON_PANDAS),
    FEATURE(PYTHON_PUBSUB),    FEATURE(PYTHON_PANE),
    FEATURE(FEATURE_WINDOWS),  FEATURE(FEATURE_TEXT),
    FEATURE(PYTHON_MEMBER),    {}};

static void append_transforms(Buffer *out, const Reproducer *reproducer) {
    for (size_t i = 0; i < reproducer->steps.entries.count; i++) {
        buffer_repeat(out, ' ', BODY_INDENT);
        buffer_append(
            out,
            python_make_string(reproducer->arena, reproducer->steps.entries.items[i].key)->open);
        buffer_append(out, S(": None,\n"));
    }
}

// A name that contains Test cannot collide with the template's names.
static void append_class_name(Buffer *out, Slice file_name) {
    CLEANUP(buffer_free) Buffer words = {};
    append_words(&words, file_name, CAMEL_CASE);
    if (words.size == 0 || is_digit(words.data[0]))
        buffer_append(out, S("Repro"));
    buffer_append(out, buffer_view(&words));
    if (!slice_contains(buffer_view(&words), S("Test")))
        buffer_append(out, S("Test"));
}

static void append_test(Buffer *out, const ReproTest *test, HashMap *names, Arena *arena) {
    buffer_append(out, S("    def "));
    append_test_name(out, &python_language, test, names);
    buffer_append(out, S("(self):\n"));
    append_test_comment(out, &python_language, test);
    Code *call =
        code_add(code_new_call(arena, "replay", code_new_atom(arena, S("self"))),
                 code_new_call(arena, "transform_for", python_make_string(arena, test->step)));
    add_inputs(call, &python_language, test, arena);
    buffer_repeat(out, ' ', BODY_INDENT);
    code_write(out, call, &python_language.style, BODY_INDENT);
    buffer_append(out, S("\n\n"));
}

static bool write_file(Buffer *out, const Reproducer *reproducer, Error *) {
    TemplateReader reader = {{template, sizeof template}, template_features};
    template_append_next(out, &reader, reproducer->features);
    append_job_comment(out, &python_language, reproducer);
    template_append_next(out, &reader, reproducer->features);
    append_transforms(out, reproducer);
    template_append_next(out, &reader, reproducer->features);
    buffer_append(out, S("class "));
    append_class_name(out, reproducer->name);
    buffer_append(out, S("(unittest.TestCase):\n"));
    HashMap names = {};
    for (size_t i = 0; i < reproducer->tests.count; i++)
        append_test(out, reproducer->tests.items[i], &names, reproducer->arena);
    map_free(&names);
    template_append_next(out, &reader, reproducer->features);
    return true;
}

const ReproLanguage python_language = {
    .name = "Python",
    .extension = ".py",
    .style = {.columns = 88, .closes_on_own_line = true},
    .input_indent = BODY_INDENT + 4,
    .comment = "#",
    .body_comment = "        #",
    .name_case = SNAKE_CASE,
    .element = python_make_element,
    .write_file = write_file,
};
