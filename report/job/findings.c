#include "report/job/findings.h"

// A screen is short of width, so it shows the level as a symbol instead of a label.
static const struct {
    Style style;
    const char *utf8, *ascii;
} level_symbols[] = {
    [FINDING_PROBLEM] = {STYLE_BAD, "✗", "x"},
    [FINDING_WARNING] = {STYLE_WARNING, "!", "!"},
    [FINDING_NOTE] = {STYLE_FAINT, "·", "-"},
    [FINDING_OK] = {STYLE_GOOD, "✓", "+"},
};

void report_add_findings(Document *document, const DoctorFindings *findings) {
    bool has_symbols = document->is_interactive;
    for (size_t i = 0; i < findings->list.count; i++) {
        const DoctorFinding *finding = &findings->list.items[i];
        document_begin_section(document,
                               has_symbols ? nullptr : finding_level_get_name(finding->level).data);
        document_add_line(document, (LineOptions){});
        if (has_symbols) {
            auto symbol = level_symbols[finding->level];
            document_append_format(document, symbol.style, "%s ",
                                   SYMBOL(symbol.utf8, symbol.ascii));
            document_set_hanging_indent(document);
        }
        document_append(document, STYLE_PLAIN, finding->text);
        document_add_paragraph(document, has_symbols ? 1 : 0, STYLE_FAINT, finding->advice);
    }
}
