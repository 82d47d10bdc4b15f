// The parts of Logging queries that the readers of one job's and of a project's logs share.
#pragma once

#include "base/timestamp.h"

#include <jansson.h>

#define LOG_ID(name) "log_id(\"dataflow.googleapis.com/" name "\")"
#define BOOT_LOGS LOG_ID("worker-startup") " OR " LOG_ID("harness-startup")
#define CONTAINER_LOGS LOG_ID("kubelet") " OR " LOG_ID("docker")
#define ERROR_LOG_CONDITION "severity>=ERROR"

// Matches the entries below the severity ERROR that have a notable phrase.
void append_phrase_condition(Buffer *out);
// Whether a document of job messages shows that workers ran, so that no start-up log is needed.
bool messages_show_ready_workers(Slice document);
// Logging identifies an entry by its time and insertId.
uint64_t hash_log_entry(json_t *entry, Micros time);
// An upper bound for an entry's timestamp, which has nanoseconds.
Micros round_up_log_time(Micros time);
