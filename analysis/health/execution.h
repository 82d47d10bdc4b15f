// Detects what Dataflow itself reports about a job: stragglers, and problems with its SDK version.
#pragma once

#include "analysis/health/health.h"
#include "job/graph/stages.h"

// The details of SYMPTOM_SDK.
typedef struct {
    Slice version;
    Slice support_status;    // DEPRECATED or UNSUPPORTED; absent for a known bug
    Slice bug_type, bug_url; // DATALOSS, PERFORMANCE or GENERAL; the URL may be absent
} SdkDetails;

// Also fills in Health.stages. The details of its symptoms are a Stage.
void detect_stragglers(const HealthInput *input, Health *health);
void detect_sdk_problems(const HealthInput *input, Health *health);
