// Classifies each frame as user, library, runtime or Beam code.
#include "decode/traces/languages.h"

#define STARTS_WITH_ANY(text, prefixes) starts_with_any(text, prefixes, COUNT_OF(prefixes))

static const char *const jvm_beam[] = {"org.apache.beam.", "com.spotify.scio.",
                                       "com.google.cloud.dataflow."};
// Pipelines that live in the packages of Beam and of Google's libraries.
static const char *const jvm_pipelines[] = {"org.apache.beam.examples.",
                                            "com.google.cloud.teleport."};
static const char *const jvm_runtime[] = {"java.",    "javax.",       "jakarta.",   "jdk.",
                                          "sun.",     "com.sun.",     "scala.",     "kotlin.",
                                          "kotlinx.", "groovy.",      "clojure.",   "org.w3c.",
                                          "org.xml.", "org.openjdk.", "_COROUTINE."};
static const char *const jvm_libraries[] = {"akka.",
                                            "autovalue.",
                                            "avro.shaded.",
                                            "cats.",
                                            "ch.qos.",
                                            "co.elastic.",
                                            "com.amazonaws.",
                                            "com.azure.",
                                            "com.clickhouse.",
                                            "com.ctc.wstx.",
                                            "com.datastax.",
                                            "com.esotericsoftware.",
                                            "com.fasterxml.",
                                            "com.github.benmanes.",
                                            "com.github.luben.",
                                            "com.google.",
                                            "com.ibm.",
                                            "com.jayway.",
                                            "com.jcraft.",
                                            "com.maxmind.",
                                            "com.microsoft.",
                                            "com.mongodb.",
                                            "com.mysql.",
                                            "com.networknt.",
                                            "com.opencsv.",
                                            "com.oracle.",
                                            "com.rabbitmq.",
                                            "com.solacesystems.",
                                            "com.squareup.",
                                            "com.thoughtworks.",
                                            "com.twitter.",
                                            "com.typesafe.",
                                            "com.univocity.",
                                            "com.zaxxer.",
                                            "dev.failsafe.",
                                            "feign.",
                                            "io.circe.",
                                            "io.confluent.",
                                            "io.debezium.",
                                            "io.delta.",
                                            "io.github.resilience4j.",
                                            "io.grpc.",
                                            "io.ktor.",
                                            "io.lettuce.",
                                            "io.micrometer.",
                                            "io.netty.",
                                            "io.opencensus.",
                                            "io.opentelemetry.",
                                            "io.perfmark.",
                                            "io.reactivex.",
                                            "io.vavr.",
                                            "io.vertx.",
                                            "lombok.",
                                            "magnolia",
                                            "magnolify.",
                                            "net.bytebuddy.",
                                            "net.jodah.",
                                            "net.jpountz.",
                                            "net.minidev.",
                                            "net.sf.",
                                            "net.snowflake.",
                                            "okhttp3.",
                                            "okio.",
                                            "oracle.",
                                            "org.antlr.",
                                            "org.apache.",
                                            "org.bouncycastle.",
                                            "org.bson.",
                                            "org.checkerframework.",
                                            "org.codehaus.",
                                            "org.conscrypt.",
                                            "org.eclipse.",
                                            "org.elasticsearch.",
                                            "org.everit.",
                                            "org.glassfish.",
                                            "org.graalvm.",
                                            "org.h2.",
                                            "org.hamcrest.",
                                            "org.hibernate.",
                                            "org.jboss.",
                                            "org.jetbrains.",
                                            "org.joda.",
                                            "org.jooq.",
                                            "org.json.",
                                            "org.json4s.",
                                            "org.jsoup.",
                                            "org.junit.",
                                            "org.locationtech.",
                                            "org.mariadb.",
                                            "org.mozilla.",
                                            "org.neo4j.",
                                            "org.objenesis.",
                                            "org.opensearch.",
                                            "org.postgresql.",
                                            "org.python.",
                                            "org.slf4j.",
                                            "org.springframework.",
                                            "org.sqlite.",
                                            "org.tensorflow.",
                                            "org.threeten.",
                                            "org.typelevel.",
                                            "org.xerial.",
                                            "org.yaml.",
                                            "play.api.",
                                            "reactor.",
                                            "redis.clients.",
                                            "retrofit2.",
                                            "scalapb.",
                                            "shaded.",
                                            "shapeless.",
                                            "software.amazon.",
                                            "spray.json.",
                                            "tools.jackson.",
                                            "zio."};
