#include "report/sample_links.h"

void sample_links_add(SampleLinks *links, Document *document, const PCollection *pcollection,
                      Slice filter) {
    if (!links)
        return;
    VEC_PUSH(links->list, (SampleLink){pcollection, arena_copy(&links->arena, filter).data});
    VEC_LAST(document->lines).options.tag = (uint32_t)links->list.count;
}

const SampleLink *sample_links_find(const SampleLinks *links, const DocumentLine *line) {
    return line && line->options.tag ? &links->list.items[line->options.tag - 1] : nullptr;
}

void sample_links_free(SampleLinks *links) {
    VEC_FREE(links->list);
    arena_free(&links->arena);
    *links = (SampleLinks){};
}
