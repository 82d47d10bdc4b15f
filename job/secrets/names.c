#include "job/secrets/names.h"

#include "base/memory.h"
#include "job/secrets/matchers.h"

#include <pthread.h>

constexpr size_t MAX_WORD_BYTES = 32;

// A name's last word with one of these suffixes, as in dbpassword, settles its class.
static const struct {
    Slice suffix;
    NameClass name_class;
} suffixes[] = {
#define ROW(suffix, name_class) {{suffix, sizeof(suffix) - 1}, NAME_##name_class}
    ROW("password", PASSWORD),   ROW("passwords", PASSWORD),  ROW("passwd", PASSWORD),
    ROW("passphrase", PASSWORD), ROW("passcode", PASSWORD),   ROW("pwd", PASSWORD),
    ROW("pw", PASSWORD),         ROW("pass", PASSWORD),       ROW("secret", TOKEN),
    ROW("secrets", TOKEN),       ROW("token", TOKEN),         ROW("credential", TOKEN),
    ROW("credentials", TOKEN),   ROW("creds", TOKEN),         ROW("authorization", TOKEN),
    ROW("cookie", TOKEN),        ROW("salt", TOKEN),          ROW("pepper", TOKEN),
    ROW("webhook", TOKEN),       ROW("jwt", TOKEN),           ROW("bearer", TOKEN),
    ROW("apikey", TOKEN),        ROW("secretkey", TOKEN),     ROW("accesskey", TOKEN),
    ROW("privatekey", TOKEN),    ROW("accountkey", TOKEN),    ROW("sas", AMBIGUOUS),
    ROW("key", AMBIGUOUS),       ROW("keys", AMBIGUOUS),      ROW("auth", AMBIGUOUS),
    ROW("sig", AMBIGUOUS),       ROW("signature", AMBIGUOUS), ROW("hmac", AMBIGUOUS),
#undef ROW
};

static const char false_suffixes[] = "bypass compass basalt monkey turkey hotkey rowkey rowkeys";
// Words before "key" that make it a credential, and words that make it data.
static const char credential_qualifiers[] =
    "api secret access private account signing hmac encryption master license licence shared "
    "subscription auth app application client consumer session ssh crypto aes sas functions pvt";
static const char data_qualifiers[] =
    "partition row primary foreign sort filter group grouping shard dedup idempotency join "
    "routing hot message record ordering entity cache object kafka public unique hash range work "
    "sharding";
static const char cursor_qualifiers[] = "page continuation resume partition start end next";
// Last words that say in which form the secret is, and words that describe it without holding it.
static const char form_words[] = "value string str text json base b hex plain raw pem data info";
static const char descriptive_words[] =
    "name names path file dir location url uri endpoint source mode method type count class "
    "manager length size ttl timeout column columns field fields version scope provider enabled "
    "separator expiry seconds ms arn project policy format index region prefix attribute bytes";

typedef struct {
    char data[MAX_WORD_BYTES];
    size_t size;
} NameWord;

// Removes the last word of a name in any case convention, and returns it in lower case.
static NameWord pop_word(Slice *name) {
    size_t end = name->size;
    while (end && !is_letter(name->data[end - 1]))
        end--;
    size_t start = end;
    bool is_acronym = end && is_upper(name->data[end - 1]);
    while (start && is_letter(name->data[start - 1]) &&
           is_upper(name->data[start - 1]) == is_acronym)
        start--;
    start -= !is_acronym && start && is_upper(name->data[start - 1]);
    NameWord word = {.size = MIN_OF(end - start, MAX_WORD_BYTES)};
    for (size_t i = 0; i < word.size; i++)
        word.data[i] = (char)(name->data[end - word.size + i] | 0x20);
    name->size = start;
    return word;
}

static Slice get_text(const NameWord *word) {
    return (Slice){word->data, word->size};
}

// What a name's last two letters rule out.
typedef struct {
    bool is_known;        // classify_name needs to split the name into words
    uint64_t suffix_bits; // bit i is set if the name may end with suffixes[i]
} NameEnding;
static_assert(COUNT_OF(suffixes) <= 64);

static NameEnding endings[32][32];

static NameEnding *get_ending(Slice word) {
    return &endings[word.data[word.size - 2] & 31][word.data[word.size - 1] & 31];
}

static NameClass classify_word(Slice word) {
    for (uint64_t bits = word.size >= 2 ? get_ending(word)->suffix_bits : 0; bits;
         bits &= bits - 1) {
        int i = __builtin_ctzll(bits);
        if (slice_ends_with(word, suffixes[i].suffix))
            return slice_is_among(word, false_suffixes) ? NAME_ORDINARY : suffixes[i].name_class;
    }
    return NAME_ORDINARY;
}

