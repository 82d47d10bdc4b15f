// Parses reprs of pandas and Beam that are not Python expressions but have a detectable end.
#pragma once

#include "decode/value/value.h"

// The size of the DataFrame or Series that `text` starts with, or 0. Sets `scanned_size` to the
// number of bytes that it examined.
size_t python_measure_pandas_table(Slice text, size_t *scanned_size);

// Consumes what follows "FileMetadata(", up to the closing parenthesis.
[[nodiscard]] bool python_consume_file_metadata(Slice *text, ValueBuilder *builder, Value *value);
