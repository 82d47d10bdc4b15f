#include "store/redact/names.h"

#include "base/utf8.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <pthread.h>

// Every cased letter of a modern script lies below the surrogates.
constexpr uint32_t FOLDED_CODE_POINT_COUNT = 0xd800;
// More digits than this make a key an id or a date.
constexpr size_t MAX_NAME_DIGIT_COUNT = 4;
constexpr size_t MIN_TWO_EDIT_LENGTH = 8;
constexpr size_t MIN_CONTAINED_WORD_BYTES = 4;
constexpr unsigned CONTAINED_WORD_DISTANCE = 3;

static uint32_t lower_case_table[FOLDED_CODE_POINT_COUNT];

static void convert_case(const pcre2_code *any_text, const char *replacement, Buffer *text) {
    Buffer converted = {};
    PCRE2_SIZE size = 2 * text->size;
    PCRE2_UCHAR *output = (PCRE2_UCHAR *)buffer_reserve(&converted, size);
    if (!any_text ||
        pcre2_substitute(any_text, (PCRE2_SPTR)text->data, text->size, 0, PCRE2_SUBSTITUTE_EXTENDED,
                         nullptr, nullptr, (PCRE2_SPTR)replacement, PCRE2_ZERO_TERMINATED, output,
                         &size) < 0)
        exit_out_of_memory();
    converted.size = size;
    buffer_free(text);
    *text = converted;
}

// PCRE2 has Unicode's case tables whatever the locale, unlike towlower.
static void build_lower_case_table() {
    CLEANUP(buffer_free) Buffer text = {};
    for (uint32_t code_point = 0; code_point < FOLDED_CODE_POINT_COUNT; code_point++)
        text.size += utf8_encode(code_point, buffer_reserve(&text, 4));
    pcre2_code *any_text =
        pcre2_compile((PCRE2_SPTR) ".+", PCRE2_ZERO_TERMINATED,
                      PCRE2_UTF | PCRE2_UCP | PCRE2_DOTALL, &(int){}, &(PCRE2_SIZE){}, nullptr);
    // Upper case first, which maps both Greek sigmas to one.
    convert_case(any_text, "\\U$0", &text);
    convert_case(any_text, "\\L$0", &text);
    Slice rest = buffer_view(&text);
    for (size_t i = 0; i < FOLDED_CODE_POINT_COUNT && rest.size; i++)
        rest = slice_skip(rest, utf8_decode(rest, &lower_case_table[i]));
    pcre2_code_free(any_text);
}

// Byte-order mark, soft hyphen, zero-width and direction marks, combining accents.
static bool is_invisible(uint32_t code_point) {
    return code_point == 0xfeff || code_point == 0xad || code_point == 0x2060 ||
           (code_point >= 0x200b && code_point <= 0x200f) ||
           (code_point >= 0x300 && code_point <= 0x36f);
}

static size_t fold_code_point(uint32_t code_point, char out[4]) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    // For U+00E0 to U+00FF, so that composed and decomposed spellings agree.
    static const char base_letters[] = "aaaaaa ceeeeiiii nooooo  uuuuy y";
    if (is_invisible(code_point))
        return 0;
    pthread_once(&once, build_lower_case_table);
    if (code_point < FOLDED_CODE_POINT_COUNT)
        code_point = lower_case_table[code_point];
    if (code_point == U'ß') {
        out[0] = out[1] = 's';
        return 2;
    }
    if (code_point >= 0xe0 && code_point <= 0xff && base_letters[code_point - 0xe0] != ' ')
        code_point = (uint32_t)base_letters[code_point - 0xe0];
    else if (code_point == U'İ' || code_point == U'ı')
        code_point = 'i';
    else if (code_point == 0xa0 || code_point == 0x202f || code_point == 0x3000)
        code_point = ' ';
    return utf8_encode(code_point, out);
}

