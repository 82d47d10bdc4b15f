// A priority queue of the listed files that are waiting to be fetched.
#pragma once

#include "store/load/read_task.h"

typedef struct {
    SampleFile file;
    SourceObject object;                 // its latest listed version
    Micros time;                         // default timestamp of its samples; may be TIME_UNKNOWN
    const PCollection *path_pcollection; // the PCollection that its path names; may be nullptr
    size_t sequence;                     // index in the listing
    struct OpenFile *open;               // set while it is being fetched or read
    bool is_waiting, is_second_read, has_samples;
    bool is_skipped;  // it is older than the time filter
    bool is_counted;  // included in the count of finished files
    bool is_outdated; // a new version was listed while it was being read
    UnsupportedFile unsupported;
    SpillableBuffer history;
} ListedFile;

typedef struct {
    bool newest_first; // otherwise in listing order
    const PCollection *preferred;
    VEC(ListedFile *) heap;
} FileQueue;

void file_queue_push(FileQueue *queue, ListedFile *file);
ListedFile *file_queue_pop(FileQueue *queue);
void file_queue_prioritize(FileQueue *queue, const PCollection *pcollection);
