// Words which of a job's sample files were read, if some were left out.
#pragma once

#include "store/loaded_job.h"

// "3,000 of 100,000 files, complete after 03-02 09:20:00".
void append_read_files(Buffer *out, const UnreadFiles *unread);
