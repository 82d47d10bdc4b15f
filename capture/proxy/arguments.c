#include "capture/proxy/arguments.h"

#include "base/buffer.h"
#include "capture/proxy/executable.h"

#include <assert.h>

typedef enum {
    LAUNCHER_UNKNOWN,
    LAUNCHER_JAVA,
    LAUNCHER_MAVEN,
    LAUNCHER_GRADLE,
    LAUNCHER_GO_RUN,
    LAUNCHER_GO_BINARY,
} LauncherKind;

typedef struct {
    LauncherKind kind;
    size_t option_index; // no argument before this one belongs to the pipeline
} Launcher;

// The options that dfpeek replaces.
static const char JAVA_OPTIONS[] =
    "runner jobEndpoint defaultEnvironmentType defaultEnvironmentConfig";
static const char GO_OPTIONS[] = "runner endpoint environment_type environment_config";
// Those of `go help build` and `go help run` that may take the next argument as their value.
static const char GO_VALUE_FLAGS[] =
    "C p asmflags buildmode compiler covermode coverpkg exec gccgoflags gcflags installsuffix "
    "ldflags mod modfile overlay pgo pkgdir tags toolexec";

static Slice get_base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return make_slice(slash ? slash + 1 : path);
}

// Removes one or two dashes. Returns false if `argument` is not an option.
static bool strip_dashes(Slice *argument) {
    return slice_strip_prefix(argument, S("--")) || slice_strip_prefix(argument, S("-"));
}

static size_t skip_go_flags(char *const *command, size_t count, size_t index) {
    for (Slice flag; index < count && (flag = make_slice(command[index]), strip_dashes(&flag));)
        index += slice_is_among(flag, GO_VALUE_FLAGS) ? 2 : 1;
    return index;
}

static Launcher detect_go_run(char *const *command, size_t count, size_t index) {
    index = skip_go_flags(command, count, index);
    if (index >= count || strcmp(command[index], "run") != 0)
        return (Launcher){};
    // The program is one package, or a list of files.
    size_t program_index = index = skip_go_flags(command, count, index + 1);
    while (index < count && slice_ends_with(make_slice(command[index]), S(".go")))
        index++;
    return program_index < count ? (Launcher){LAUNCHER_GO_RUN, MAX_OF(index, program_index + 1)}
                                 : (Launcher){};
}

// A Go binary's build information lists its modules.
static bool is_go_pipeline(const char *name) {
    AUTO_FREE char *path = find_executable(name);
    return path && file_contains(path, S("\ndep\tgithub.com/apache/beam/sdks/"));
}

static Launcher detect_launcher(char *const *command, size_t count) {
    size_t index = 0;
    if (count && slice_equal(get_base_name(command[0]), S("env")))
        for (index = 1; index < count && strchr(command[index], '=');)
            index++;
    if (index == count)
        return (Launcher){};
    Slice program = get_base_name(command[index]);
    if (slice_equal(program, S("java")))
        return (Launcher){LAUNCHER_JAVA, index + 1};
    if (slice_is_among(program, "mvn mvnw"))
        return (Launcher){LAUNCHER_MAVEN, index + 1};
    if (slice_is_among(program, "gradle gradlew"))
        return (Launcher){LAUNCHER_GRADLE, index + 1};
    if (slice_equal(program, S("go")))
        return detect_go_run(command, count, index + 1);
    return is_go_pipeline(command[index]) ? (Launcher){LAUNCHER_GO_BINARY, index + 1}
                                          : (Launcher){};
}

static bool is_go_launcher(LauncherKind kind) {
    return kind == LAUNCHER_GO_RUN || kind == LAUNCHER_GO_BINARY;
}

Sdk detect_command_sdk(char *const *command) {
    size_t count = 0;
    while (command[count])
        count++;
    LauncherKind kind = detect_launcher(command, count).kind;
    if (kind == LAUNCHER_UNKNOWN)
        return SDK_UNKNOWN;
    return is_go_launcher(kind) ? SDK_GO : SDK_JAVA;
}

static void insert_string(OwnedStrings *strings, size_t index, char *text) {
    VEC_PUSH(*strings, text);
    memmove(&strings->items[index + 1], &strings->items[index],
            (strings->count - 1 - index) * sizeof *strings->items);
    strings->items[index] = text;
}

static void remove_string(OwnedStrings *strings, size_t index) {
    free(strings->items[index]);
    strings->count--;
    memmove(&strings->items[index], &strings->items[index + 1],
            (strings->count - index) * sizeof *strings->items);
}

