// Classifies the names of options, keys and parameters.
#pragma once

#include "base/slice.h"

typedef enum {
    NAME_ORDINARY,  // input, partition_key, tokenSource
    NAME_AMBIGUOUS, // lookup_key, sig: the value decides
    NAME_TOKEN,     // token, client_secret, hmac_salt: prose and code use these words too
    NAME_PASSWORD,  // password, db_pw
} NameClass;

// By the name's last words.
NameClass classify_name(Slice name);
// Whether `value` can be a credential at all: it is no constant, path or resource name.
bool is_possible_credential(Slice value);
// The verdict for a value whose bounds are known, such as an option or a query parameter.
bool is_secret_option(Slice name, Slice value);
// Whether `text` has at least `min_size` bytes, a letter and a digit.
bool is_random_text(Slice text, size_t min_size);
// Whether `word` is no word of a sentence: it is random, long, or has capitals inside.
bool is_opaque_word(Slice word);