size_t consume_folded_char(Slice *text, char out[4]) {
    char first = text->data[0];
    uint32_t code_point;
    size_t size = first & 0x80 ? utf8_decode(*text, &code_point) : 0;
    if (size == 0) {
        out[0] = to_lower(first);
        *text = slice_skip(*text, 1);
        return 1;
    }
    // A byte-order mark that was read as Latin-1.
    if (slice_strip_prefix(text, S("ï»¿")))
        return 0;
    *text = slice_skip(*text, size);
    return fold_code_point(code_point, out);
}

static bool is_joiner(char c) {
    return c == '_' || c == '-' || is_space(c);
}

Slice normalize_name(Slice name, char buffer[MAX_NAME_BYTES]) {
    size_t size = 0;
    while (name.size && size + 4 <= MAX_NAME_BYTES) {
        size_t char_size = consume_folded_char(&name, buffer + size);
        char c = char_size ? buffer[size] : ' ';
        size += is_joiner(c) || c == '.' || c == '"' || c == '\'' ? 0 : char_size;
    }
    return (Slice){buffer, size};
}

bool starts_with_name(Slice text, Slice normal_name) {
    char folded[4];
    for (bool is_first = true; normal_name.size; is_first = false) {
        if (text.size == 0)
            return false;
        size_t size = consume_folded_char(&text, folded);
        if (!slice_strip_prefix(&normal_name, (Slice){folded, size}) &&
            (is_first || !is_joiner(folded[0])))
            return false;
    }
    return text.size == 0 || !is_letter(text.data[0]);
}

static size_t get_separator_size(Slice text) {
    char c = text.data[0];
    if (c == '_')
        return slice_starts_with(text, S("__")) ? 2 : 0;
    return c == '.' || c == '/' || c == ':' || c == '[' || c == ']' || c == '@' || c == '$' ||
           c == '#';
}

bool consume_key_segment(Slice *key, Slice *segment) {
    while (key->size && get_separator_size(*key))
        *key = slice_skip(*key, get_separator_size(*key));
    size_t end = 0;
    while (end < key->size && !get_separator_size(slice_skip(*key, end)))
        end++;
    *segment = slice_consume(key, end);
    return end > 0;
}

bool is_name_like(Slice text) {
    size_t digit_count = 0;
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        digit_count += is_digit(c);
        bool is_prefix = c == '@' && (i == 0 || !is_word_byte(text.data[i - 1]));
        if (!is_word_byte(c) && !is_joiner(c) && !is_prefix && !is_one_of(c, "./:[]()$#?*\"'") &&
            !(c == '%' && (i + 1 == text.size || parse_hex_digit(text.data[i + 1]) < 0)))
            return false;
    }
    return digit_count <= MAX_NAME_DIGIT_COUNT && text.size < MAX_NAME_BYTES &&
           !slice_contains(text, S("://"));
}

// Splits at punctuation and at a capital after a lower-case letter.
static bool consume_name_word(Slice *name, Slice *word) {
    while (name->size && !is_word_byte(name->data[0]))
        *name = slice_skip(*name, 1);
    size_t end = 0;
    while (end < name->size && is_word_byte(name->data[end]) &&
           !(end && name->data[end - 1] >= 'a' && is_upper(name->data[end])))
        end++;
    *word = slice_consume(name, end);
    return end > 0;
}

static size_t decode_code_points(Slice text, uint32_t code_points[MAX_NAME_BYTES]) {
    size_t count = 0;
    for (; text.size; count++) {
        code_points[count] = (uint8_t)text.data[0];
        size_t size = utf8_decode(text, &code_points[count]);
        text = slice_skip(text, size ? size : 1);
    }
    return count;
}

