// One sample as a document: its value as a tree, stored text or hex, followed by its metadata.
#pragma once

#include "analysis/diagnosis/diagnosis.h"
#include "report/document/document.h"

typedef enum { FORM_TREE, FORM_TEXT, FORM_HEX, FORM_COUNT } SampleForm;

typedef struct {
    const Value *value; // for JSON in a string, the string
    const Value *key;   // nullptr for an item of a list
    uint32_t parent, index;
    const Annotation
        *missing; // set, instead of the other fields, for a field that only healthy samples have
} SampleTreeNode;

typedef struct {
    Sample *sample;
    Document document;
    VEC(SampleTreeNode) nodes;  // a line's tag is its node index plus one
    const size_t *marked_lines; // line index plus one for each annotation; 0 if it has no line
    size_t mark_count;
    int64_t stored_size; // -1 if unknown
} SampleDocument;

typedef struct {
    SampleForm form;
    size_t max_lines; // line limit for a preview; 0 selects the default limit
    const ExceptionGroup
        *group;       // annotates the fields that differ from healthy samples; may be nullptr
    const Task *task; // the document is incomplete if this is cancelled
} SampleDocumentOptions;

// Decodes `result->sample` and fills the other members. May be called on any thread.
void sample_document_build(SampleDocument *result, const SampleDocumentOptions *options);
// Appends the path of `result->nodes[node]`, such as value.items[2].
void append_node_path(Buffer *path, const SampleDocument *result, uint32_t node);
void sample_document_free(SampleDocument *result);
