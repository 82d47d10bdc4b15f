// Resolves the project to use.
#pragma once

#include "gcs/http/call.h"

// Delivers `requested` unless it is nullptr or empty; else the project of the environment, gcloud's
// configuration, the credentials or the metadata server.
typedef void ProjectCallback(void *context, const char *project, const Error *error);
void cloud_find_project(CallGroup *calls, const char *requested, ProjectCallback *done,
                        void *context);
