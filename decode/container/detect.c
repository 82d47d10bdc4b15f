// Tries each framing on a file's head, and selects the one that yields the most samples.
#include "base/utf8.h"
#include "decode/container/layout.h"
#include "decode/value/protobuf.h"

#define MAX_RESHAPE_ROUNDS 6
#define MAX_MAGIC_BYTES 16
// The head may grow to this size to contain the two complete records that confirm a framing.
#define MAX_CONFIRMATION_BYTES (64 * MIB)
constexpr size_t MAX_FIRST_RECORD_BYTES = 2 * MIB;

// A layout's score. One more sample outweighs all the other terms together.
constexpr uint64_t SCORE_PER_SAMPLE = 32;
constexpr uint64_t PENALTY_PER_ELEMENT_PATH = 4;
constexpr uint64_t MAX_PENALIZED_PATHS = 6;
constexpr uint64_t SCORE_HAS_PCOLLECTION = 2;
constexpr uint64_t SCORE_HAS_TIME = 1;
constexpr uint64_t SCORE_NO_ERRORS = 1;
// The minimum number of valid records per invalid one, for a proven and for a plausible framing.
constexpr size_t MIN_PROVEN_VALID_RATIO = 8;
constexpr size_t MIN_PLAUSIBLE_VALID_RATIO = 4;
// After this many tested values, a path keeps its element role from batch to batch.
constexpr uint64_t MIN_STICKY_ELEMENT_TESTS = 64;

typedef struct {
    FileReader *reader;
    Slice head;
    bool is_last, uses_cache;
    bool is_known_text; // determined from a shorter head
    FileLayout *best;
} FramingSearch;

static InferenceOptions make_inference_options(const FileLayout *layout, FileReader *reader) {
    Slice id;
    return (InferenceOptions){
        .forced_roles = reader->cache->override.roles,
        .pcollection_is_named =
            !layout->tree.root->evidence_below || !has_pcollection_id(&layout->tree)
                ? reader_get_name_id(reader, &id) != ID_NO_MATCH
                : false,
        .is_free_text = layout->framer.framing->consume == consume_plain_entry};
}

static void infer_roles(FileLayout *layout, FileReader *reader, const InferenceOptions *options) {
    RecordTree *tree = &layout->tree;
    const LayoutOverride *override = &reader->cache->override;
    if (override->roles)
        layout_override_apply(override, tree);
    else if (!layout->framer.framing->is_text)
        layout->is_sample_response = recognise_sample_response(tree);
    if (layout->is_from_cache)
        layout_cache_apply(reader->cache, tree, reader->file->name, options->pcollection_is_named);
    layout->samples = infer_elements(tree, options);
    infer_metadata(tree, options);
    if (layout->guess.score && !has_role(tree, ROLE_PCOLLECTION))
        apply_guess(tree, layout->guess);
}

void layout_update(FileLayout *layout, FileReader *reader) {
    if (!update_field_stats(&layout->tree))
        return;
    // A path keeps its element role even if later values lack headers.
    VEC(SchemaPath *) elements = {};
    FOR_EACH_PATH (path, &layout->tree)
        if (path->role == ROLE_ELEMENT)
            VEC_PUSH(elements, path);
    infer_structure(&layout->tree);
    for (size_t i = 0; i < elements.count; i++)
        if (!elements.items[i]->is_open &&
            elements.items[i]->stats.tested > MIN_STICKY_ELEMENT_TESTS)
            force_role(elements.items[i], ROLE_ELEMENT);
    VEC_FREE(elements);
    InferenceOptions options = make_inference_options(layout, reader);
    infer_roles(layout, reader, &options);
}

void layout_free(FileLayout *layout) {
    if (layout)
        tree_free(&layout->tree);
    free(layout);
}

// If an incomplete record takes up most of the head, it is parsed up to the truncation.
static void parse_head(FileLayout *layout, Slice head, bool is_last) {
    Framer *framer = &layout->framer;
    framer->is_last = is_last;
    tree_start_batch(&layout->tree, nullptr, 0);
    frame_batch(framer, head, &layout->batch);
    if (!is_last && layout->batch.size < head.size / 2) {
        framer->is_last = true;
        tree_start_batch(&layout->tree, nullptr, 0);
        frame_batch(framer, head, &layout->batch);
    }
}

