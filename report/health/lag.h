// The sentence and advice for SYMPTOM_LAGGING.
#pragma once

#include "report/health/symptom.h"

SymptomDescriber describe_lag;
