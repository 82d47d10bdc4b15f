#include "source/cloud/log_exclusions.h"

#include "base/hash.h"
#include "base/hash_map.h"
#include "decode/traces/continuation.h"
#include "decode/traces/trace.h"
#include "gcs/logging.h"
#include "job/api_json.h"

constexpr size_t MIN_CLUSTER_SIZE = 10;
// The least frequent errors of a page, up to this percentage of it, are not excluded.
constexpr size_t RETAINED_PERCENT = 15;
// Less text than this would match unrelated errors too.
constexpr size_t MIN_EXCLUSION_BYTES = 12;
constexpr size_t MIN_PHRASE_BYTES = 4;
constexpr size_t MAX_HEADLINE_BYTES = 200;
// Leaves space for the last term and the filter's other conditions.
constexpr size_t MAX_EXCLUSIONS_BYTES = MAX_LOG_FILTER_BYTES - 4000;

// The texts of the entries that share one error.
typedef struct {
    TextList texts;
    Trace trace; // of the first
} ErrorCluster;

typedef VEC(ErrorCluster) ErrorClusterList;

static Slice get_entry_text(json_t *entry) {
    static const char *const paths[] = {"jsonPayload.exception", "jsonPayload.message",
                                        "textPayload"};
    Slice text = {};
    for (size_t i = 0; i < COUNT_OF(paths) && !text.size; i++)
        text = api_get_text(entry, paths[i]);
    return text;
}

// Equal for messages that differ in words that a signature does not mask, such as names.
static uint64_t compute_coarse_key(const Trace *trace) {
    Slice rest = get_first_line(trace->chain->message), first_word = {};
    size_t word_count = 0;
    slice_split(&rest, ' ', &first_word);
    for (Slice word; slice_split(&rest, ' ', &word);)
        word_count++;
    uint64_t seed = hash_number(word_count, compute_message_signature(first_word));
    return hash_bytes(trace->chain->type,
                      seed + (trace->culprit_frame ? (uint64_t)trace->culprit_frame->line : 0));
}

static int compare_by_size(const void *left, const void *right) {
    return ORDER_OF(((const ErrorCluster *)right)->texts.count,
                    ((const ErrorCluster *)left)->texts.count);
}

// Largest first.
static ErrorClusterList cluster_texts(const TextList *texts, bool is_coarse, Arena *arena) {
    ErrorClusterList clusters = {};
    VEC_RESERVE(clusters, 1);
    HashMap keys = {};
    for (size_t i = 0; i < texts->count; i++) {
        Trace trace = trace_parse(texts->items[i], nullptr, arena);
        uint64_t key = is_coarse ? compute_coarse_key(&trace) : trace_compute_signature(&trace);
        size_t index = map_add(&keys, AS_MAP_KEY(key), nullptr);
        if (index == clusters.count)
            VEC_PUSH(clusters, (ErrorCluster){.trace = trace});
        VEC_PUSH(clusters.items[index].texts, texts->items[i]);
    }
    map_free(&keys);
    VEC_SORT(clusters, compare_by_size);
    return clusters;
}

// Whether `phrase` needs no escape in a filter and is in every text of `cluster`.
static bool is_common_phrase(const ErrorCluster *cluster, Slice phrase) {
    for (size_t i = 0; i < phrase.size; i++)
        if ((unsigned char)phrase.data[i] < ' ' || phrase.data[i] == '"' || phrase.data[i] == '\\')
            return false;
    for (size_t i = 0; i < cluster->texts.count; i++)
        if (!slice_contains(cluster->texts.items[i], phrase))
            return false;
    return true;
}

static size_t find_token_end(Slice line, size_t start) {
    size_t end = start + 1;
    while (end < line.size && is_identifier_byte(line.data[start]) &&
           is_identifier_byte(line.data[end]))
        end++;
    return end;
}

// Adds the maximal runs of tokens of `line` that every text of `cluster` has.
static void add_common_phrases(const ErrorCluster *cluster, Slice line, TextList *phrases) {
    for (size_t start = 0, end = 0; start < MIN_OF(line.size, MAX_HEADLINE_BYTES);) {
        size_t next = end < line.size ? find_token_end(line, end) : end;
        if (next > end && next <= MAX_HEADLINE_BYTES &&
            is_common_phrase(cluster, (Slice){line.data + start, next - start})) {
            end = next;
            continue;
        }
        Slice phrase = slice_trim((Slice){line.data + start, end - start});
        if (phrase.size >= MIN_PHRASE_BYTES)
            VEC_PUSH(*phrases, phrase);
        start = end = next;
    }
}