static FileLayout *try_framing(const FramingSearch *search, const Framing *framing,
                               size_t preamble) {
    FileReader *reader = search->reader;
    FileLayout *layout = NEW(FileLayout);
    RecordTree *tree = &layout->tree;
    tree_init(tree, &reader->cache->hints);
    tree->file = reader->file;
    tree->keeps_examples = reader->keeps_examples;
    layout->framer = (Framer){framing, tree, preamble, .is_last = search->is_last};
    layout->is_from_cache = search->uses_cache;
    layout->is_whole_file = search->is_last;
    Slice head = slice_skip(search->head, preamble);
    layout->framer.start = layout->framer.no_end_until = head.data;
    tree_start_batch(tree, nullptr, 0);
    if (head.size == 0 || !framing->matches(&layout->framer, head)) {
        layout_free(layout);
        return nullptr;
    }
    InferenceOptions options;
    for (int round = 0;; round++) {
        parse_head(layout, slice_skip(search->head, layout->framer.preamble), search->is_last);
        update_field_stats(tree);
        infer_structure(tree);
        options = make_inference_options(layout, reader);
        bool is_json = framing->consume != consume_plain_entry && framing->consume != consume_row;
        if (round == MAX_RESHAPE_ROUNDS || !is_json ||
            !(layout_override_reshape(&reader->cache->override, tree) ||
              infer_shapes(tree, options.pcollection_is_named)))
            break;
    }
    infer_roles(layout, reader, &options);
    return layout;
}

static uint64_t score_layout(const FileLayout *layout) {
    if (layout->samples == 0)
        return layout->batch.corrupt_count == 0 && layout->tree.nodes.count > 1;
    // A wrong framing that resynchronizes by accident finds elements at several depths.
    uint64_t element_paths = 0;
    FOR_EACH_PATH (path, &layout->tree)
        element_paths += path->role == ROLE_ELEMENT;
    return SCORE_PER_SAMPLE * layout->samples -
           PENALTY_PER_ELEMENT_PATH * MIN_OF(element_paths, MAX_PENALIZED_PATHS) +
           (has_role(&layout->tree, ROLE_PCOLLECTION) ? SCORE_HAS_PCOLLECTION : 0) +
           (has_role(&layout->tree, ROLE_TIME) ? SCORE_HAS_TIME : 0) +
           (layout->batch.error_count == 0 ? SCORE_NO_ERRORS : 0);
}

static bool is_misaligned(const TreeNode *record) {
    while (record->descendants && record->path->is_open && record[1].path->step == STEP_DECODED)
        record++;
    if (record->path->role != ROLE_ELEMENT || record->kind != NODE_STRING)
        return node_is_malformed(record);
    return record->path->stats.traits == TRAIT_CODED ? !starts_with_coded_element(record->text)
                                                     : !starts_as_text(record->text);
}

typedef enum { FRAMING_IMPLAUSIBLE, FRAMING_UNPROVEN, FRAMING_PROVEN } FramingConfidence;

// A wrong framing has arbitrary record boundaries, so its records do not parse. A truncated record
// is no evidence, however many samples it contains.
static FramingConfidence compute_confidence(const FileLayout *layout) {
    const Framer *framer = &layout->framer;
    if (layout->is_sample_response && framer->framing->is_document && framer->preamble == 0)
        return FRAMING_PROVEN;
    size_t valid_count = 0, invalid_count = 0;
    FOR_EACH_CHILD (record, layout->tree.nodes.items) {
        if (record->is_truncated || (record->path->elements_below == 0 && !layout->is_from_cache))
            continue;
        bool is_invalid = is_misaligned(record);
        // A magic number misread as a length may end exactly at a record boundary.
        if (is_invalid && valid_count == 0 && record->text.size > MAX_MAGIC_BYTES)
            return FRAMING_IMPLAUSIBLE;
        valid_count += !is_invalid;
        invalid_count += is_invalid;
    }
    if (layout->batch.corrupt_count || invalid_count * MIN_PROVEN_VALID_RATIO > valid_count)
        return FRAMING_IMPLAUSIBLE;
    bool is_proven =
        layout->is_whole_file ? valid_count && layout->batch.error_count == 0 : valid_count > 1;
    return is_proven ? FRAMING_PROVEN : FRAMING_UNPROVEN;
}

