// Finds credentials in text by their form and context. docs/secrets.md lists the forms.
#pragma once

#include "base/memory.h"
#include "base/slice.h"

// Parts of one text.
typedef VEC(Slice) SliceList;

// Appends each credential in `text` to `matches`, and each placeholder of an earlier masking.
// Time is linear in `text.size`.
void find_credentials(Slice text, SliceList *matches);
