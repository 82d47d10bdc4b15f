// The account and the project that requests use, and where each was configured.
#pragma once

#include "gcs/http/call.h"

// `origin` completes "from …", and must outlive `cloud`. Only a project's first origin is kept.
void cloud_record_project(Cloud *cloud, const char *project, const char *origin);

// Each appends a space and a sentence, or returns false if the answer is not known yet.
bool append_identity_sentence(Buffer *out, const Cloud *cloud);
// A `project` of nullptr is the one that was recorded last.
bool append_project_sentence(Buffer *out, const Cloud *cloud, const char *project);