static bool is_confirmed_against(const FileLayout *layout, const FileLayout *other) {
    FramingConfidence other_confidence = !other->framer.framing->is_text ? compute_confidence(other)
                                         : other->batch.complete_count   ? FRAMING_PROVEN
                                                                         : FRAMING_UNPROVEN;
    bool has_enough = layout->samples * 2 > other->samples ||
                      (other_confidence == FRAMING_IMPLAUSIBLE && layout->batch.complete_count > 2);
    return other_confidence != FRAMING_PROVEN && compute_confidence(layout) == FRAMING_PROVEN &&
           has_enough &&
           has_role(&layout->tree, ROLE_PCOLLECTION) >= has_role(&other->tree, ROLE_PCOLLECTION);
}

// With a wrong preamble size, the first record's fields are parsed as top-level fields.
static bool has_fewer_stray_fields(const FileLayout *layout, const FileLayout *other) {
    const Framer *framer = &layout->framer;
    return framer->framing == other->framer.framing && framer->framing->is_document &&
           framer->preamble && other->framer.preamble &&
           compute_confidence(layout) == FRAMING_PROVEN &&
           layout->tree.root->child_count < other->tree.root->child_count &&
           layout->samples * 2 > other->samples &&
           has_role(&layout->tree, ROLE_PCOLLECTION) >= has_role(&other->tree, ROLE_PCOLLECTION) &&
           has_role(&layout->tree, ROLE_TIME) >= has_role(&other->tree, ROLE_TIME);
}

// If no record is complete, prefers the smaller one: a tag and a varint also parse as a far larger
// 4-byte length.
static bool is_better_layout(const FileLayout *layout, const FileLayout *other) {
    if (is_confirmed_against(layout, other) || is_confirmed_against(other, layout))
        return is_confirmed_against(layout, other);
    if (has_fewer_stray_fields(layout, other) || has_fewer_stray_fields(other, layout))
        return has_fewer_stray_fields(layout, other);
    uint64_t score = score_layout(layout), other_score = score_layout(other);
    if (score != other_score)
        return score > other_score;
    return layout->batch.complete_count == 0 && layout->framer.truncated_size &&
           layout->framer.truncated_size < other->framer.truncated_size;
}

typedef enum { TRIAL_FAILED, TRIAL_VALID, TRIAL_HAS_SAMPLES } TrialResult;

static TrialResult evaluate_framing(FramingSearch *search, const Framing *framing,
                                    size_t preamble) {
    FileLayout *layout = try_framing(search, framing, preamble);
    if (!layout)
        return TRIAL_FAILED;
    const RecordBatch *batch = &layout->batch;
    bool is_valid = batch->corrupt_count * MIN_PLAUSIBLE_VALID_RATIO <= batch->complete_count &&
                    layout->tree.nodes.count > 2;
    TrialResult trial = layout->samples ? TRIAL_HAS_SAMPLES : is_valid ? TRIAL_VALID : TRIAL_FAILED;
    if (!search->best || is_better_layout(layout, search->best)) {
        layout_free(search->best);
        search->best = layout;
    } else {
        layout_free(layout);
    }
    return trial;
}

static bool has_samples(const FramingSearch *search) {
    return search->best && search->best->samples;
}

static FramingConfidence get_best_confidence(const FramingSearch *search) {
    return has_samples(search) ? compute_confidence(search->best) : FRAMING_IMPLAUSIBLE;
}

static bool is_search_complete(const FramingSearch *search) {
    return get_best_confidence(search) == FRAMING_PROVEN && search->best->is_sample_response;
}

static void try_binary_framings(FramingSearch *search, size_t preamble, bool cleanly) {
    Slice head = slice_skip(search->head, preamble);
    for (const Framing *framing = binary_framings; framing->name && !is_search_complete(search);
         framing++) {
        Framer framer = {.framing = framing, .preamble = preamble, .is_last = search->is_last};
        if (framing->matches(&framer, head) && is_cleanly_framed(&framer, head) == cleanly)
            evaluate_framing(search, framing, preamble);
    }
}

