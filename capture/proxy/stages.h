// Tracks which of a runner's stages reports each PCollection. At a stage boundary, a harness sees
// the same elements in the producing stage and again in every consuming stage.
#pragma once

#include "base/buffer.h"
#include "base/hash_map.h"

// All zero is empty.
typedef struct {
    HashMap outputs;      // alias to StageOutput
    HashMap reported_ids; // PCollections that already have a reporting stage
    Arena arena;
} StageTable;

// Records the outputs of a ProcessBundleDescriptor.
void stages_add_descriptor(StageTable *stages, Slice descriptor);
// For Java, which samples a value without its window unless the PCollection's coder is windowed,
// and pools the samples of all stages. Appends a copy of `descriptor` in which each output is a new
// PCollection ID@DESCRIPTOR with a windowed coder. Side inputs keep their PCollections.
void append_aliased_descriptor(Buffer *out, Slice descriptor);
// For Go, which does not sample a PCollection whose only consumer is the runner, such as the input
// of a GroupByKey. Appends a copy of `descriptor` in which a second consumer discards each of
// those.
void append_branched_descriptor(Buffer *out, Slice descriptor);

// Appends the SampleDataResponse `response` with the pipeline's PCollection ids. Of a stage that
// does not report a PCollection, only exception samples are kept.
void stages_filter_samples(const StageTable *stages, Slice response, Buffer *out);
// Appends the MonitoringInfo `info` with the pipeline's PCollection id. Returns false if it is for
// a PCollection that the stage `descriptor_id` does not report.
[[nodiscard]] bool stages_filter_metric(const StageTable *stages, Slice descriptor_id, Slice info,
                                        Buffer *out);
void stages_free(StageTable *stages);
