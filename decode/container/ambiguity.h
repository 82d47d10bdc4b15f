// Detects ambiguous sample metadata, so that it is reported instead of guessed.
#pragma once

#include "decode/container/layout.h"
#include "decode/container/walk.h"

// Looks in the batch for errors that are records of their own, and for samples that may refer to
// them by an unnamed index. Call before its samples are emitted.
void detect_error_index(FileReader *reader, const RecordTree *tree);
// Whether `field` is an entry of a table that the sample references by index.
bool is_referenced_table_entry(const FileReader *reader, const ElementMatch *match,
                               const FieldBinding *field);
// Whether the sample's record has a failure flag or an error index. Call it for a sample without an
// error text.
bool has_failure_flag(FileReader *reader, const ElementMatch *match);
void report_no_break_header(FileReader *reader, Slice element);
// Reports each kind of ambiguity at most once per file.
void report_ambiguities(FileReader *reader, const ElementMatch *match, const RawSample *sample);
// Reports error texts in the batch's first `size` bytes that are attached to no sample.
// `is_attached` has one byte per node.
void report_unattached_errors(FileReader *reader, const RecordTree *tree, const TreeWalk *walk,
                              size_t size, Slice is_attached);
