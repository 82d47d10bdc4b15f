// Recognises commands that start a Java or Go pipeline, and points them at a job server.
#pragma once

#include "capture/capture.h"

// Returns SDK_JAVA, SDK_GO or SDK_UNKNOWN. `command` ends with nullptr.
Sdk detect_command_sdk(char *const *command);
// Replaces the pipeline's runner, endpoint and environment options in `arguments`, a recognised
// command.
void redirect_command(OwnedStrings *arguments, const char *endpoint);
