// Classifies field values. Layout inference relies on content, not on field names or numbers.
#pragma once

#include "decode/container/reader.h"

typedef enum {
    TRAIT_PYTHON = 1 << 0, // a printed windowed value of that SDK
    TRAIT_JAVA = 1 << 1,
    TRAIT_GO = 1 << 2,
    TRAIT_CODED = 1 << 3,    // starts with the header of a coded windowed value
    TRAIT_PREFIXED = 1 << 4, // starts with the console's "Failed to process input element" prefix
} ElementTrait;

#define TRAITS_PRINTED (TRAIT_PYTHON | TRAIT_JAVA | TRAIT_GO)

// Returns ElementTrait bits, or 0 if `bytes` is not an element. Sets `event_time`, which may be
// nullptr, if there is a printed header.
unsigned get_element_traits(Slice bytes, Arena *scratch, Micros *event_time);
bool has_failure_prefix(Slice text);
// Whether `text` starts with a Java element, a Go KV or the console's failure prefix.
bool starts_with_named_element(Slice text);
// Like starts_with_named_element, but also accepts a Python element.
bool starts_with_element(Slice text);
bool starts_with_coded_element(Slice bytes);
// Whether `bytes` contains a printed pane.
bool contains_element(Slice bytes);
bool contains_coded_element(Slice bytes);

// How strongly a text resembles an exception, in ascending order.
typedef enum { ERROR_NO_MATCH, ERROR_WORDS, ERROR_CLASS, ERROR_HEADLINE, ERROR_TRACE } ErrorMatch;
ErrorMatch match_error_text(Slice text);
// Whether `text` is a placeholder for no error: empty, "OK", "none", "-".
bool is_no_error_value(Slice text);

typedef enum { ID_NO_MATCH, ID_PATTERN, ID_KNOWN } IdMatch;
IdMatch match_pcollection_id(const ContainerHints *hints, Slice text);
bool has_transform_pattern(Slice text);
IdMatch match_transform_id(const ContainerHints *hints, Slice text);
// Whether `text` is a PCollection id or the job id.
bool is_heading_id(const ContainerHints *hints, Slice text);
// Matches Go's PCollection ids, such as n7. The pattern is too common to be conclusive.
bool is_go_pcollection(Slice text);
bool is_instruction(Slice text);
bool is_log_level(Slice text);
// Whether `text` is one short line of valid UTF-8.
bool is_id_like(Slice text);
// Whether the first bytes are free of control characters.
bool starts_as_text(Slice bytes);
bool has_digit(Slice text);
// Whether `text` contains one of the space-separated lower-case `words`, ignoring case.
bool contains_any_word(Slice text, const char *words);
bool equals_any_word(Slice text, const char *words);

// Parses RFC 3339. Also accepts a space for the T, and a zone that is "UTC" or absent.
[[nodiscard]] bool parse_sample_time(Slice text, Micros *time);
// Converts a Unix time. Its unit (s, ms, us or ns) is inferred from the magnitude of `count`.
[[nodiscard]] bool convert_epoch(uint64_t count, Micros *time);
[[nodiscard]] bool convert_float_epoch(double count, Micros *time);
// Like convert_epoch, for decimal text with an optional fraction.
[[nodiscard]] bool parse_epoch(Slice text, Micros *time);
bool is_in_job_lifetime(const ContainerHints *hints, Micros time);
