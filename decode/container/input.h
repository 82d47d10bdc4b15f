// A sliding window over a file's decompressed bytes.
#pragma once

#include "base/decompress.h"
#include "decode/container/reader.h"

typedef struct InputStream InputStream;
struct InputStream {
    Slice window;    // read and not yet dropped; input_fill moves it
    uint64_t offset; // of the window's start
    bool ended;      // nothing follows the window
    bool has_cr_lines, is_fenced;
    Error *failure; // set if the stream ended early: a read error, corrupt compression or a limit

    Buffer buffer;
    const ContainerFile *file;
    Slice chunk;             // read from the file but not yet copied to `buffer`
    InputStream *compressed; // the stream that this one inflates; nullptr if it reads the file
    Compression compression;
    Inflater *inflater; // nullptr between members
};

// `failure` is written only on error.
[[nodiscard]] InputStream *input_open(const ContainerFile *file, Error *failure);
// Grows the window to at least `size` bytes. Returns false if fewer remain.
bool input_fill(InputStream *input, size_t size);
// Grows the window to its first line feed, and returns that offset; SLICE_NOT_FOUND at the end of
// the input or at `max_size`.
size_t input_fill_line(InputStream *input, size_t max_size);
// Both apply to the window and to all later input.
void input_convert_line_ends(InputStream *input);
void input_omit_closing_fence(InputStream *input);
void input_drop(InputStream *input, size_t size);
// Like input_drop, but `size` may exceed the window. Returns false if fewer bytes remain.
[[nodiscard]] bool input_skip(InputStream *input, uint64_t size);
// Whether it has so far inflated to more than LIMIT_INFLATED_RATIO times its stored size.
bool input_is_past_ratio(const InputStream *input);
// For input without an element's header. Returns false and sets `failure` if it is past that ratio
// and past a smaller size than other input may have.
[[nodiscard]] bool input_check_headerless_size(InputStream *input);
void input_close(InputStream *input);