// Returns phrases of the root exception's header, then its source location.
static TextList find_identifying_phrases(const ErrorCluster *cluster, size_t *header_count,
                                         Arena *arena) {
    TextList phrases = {};
    const Exception *root = cluster->trace.chain;
    add_common_phrases(cluster,
                       arena_format(arena, "%.*s%s%.*s", SLICE_ARG(root->type),
                                    root->type.size && root->message.size ? ": " : "",
                                    SLICE_ARG(get_first_line(root->message))),
                       &phrases);
    *header_count = phrases.count;
    const StackFrame *frame = cluster->trace.culprit_frame;
    if (!frame)
        return phrases;
    long long line = frame->line;
    Slice locations[] = {
        arena_format(arena, "line %lld, in %.*s", line, SLICE_ARG(frame->function)),
        arena_format(arena, "%.*s:%lld", SLICE_ARG(frame->file), line),
    };
    for (size_t i = 0; i < COUNT_OF(locations); i++)
        if (is_common_phrase(cluster, locations[i]))
            VEC_PUSH(phrases, locations[i]);
    return phrases;
}

// Returns the header's longest phrase; absent, with no term appended, if none identifies the error.
static Slice append_exclusion(Buffer *filter, const ErrorCluster *cluster, Arena *arena) {
    size_t header_count, byte_count = 0;
    AUTO_FREE TextList phrases = find_identifying_phrases(cluster, &header_count, arena);
    Slice header_phrase = {};
    for (size_t i = 0; i < phrases.count; i++) {
        byte_count += phrases.items[i].size;
        if (i < header_count && phrases.items[i].size > header_phrase.size)
            header_phrase = phrases.items[i];
    }
    if (header_phrase.size && byte_count >= MIN_EXCLUSION_BYTES) {
        for (size_t i = 0; i < phrases.count; i++) {
            buffer_append(filter, i ? S(" OR NOT ") : S(" AND (NOT "));
            append_log_filter_string(filter, phrases.items[i]);
        }
        // A trace that quotes a frequent plain message is another error.
        if (!trace_has_frames(&cluster->trace))
            buffer_append(filter, S(" OR \"most recent call last\" OR \".java:\""));
        buffer_push(filter, ')');
    }
    return byte_count >= MIN_EXCLUSION_BYTES ? header_phrase : (Slice){};
}

size_t append_log_exclusions(Buffer *filter, json_t *entries, TextList *excluded_texts,
                             Arena *arena) {
    size_t entry_count = json_array_size(entries), excluded_count = 0, fragment_count = 0;
    AUTO_FREE TextList texts = {};
    for (size_t i = 0; i < entry_count; i++) {
        VEC_PUSH(texts, get_entry_text(json_array_get(entries, i)));
        fragment_count += is_trace_fragment(VEC_LAST(texts));
    }
    // Skip pages of traces that are logged one line per entry: rare traces have the same lines.
    for (int pass = 0; pass < 2 && fragment_count * 10 < entry_count; pass++) {
        CLEANUP(arena_free) Arena scratch = {};
        AUTO_FREE ErrorClusterList clusters = cluster_texts(&texts, pass == 1, &scratch);
        texts.count = 0;
        for (size_t i = 0; i < clusters.count; i++) {
            ErrorCluster *cluster = &clusters.items[i];
            Slice phrase = {};
            if (cluster->texts.count >= MIN_CLUSTER_SIZE && filter->size < MAX_EXCLUSIONS_BYTES &&
                (entry_count - excluded_count) * 100 > entry_count * RETAINED_PERCENT)
                phrase = append_exclusion(filter, cluster, &scratch);
            if (phrase.size) {
                VEC_PUSH(*excluded_texts, arena_copy(arena, phrase));
                excluded_count += cluster->texts.count;
            }
            for (size_t j = 0; !phrase.size && j < cluster->texts.count; j++)
                VEC_PUSH(texts, cluster->texts.items[j]);
            VEC_FREE(cluster->texts);
        }
    }
    return excluded_count;
}
