// Decides once per origin whether its samples may be dead letters, so that no other is decoded.
#pragma once

#include "store/segments/store.h"

// Call on the event loop's thread, once `origin` has its PCollection.
void classify_dead_letter_origin(SampleOrigin *origin);
