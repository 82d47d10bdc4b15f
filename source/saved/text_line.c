// Removes what terminals, loggers and the programs around a client add to a line.
#include "base/hash.h"
#include "decode/container/content.h"
#include "decode/value/json.h"
#include "source/saved/text.h"

#define DATE_TIME "\\d{4}[-/]\\d\\d[-/]\\d\\d(?:T|,? )\\d\\d:\\d\\d:\\d\\d(?:[.,]\\d+)?"
#define OFFSET "(?:Z| ?[+-]\\d\\d:?\\d\\d)"
// The console puts no space between a zone's name and the text.
#define ZONE_NAME                                                                                  \
    "(?: "                                                                                         \
    "(?:UTC|GMT(?:[+-][\\d:]+)?|(?:[A-Z]|A[CEKW]|[CEW]E|NZ|SA)[SD]T|[CEGPW]ET|[CEW]AT|MSK|WIB|"    \
    "(?:SG|HK|BR|IC|AR|CL|CO|MY|NP|PH|PK|TR)T)"                                                    \
    ")"
#define TIME DATE_TIME "(?:" OFFSET "|" ZONE_NAME ")?"
#define LEVEL "(?:DEBUG|FINE|INFO|NOTICE|DEFAULT|WARN(?:ING)?|ERROR|SEVERE|CRITICAL|FATAL)"
#define END "(?: |$)"

constexpr size_t MAX_PREFIX_COUNT = 6;
constexpr size_t MAX_PREFIX_BYTES = 400;

// At each position the first kind that matches applies.
static struct {
    PrefixKind kind;
    LazyRegex regex;
} prefixes[] = {
    {PREFIX_JOB_MESSAGE,
     {.source =
          "^(?:(?:" TIME ": )?JOB_MESSAGE_[A-Z]+:" END                       // Python, Go
          "|(?:[dDIWE]|JOB_MESSAGE_[A-Z]+)? +" TIME " +\\d[\\d_-]{9,} +)"}}, // gcloud's logs list
    {PREFIX_RELAY,
     {.source = "^(?:\\[" DATE_TIME "[^]]{0,10}\\] (?:\\{[^}]*\\} )?(?i:" LEVEL ") -" END // Airflow
                "|" TIME " \\[(?:debug|info|warning|error|critical) *\\]" END     // Airflow 3
                "|(?:Job \\d+: Subtask \\S+|Subtask:)" END                        // Airflow 1
                "|" TIME " \\[(?:" LEVEL "|QUIET|LIFECYCLE)\\] \\[[\\w.]+\\]" END // Gradle
                "|\\[(?i:DEBUG|INFO|WARN(?:ING)?|ERROR)\\]" END                   // Maven, sbt
                "|Step #\\d+(?: - \"[^\"]*\")?:" END ")"}},                       // Cloud Build
    {PREFIX_LOGGER,
     {.source =
          "^(?:" LEVEL ":(?:[\\w.]+:|" END ")" // Python, java.util.logging
          "|[A-Z][a-z]{2} \\d\\d?, \\d{4} [\\d:]+.{1,3}[AP]M \\S+(?: \\S+)?$"  // its first line
          "|(?:[IWEF]\\d{4} [\\d:.]+ +\\d+|" TIME ": [IWEF]) \\S+:\\d+\\]" END // glog, absl
          "|(?:\\d\\d:[\\d:.,]+ )?\\[[^]]+\\] " LEVEL " +\\S+ - "              // SLF4J, Logback
          "|" TIME "[ |-]+(?:[\\w.]+ - )?\\[?" LEVEL "\\]?(?::? +(?:[|-] )?|$))"}},
    {PREFIX_TIME,
     {.source = "^(?:" DATE_TIME ZONE_NAME "[ \\t]?|(?:" LEVEL "[ \\t]+)?" TIME
                "(?:[ \\t](?:\\[(?:resource\\.)?labels\\.[^]]*\\] )*|$))"}},
};

bool is_terminal_text(Slice head) {
    head = slice_limit(head, 4 * KIB);
    for (size_t i = 0; i < head.size; i++) {
        unsigned char byte = (unsigned char)head.data[i];
        if (byte < ' ' && (byte < '\a' || byte > '\r') && byte != '\033')
            return false;
    }
    return true;
}

