// Lists the objects that a gs:// URL names.
#pragma once

#include "source/cloud/listing.h"

// Lists the first of these that exists: objects under `path`/, the object `path`, objects whose
// names start with `path`. `path` may be empty. `planner` must outlive the call.
void list_location(CallGroup *calls, const char *bucket, const char *path, RefreshPlanner *planner,
                   const FileEvents *events, void *context);
