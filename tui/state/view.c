#include "tui/state/view.h"

#include <assert.h>

void *view_new(App *app, const ViewOps *ops, size_t size) {
    assert(size >= sizeof(View) && ops->hints);
    View *view = must_zalloc(1, size);
    *view = (View){.ops = ops, .app = app, .title = ops->title, .hints = ops->hints};
    return view;
}

void view_free(View *view) {
    if (!view)
        return;
    if (view->ops->free)
        view->ops->free(view);
    buffer_free(&view->search);
    free(view);
}

void tab_set_free_views(TabSet *tabs) {
    for (Action action = 0; action < ACTION_COUNT; action++) {
        view_free(tabs->views[action]);
        tabs->views[action] = nullptr;
    }
}

Focus view_get_focus(View *view) {
    Focus focus = {};
    const DocumentLine *line =
        view->content ? document_view_get_selected_line(view->content) : nullptr;
    if (line)
        focus.text = slice_trim(slice_skip(document_view_get_line_text(view->content, line),
                                           line->body_start - line->start));
    if (view->ops->get_focus)
        view->ops->get_focus(view, &focus);
    return focus;
}

bool view_handle_action(View *view, Action action) {
    if (action == ACTION_BACK && view->search.size) {
        view_set_search(view, S(""));
        return true;
    }
    return (view->ops->handle_action && view->ops->handle_action(view, action)) ||
           (view->content && document_view_handle_action(view->content, action));
}

bool view_set_search(View *view, Slice text) {
    view->search.size = 0;
    buffer_append(&view->search, text);
    bool found =
        view->ops->search ? view->ops->search(view) : document_view_search(view->content, text);
    return found || text.size == 0;
}
