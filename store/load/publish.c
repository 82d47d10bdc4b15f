#include "store/load/publish.h"

#include "store/load/dead_letter_origin.h"

// An exception sample belongs to the failing step's input. If that step has one input, it
// identifies the PCollection of a raw id, unless another failure with the same id contradicts it.
static void infer_pcollection(LoadContext *load, PCollection *raw, const Step *failed,
                              HashMap *ambiguous_ids) {
    if (raw->producer || !raw->name.data || failed->inputs.count != 1 ||
        map_find(ambiguous_ids, raw->name) != MAP_ABSENT)
        return;
    PCollection *input = failed->inputs.items[0], *earlier = atomic_load(&raw->inferred);
    if (earlier == input || input == raw)
        return;
    if (earlier)
        map_add(ambiguous_ids, raw->name, nullptr);
    else
        load_add_note(load, S("Some samples have PCollection ids that the job's graph lacks; their "
                              "steps were inferred from the transforms that failed on them."));
    atomic_store(&raw->inferred, earlier ? nullptr : input);
}

void publish_segment(LoadContext *load, PendingSegment *pending, HashMap *ambiguous_ids) {
    Segment *segment = pending->segment;
    for (size_t i = 0; i < segment->origin_count; i++) {
        const OriginNames *names = &pending->names.items[i];
        segment->origins[i].pcollection =
            graph_intern_pcollection(load->graph, names->pcollection, names->producer);
        classify_dead_letter_origin(&segment->origins[i]);
    }
    for (size_t i = 0; i < segment->count; i++)
        segment->origins[segment->entries[i].origin].pcollection->sample_count++;
    for (size_t i = 0; i < pending->failures.count; i++) {
        const FailureSite *failure = &pending->failures.items[i];
        PCollection *pcollection = segment->origins[failure->origin].pcollection;
        if (failure->transform.size)
            infer_pcollection(load, pcollection, graph_intern_step(load->graph, failure->transform),
                              ambiguous_ids);
    }
    store_append_segment(&load->store, segment);
    pending->segment = nullptr;
    load->status.changes++;
}
