// Reads a file whose layout is known, a batch of records at a time.
#include "decode/container/ambiguity.h"
#include "decode/container/emit_sample.h"
#include "decode/container/names.h"

#define BATCH_BYTES (128 * KIB)

static void report_batch_errors(const FileLayout *layout, FileReader *reader, size_t before) {
    const InputStream *input = reader->input;
    for (size_t i = 0; i < layout->batch.error_count; i++) {
        const RecordError *error = &layout->batch.errors[i];
        uint64_t start = input->offset + error->start;
        if (error->start >= before)
            return;
        if (error->limit_error)
            report_record_error(reader, ERROR_LIMIT, start, error->limit_error);
        else if (error->is_unrecoverable)
            report_record_error(reader, ERROR_CORRUPT, start,
                                "is corrupt, and the records after it cannot be located");
        else if (error->kind == PARSED_CORRUPT)
            report_corrupt_record(reader, start);
        else
            report_truncated_record(reader, start);
    }
}

// Whether some top-level fields lie between the elements, rather than in their records.
static bool is_interleaved(const FileLayout *layout) {
    const TreeNode *root = layout->tree.nodes.items;
    if (layout->framer.framing->consume == consume_plain_entry)
        return true;
    FOR_EACH_CHILD (child, root) {
        bool holds_element = false;
        for (const TreeNode *node = child; node <= child + child->descendants && !holds_element;
             node++)
            holds_element = node->path->role == ROLE_ELEMENT;
        if (!holds_element)
            return true;
    }
    return false;
}

bool skip_oversized_record(const FileLayout *layout, FileReader *reader) {
    InputStream *input = reader->input;
    uint64_t start = input->offset;
    bool can_continue = false;
    if (layout->framer.truncated_size) {
        can_continue = input_skip(input, layout->framer.truncated_size);
    } else if (!slice_contains(slice_skip(input->window, 2), S("\n"))) {
        input_drop(input, 2); // skip the previous line's terminator
        while (!can_continue && input_fill(input, 1)) {
            size_t end = slice_find(input->window, S("\n"));
            can_continue = end != SLICE_NOT_FOUND;
            input_drop(input, can_continue ? end + 1 : input->window.size);
        }
    }
    if (layout->framer.truncated_size && !can_continue && reader->failure.kind != ERROR_LIMIT)
        report_truncated_record(reader, start);
    else
        report_oversized_record(reader, start);
    return can_continue;
}

typedef struct {
    FileLayout *layout;
    FileReader *reader;
    TreeWalk walk;
    size_t size; // of the next view
} BatchStream;

// The nodes point into the window, so they are copied before it moves.
static void copy_inherited_nodes(BatchStream *stream) {
    tree_start_batch(&stream->layout->tree, stream->walk.inherited.items,
                     stream->walk.inherited.count);
}

static void parse_view(BatchStream *stream, Slice view, bool is_last) {
    FileLayout *layout = stream->layout;
    tree_restart_batch(&layout->tree);
    ((SampleEmitter *)stream->walk.context)->is_attached.size = 0;
    layout->framer.is_last = is_last;
    frame_batch(&layout->framer, view, &layout->batch);
}

static bool grow_view(BatchStream *stream) {
    if (stream->size >= LIMIT_DOCUMENT_BYTES)
        return false;
    uint64_t needed =
        stream->layout->framer.truncated_size + stream->layout->batch.size + BATCH_BYTES;
    stream->size = (size_t)MIN_OF(MAX_OF(4 * (uint64_t)stream->size, needed), LIMIT_DOCUMENT_BYTES);
    return true;
}

