// The parsed arguments of --redact and --keep, and how a path is matched against them.
#pragma once

#include "decode/value/field_path.h"
#include "store/redact/names.h"
#include "store/redact/redact.h"

#include <pthread.h>

// One name or path as the user typed it.
typedef struct {
    Slice text;
    Slice last_name; // in normal form; absent for value[0], which cannot be misspelt
    atomic_bool is_matched;
    atomic_uint suggestion_distance;
    char *suggestion; // the most similar field; guarded by Redaction.suggestion_mutex
} TypedField;

// One interpretation of a TypedField.
typedef struct {
    FieldPath path; // `steps` includes the root; keys are in normal form
    TypedField *typed;
} FieldRule;

typedef struct {
    VEC(TypedField *) typed;
    VEC(FieldRule) rules;
} RuleSet;

constexpr size_t DISSIMILAR_NAME_SLOT_COUNT = 4096;

struct Redaction {
    RuleSet hidden, kept;
    bool is_first_byte[256]; // of the last name of a hidden field, in either letter case
    HashMap name_roles;
    HashMap
        common_words; // in lower case: the vocabulary of error messages and of the job's step names
    bool has_positional_name; // a hidden name is positional, such as _1 or protobuf's 3
    bool withholds_near_misses;
    atomic_bool was_used, has_withheld;
    atomic_size_t searched_sample_count;
    // A direct-mapped cache of the hashes of field names that are near misses of no unmatched name.
    _Atomic uint64_t dissimilar_names[DISSIMILAR_NAME_SLOT_COUNT];
    pthread_mutex_t suggestion_mutex;
    Arena arena;
};

// The path from the element down to a value.
typedef struct RulePathNode {
    const struct RulePathNode *parent;
    PathPart part; // a key is in normal form
    Slice name;    // the key as the element spells it
    bool is_item;  // of a list
} RulePathNode;

// Whether a rule matches a suffix of the path. Marks the rule's name as matched.
bool rule_set_matches(const RuleSet *set, const RulePathNode *node);
// Returns whether the field is a near miss of an unmatched name, and records it as a suggestion.
bool record_near_miss(const Redaction *redaction, const RulePathNode *node);
// Sets a flag in a redaction that workers share.
void set_shared_flag(const atomic_bool *flag);

// Consumes the next run of is_word_byte characters. Returns false at the end of `text`.
bool consume_word(Slice *text, Slice *word);
// Both are case-insensitive.
void add_words(HashMap *words, Slice text);
bool has_word(const HashMap *words, Slice word);

// Separated by spaces.
extern const char common_error_words[];
