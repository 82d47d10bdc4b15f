// Annotates the values in one input that its group's differences or its error message refer to.
#include "analysis/diagnosis/predicates.h"

#define MAX_ANNOTATION_COUNT 32

typedef struct {
    Arena *arena;
    MessageReferences references;
    InputDifferences differences;
    VEC(Annotation) annotations;
    // The enclosing string, while the walk is inside embedded JSON.
    const Value *holder;
    unsigned holder_depth;
    size_t holder_path_size;
    Annotation offset_match; // the best string that contains the message's offset
    bool is_match_malformed;
    Annotation missing_key; // the object that the code's subscripts lead to
} Annotator;

static bool matches_path_pattern(Slice pattern, Slice path) {
    for (size_t index; (index = slice_find(pattern, S("[*]"))) != SLICE_NOT_FOUND;) {
        if (!slice_strip_prefix(&path, slice_limit(pattern, index + 1)))
            return false;
        pattern = slice_skip(pattern, index + 2);
        path = slice_skip(path, slice_find(path, S("]")));
    }
    return slice_equal(pattern, path);
}

static Slice get_last_key(Slice path) {
    if (!slice_strip_suffix(&path, S("\"]")))
        return slice_ends_with(path, S("]")) || !slice_contains(path, S("."))
                   ? (Slice){}
                   : get_short_type_name(path);
    return slice_skip(path, slice_find_last(path, S("[\"")) + 2);
}

// `key` is the name of a missing field, or absent.
static Annotation make_annotation(const Annotator *annotator, const WalkNode *node, Slice key) {
    Buffer text = {};
    buffer_append(&text, node->path);
    if (key.data)
        path_append_name(&text, key);
    Slice path = arena_move(annotator->arena, &text);
    size_t reached = annotator->holder ? annotator->holder_path_size : node->path.size;
    return (Annotation){.path = path,
                        .value = annotator->holder ? annotator->holder : node->outer,
                        .rest = slice_skip(path, reached),
                        .offset = SLICE_NOT_FOUND};
}

static void add_annotation(Annotator *annotator, Annotation annotation, ReferenceKind reference) {
    annotation.reference = reference;
    for (size_t i = 0; i < annotator->annotations.count; i++) {
        Annotation *earlier = &annotator->annotations.items[i];
        if (!slice_equal(earlier->path, annotation.path))
            continue;
        earlier->reference = earlier->reference ? earlier->reference : reference;
        earlier->offset = MIN_OF(earlier->offset, annotation.offset);
        return;
    }
    if (annotator->annotations.count < MAX_ANNOTATION_COUNT)
        VEC_PUSH(annotator->annotations, annotation);
}

static void update_offset_match(Annotator *annotator, const WalkNode *node) {
    Slice text = value_get_chars(node->outer);
    size_t offset = references_find_offset(&annotator->references, text);
    Slice start = slice_limit(slice_trim(text), 1);
    bool is_malformed =
        node->value == node->outer && (slice_equal(start, S("{")) || slice_equal(start, S("[")) ||
                                       references_have_value(&annotator->references, node->outer));
    const Value *best = annotator->offset_match.value;
    if (offset == SLICE_NOT_FOUND || annotator->holder ||
        (best && (is_malformed != annotator->is_match_malformed ? !is_malformed
                                                                : best->count >= text.size)))
        return;
    annotator->offset_match = make_annotation(annotator, node, (Slice){});
    annotator->offset_match.offset = offset;
    annotator->is_match_malformed = is_malformed;
}

// In order["customer"]["country"], the key is missing from the field named by the preceding
// subscript.
static bool is_missing_key_parent(const Annotator *annotator, const WalkNode *node) {
    const MessageReferences *references = &annotator->references;
    size_t index = slice_find(references->source, references->missing_key);
    Slice before = slice_limit(references->source, index >= 2 ? index - 2 : 0),
          name = get_last_key(node->path);
    if (!slice_strip_suffix(&before, S("\"]")) && !slice_strip_suffix(&before, S("']")))
        return !annotator->missing_key.value;
    return name.size && slice_ends_with(before, name);
}

static WalkAction visit_node(void *context, const WalkNode *node) {
    Annotator *annotator = context;
    const MessageReferences *references = &annotator->references;
    if (annotator->holder && node->depth <= annotator->holder_depth)
        annotator->holder = nullptr;
    if (value_has_chars(node->outer))
        update_offset_match(annotator, node);
    if (!annotator->holder && node->outer != node->value) {
        annotator->holder = node->outer;
        annotator->holder_depth = node->depth;
        annotator->holder_path_size = node->path.size;
    }
    for (size_t i = 0; i < annotator->differences.count; i++) {
        const InputDifference *difference = &annotator->differences.items[i];
        if (!matches_path_pattern(difference->predicate.path, node->path) ||
            !predicate_matches_value(&difference->predicate, node->value, node->outer))
            continue;
        Annotation annotation = make_annotation(annotator, node, difference->predicate.key);
        annotation.difference = difference;
        add_annotation(annotator, annotation, REFERENCE_NONE);
    }
    if (references->missing_key.size) {
        if (value_has_pairs(node->value) && !value_find(node->value, references->missing_key) &&
            is_missing_key_parent(annotator, node))
            annotator->missing_key = make_annotation(annotator, node, references->missing_key);
    } else if (references_have_value(references, node->value)) {
        add_annotation(annotator, make_annotation(annotator, node, (Slice){}), REFERENCE_VALUE);
    } else if (references_have_field(references, get_last_key(node->path))) {
        add_annotation(annotator, make_annotation(annotator, node, (Slice){}), REFERENCE_FIELD);
    }
    return annotator->annotations.count < MAX_ANNOTATION_COUNT ? WALK_CONTINUE : WALK_STOP;
}

// In the order of the differences' array; subtracting 1 makes nullptr the last.
static int compare_annotations(const void *a, const void *b) {
    const Annotation *left = a, *right = b;
    int order = ORDER_OF((uintptr_t)left->difference - 1, (uintptr_t)right->difference - 1);
    return order ? order : slice_compare(left->path, right->path);
}

AnnotationList find_annotations(const Value *input, Slice message, const Trace *trace,
                                InputDifferences differences, ValueBuilder *builder) {
    Annotator annotator = {.arena = builder->arena,
                           .references = parse_references(message, trace),
                           .differences = differences};
    CLEANUP(buffer_free) Buffer path = {};
    buffer_append(&path, S("value"));
    path_walk(&path, input, WALK_CONTAINERS, builder, visit_node, &annotator);
    if (annotator.missing_key.value)
        add_annotation(&annotator, annotator.missing_key, REFERENCE_MISSING_KEY);
    if (annotator.offset_match.value)
        add_annotation(&annotator, annotator.offset_match, REFERENCE_OFFSET);
    VEC_SORT(annotator.annotations, compare_annotations);
    AnnotationList annotations = {ARENA_COPY_VEC(builder->arena, annotator.annotations),
                                  annotator.annotations.count};
    VEC_FREE(annotator.annotations);
    return annotations;
}