// Returns false when reading must stop.
static bool emit_batch(BatchStream *stream, bool is_last) {
    FileLayout *layout = stream->layout;
    TreeWalk *walk = &stream->walk;
    const RecordBatch *batch = &layout->batch;
    bool is_unrecoverable =
        batch->error_count && batch->errors[batch->error_count - 1].is_unrecoverable;
    walk->may_defer = !is_last && !is_unrecoverable && stream->size < LIMIT_DOCUMENT_BYTES &&
                      is_interleaved(layout);
    SampleEmitter *emitter = walk->context;
    if (!layout->framer.framing->is_text && !layout->is_sample_response)
        detect_error_index(stream->reader, &layout->tree);
    if (!walk_batch(walk, &layout->tree))
        return false;
    size_t size = MIN_OF(batch->size, walk->deferred_offset);
    report_batch_errors(layout, stream->reader, size);
    report_unattached_errors(stream->reader, &layout->tree, walk, size,
                             buffer_view(&emitter->is_attached));
    if (layout->framer.has_possible_escapes)
        report_warning_once(stream->reader, WARNING_POSSIBLE_ESCAPES);
    bool is_done = is_unrecoverable || (is_last && size == stream->reader->input->window.size);
    if (size == 0) {
        copy_inherited_nodes(stream);
        return !is_done && grow_view(stream);
    }
    // Large records tend to be adjacent, so shrink the view gradually.
    stream->size = MAX_OF(
        BATCH_BYTES, MIN_OF(batch->complete_count < 8 ? stream->size : stream->size / 2, 16 * MIB));
    copy_inherited_nodes(stream);
    input_drop(stream->reader->input, size);
    return !is_done;
}

static bool read_batch(BatchStream *stream) {
    FileLayout *layout = stream->layout;
    FileReader *reader = stream->reader;
    bool is_last;
    Slice view = reader_peek(reader, stream->size, &is_last);
    if (view.size == 0)
        return false;
    parse_view(stream, view, is_last);
    if (layout->batch.size == 0) {
        if (layout->framer.truncated_size <= LIMIT_DOCUMENT_BYTES && grow_view(stream))
            return true;
        // Emit the samples of an oversized document up to the limit.
        if (layout->framer.truncated_size == 0) {
            parse_view(stream, view, true);
            layout->batch.error_count = 0;
            walk_batch(&stream->walk, &layout->tree);
        }
        stream->size = BATCH_BYTES;
        return !stream->walk.is_stopped && skip_oversized_record(layout, reader);
    }
    layout_update(layout, reader);
    return emit_batch(stream, is_last);
}

static Slice get_id_from_name(const FileLayout *layout, FileReader *reader) {
    const LayoutOverride *override = &reader->cache->override;
    int part = override->name_part;
    if (!override->has_name_part && !get_guessed_name_part(layout->guess, &part))
        return (Slice){};
    return get_name_part(reader->file->name, part, &reader->arena);
}

// Whether parsing the head again, now that the roles are known, would yield the same records.
static bool is_head_reusable(const FileLayout *layout, const InputStream *input) {
    const RecordTree *tree = &layout->tree;
    if (layout->framer.is_last || layout->batch.error_count || layout->batch.size == 0 ||
        layout->framer.start != input->window.data)
        return false;
    FOR_EACH_PATH (path, tree) {
        if (path->is_open && path->stats.opened < path->stats.strings)
            return false;
    }
    return true;
}

void layout_read_samples(FileLayout *layout, FileReader *reader) {
    InputStream *input = reader->input;
    CLEANUP(sample_emitter_free) SampleEmitter emitter = {
        reader, &layout->tree, .name_id = get_id_from_name(layout, reader)};
    BatchStream stream = {layout, reader, .size = BATCH_BYTES};
    stream.walk = (TreeWalk){&emitter, emit_sample, emit_corruption_error,
                             .is_document = layout->framer.framing->is_document};
    reader->is_free_text = layout->framer.framing->consume == consume_plain_entry;
    input_drop(input, layout->framer.preamble);
    // The tree of a small file is already complete.
    stream.walk.is_whole_file = layout->is_whole_file && layout->batch.size == input->window.size;
    bool has_more = true;
    if (stream.walk.is_whole_file || is_head_reusable(layout, input))
        has_more = emit_batch(&stream, stream.walk.is_whole_file) && !stream.walk.is_whole_file;
    else
        copy_inherited_nodes(&stream);
    while (has_more)
        has_more = read_batch(&stream);
    if (stream.walk.is_stopped)
        reader->failure.kind = ERROR_NONE;
    walk_free(&stream.walk);
}