// JSON takes priority, since other text framings would count any quoted element as a sample.
static void try_text_framings(FramingSearch *search) {
    if (evaluate_framing(search, text_framings, 0) != TRIAL_FAILED)
        return;
    for (const Framing *framing = text_framings + 1; framing->name; framing++)
        if (evaluate_framing(search, framing, 0) == TRIAL_HAS_SAMPLES &&
            !framing->has_alternatives && search->best->batch.corrupt_count == 0)
            return;
}

static bool is_pure_text(Slice head) {
    Slice start = slice_limit(head, 4 * KIB);
    while (start.size < head.size && start.size && (head.data[start.size] & 0xc0) == 0x80)
        start.size--;
    return utf8_is_text(start);
}

// A magic number misread as a length yields a tiny first record, after which the framing may
// resynchronize.
static bool has_suspect_first_record(const FramingSearch *search) {
    if (!has_samples(search) || search->best->framer.framing->is_document ||
        has_role(&search->best->tree, ROLE_PCOLLECTION))
        return false;
    const TreeNode *first = search->best->tree.nodes.items + 1;
    return first->start > 0 || first->text.size <= MAX_MAGIC_BYTES;
}

// A line feed and a varint are also the tag and length of protobuf's field 1, which would repeat.
static bool may_have_line_feed_magic(Slice head) {
    ProtoField first;
    return slice_starts_with(head, S("\n")) && proto_read_field(&head, &first) && head.size &&
           head.data[0] != '\n';
}

static void try_all_framings(FramingSearch *search) {
    const Framing *override = search->reader->cache->override.framing;
    if (override) {
        evaluate_framing(search, override, 0);
        for (size_t magic = 1;
             !override->is_text && !has_samples(search) && magic <= MAX_MAGIC_BYTES; magic++)
            evaluate_framing(search, override, magic);
        return;
    }
    bool is_text = is_pure_text(search->head);
    if (!search->is_known_text) {
        try_binary_framings(search, 0, true);
        if (may_have_line_feed_magic(search->head))
            try_binary_framings(search, 1, true);
    }
    if (get_best_confidence(search) != FRAMING_IMPLAUSIBLE && !is_text &&
        !has_suspect_first_record(search))
        return;
    // A message of short fields can be valid text, but text also parses as length-prefixed records,
    // so require a proven framing.
    if (get_best_confidence(search) != FRAMING_PROVEN && is_text) {
        layout_free(search->best);
        search->best = nullptr;
    }
    Slice start = search->head;
    consume_byte(&start, '\x1e');
    if (!is_text)
        try_binary_framings(search, 0, false);
    bool has_magic =
        !is_text &&
        (get_best_confidence(search) != FRAMING_PROVEN || has_suspect_first_record(search)) &&
        (contains_element(search->head) || contains_coded_element(slice_limit(search->head, KIB)));
    for (size_t magic = 1; has_magic && magic <= MAX_MAGIC_BYTES; magic++)
        try_binary_framings(search, magic, true);
    if (is_text || (starts_as_text(get_first_line(start)) &&
                    starts_as_text(slice_limit(start, 8)) && !has_samples(search)))
        try_text_framings(search);
}

static const TreeNode *find_last_string(const RecordTree *tree, bool decodes) {
    const TreeNode *node = tree->nodes.items;
    for (;;) {
        const TreeNode *last = nullptr;
        bool may_be_element = node->kind == NODE_STRING && (starts_with_element(node->text) ||
                                                            starts_with_coded_element(node->text));
        FOR_EACH_CHILD (child, node)
            last = child;
        if (!last || may_be_element || (!decodes && last->path->step == STEP_DECODED))
            return node->kind == NODE_STRING ? node : nullptr;
        node = last;
    }
}

bool ends_in_element(const RecordTree *tree) {
    const TreeNode *node = find_last_string(tree, true);
    return node && (starts_with_element(node->text) || starts_with_coded_element(node->text));
}

// A wrong preamble size may skip the length of a long record, whose fields then parse as records.
static bool needs_confirmation(const FramingSearch *search) {
    const Framer *framer = &search->best->framer;
    if (framer->framing->is_text || search->reader->cache->override.framing)
        return false;
    FramingConfidence confidence = compute_confidence(search->best);
    // The invalid record may be a magic number that precedes a long record.
    return confidence == FRAMING_UNPROVEN || (confidence == FRAMING_IMPLAUSIBLE &&
                                              framer->truncated_size > search->head.size / 2)
               ? search->head.size < MAX_CONFIRMATION_BYTES
               : framer->preamble && search->head.size < MAX_SEARCH_BYTES;
}

