// Parses Python's repr of a value as data.
#pragma once

#include "decode/value/element.h"

// Never fails: the smallest delimited span around ambiguous text stays VALUE_TEXT.
Value python_parse_repr(Slice text, const Coder *coder, ValueBuilder *builder);
