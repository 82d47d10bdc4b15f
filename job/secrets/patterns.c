#include "job/secrets/patterns.h"

#include "base/simd.h"
#include "job/secrets/matchers.h"
#include "job/secrets/names.h"

#include <pthread.h>

constexpr size_t MIN_TOKEN_BYTES = 20;
constexpr size_t BLOCK_BYTES = 64;

// A token that starts with its anchor, which lies between `before` and `after`.
static Slice match_token(Slice before, Slice after) {
    Slice head = get_leading_run(slice_limit(after, MAX_LOOKAROUND_BYTES), "_-.");
    Slice token = {slice_get_end(before), (size_t)(after.data - slice_get_end(before)) + head.size};
    // Names such as sk-orders-europe-west1 have short parts; a token has a long one.
    size_t run_size = 0, max_run_size = 0;
    for (size_t i = 0; i < token.size; i++) {
        run_size = is_one_of(token.data[i], "_-.") ? 0 : run_size + 1;
        max_run_size = MAX_OF(max_run_size, run_size);
    }
    bool is_escaped = get_last_char(slice_limit(before, before.size - 1)) == '\\';
    char previous = get_last_char(before);
    if (((is_word_char(previous) || previous == '-') && !is_escaped) ||
        token.size < MIN_TOKEN_BYTES || max_run_size < 14)
        return (Slice){};
    token = slice_from_range(token.data, slice_get_end(get_leading_run(after, "_-.")));
    slice_strip_suffix(&token, S("."));
    return token;
}

// Any JSON object in base64 starts with eyJ; only a JWT has further parts.
static Slice match_jwt(Slice before, Slice after) {
    Slice header = get_leading_run(slice_limit(after, 4 * MAX_LOOKAROUND_BYTES), "_-");
    Slice rest = slice_skip(after, header.size);
    bool has_payload = slice_strip_prefix(&rest, S(".")) && is_word_char(get_first_char(rest));
    return has_payload ? match_token(before, after) : (Slice){};
}

// The word after Bearer or Basic, unless it is prose: "Basic authentication failed".
static Slice match_scheme_credential(Slice, Slice after) {
    Slice head = get_leading_run(slice_limit(after, MAX_LOOKAROUND_BYTES), "_-.~+/=");
    return head.size >= 8 && is_opaque_word(head) ? get_leading_run(after, "_-.~+/=") : (Slice){};
}

static Slice match_webhook_path(Slice, Slice after) {
    return get_leading_run(after, "_-/@");
}

static Slice match_bot_token(Slice, Slice after) {
    return get_leading_run(after, "_-:");
}

// The body of a private key. A truncated one ends at the first character that PEM does not use.
static Slice match_pem_body(Slice before, Slice after) {
    if (!slice_contains(get_trailing_run(before, " -"), S("-----BEGIN ")))
        return (Slice){};
    slice_strip_prefix(&after, S(" BLOCK"));
    if (!slice_strip_prefix(&after, S("-----")))
        return (Slice){};
    size_t size = 0;
    while (size < after.size && !slice_starts_with(slice_skip(after, size), S("-----")) &&
           (is_word_char(after.data[size]) || is_one_of(after.data[size], "+/=\\\r\n\t :,-")))
        size++;
    return slice_limit(after, size);
}

// <hidden>, or the <hidden***> and <***> that keep a value's size.
static Slice match_placeholder(Slice before, Slice after) {
    while (slice_strip_prefix(&after, S("*")))
        continue;
    return slice_strip_prefix(&after, S(">")) ? slice_from_range(slice_get_end(before), after.data)
                                              : (Slice){};
}

typedef struct {
    Slice text;
    SecretMatcher *match;
} SecretAnchor;

// The first anchor whose matcher succeeds at an index wins.
static const SecretAnchor anchors[] = {
#define ROW(text, matcher) {{text, sizeof(text) - 1}, match_##matcher}
    ROW("://", url_userinfo),
    ROW(":\\/\\/", url_userinfo),
    ROW(":thin:", oracle_password),
    ROW(":oci:", oracle_password),
    ROW("%3A%2F%2F", encoded_userinfo),
    ROW("-u ", curl_password),
    ROW("--user ", curl_password),
    ROW("%3D", equals_value),
    ROW("\\u003d", equals_value),
    ROW("<hidden", placeholder),
    ROW("<**", placeholder),
    ROW("Bearer ", scheme_credential),
    ROW("bearer ", scheme_credential),
    ROW("Basic ", scheme_credential),
    ROW("IDENTIFIED BY ", quoted_value),
    ROW("ASSWORD", quoted_password),
    ROW("assword", quoted_password),
    ROW("PRIVATE KEY", pem_body),
    ROW("hooks.slack.com/", webhook_path),
    ROW("discord.com/api/webhooks/", webhook_path),
    ROW("webhook.office.com/", webhook_path),
    ROW("api.telegram.org/bot", bot_token),
    ROW("eyJ", jwt),
    ROW("AIza", token),
    ROW("ya29.", token),
    ROW("GOCSPX-", token),
    ROW("1//0", token),
    ROW("AKIA", token),
    ROW("ASIA", token),
    ROW("ghp_", token),
    ROW("gho_", token),
    ROW("ghs_", token),
    ROW("ghu_", token),
    ROW("github_pat_", token),
    ROW("glpat-", token),
    ROW("xox", token),
    ROW("sk-", token),
    ROW("sk_live_", token),
    ROW("sk_test_", token),
    ROW("rk_live_", token),
    ROW("whsec_", token),
    ROW("hf_", token),
    ROW("npm_", token),
    ROW("pypi-", token),
    ROW("hvs.", token),
    ROW("SG.", token),
    ROW("shpat_", token),
    ROW("AstraCS:", token),
    ROW("-", option_value),
    ROW("(", setter_argument),
    ROW(",", second_argument),
    ROW("</", xml_value),
    ROW("=", equals_value),
    ROW(":", colon_value),
    ROW("@", bare_userinfo),
#undef ROW
};
static_assert(COUNT_OF(anchors) <= 64);