Micros find_line_time(SavedReader *reader, Slice text) {
    static LazyRegex time_regex = {.source = TIME};
    Slice last = {};
    for (Slice match; saved_find_regex(reader, &time_regex, text, &match); last = match)
        text = slice_from_range(slice_get_end(match), slice_get_end(text));
    char stamp[64];
    size_t size = 0;
    for (size_t i = 0; i < last.size && size < sizeof stamp; i++) {
        char c = last.data[i];
        if (c != ',' || i != strlen("2026-01-01"))
            stamp[size++] = (char)(c == '/' ? '-' : c == ',' ? '.' : c);
    }
    // A zone's abbreviation is ambiguous, so only UTC parses.
    Micros time;
    return parse_sample_time((Slice){stamp, size}, &time) ? time : TIME_UNKNOWN;
}

static bool parse_importance(SavedReader *reader, Slice text, Importance *importance) {
    static LazyRegex last_level = {.source =
                                       "^[dDIWEF](?= |\\d{4} )|\\d: \\K[IWEF](?= \\S+\\])|"
                                       ".*(?:\\b|JOB_MESSAGE_)\\K(?:(?i:" LEVEL
                                       ")|DETAILED|BASIC)(?![\\w.])(?![^{]*\\})(?!:$(?<=[a-z]:))"};
    static const char *const names[] = {[IMPORTANCE_DEBUG] = "debug fine",
                                        [IMPORTANCE_DETAILED] = "detailed d",
                                        [IMPORTANCE_BASIC] = "",
                                        [IMPORTANCE_WARNING] = "warn warning w",
                                        [IMPORTANCE_ERROR] = "error severe critical fatal e f"};
    Slice name;
    if (!saved_find_regex(reader, &last_level, text, &name))
        return false;
    *importance = IMPORTANCE_BASIC;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (equals_any_word(name, names[i]))
            *importance = (Importance)i;
    return true;
}

Importance find_line_importance(SavedReader *reader, Slice text) {
    Importance importance = IMPORTANCE_BASIC;
    parse_importance(reader, text, &importance);
    return importance;
}

// A web page indents with no-break spaces.
static Slice restore_indent(SavedReader *reader, Slice line) {
    Slice rest = line;
    int width = 0;
    while (slice_strip_prefix(&rest, S(" ")) || slice_strip_prefix(&rest, S("\u00a0")))
        width++;
    return (size_t)width == line.size - rest.size
               ? line
               : arena_format(&reader->arena, "%*s%.*s", width, "", SLICE_ARG(rest));
}

Slice remove_terminal_codes(SavedReader *reader, Slice line) {
    static LazyRegex escape = {.source =
                                   "\\e(?:\\[[0-?]*[ -/]*[@-~]|\\][^\\a\\e]*(?:\\a|\\e\\\\)|\\(B)"};
    while (slice_strip_suffix(&line, S("\r")))
        continue;
    // A progress bar overwrites its line.
    if (slice_contains(line, S("\r")))
        line = slice_skip(line, slice_find_last(line, S("\r")) + 1);
    if (!slice_contains(line, S("\033")))
        return restore_indent(reader, line);
    Buffer plain = {};
    for (Slice code; saved_find_regex(reader, &escape, line, &code);
         line = slice_from_range(slice_get_end(code), slice_get_end(line)))
        buffer_append(&plain, slice_from_range(line.data, code.data));
    buffer_append(&plain, line);
    return arena_move(&reader->arena, &plain);
}

// Composer's labels, and the fields that Airflow 3 prints after an event.
static Slice remove_relay_suffix(SavedReader *reader, Slice text) {
    static LazyRegex suffix = {.source = "@-@\\{.*\\}$|(?:: (?:chan|source)=\"[^\"]*\")+$|"
                                         " +(?:\\[[\\w.]+\\] +|source=[\\w.]+ +)?loc=[\\w.]+:\\d+$|"
                                         " source=(?:task|airflow)[\\w.]*$"};
    Slice match;
    return saved_find_regex(reader, &suffix, text, &match) ? slice_from_range(text.data, match.data)
                                                           : text;
}

