// Shows one sample's document. That of a large sample is built on a worker, behind a placeholder.
#pragma once

#include "tui/background/queue.h"
#include "tui/widgets/document_view.h"
#include "tui/widgets/sample_document.h"

// The zero value is an empty view.
typedef struct {
    DocumentView content;
    SampleForm form;
    size_t max_lines; // line limit for a preview; 0 selects the default limit
    // Its document is in `content`. Behind a placeholder it has only the undecoded sample.
    SampleDocument shown;
    SampleForm shown_form;
    BackgroundQueue *queue;
    BackgroundTask *pending; // builds the next document; may be nullptr
} SampleWidget;

// Where the annotations of a failed sample come from. Both members may be nullptr.
typedef struct {
    const ExceptionGroup *group; // of which the sample is an input
    const Diagnosis *diagnosis;  // in which to find that group
} AnnotationSource;

// Preserves folds and the cursor by field. Annotates the fields that differ from healthy samples,
// and selects the first.
void sample_widget_show(SampleWidget *widget, BackgroundQueue *queue, SampleNumber number,
                        AnnotationSource annotations);
// Returns the value under the cursor and appends its `path`; nullptr if the line has no value.
const Value *sample_widget_get_selection(SampleWidget *widget, Buffer *path);
// Takes effect when the sample is next shown.
void sample_widget_cycle_form(SampleWidget *widget);
const char *get_sample_form_name(SampleForm form);
void sample_widget_free(SampleWidget *widget);
