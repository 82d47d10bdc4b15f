// Formats a diff's changes and notes as text, filters and JSON records.
#pragma once

#include "analysis/diff/diff.h"

// Allocated in the builder's arena.
typedef struct {
    Slice title;         // of the kind: "New exceptions", "Null rates"
    Slice text;          // one line that does not repeat the step, PCollection or path
    Slice filter;        // a --where expression for the samples that show it; may be absent
    Value before, after; // the record's `old` and `new`
} ChangeDescription;

ChangeDescription change_describe(const Change *change, ValueBuilder *builder);
// The record that `dfpeek diff --format json` prints.
Value change_build_record(const Change *change, ValueBuilder *builder);
// Replaces `out` with the sentence for the note at `*index` and the similar notes that follow it,
// and advances `*index`. Returns false after the last note.
bool diff_format_next_note(Buffer *out, const DiffResult *result, size_t *index);
