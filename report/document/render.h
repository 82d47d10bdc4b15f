// Renders a document as terminal-safe text or as Markdown. A static document omits the children of
// folded lines; an interactive one is written unfolded and unwrapped, for the clipboard or a pager.
#pragma once

#include "report/document/document.h"

void document_render_text(const Document *document, Buffer *out);
void document_render_markdown(const Document *document, Buffer *out);

// Returns the size of the longest prefix of `text` that fits in `width` columns, ending after a
// space or a separator if one is near. A final space may exceed `width`. Not 0 unless `text` is
// empty.
size_t find_line_break(Slice text, int width, SafeFlags flags);

// For the renderers: returns the text of line `*index` without trailing spaces, and advances
// `*index` to the next line to render.
Slice document_consume_line(const Document *document, size_t *index);