static const char *const go_runtime[] = {
    "archive",  "bufio",   "bytes",   "cmp",      "compress", "container", "context", "crypto",
    "database", "debug",   "embed",   "encoding", "errors",   "expvar",    "flag",    "fmt",
    "go",       "hash",    "html",    "image",    "index",    "internal",  "io",      "iter",
    "log",      "maps",    "math",    "mime",     "net",      "os",        "panic",   "path",
    "plugin",   "reflect", "regexp",  "runtime",  "slices",   "sort",      "strconv", "strings",
    "structs",  "sync",    "syscall", "testing",  "text",     "time",      "unicode", "unique",
    "unsafe",   "uuid",    "weak"};

Sdk get_frame_language(const StackFrame *frame) {
    static const struct {
        const char *extension;
        Sdk language;
    } extensions[] = {{"py", SDK_PYTHON},   {"pyx", SDK_PYTHON}, {"go", SDK_GO},
                      {"java", SDK_JAVA},   {"scala", SDK_JAVA}, {"kt", SDK_JAVA},
                      {"groovy", SDK_JAVA}, {"clj", SDK_JAVA}};
    Slice extension = get_short_type_name(frame->file);
    for (size_t i = 0; i < COUNT_OF(extensions) && extension.size < frame->file.size; i++)
        if (slice_equal(extension, make_slice(extensions[i].extension)))
            return extensions[i].language;
    return SDK_UNKNOWN;
}

static bool is_generated_by_beam(Slice name) {
    static const char *const markers[] = {"$DoFnInvoker", "$OnTimerInvoker", "$auxiliary$",
                                          "$SchemaCodeGen"};
    name = slice_skip(name, slice_find(name, S("$")));
    return name.size && contains_any(name, markers, COUNT_OF(markers));
}

FrameOwner classify_jvm_name(Slice name) {
    if (is_generated_by_beam(name))
        return FRAME_BEAM;
    if (STARTS_WITH_ANY(name, jvm_pipelines))
        return FRAME_USER;
    if (STARTS_WITH_ANY(name, jvm_beam))
        return FRAME_BEAM;
    if (STARTS_WITH_ANY(name, jvm_runtime))
        return FRAME_RUNTIME;
    bool is_library = STARTS_WITH_ANY(name, jvm_libraries) || slice_contains(name, S(".shaded.")) ||
                      slice_contains(name, S(".repackaged."));
    return is_library ? FRAME_LIBRARY : FRAME_USER;
}

// The path below site-packages; absent for a file that is not installed.
static Slice get_installed_path(Slice file) {
    size_t at = slice_find(file, S("site-packages"));
    if (at == SLICE_NOT_FOUND)
        at = slice_find(file, S("dist-packages"));
    return at == SLICE_NOT_FOUND ? (Slice){} : slice_skip(file, at + strlen("site-packages/"));
}

static bool has_directory(Slice file, Slice name) {
    size_t at = slice_find(file, name), end = at + name.size;
    return at != SLICE_NOT_FOUND && end < file.size && is_one_of(file.data[end], "/\\") &&
           (at == 0 || is_one_of(file.data[at - 1], "/\\"));
}

static bool is_in_python_library(Slice file) {
    static const char *const directories[] = {"/lib/python3", "/lib/python2", "/lib64/python3",
                                              "\\Lib\\"};
    return contains_any(file, directories, COUNT_OF(directories));
}