// Insertions, deletions, substitutions and transpositions; more than `limit` if it exceeds that.
static unsigned count_edits(const uint32_t *a, size_t a_count, const uint32_t *b, size_t b_count,
                            unsigned limit) {
    for (; a_count && b_count && *a == *b; a++, b++)
        a_count--, b_count--;
    if (a_count == 0 || b_count == 0 || limit == 0)
        return (unsigned)MAX_OF(a_count, b_count);
    bool is_transposed = a_count > 1 && b_count > 1 && a[0] == b[1] && a[1] == b[0];
    const size_t skips[][2] = {{1, 1}, {1, 0}, {0, 1}, {2, 2}};
    unsigned best = limit;
    for (size_t i = 0; i < (is_transposed ? 4U : 3U); i++) {
        unsigned edits = count_edits(a + skips[i][0], a_count - skips[i][0], b + skips[i][1],
                                     b_count - skips[i][1], limit - 1);
        best = MIN_OF(best, edits);
    }
    return best + 1;
}

unsigned compute_name_distance(Slice normal_name, Slice name) {
    char buffer[MAX_NAME_BYTES];
    uint32_t typed[MAX_NAME_BYTES], field[MAX_NAME_BYTES];
    size_t typed_count = decode_code_points(normal_name, typed);
    size_t field_count = decode_code_points(normalize_name(name, buffer), field);
    size_t length = MAX_OF(typed_count, field_count);
    unsigned limit = length >= MIN_TWO_EDIT_LENGTH ? 2 : length > 2;
    unsigned edits = count_edits(typed, typed_count, field, field_count, limit);
    if (edits <= limit)
        return edits;
    for (Slice word;
         normal_name.size >= MIN_CONTAINED_WORD_BYTES && consume_name_word(&name, &word);)
        if (slice_equal(normalize_name(word, buffer), normal_name))
            return CONTAINED_WORD_DISTANCE;
    return NOT_SIMILAR;
}

// A name that starts with * also applies as the last word of a longer name: raw_data, oldValue.
static const struct {
    NameRole role;
    const char *names;
} role_names[] = {
    {ROLE_GENERIC, "*value *values *payload *data *body *row *rows val vals v raw line lines "
                   "rawline record records element input content contents key kv cells cols "
                   "columns fields parts tokens args"},
    {ROLE_CHANGE, "old new before after from to previous current"},
    {ROLE_LABEL, "*field *fields *column *columns *qualifier *attribute *property *names name key "
                 "keys k col cols attr path header headers fieldname columnname attributename "
                 "propertyname parameter param"},
    {ROLE_CATEGORY, "*channel *channels *method *medium *source *category *status *provider "
                    "*preference *mode *tags via"},
    {ROLE_PAIRS, "*headers *attributes *params *parameters *properties labels metadata"},
};

void add_name_roles(HashMap *roles) {
    for (size_t i = 0; i < COUNT_OF(role_names); i++) {
        for (Slice rest = make_slice(role_names[i].names), name; slice_split(&rest, ' ', &name);) {
            // The second byte holds the roles that apply when the name is the last word of a longer
            // one.
            uintptr_t bits = role_names[i].role * (slice_strip_prefix(&name, S("*")) ? 0x101U : 1U);
            // NOLINTNEXTLINE(performance-no-int-to-ptr): the table's value is a bit set
            map_put(roles, name, (void *)((uintptr_t)map_get(roles, name) | bits));
        }
    }
}

unsigned get_name_roles(const HashMap *roles, Slice name, Slice normal_name) {
    Slice stem = normal_name;
    stem = slice_trim_end(stem, is_digit);
    if (stem.size == 0 || (stem.size < normal_name.size &&
                           slice_is_among(stem, "f c col column field stringfield unnamed:")))
        return ROLE_POSITION;
    uintptr_t bits = (uintptr_t)map_get(roles, normal_name);
    if (bits)
        return bits & 0xff;
    Slice last_word = {};
    size_t word_count = 0;
    for (Slice word; consume_name_word(&name, &word); word_count++)
        last_word = word;
    char buffer[MAX_NAME_BYTES];
    return word_count > 1
               ? (unsigned)((uintptr_t)map_get(roles, normalize_name(last_word, buffer)) >> 8)
               : 0;
}
