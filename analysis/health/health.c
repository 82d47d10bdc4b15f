#include "analysis/health/health.h"

#include "analysis/health/execution.h"
#include "analysis/health/flow_symptoms.h"
#include "analysis/health/lag.h"

typedef void HealthDetector(const HealthInput *input, Health *health);

// In the order of their symptoms on the page.
static HealthDetector *const detectors[] = {
    detect_stragglers,   detect_lag, detect_dead_letters, detect_low_output, detect_late_data,
    detect_sdk_problems, nullptr,
};

Health health_compute(const HealthInput *input) {
    Health health = {};
    for (HealthDetector *const *detect = detectors; *detect; detect++)
        (*detect)(input, &health);
    return health;
}
