// A pane that draws the step graph with its counts.
#pragma once

#include "report/graph_layout.h"
#include "tui/state/view.h"

// The width at which draw_graph_pane shortens no name.
int measure_graph_pane(const GraphLayout *layout);
void draw_graph_pane(const View *view, const GraphLayout *layout, ListCursor *cursor, Rect area,
                     bool is_focused);
