// A diagnosis and the doctor's findings as JSON values. docs/diagnosing.md lists the keys.
#pragma once

#include "report/diagnosis/page.h"

// The results point into `builder`'s arena and into the arguments.
Value build_diagnosis_record(ValueBuilder *builder, const DiagnosisReport *report);
// `includes_details` adds the nested keys that CSV has no use for, such as the inputs.
Value build_group_records(ValueBuilder *builder, const DiagnosisReport *report,
                          bool includes_details);
Value build_finding_records(ValueBuilder *builder, const DoctorFindings *findings);
