// Searches a DocumentView's text from the cursor on, a bounded amount for each frame.
#include "tui/widgets/document_rows.h"

// Small, since a backward search visits every match in a chunk.
constexpr size_t CHUNK_BYTES = 4 * KIB;
constexpr size_t MAX_CHUNKS_PER_FRAME = 128;

// Returns the last line that starts at or before `offset` in the document's text.
static size_t find_offset_line(const Document *document, size_t offset) {
    size_t low = 0, high = document->lines.count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(document->lines.items[middle].start <= offset ? &low : &high) = middle;
    }
    return low;
}

// Finds the first match that starts in [start, end), or the last one if the search is backward.
static bool find_chunk_match(const DocumentView *view, size_t start, size_t end,
                             DocumentPosition *match) {
    const Document *document = &view->document;
    Slice needle = buffer_view(&view->search);
    Slice text = slice_limit(buffer_view(&document->text), end + needle.size - 1);
    bool has_match = false;
    for (size_t offset;
         (!has_match || view->search_step < 0) &&
         (offset = find_smart_case(slice_skip(text, start), needle)) != SLICE_NOT_FOUND;
         start += offset + 1) {
        size_t index = find_offset_line(document, start + offset);
        const DocumentLine *line = &document->lines.items[index];
        size_t line_offset = start + offset - line->start;
        // A summary repeats what its line hides, so it is not searched.
        if (line_offset + needle.size > document_get_line_text(document, line, false).size)
            continue;
        *match = (DocumentPosition){index, line_offset};
        has_match = true;
    }
    return has_match;
}

// Searches the next chunk, wrapping around at either end of the text.
static bool search_next_chunk(DocumentView *view, size_t origin, DocumentPosition *match) {
    size_t size = view->document.text.size, start, end;
    if (view->search_step < 0) {
        end = (origin + size - view->searched_bytes - 1) % size + 1;
        start = end - MIN_OF(end, CHUNK_BYTES);
    } else {
        start = (origin + view->searched_bytes) % size;
        end = MIN_OF(start + CHUNK_BYTES, size);
    }
    view->searched_bytes += end - start;
    return find_chunk_match(view, start, end, match);
}

bool document_view_continue_search(DocumentView *view) {
    if (view->is_placeholder)
        return true;
    view->is_searching = false;
    if (!document_view_get_selected_line(view) || view->search.size == 0)
        return false;
    const DocumentRow *row = &view->rows.items[view->cursor.row];
    size_t origin = view->search_step > 0 ? row->end : row->start;
    for (size_t i = 0; view->searched_bytes < view->document.text.size; i++) {
        if (i == MAX_CHUNKS_PER_FRAME)
            return view->is_searching = true;
        DocumentPosition match;
        if (search_next_chunk(view, origin, &match)) {
            reveal_position(view, match);
            return true;
        }
    }
    return false;
}

bool document_view_select_match(DocumentView *view, int step) {
    view->is_searching = true;
    view->search_step = step;
    view->searched_bytes = 0;
    return document_view_continue_search(view);
}

bool document_view_search(DocumentView *view, Slice text) {
    view->search.size = 0;
    buffer_append(&view->search, text);
    return document_view_select_match(view, 0);
}