static bool needs_larger_head(const FramingSearch *search) {
    const FileLayout *layout = search->best;
    if (!layout || search->is_last || search->head.size >= LIMIT_DOCUMENT_BYTES)
        return false;
    const RecordTree *tree = &layout->tree;
    Slice id;
    bool has_pcollection =
        has_pcollection_id(tree) || reader_get_name_id(search->reader, &id) != ID_NO_MATCH;
    if (layout->samples)
        return needs_confirmation(search) ||
               (!has_pcollection && layout->framer.framing->is_document &&
                search->head.size < MAX_SEARCH_BYTES);
    // One long value fills the head.
    const TreeNode *node = find_last_string(tree, false);
    if (node && node->descendants && node[1].path->step == STEP_DECODED &&
        node->text.size > search->head.size / 4 && search->head.size < MAX_SEARCH_BYTES)
        return true;
    node = find_last_string(tree, true);
    if (node && node->text.size > search->head.size / 4)
        return starts_as_text(node->text) || starts_with_coded_element(node->text) ||
               detect_compression(node->text) != COMPRESSION_NONE;
    bool is_in_first_record = layout->framer.framing == text_framings &&
                              layout->batch.complete_count == 0 && layout->batch.corrupt_count == 0;
    return (has_pcollection || is_in_first_record) && !is_pipeline_proto(tree) &&
           search->head.size < MAX_SEARCH_BYTES;
}

// Two complete records suffice to confirm the right framing.
static size_t compute_next_head_size(const FramingSearch *search) {
    const FileLayout *layout = search->best;
    uint64_t size = search->head.size, next = 8 * size;
    if (layout->samples && needs_confirmation(search) &&
        compute_confidence(layout) == FRAMING_UNPROVEN)
        next = MAX_OF(2 * size, MIN_OF(16 * size, 2 * layout->framer.truncated_size + HEAD_BYTES));
    return (size_t)MIN_OF(next, LIMIT_DOCUMENT_BYTES);
}

// Almost any bytes split into length-prefixed records, and trying those framings costs more than
// reading a small file. A SampleDataResponse or valid JSON with samples needs no such comparison.
static bool try_conclusive_framing(FramingSearch *search, size_t head_size) {
    Slice head = reader_peek(search->reader, head_size, &search->is_last);
    bool is_response = starts_with_sample_response(head);
    bool is_json = slice_starts_with(head, S("{")) || slice_starts_with(head, S("["));
    if (search->reader->cache->override.framing || !(is_response || is_json))
        return false;
    // A head of complete records is reused as the first batch.
    if (is_response && measure_proto_field(head) < MAX_FIRST_RECORD_BYTES)
        head = reader_peek(search->reader, MAX_OF(head_size, measure_proto_field(head)),
                           &search->is_last);
    search->head = head;
    Framer framer = {is_response ? protobuf_framing : text_framings, .is_last = search->is_last};
    if (!(is_response ? is_cleanly_framed(&framer, head) : is_pure_text(head)) ||
        evaluate_framing(search, framer.framing, 0) != TRIAL_HAS_SAMPLES)
        return false;
    const FileLayout *layout = search->best;
    return (is_response ? layout->is_sample_response : layout->batch.complete_count > 0) &&
           layout->batch.corrupt_count == 0 && !needs_larger_head(search);
}

FileLayout *layout_detect(FileReader *reader, size_t head_size) {
    FramingSearch search = {.reader = reader};
    if (try_conclusive_framing(&search, head_size))
        return search.best;
    for (size_t size = head_size;; size = compute_next_head_size(&search)) {
        layout_free(search.best);
        search.best = nullptr;
        search.uses_cache = false;
        search.head = reader_peek(reader, size, &search.is_last);
        try_all_framings(&search);
        if (!has_samples(&search) && reader->attempt != ATTEMPT_FIRST &&
            layout_cache_count_layouts(reader->cache)) {
            search.uses_cache = true;
            try_all_framings(&search);
        }
        if (!needs_larger_head(&search))
            return search.best;
        search.is_known_text = search.best->framer.framing->is_text;
    }
}
