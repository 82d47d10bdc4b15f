// Prints steps as an indented tree with their counts, fitted to the terminal.
#pragma once

#include "analysis/diagnosis/step_counts.h"
#include "cli/session/command.h"

typedef struct {
    const Graph *graph;
    const Diagnosis *diagnosis;
    const SampleCounts *counts;
    HashMap selected; // keyed by Step and PCollection pointers
} StepTree;

// Includes `step`, its composites and `outputs` in the tree. `step` may be nullptr.
void step_tree_select(StepTree *tree, const Step *step, const PCollection *const *outputs,
                      size_t output_count);
// Also prints the details of the step that --step selects. Frees `tree`.
ExitCode step_tree_print(StepTree *tree, const Cli *cli);
