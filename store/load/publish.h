// Publishes a segment: its samples to the store, and its PCollection names and counts to the graph.
#pragma once

#include "store/load/context.h"
#include "store/load/segment_builder.h"

// Takes ownership of the segment. `ambiguous_ids` accumulates the raw ids with contradictory
// failures.
void publish_segment(LoadContext *load, PendingSegment *pending, HashMap *ambiguous_ids);