// Classifies the last word of `name` in the context of the word before it.
static NameClass classify_ending(Slice name) {
    NameWord last = pop_word(&name);
    NameClass name_class = classify_word(get_text(&last));
    if (name_class == NAME_ORDINARY)
        return name_class;
    NameWord qualifier = pop_word(&name);
    if (slice_starts_with(get_text(&last), S("key"))) {
        if (slice_is_among(get_text(&qualifier), data_qualifiers))
            return NAME_ORDINARY;
        if (slice_is_among(get_text(&qualifier), credential_qualifiers))
            return NAME_TOKEN;
    }
    bool is_cursor = slice_equal(get_text(&last), S("token")) &&
                     slice_is_among(get_text(&qualifier), cursor_qualifiers);
    return is_cursor ? NAME_ORDINARY : name_class;
}

// Its value names a key in Cloud KMS.
static bool is_kms_key_name(Slice name) {
    NameWord last = pop_word(&name);
    return slice_equal(get_text(&last), S("key")) && slice_contains_nocase(name, S("kms"));
}

static void index_endings() {
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        NameEnding *ending = get_ending(suffixes[i].suffix);
        *ending = (NameEnding){true, ending->suffix_bits | UINT64_C(1) << i};
    }
    for (Slice rest = make_slice(form_words), word; slice_split(&rest, ' ', &word);)
        if (word.size >= 2)
            get_ending(word)->is_known = true;
    get_ending(S("url"))->is_known = get_ending(S("uri"))->is_known = true;
}

NameClass classify_name(Slice name) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, index_endings);
    if (name.size < 2 || (is_letter(get_last_char(name)) && !get_ending(name)->is_known))
        return NAME_ORDINARY;
    if (slice_ends_with(name, S("auth.user.info"))) // of Confluent's schema registry
        return NAME_PASSWORD;
    NameClass name_class = classify_ending(name);
    if (name_class != NAME_ORDINARY)
        return is_kms_key_name(name) ? NAME_ORDINARY : name_class;
    NameWord last = pop_word(&name);
    name_class = classify_ending(name);
    if (name_class < NAME_TOKEN)
        return NAME_ORDINARY;
    bool is_webhook_url =
        slice_is_among(get_text(&last), "url uri") && slice_contains_nocase(name, S("webhook"));
    return is_webhook_url || slice_is_among(get_text(&last), form_words) ? name_class
                                                                         : NAME_ORDINARY;
}

// An option's name is ambiguous also if an earlier word suggests a secret, as in password_prod.
static NameClass classify_option_name(Slice name) {
    NameClass name_class = classify_name(name);
    if (name_class != NAME_ORDINARY || is_kms_key_name(name))
        return name_class;
    NameWord last = pop_word(&name);
    for (; name.size; pop_word(&name))
        if (classify_ending(name) >= NAME_TOKEN)
            return slice_is_among(get_text(&last), descriptive_words) ? NAME_ORDINARY
                                                                      : NAME_AMBIGUOUS;
    return NAME_ORDINARY;
}

bool is_possible_credential(Slice value) {
    static const char *const file_suffixes[] = {".json", ".pem", ".p12", ".jks", ".txt", ".key"};
    if (!value.size || slice_is_among(value, "true false True False null None nil <nil> YES NO"))
        return false;
    if (slice_starts_with(value, S("projects/")) || slice_starts_with(value, S("gs://")) ||
        slice_starts_with(value, S("arn:aws:")))
        return false;
    for (size_t i = 0; i < COUNT_OF(file_suffixes); i++)
        if (value.data[0] == '/' && slice_ends_with(value, make_slice(file_suffixes[i])))
            return false;
    return true;
}

// customer_id, user.id or id,name
static bool is_field_list(Slice value) {
    for (size_t i = 0; i < value.size; i++)
        if (is_upper(value.data[i]) ||
            !(is_letter(value.data[i]) || is_one_of(value.data[i], "_.,")))
            return false;
    return value.size < 16 || slice_contains(value, S("_"));
}

bool is_secret_option(Slice name, Slice value) {
    NameClass name_class = classify_option_name(name);
    return name_class != NAME_ORDINARY && is_possible_credential(value) &&
           (name_class != NAME_AMBIGUOUS || !is_field_list(value));
}

bool is_random_text(Slice text, size_t min_size) {
    bool has_digit = false, has_letter = false;
    for (size_t i = 0; i < text.size; i++) {
        has_digit |= is_digit(text.data[i]);
        has_letter |= is_letter(text.data[i]);
    }
    return text.size >= min_size && has_digit && has_letter;
}

bool is_opaque_word(Slice word) {
    size_t upper_count = 0;
    for (size_t i = 1; i < word.size; i++)
        upper_count += is_upper(word.data[i]);
    return is_random_text(word, 6) || (word.size >= 6 && upper_count >= 3) || word.size >= 20;
}
