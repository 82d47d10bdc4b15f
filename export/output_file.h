// An output file that appears atomically on commit, with mode 0600.
#pragma once

#include "base/error.h"

// The prefix of the temporary name, on systems without O_TMPFILE.
#define TEMP_FILE_PREFIX ".dfpeek-"

typedef struct OutputFile OutputFile;

// "-" is standard output. Fails if the file exists, unless `force`.
OutputFile *output_file_open(const char *path, bool force, Error *error);
bool output_file_is_terminal(const OutputFile *file);
[[nodiscard]] bool output_file_write(OutputFile *file, Slice bytes, Error *error);
// As output_file_write, but a pipe or terminal gets the bytes only with the next write, flush or
// commit. Until then they are in an unlinked file.
[[nodiscard]] bool output_file_defer(OutputFile *file, Slice bytes, Error *error);
[[nodiscard]] bool output_file_flush(OutputFile *file, Error *error);
[[nodiscard]] bool output_file_commit(OutputFile *file, Error *error);
// Deletes the file unless it was committed. Accepts nullptr.
void output_file_free(OutputFile *file);
