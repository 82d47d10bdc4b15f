// The log of a Flex launcher that failed. It holds the output of the user's program, a line to an
// entry and mostly as INFO, among the launcher's own lines and those of its machine.
#pragma once

#include "job/logs/log_entry.h"

// Keeps, oldest first, the errors and one entry for the program's final error. The other entries
// would expose the launch's parameters.
void launcher_condense(LogRecordList *log, Arena *arena);
