// Parses the replies that describe objects. A tree of 100,000 items would take longer to build than
// their parallel listing takes to arrive, so the fields are read in place.
#pragma once

#include "gcs/storage.h"

// Whether `text` is one JSON object, as the functions below require.
bool is_object_reply(Slice text);
// The results are allocated in `arena`. Items without a name are dropped.
StoragePage parse_object_list(Slice text, Arena *arena);
StoragePage parse_object_resource(Slice text, Arena *arena);
