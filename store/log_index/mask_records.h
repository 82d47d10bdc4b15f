// Masks the secrets in log records. Every text passes through here before it enters the index.
#pragma once

#include "job/logs/log_entry.h"
#include "job/secrets/masker.h"

// Masks the records from index `start` on, after adding the secrets of any launcher's command line
// among them to `masker`, which may be nullptr.
void mask_log_records(Masker *masker, LogBatch *batch, size_t start);
