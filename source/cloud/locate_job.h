// Finds a job by id or name in any region.
#pragma once

#include "source/cloud/names.h"
#include "source/source.h"

typedef void NoteCallback(void *context, Slice sentence);

// Parses `request->text`, and adds --project, --region and --state.
[[nodiscard]] bool parse_requested_job(const SourceRequest *request, Arena *arena,
                                       JobReference *reference, Error *error);

// `reference` must have a project. A name resolves to its newest job in `reference->state`. The job
// passed to `done` has projectId and location.
void locate_job(CallGroup *calls, const JobReference *reference, NoteCallback *note,
                JobCallback *done, void *context);