static FrameOwner classify_python_frame(const StackFrame *frame) {
    Slice file = frame->file;
    if (has_directory(file, S("apache_beam")) || has_directory(file, S("dataflow_worker")))
        return FRAME_BEAM;
    if (get_installed_path(file).data)
        return FRAME_LIBRARY;
    if (slice_starts_with(file, S("<")))
        return slice_starts_with(file, S("<ipython")) || slice_equal(file, S("<stdin>"))
                   ? FRAME_USER
                   : FRAME_RUNTIME;
    if (is_in_python_library(file))
        return FRAME_RUNTIME;
    // Compiled extensions report their build paths, and qualify their function names.
    Slice function = frame->function;
    bool is_compiled =
        slice_ends_with(file, S(".pyx")) || slice_ends_with(file, S(".pxi")) ||
        slice_ends_with(file, S(".pxd")) || slice_ends_with(file, S(".c")) ||
        slice_equal(file, S("stringsource")) ||
        (slice_strip_prefix(&function, slice_limit(file, slice_find(file, S("/")))) &&
         !slice_starts_with(file, S("/")) && slice_starts_with(function, S(".")));
    return is_compiled ? FRAME_LIBRARY : FRAME_USER;
}

static FrameOwner classify_go_frame(const StackFrame *frame) {
    Slice name = frame->function, file = frame->file;
    if (slice_contains(name, S("github.com/apache/beam/")) || slice_ends_with(file, S(".shims.go")))
        return slice_contains(name, S("/go/examples/")) ? FRAME_USER : FRAME_BEAM;
    if (slice_starts_with(file, S("/usr/local/go/src/")) ||
        slice_starts_with(file, S("/usr/lib/go")))
        return FRAME_RUNTIME;
    Slice top = slice_limit(name, slice_find(name, S("/")));
    if (top.size == name.size)
        top = slice_limit(name, slice_find(name, S(".")));
    for (size_t i = 0; i < COUNT_OF(go_runtime); i++)
        if (slice_equal(top, make_slice(go_runtime[i])))
            return FRAME_RUNTIME;
    return slice_contains(file, S("@v")) || has_directory(file, S("vendor")) ? FRAME_LIBRARY
                                                                             : FRAME_USER;
}

// A module's name matches its path: shop.orders is shop/orders.py.
static bool starts_with_package(Slice path, Slice package) {
    if (!package.size || path.size < package.size)
        return false;
    for (size_t i = 0; i < package.size; i++)
        if (path.data[i] != package.data[i] && !(path.data[i] == '/' && package.data[i] == '.'))
            return false;
    return path.size == package.size || !is_word_char(path.data[package.size]) ||
           !is_word_char(package.data[package.size - 1]);
}

static bool matches_user_prefix(const StackFrame *frame, Slice prefix) {
    return starts_with_package(frame->file, prefix) ||
           starts_with_package(get_installed_path(frame->file), prefix) ||
           (frame->line && starts_with_package(frame->function, prefix) &&
            slice_contains(frame->function, S(".")));
}

static FrameOwner classify_frame(const StackFrame *frame, Sdk language, const UserCode *user_code) {
    if (frame->owner == FRAME_HINT)
        return FRAME_HINT;
    for (size_t i = 0; user_code && i < user_code->count; i++)
        if (matches_user_prefix(frame, user_code->prefixes[i]))
            return FRAME_USER;
    return language == SDK_PYTHON ? classify_python_frame(frame)
           : language == SDK_GO   ? classify_go_frame(frame)
                                  : classify_jvm_name(frame->function);
}

