// What the job and the options tell layout inference.
#pragma once

#include "decode/container/reader.h"
#include "store/load/context.h"

// The context must have its graph.
ContainerHints load_get_layout_hints(const LoadContext *load);