static bool consume_prefix(SavedReader *reader, SavedTextLine *line) {
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        Slice prefix;
        PrefixKind kind = prefixes[i].kind;
        // What follows a logger's prefix is its message, unless that is a job message.
        if ((line->prefix >= PREFIX_LOGGER && kind <= line->prefix) ||
            !saved_find_regex(reader, &prefixes[i].regex, slice_limit(line->text, MAX_PREFIX_BYTES),
                              &prefix))
            continue;
        Slice text = slice_skip(line->text, prefix.size);
        Micros time = find_line_time(reader, prefix);
        line->text = kind == PREFIX_RELAY ? remove_relay_suffix(reader, text) : text;
        line->time = time == TIME_UNKNOWN ? line->time : time;
        line->has_importance |= parse_importance(reader, prefix, &line->importance);
        // Gradle and Airflow 3 log every line of standard error as an error.
        if (slice_contains(prefix, S("system.err")) || slice_contains(prefix, S("stderr")) ||
            slice_contains(slice_skip(text, line->text.size), S("stderr")))
            line->importance = IMPORTANCE_BASIC;
        if (kind == PREFIX_RELAY || line->prefix == PREFIX_RELAY)
            line->channel = hash_without_digits(prefix, line->channel);
        line->prefix = MAX_OF(line->prefix, kind);
        return true;
    }
    return false;
}

uint64_t hash_without_digits(Slice text, uint64_t seed) {
    for (size_t start = 0, end = 0; end <= text.size; end++) {
        if (end < text.size && !is_digit(text.data[end]))
            continue;
        if (end > start)
            seed = hash_bytes((Slice){text.data + start, end - start}, seed);
        start = end + 1;
    }
    return seed;
}

static Slice unquote_value(SavedReader *reader, Slice text) {
    Slice rest = text;
    Value value;
    return slice_starts_with(text, S("\"")) &&
                   json_consume(&rest, JSON_PLAIN, &reader->builder, &value)
               ? value_get_chars(&value)
               : text;
}

// Go's slog prints a record on one line: time=… level=ERROR msg="…" error="…"
static void unwrap_slog_record(SavedReader *reader, SavedTextLine *line) {
    static LazyRegex opening = {.source = "^time=\\S+ level=\\S+ (?:source=\\S+ )?msg=",
                                .needle = "msg="};
    static LazyRegex error_value = {.source = " err(?:or)?=\\K\".*"};
    Slice prefix, error;
    if (!saved_find_regex(reader, &opening, line->text, &prefix))
        return;
    Slice fields = slice_skip(line->text, prefix.size), message = unquote_value(reader, fields);
    if (saved_find_regex(reader, &error_value, fields, &error)) {
        error = unquote_value(reader, error);
        message = arena_format(&reader->arena, "%.*s: %.*s", SLICE_ARG(message), SLICE_ARG(error));
    }
    line->text = message;
    line->prefix = PREFIX_LOGGER;
    line->time = find_line_time(reader, prefix);
    line->has_importance = parse_importance(reader, prefix, &line->importance);
    consume_prefix(reader, line);
}

SavedTextLine parse_text_line(SavedReader *reader, Slice text) {
    static LazyRegex relayed_job_message = {.source = "^" TIME ": "};
    SavedTextLine line = {remove_terminal_codes(reader, text), .time = TIME_UNKNOWN,
                          .importance = IMPORTANCE_BASIC};
    bool is_frame =
        slice_starts_with(line.text, S("\t")) || slice_starts_with(line.text, S("  File"));
    for (size_t i = 0; !is_frame && i < MAX_PREFIX_COUNT && consume_prefix(reader, &line); i++)
        continue;
    unwrap_slog_record(reader, &line);
    // Java's client, through any logger: the message's time, then its text.
    Slice time;
    if (line.prefix && saved_find_regex(reader, &relayed_job_message, line.text, &time)) {
        line.text = slice_skip(line.text, time.size);
        line.time = find_line_time(reader, time);
        line.prefix = PREFIX_JOB_MESSAGE;
    }
    return line;
}
