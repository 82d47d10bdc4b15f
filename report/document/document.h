// Styled, foldable lines: a report, a trace or a value's tree. render.h writes a document as text
// or Markdown, and tui/widgets/document_view.h draws it. The renderers escape all text.
#pragma once

#include "base/error.h"
#include "report/document/style.h"

typedef enum {
    LINE_TEXT, // prose
    LINE_CODE, // code or data: fenced in Markdown
    LINE_HEADING,
    LINE_TITLE,
    LINE_URL, // percent-encoded by the builder; only Markdown shows it, as a link
} LineKind;

typedef struct {
    LineKind kind;
    unsigned depth; // the deeper lines that follow a line are its children
    uint64_t key;   // if not 0, the fold state and the cursor survive a rebuild of the document
    uint32_t tag;   // defined by the builder, such as a link index plus one
    bool is_foldable;
    bool is_folded;  // a static document omits the children
    bool is_clipped; // truncated at the edge of the screen instead of wrapped
} LineOptions;

// Offsets are into Document.text.
typedef struct {
    LineOptions options;
    size_t start, first_run;
    size_t label_end;     // after the label and its padding; `start` if there is no label
    size_t body_start;    // where the hanging indent was set
    size_t summary_start; // of the text that is shown only while folded; 0 for none
    int hanging_indent;   // of the rows after the first
    uint32_t parent;      // the line's own index if it has none
} DocumentLine;

typedef struct {
    size_t start;
    Style style;
} StyleRun;

// Zero-initialized: empty, static and unwrapped.
typedef struct {
    bool is_interactive; // the reader can unfold lines
    int width;           // in columns; 0 for no wrapping

    Buffer text;
    VEC(DocumentLine) lines;
    VEC(StyleRun) runs;
    bool has_folds;
    const char *section_label; // for the next line; "" once written; nullptr outside a section
} Document;

constexpr int DOCUMENT_LABEL_WIDTH = 10;

void document_clear(Document *document);
void document_free(Document *document);

void document_add_line(Document *document, LineOptions options);
// Adds a line and returns the buffer for its text.
Buffer *document_begin_line(Document *document, LineKind kind, Style style);
// Adds a line whose children are hidden until the user unfolds it.
void document_add_folded_line(Document *document, unsigned depth, uint64_t key);
// Ends a labelled section. Adds nothing at the start of the document or after a blank line.
void document_add_blank_line(Document *document);
// Adds a blank line first. More text may be appended to the heading.
void document_add_heading(Document *document, const char *title);
// Adds a line with `label` padded to `width`, for the caller to append the value.
void document_add_label(Document *document, unsigned depth, Slice label, int width);
// Puts `label` beside the next line and aligns the following lines with that one, until the next
// section, heading or blank line. An empty section leaves no label. nullptr ends the section.
void document_begin_section(Document *document, const char *label);
// Adds `text` as a section unless it is empty, and clears `text` for reuse.
void document_flush_section(Document *document, const char *label, Buffer *text);
// Adds one line for each line of `text`, so none if it is empty.
void document_add_paragraph(Document *document, unsigned depth, Style style, Slice text);
void document_add_code_block(Document *document, unsigned depth, Style style, Slice text);
void document_add_error(Document *document, unsigned depth, Style style, const Error *error);

// These append to the last line.
void document_append(Document *document, Style style, Slice text);
void document_append_string(Document *document, Style style, const char *text);
PRINTF_LIKE(3)
void document_append_format(Document *document, Style style, const char *format, ...);
// Truncates `text` or pads it to exactly `width` columns.
void document_append_cell(Document *document, Style style, Slice text, int width);
// Returns the buffer for append_* functions; text appended to it has `style`.
Buffer *document_begin_style(Document *document, Style style);
// Appends at least one space, until the line is `width` columns wide after its section label.
void document_pad_line(Document *document, int width);
// Aligns the line's continuation rows with its current end.
void document_set_hanging_indent(Document *document);
// The rest of the line is shown only while it is folded.
void document_begin_summary(Document *document);

Slice document_get_line_text(const Document *document, const DocumentLine *line, bool with_summary);
// Returns the index of the first line that has `key`; SIZE_MAX if there is none or `key` is 0.
size_t document_find_key(const Document *document, uint64_t key);
// Returns the index of the first line after the children of line `index`.
size_t document_skip_children(const Document *document, size_t index);
