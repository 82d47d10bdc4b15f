// Element counts as text and records: the symptoms that they show, and each step's figures.
#pragma once

#include "report/document/document.h"
#include "report/health/symptom.h"

SymptomDescriber describe_dead_letters, describe_low_output, describe_late_data;

// 40%, 0.1%, <0.01%, or 3.5× above 1.
void append_share(Buffer *out, double share);
void append_metric_value(Buffer *out, double value);
// An integer if `value` is one.
Value make_metric_value(double value);
// "rows 1,204" for a counter; "size mean 12.5 (1 to 80)" for a distribution.
void append_step_metric(Buffer *out, const StepMetric *metric);
// Lists the steps that change the count or have metrics. Adds nothing if there is none.
void write_flow_table(Document *document, const Graph *graph);

// The outputs and metrics of one step, as labelled lines.
void write_step_flow(Document *document, const Step *step, int label_width);

// These add fields to the record that `builder` is building.
void push_output_flow_fields(ValueBuilder *builder, const PCollection *output);
void push_step_flow_fields(ValueBuilder *builder, const Step *step); // `step` may be nullptr
