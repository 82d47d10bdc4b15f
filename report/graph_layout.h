// Lays out a graph as one row per visible step, with lanes that connect producers to consumers as
// in `git log --graph`. A folded composite represents all its descendants.
#pragma once

#include "analysis/diagnosis/step_counts.h"

#define MAX_LANES 8

typedef enum {
    LANE_UP = 1,
    LANE_DOWN = 2,
    LANE_LEFT = 4,
    LANE_RIGHT = 8,
    LANE_STEP = 16,
} LaneBits;

typedef enum {
    LAYOUT_STEP,        // or a folded composite
    LAYOUT_HEADING,     // an unfolded composite
    LAYOUT_PCOLLECTION, // one of a step's several outputs, or one without a known producer
} LayoutRowKind;

typedef struct {
    LayoutRowKind kind;
    const Step *step; // nullptr for a PCollection that has none
    Slice label;      // --step accepts a step's, and --pcollection an output's
    Slice suffix;     // an output's tag, as " (invalid)"; may be empty
    double share;   // of the step's input that `output` has; -1 if unknown, or all of a sole output
    unsigned level; // of indentation
    const PCollection *input, *output; // the main ones; either may be nullptr
    size_t sample_count;
    size_t
        failure_count; // from the diagnosis, which attributes each failure to the step that threw
    bool has_children; // a composite of more than one step
    uint8_t lanes[MAX_LANES];
} GraphLayoutRow;

// Zero-initialized means empty.
typedef struct {
    VEC(GraphLayoutRow) rows;
    size_t lane_count;
    HashMap unfolded; // keyed by Step pointer; a non-null value means unfolded
    Arena arena;      // of the labels
} GraphLayout;

// Call again whenever the graph, the diagnosis or a fold changes.
void graph_layout_build(GraphLayout *layout, const Graph *graph, const Diagnosis *diagnosis);
void graph_layout_set_unfolded(GraphLayout *layout, const Step *composite, bool unfolded);
// Unfolds the ancestors of `step`, except those that contain nothing else.
void graph_layout_reveal_step(GraphLayout *layout, const Graph *graph, const Step *step);
// The row of `step`, or of the folded composite that contains it.
size_t graph_layout_find_row(const GraphLayout *layout, const Step *step);
// The row of the first producer or consumer of `row`; `row` itself if there is none.
size_t graph_layout_find_neighbor(const GraphLayout *layout, size_t row, bool downstream);
void graph_layout_free(GraphLayout *layout);

// The nearest PCollection with samples in that direction, or nullptr.
const PCollection *find_sampled_neighbor(const Graph *graph, const PCollection *from,
                                         bool downstream);
// Follows only children down from `step`: Parse/ParDo(ParseOrder) for Parse.
const Step *find_innermost_alias(const Graph *graph, const Step *step);
// Shortens `label` in the middle, since its end tells steps apart. The result is terminal-safe.
void append_fitted_label(Buffer *out, Slice label, size_t max_width);
// Omits the names of single-child descendants: Parse for Parse/ParDo(ParseOrder).
Slice get_short_step_name(const Graph *graph, Slice name);
// Uses the outermost composite whose only output it is: Parse.out1 for
// Parse/ParDo(ParseOrder).out1.
void append_short_pcollection(Buffer *out, const Graph *graph, const PCollection *pcollection);
// The short name and any inferred step, or "All steps" if `pcollection` is nullptr.
void append_pcollection_title(Buffer *out, const LoadedJob *run, const PCollection *pcollection);
