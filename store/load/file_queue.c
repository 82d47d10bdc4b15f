#include "store/load/file_queue.h"

#include <assert.h>

static bool has_higher_priority(const FileQueue *queue, const ListedFile *a, const ListedFile *b) {
    if (queue->preferred &&
        (a->path_pcollection == queue->preferred) != (b->path_pcollection == queue->preferred))
        return a->path_pcollection == queue->preferred;
    if (queue->newest_first && a->time != b->time)
        return a->time > b->time;
    return a->sequence < b->sequence;
}

static void sift_down(FileQueue *queue, size_t index) {
    ListedFile **heap = queue->heap.items, *file = heap[index];
    for (size_t child; (child = 2 * index + 1) < queue->heap.count; index = child) {
        child += child + 1 < queue->heap.count &&
                 has_higher_priority(queue, heap[child + 1], heap[child]);
        if (!has_higher_priority(queue, heap[child], file))
            break;
        heap[index] = heap[child];
    }
    heap[index] = file;
}

void file_queue_push(FileQueue *queue, ListedFile *file) {
    file->is_waiting = true;
    VEC_PUSH(queue->heap, file);
    ListedFile **heap = queue->heap.items;
    size_t index = queue->heap.count - 1;
    for (; index > 0 && has_higher_priority(queue, file, heap[(index - 1) / 2]);
         index = (index - 1) / 2)
        heap[index] = heap[(index - 1) / 2];
    heap[index] = file;
}

ListedFile *file_queue_pop(FileQueue *queue) {
    assert(queue->heap.count > 0);
    ListedFile *first = queue->heap.items[0];
    queue->heap.items[0] = queue->heap.items[--queue->heap.count];
    sift_down(queue, 0);
    first->is_waiting = false;
    return first;
}

void file_queue_prioritize(FileQueue *queue, const PCollection *pcollection) {
    if (queue->preferred == pcollection)
        return;
    queue->preferred = pcollection;
    for (size_t index = queue->heap.count / 2; index > 0; index--)
        sift_down(queue, index - 1);
}
