// Builds the list of the doctor's findings.
#pragma once

#include "analysis/doctor/doctor.h"
#include "report/document/document.h"

void report_add_findings(Document *document, const DoctorFindings *findings);
