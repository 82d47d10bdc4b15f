// Plans the calls to Cloud Logging for one job, within budgets of calls and of time, and records
// the spans that it leaves unread. docs/cloud.md describes the plan.
#pragma once

#include "gcs/dataflow.h"
#include "job/job.h"
#include "source/source.h"

typedef struct {
    void *context;
    // A reply with entries that this pass has not delivered yet.
    void (*page)(void *context, Slice document);
    // The document has the unread spans of all passes. An error means that no call succeeded.
    DocumentCallback *done;
} LogReaderEvents;

typedef struct LogReader LogReader;

// `calls` and `address` must outlive the reader.
LogReader *log_reader_new(CallGroup *calls, const JobAddress *address, const LogScope *scope,
                          LogReaderEvents events);
// Cancel `calls` first.
void log_reader_free(LogReader *reader);

// Starts a read pass. Later passes request only newer entries. Without `delivers_pages`, the
// entries are in the document passed to `done`.
void log_reader_start(LogReader *reader, const Job *job, bool delivers_pages);
// The job's messages determine whether the start-up logs are needed, so a pass waits for a pending
// request for them. `document` is absent if that request failed.
void log_reader_expect_messages(LogReader *reader);
void log_reader_accept_messages(LogReader *reader, Slice document);
