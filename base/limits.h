// The input limits that several directories share. A limit that one reader alone enforces is
// defined beside it. docs/limits.md describes both kinds.
#pragma once

#include <stddef.h>

constexpr size_t KIB = 1024;
constexpr size_t MIB = 1024 * KIB;

// One stored element. Pub/Sub's largest message, 10 MB, prints as about 45 MB in Java.
constexpr size_t LIMIT_ELEMENT_BYTES = 64 * MIB;
// Scalars and containers in one element.
constexpr size_t LIMIT_ELEMENT_VALUES = 4 * MIB;
// One binary integer or decimal, whose conversion to digits takes quadratic time.
constexpr size_t LIMIT_BIG_INTEGER_BYTES = 8 * KIB;
// Containers within containers, in a value, a coder or a file's structure.
constexpr int LIMIT_NESTING = 200;
// Frames and exceptions that are kept of one trace. Java prints 1,024 frames of each at most.
constexpr size_t LIMIT_TRACE_FRAMES = 64 * KIB;
constexpr size_t LIMIT_TRACE_EXCEPTIONS = 4 * KIB;
// What must be in memory at once: one record, one unframed document, one API reply.
constexpr size_t LIMIT_DOCUMENT_BYTES = 256 * MIB;
// A compressed file may inflate to this size or this many times its own, whichever is more.
constexpr size_t LIMIT_INFLATED_BYTES = 512 * MIB;
constexpr int LIMIT_INFLATED_RATIO = 100;
