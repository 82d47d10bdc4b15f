// Frames a batch of records and collects their errors.
#include "decode/container/framing.h"

static void add_record_error(RecordBatch *batch, RecordError error) {
    batch->corrupt_count += error.kind == PARSED_CORRUPT;
    // When the array is full, overwrite its last entry: the latest error may be the one that ends
    // the file.
    batch->error_count -= batch->error_count == MAX_RECORD_ERRORS;
    batch->errors[batch->error_count++] = error;
}

void frame_batch(Framer *framer, Slice bytes, RecordBatch *batch) {
    RecordTree *tree = framer->tree;
    framer->start = framer->no_end_until = framer->standalone_until = bytes.data;
    batch->size = batch->complete_count = batch->corrupt_count = batch->error_count = 0;
    framer->bare_count = 0;
    bool is_truncated = false;
    for (Slice rest = bytes; rest.size && !is_truncated;) {
        size_t first = tree->nodes.count, start = batch->size;
        framer->truncated_size = 0;
        tree->limit_error = nullptr;
        ParseStatus parsed = framer->framing->consume(framer, &rest);
        // A record that is incomplete, or exhausts the batch's memory budget, is left for the next
        // batch.
        if ((parsed == PARSED_TRUNCATED && !framer->is_last) ||
            (tree->limit_error && start > 0 && !tree_charge_memory(tree, LIMIT_ELEMENT_BYTES))) {
            tree->nodes.count = first;
            break;
        }
        for (size_t i = first; i < tree->nodes.count; i += tree->nodes.items[i].descendants + 1)
            tree->nodes.items[i].start = (uint32_t)start;
        is_truncated = parsed == PARSED_TRUNCATED || !rest.data;
        batch->size = is_truncated ? bytes.size : (size_t)(rest.data - bytes.data);
        batch->complete_count += parsed == PARSED_COMPLETE && tree->nodes.count > first;
        if (parsed != PARSED_COMPLETE || tree->limit_error)
            add_record_error(batch, (RecordError){parsed, start, !rest.data, tree->limit_error});
    }
    tree_close_node(tree, 0, is_truncated);
}