// Returns whether the options named a runner.
static bool remove_options(OwnedStrings *options, size_t index, bool is_go) {
    bool has_runner = false;
    while (index < options->count) {
        const char *text = options->items[index];
        Slice option = make_slice(text + strspn(text, "\"'")), name = {};
        bool has_separate_value = is_go && !slice_contains(option, S("="));
        if (!strip_dashes(&option) || !slice_split(&option, '=', &name) ||
            !slice_is_among(name, is_go ? GO_OPTIONS : JAVA_OPTIONS)) {
            index++;
            continue;
        }
        has_runner |= slice_equal(name, S("runner"));
        remove_string(options, index);
        if (has_separate_value && index < options->count)
            remove_string(options, index);
    }
    return has_runner;
}

// Go's flag package stops at the first operand, so the options go first.
static void redirect_go_options(OwnedStrings *options, size_t index, const char *endpoint) {
    bool has_runner = remove_options(options, index, true);
    insert_string(options, index, must_strdup("--environment_type=LOOPBACK"));
    insert_string(options, index, must_format("--endpoint=%s", endpoint));
    // The default runner obeys --endpoint, and a program without beamx has no --runner.
    if (has_runner)
        insert_string(options, index, must_strdup("--runner=universal"));
}

// Java refuses a repeated option, except for a list such as --experiments.
static void redirect_java_options(OwnedStrings *options, size_t index, const char *endpoint) {
    remove_options(options, index, false);
    VEC_PUSH(*options, must_strdup("--runner=PortableRunner"));
    VEC_PUSH(*options, must_format("--jobEndpoint=%s", endpoint));
    VEC_PUSH(*options, must_strdup("--defaultEnvironmentType=LOOPBACK"));
    VEC_PUSH(*options, must_strdup("--experiments=enable_data_sampling"));
}

// Splits at unquoted white space, and keeps the quotes.
static OwnedStrings split_words(Slice text) {
    OwnedStrings words = {};
    for (text = slice_trim(text); text.size; text = slice_trim(text)) {
        size_t size = 0;
        for (char quote = 0; size < text.size && (quote || !is_space(text.data[size])); size++) {
            char c = text.data[size];
            if (c == quote)
                quote = 0;
            else if (!quote && (c == '"' || c == '\''))
                quote = c;
        }
        VEC_PUSH(words, slice_strdup(slice_limit(text, size)));
        text = slice_skip(text, size);
    }
    return words;
}

// Maven and Gradle take all of the pipeline's options in one argument.
static void redirect_build_tool(OwnedStrings *arguments, Launcher launcher, const char *endpoint) {
    static const char *const prefixes[] = {"-Dexec.args=", "exec.args=", "--args="};
    const char *prefix = nullptr;
    size_t index = arguments->count;
    // The last occurrence takes effect.
    while (!prefix && index-- > launcher.option_index) {
        if (strcmp(arguments->items[index - 1], "--args") == 0)
            prefix = "";
        for (size_t i = 0; i < COUNT_OF(prefixes) && !prefix; i++)
            if (slice_starts_with(make_slice(arguments->items[index]), make_slice(prefixes[i])))
                prefix = prefixes[i];
    }
    if (!prefix) {
        prefix = launcher.kind == LAUNCHER_MAVEN ? "-Dexec.args=" : "--args=";
        index = arguments->count;
        VEC_PUSH(*arguments, must_strdup(prefix));
    }
    OwnedStrings options = split_words(make_slice(arguments->items[index] + strlen(prefix)));
    redirect_java_options(&options, 0, endpoint);
    CLEANUP(buffer_free) Buffer joined = {};
    for (size_t i = 0; i < options.count; i++) {
        buffer_format(&joined, "%s%s", i ? " " : prefix, options.items[i]);
        free(options.items[i]);
    }
    VEC_FREE(options);
    free(arguments->items[index]);
    arguments->items[index] = slice_strdup(buffer_view(&joined));
}

void redirect_command(OwnedStrings *arguments, const char *endpoint) {
    Launcher launcher = detect_launcher(arguments->items, arguments->count);
    assert(launcher.kind != LAUNCHER_UNKNOWN);
    if (is_go_launcher(launcher.kind))
        redirect_go_options(arguments, launcher.option_index, endpoint);
    else if (launcher.kind == LAUNCHER_JAVA)
        redirect_java_options(arguments, launcher.option_index, endpoint);
    else
        redirect_build_tool(arguments, launcher, endpoint);
}