static const StackFrame *find_innermost_frame(const Trace *trace, FrameOwner owner) {
    for (size_t i = 0; i < trace->chain_count; i++)
        for (size_t at = 0; at < trace->chain[i].frame_count; at++) {
            const StackFrame *frame = &trace->chain[i].frames[at];
            if (frame->owner == owner && frame->file.size && frame->line > 0)
                return frame;
        }
    return nullptr;
}

static Slice get_installed_package(const StackFrame *frame) {
    Slice path = get_installed_path(frame->file);
    return slice_limit(path, slice_find(path, S("/")));
}

// The installed package that Beam called as a step's code, or that the user's innermost frame
// called. Absent if there is none, or it is a known dependency.
static Slice find_own_package(const Trace *trace) {
    for (size_t i = 0; i < trace->chain_count; i++)
        for (size_t at = 0; at + 1 < trace->chain[i].frame_count; at++) {
            const StackFrame *frame = &trace->chain[i].frames[at], *caller = frame + 1;
            Slice package = get_installed_package(frame);
            bool is_entry_point =
                trace->user_frame
                    ? caller == trace->user_frame && !get_installed_package(caller).size
                    : slice_ends_with(caller->file, S("apache_beam/runners/common.py")) ||
                          slice_ends_with(caller->file, S("apache_beam/transforms/core.py"));
            if (is_entry_point && frame->owner == FRAME_LIBRARY && package.size &&
                !is_known_python_package(package))
                return package;
        }
    return (Slice){};
}

#define TEMPLATE_SCRIPT "/template/main.py"

// Google's YAML template starts in a script that passes its arguments to Beam's YAML runner. A
// user's Flex template may have the same path.
static bool is_yaml_template(const Trace *trace) {
    for (size_t i = 0; i < trace->chain_count; i++)
        for (size_t at = 1; at < trace->chain[i].frame_count; at++) {
            const StackFrame *frame = &trace->chain[i].frames[at];
            Slice callee = frame[-1].file;
            if (slice_equal(frame->file, S(TEMPLATE_SCRIPT)) &&
                slice_contains(callee, S("apache_beam/yaml/")) &&
                (slice_starts_with(frame->source, S("main.run(")) ||
                 slice_ends_with(callee, S("/main.py")) ||
                 slice_ends_with(callee, S("/cache_provider_artifacts.py"))))
                return true;
        }
    return false;
}

// Assigns `owner` to the frames whose installed package or file is `name`.
static void reassign_frames(Trace *trace, Slice name, FrameOwner owner) {
    for (size_t i = 0; name.size && i < trace->chain_count; i++)
        for (size_t at = 0; at < trace->chain[i].frame_count; at++) {
            StackFrame *frame = &trace->chain[i].frames[at];
            if (slice_equal(frame->file, name) || slice_equal(get_installed_package(frame), name))
                frame->owner = owner;
        }
    trace->user_frame = find_innermost_frame(trace, FRAME_USER);
}

static void classify_exception_frames(Exception *exception, const UserCode *user_code) {
    Sdk language = exception->language;
    for (size_t at = 0; at < exception->frame_count; at++)
        exception->frames[at].owner = classify_frame(&exception->frames[at], language, user_code);
}

static void classify_all_frames(Trace *trace, const UserCode *user_code) {
    for (size_t i = 0; i < trace->chain_count; i++)
        classify_exception_frames(&trace->chain[i], user_code);
    for (size_t i = 0; i < trace->related_count; i++)
        classify_exception_frames(&trace->related[i].exception, user_code);
    trace->user_frame = find_innermost_frame(trace, FRAME_USER);
}

void classify_frames(Trace *trace, const UserCode *user_code) {
    classify_all_frames(trace, user_code);
    if (is_yaml_template(trace))
        reassign_frames(trace, S(TEMPLATE_SCRIPT), FRAME_BEAM);
    if (user_code && user_code->is_installed)
        reassign_frames(trace, find_own_package(trace), FRAME_USER);
    trace->culprit_frame = trace->user_frame ? trace->user_frame : find_culprit_frame(trace);
}
