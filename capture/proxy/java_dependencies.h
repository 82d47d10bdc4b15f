// Names the libraries that a Java pipeline lacks in order to run on a job server.
#pragma once

#include "base/error.h"
#include "capture/capture.h"

// Fails if the class path that the Environment message lists has Beam's harness without jamm. The
// harness would die unnoticed, and the runner would wait for it.
[[nodiscard]] bool check_java_dependencies(Slice environment, Error *error);
// Adds a problem if the program's output says that it lacks the portable runner.
void report_missing_runner(Capture *capture);
