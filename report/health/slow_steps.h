// Describes the symptoms `stuck` and `hot-key`.
#pragma once

#include "report/health/symptom.h"

SymptomDescriber describe_stuck_step, describe_hot_key;