// Bit i is set for anchors[i], by its first byte.
static uint64_t anchors_by_byte[256];

// The filter tests the pairs of bytes at the first three offsets of an anchor.
enum {
    FIRST_PAIR = 1,
    SECOND_PAIR = 2,
    THIRD_PAIR = 4,
    SHORT_ANCHOR = 8, // the pair starts with an anchor that has no second pair
};
// By two bytes: where in an anchor they may be.
static unsigned char pair_flags[1 << 16];

static inline unsigned char *get_pair_flags(const char *bytes) {
    uint16_t pair;
    memcpy(&pair, bytes, sizeof pair);
    return &pair_flags[pair];
}

// If `text` has only one byte, any byte may follow it.
static void flag_first_pair(Slice text, unsigned char flag) {
    *get_pair_flags(text.data) |= flag;
    for (int second = 0; text.size == 1 && second < 256; second++)
        *get_pair_flags((char[]){*text.data, (char)second}) |= flag;
}

static void build_filter() {
    for (size_t i = 0; i < COUNT_OF(anchors); i++) {
        Slice text = anchors[i].text;
        anchors_by_byte[(unsigned char)*text.data] |= UINT64_C(1) << i;
        if (text.size < 3) {
            flag_first_pair(text, SHORT_ANCHOR);
            continue;
        }
        flag_first_pair(text, FIRST_PAIR);
        flag_first_pair(slice_skip(text, 1), SECOND_PAIR);
        flag_first_pair(slice_skip(text, 2), THIRD_PAIR);
    }
}

// Bit i is set if an anchor may start at index i of `text`, for up to BLOCK_BYTES indexes. It has
// no branch that depends on the bytes.
static inline uint64_t find_candidates(Slice text) {
    unsigned char flags[BLOCK_BYTES + 2] = {};
    size_t pair_count = MIN_OF(text.size - 1, sizeof flags);
#pragma GCC unroll 16
    for (size_t i = 0; i < pair_count; i++)
        flags[i] = *get_pair_flags(text.data + i);
    if (pair_count < sizeof flags)
        flags[pair_count] = THIRD_PAIR; // the text may end with an anchor of three bytes
    uint64_t bits = 0;
    for (size_t i = 0; i < BLOCK_BYTES; i += sizeof(ByteVector)) {
        const char *first = (const char *)flags + i;
        ByteVector found = (load_lanes(first) & (SHORT_ANCHOR | FIRST_PAIR)) |
                           (load_lanes(first + 1) & SECOND_PAIR) |
                           (load_lanes(first + 2) & THIRD_PAIR);
        bits |=
            (uint64_t)get_lane_bits((LaneFlags)(found >= (FIRST_PAIR | SECOND_PAIR | THIRD_PAIR)))
            << i;
    }
    return bits;
}

// At least two bytes start at `index`.
static Slice match_anchors(Slice text, size_t index) {
    Slice rest = slice_skip(text, index);
    for (uint64_t bits = anchors_by_byte[(unsigned char)*rest.data]; bits; bits &= bits - 1) {
        const SecretAnchor *anchor = &anchors[__builtin_ctzll(bits)];
        if (anchor->text.size > 1 &&
            (anchor->text.data[1] != rest.data[1] || !slice_starts_with(rest, anchor->text)))
            continue;
        Slice match = anchor->match(slice_limit(text, index), slice_skip(rest, anchor->text.size));
        if (match.size)
            return match;
    }
    return (Slice){};
}

void find_credentials(Slice text, SliceList *matches) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, build_filter);
    size_t match_end = 0;
    for (size_t start = 0; start + 1 < text.size; start += BLOCK_BYTES) {
        for (uint64_t bits = find_candidates(slice_skip(text, start)); bits; bits &= bits - 1) {
            size_t index = start + (size_t)__builtin_ctzll(bits);
            Slice match = index < match_end ? (Slice){} : match_anchors(text, index);
            if (match.size) {
                VEC_PUSH(*matches, match);
                match_end = (size_t)(slice_get_end(match) - text.data);
            }
        }
    }
}
