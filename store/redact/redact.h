// --redact: hides the named fields, withholds values that have no specific field name, and removes
// both from stored text and error messages. The sample cursor and the log index apply it, so their
// consumers never see the originals. The rules are immutable, so workers share them.
#pragma once

#include "base/hash_map.h"
#include "job/graph/graph.h"

#define REDACTED "<redacted>"
// Replaces a value that could belong to any field.
#define WITHHELD "<withheld>"

typedef struct Redaction Redaction;

// Parses comma-separated names or path suffixes. Returns nullptr with a usage error if malformed.
Redaction *redaction_new(const char *fields, Error *error);
// Call before workers use it. `kept_paths` is the argument of --keep, or nullptr. An interactive
// job shows samples before all names are checked, so it withholds each near miss of an unmatched
// name.
bool redaction_configure(Redaction *redaction, const char *kept_paths, bool is_interactive,
                         Error *error);
// Call before workers use it. Allows the words of the job's step names in error messages.
void redaction_add_step_words(Redaction *redaction, const Graph *graph);
// Accepts nullptr.
void redaction_free(Redaction *redaction);

// Whether a name has matched no field yet, and so may be misspelt. Accepts nullptr.
bool redaction_has_unmatched_name(const Redaction *redaction);
// Whether the samples from `sample_index` on must still be searched for such a name.
bool redaction_needs_search(const Redaction *redaction, size_t sample_index);
void redaction_set_searched_count(Redaction *redaction, size_t sample_count);
// Call once every sample has been searched. Returns false, with a usage error that suggests the
// field, if an unmatched name is a near miss of one. Accepts nullptr.
bool redaction_check_names(Redaction *redaction, Error *error);
// Appends the unmatched names: 'phone', 'ssn'. Appends nothing before the first element is
// redacted.
void append_unseen_fields(Buffer *out, const Redaction *redaction);
// Whether any element so far had a value that --keep would show. Accepts nullptr.
bool redaction_has_withheld(const Redaction *redaction);

// Whether `name` is the last key of a hidden field. False if `redaction` is nullptr.
bool redaction_hides_name(const Redaction *redaction, Slice name);
// Whether `text` contains such a name as a word.
bool redaction_is_mentioned(const Redaction *redaction, Slice text);

// An original value that was replaced by WITHHELD.
typedef struct WithheldValue {
    const Value *value;
    const struct WithheldValue *next;
} WithheldValue;

// The values that were replaced in one element. Zero-initialized, it is empty.
typedef struct {
    VEC(const Value *) hidden;     // the original values
    const WithheldValue *withheld; // in the builder's arena
} RedactedValues;

// The result points into the original and the builder's arena.
Value redact_value(const Redaction *redaction, const Value *value, ValueBuilder *builder,
                   RedactedValues *found);

// The element that an error message may quote.
typedef struct {
    const Value *shown; // the redacted element
    const RedactedValues *found;
} ElementContext;

// Redacts `text`, which is `trace` or a part of it. Frames and lines of code are kept; a message
// keeps only the words that cannot be a hidden value. `element` is nullptr if there is no element.
// Returns `text` if it is absent or `redaction` is nullptr.
Slice redact_error_text(const Redaction *redaction, Slice text, Slice trace,
                        const ElementContext *element, Arena *arena);
