// Runs a fuzz target on its seeds and regression inputs, with any compiler. The target's name is
// what follows "replay_" in the program's own.
#include "base/file.h"
#include "tests/fuzz/fuzz.h"

#include <glob.h>
#include <stdio.h>

static bool replay_file(const char *path) {
    Buffer input = {};
    Error error;
    if (!file_read(path, &input, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return false;
    }
    // No slack after the input, so that the address sanitizer sees a read past its end.
    input.data = must_realloc(input.data, input.size);
    LLVMFuzzerTestOneInput((const uint8_t *)input.data, input.size);
    buffer_free(&input);
    return true;
}

int main(int, char **arguments) {
    Slice program = make_slice(arguments[0]), prefix = S("replay_");
    Slice name = slice_skip(program, slice_find_last(program, prefix) + prefix.size);
    char *pattern = must_format("tests/fuzz/*/%.*s/*", SLICE_ARG(name));
    glob_t inputs = {};
    bool has_passed = glob(pattern, 0, nullptr, &inputs) == 0;
    if (!has_passed)
        fprintf(stderr, "no input matches %s\n", pattern);
    for (size_t i = 0; has_passed && i < inputs.gl_pathc; i++)
        has_passed = replay_file(inputs.gl_pathv[i]);
    printf("Replayed %zu inputs\n", inputs.gl_pathc);
    globfree(&inputs);
    free(pattern);
    return has_passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
