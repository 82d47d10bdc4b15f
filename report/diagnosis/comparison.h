// Words the comparison of a group's inputs with healthy samples. No result is terminal-safe yet.
#pragma once

#include "analysis/diagnosis/diagnosis.h"

// What the inputs were compared with, or why with nothing; absent if the group has no PCollection.
Slice format_comparison(const ExceptionGroup *group, const LoadedJob *run, Arena *arena);
// "a string in all 8 inputs; a number in all 388 healthy samples"
void append_difference(Buffer *out, const InputDifference *difference);
// Shown beside the value: "a string; a number in 388 healthy"
void append_annotation(Buffer *out, const Annotation *annotation);
