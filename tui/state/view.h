// The interface of a view, which fills the screen between the header and the footer.
#pragma once

#include "analysis/diagnosis/diagnosis.h"
#include "tui/widgets/document_view.h"

typedef struct App App;
typedef struct View View;

// What is under the cursor, for actions shared by all views. Any field may be unset.
typedef struct {
    const PCollection *pcollection;
    Sample *sample;                 // valid until the next key
    const Value *value;             // within the sample
    Buffer path;                    // of that value
    bool has_unresolved_path;       // `value` is unset until resolve_focus_path decodes the sample
    Slice text;                     // to copy, if not the value
    bool is_on_report;              // the document is not about the sample
    const char *markdown_file_name; // set if `text` is a Markdown page that can be saved
    const ExceptionGroup *group;    // of which the sample is an input

    // The list that contains the sample, and its index there.
    const QueryOptions *listing;
    const PCollection *listed; // nullptr for all
    size_t index, count;
} Focus;

typedef struct {
    Action action;
    const char *label;
} KeyHint;

// Only `hints` is required. Unhandled actions go to View.content.
typedef struct {
    const char *title;    // only for a view that has no row in the view table
    const KeyHint *hints; // for the footer, the most useful first; ends with ACTION_NONE
    // Applies model changes. Called periodically, and whenever the view becomes active. Returns
    // true while the view has pending work.
    bool (*update)(View *view);
    void (*draw)(View *view, Rect area);
    void (*draw_header)(View *view, RowWriter writer); // required for a project tab
    bool (*handle_action)(View *view, Action action);  // returns false if the action is not handled
    void (*handle_click)(View *view, int x, int y);
    // Called after View.search changes. Returns false if nothing matches.
    bool (*search)(View *view);
    void (*get_focus)(View *view, Focus *focus);
    void (*free)(View *view); // frees the view's members, not the view
} ViewOps;

// The first member of each view.
struct View {
    const ViewOps *ops;
    App *app;
    const char *title;
    DocumentView *content; // the focused document; may be nullptr
    const KeyHint *hints;  // defaults to ops->hints
    Buffer search;
    bool is_unfinished; // the last draw was partial, so another is needed
};

// The tabs of a project or a job, indexed by the action that shows them.
typedef struct {
    View *views[ACTION_COUNT]; // nullptr until first shown
    Action active;             // ACTION_NONE if there is none
} TabSet;

// Keeps `active`, so that the same tab can be created again.
void tab_set_free_views(TabSet *tabs);

// Allocates a zeroed struct of `size` bytes whose first member is a View.
NEVER_NULL void *view_new(App *app, const ViewOps *ops, size_t size);
// `view` may be nullptr.
void view_free(View *view);
// The caller frees the result's `path`.
Focus view_get_focus(View *view);
bool view_handle_action(View *view, Action action);
bool view_set_search(View *view, Slice text);
