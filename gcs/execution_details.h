// Dataflow's experimental report on a job's stages.
#pragma once

#include "gcs/dataflow.h"

// Joins all pages.
void dataflow_get_execution_details(CallGroup *calls, const JobAddress *address,
                                    DocumentCallback *done, void *context);
