// The Keys view: the binding table as a document.
#include "tui/views/views.h"

#define KEYS_WIDTH 16

typedef struct {
    View view;
    DocumentView content;
} HelpView;

static bool on_action(View *view, Action action) {
    if (action == ACTION_HELP)
        app_pop_view(view->app);
    return action == ACTION_HELP;
}

static void on_free(View *view) {
    document_view_free(view->content);
}

static const ViewOps ops = {
    .title = "Keys",
    .hints =
        (const KeyHint[]){
            {ACTION_CLOSE, "back"}, {ACTION_PAGE_DOWN, "more"}, {ACTION_SEARCH, "search"}, {}},
    .handle_action = on_action,
    .free = on_free,
};

View *help_view_new(App *app) {
    HelpView *self = view_new(app, &ops, sizeof *self);
    Document *document = document_view_clear(&self->content);
    self->view.content = &self->content;
    self->content.hides_cursor = true;
    const char *section = nullptr;
    KeyHelp key;
    for (size_t i = 0; get_key_help(i, &key); i++) {
        if (key.section != section)
            document_add_heading(document, section = key.section);
        document_add_line(document, (LineOptions){.depth = 1});
        document_append_string(document, STYLE_ACCENT, key.keys);
        document_pad_line(document, KEYS_WIDTH);
        document_set_hanging_indent(document);
        document_append_string(document, STYLE_PLAIN, key.help);
    }
    document_add_heading(document, "In tables");
    document_add_paragraph(
        document, 1, STYLE_PLAIN,
        make_slice(SYMBOL("✗ is an exception sample, L a late pane, * a marked sample.",
                          "x is an exception sample, L a late pane, * a marked sample.")));
    document_add_paragraph(document, 1, STYLE_PLAIN, S("All times are in UTC."));
    return &self->view;
}
