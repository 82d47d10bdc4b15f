// Fetches listed files with bounded concurrency, reads them on workers, and publishes their samples
// to the store in order.
#pragma once

#include "store/load/context.h"

typedef struct Loader Loader;

Loader *loader_new(LoadContext *load);
// Call before the source lists anything.
void loader_set_source(Loader *loader, Source *source);
// Free the source first: its fetches point into the loader.
void loader_free(Loader *loader);

// Starts fetching; the context must have its graph. Returns false if --layout is malformed.
[[nodiscard]] bool loader_start(Loader *loader, Error *error);
void loader_add_object(Loader *loader, const SourceObject *object);
void loader_end_listing(Loader *loader);
void loader_on_fetched(Loader *loader, void *request_context, ObjectData *data, const Error *error);
// Publishes finished results and starts further fetches and reads.
void loader_poll(Loader *loader);
bool loader_is_idle(const Loader *loader);

size_t loader_select_files(Loader *loader, const FileSelection *selection);
void loader_prioritize_files(Loader *loader, const PCollection *pcollection);
// While enabled, publishing pauses as long as the store holds more than a few segments.
void loader_set_backpressure(Loader *loader, bool is_enabled);
