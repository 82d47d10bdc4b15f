#include "report/step_details.h"

#include "base/terminal_escape.h"
#include "report/graph_layout.h"
#include "report/health/flow.h"

constexpr size_t MAX_LABEL_WIDTH = 24;
constexpr size_t MAX_VALUE_WIDTH = 1000;

typedef VEC(DisplayItem) DisplayItems;

// A ParDo repeats the items of the composite that wraps it.
static void add_distinct_item(DisplayItems *items, DisplayItem item) {
    for (size_t i = 0; i < items->count; i++)
        if (slice_equal(items->items[i].label, item.label) &&
            slice_equal(items->items[i].value, item.value))
            return;
    if (item.value.size)
        VEC_PUSH(*items, item);
}

void report_add_step_details(Document *document, const Graph *graph, const Step *step) {
    const Step *innermost = find_innermost_alias(graph, step);
    AUTO_FREE DisplayItems items = {};
    add_distinct_item(&items, (DisplayItem){S("DoFn"), innermost->function});
    for (size_t i = step->index; i <= innermost->index; i++)
        for (size_t j = 0; j < graph->steps.items[i]->display_items.count; j++)
            add_distinct_item(&items, graph->steps.items[i]->display_items.items[j]);
    add_distinct_item(&items, (DisplayItem){S("Name"), innermost->name});
    size_t label_width = 0;
    for (size_t i = 0; i < items.count; i++)
        label_width = MAX_OF(label_width,
                             measure_width(items.items[i].label, MAX_LABEL_WIDTH, SAFE_ONE_LINE));
    CLEANUP(buffer_free) Buffer label = {};
    for (size_t i = 0; i < items.count; i++) {
        label.size = 0;
        append_safe_fitted(&label, items.items[i].label, MAX_LABEL_WIDTH, get_locale_safe_flags());
        document_add_label(document, 0, buffer_view(&label), (int)label_width + 2);
        append_safe_fitted(document_begin_style(document, STYLE_PLAIN), items.items[i].value,
                           MAX_VALUE_WIDTH, SAFE_ONE_LINE);
    }
    write_step_flow(document, innermost, (int)label_width + 2);
}
