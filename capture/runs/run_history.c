#include "capture/runs/run_history.h"

#include "capture/capture_source.h"

#include <signal.h>
#include <stdio.h>

static Source *open_source(void *context, const char *text, SourceEvents events) {
    const RunHistory *history = context;
    const NamedRun *named =
        strcmp(text, history->current.name) == 0 ? &history->current : &history->previous;
    return named->run && strcmp(text, named->name) == 0
               ? capture_source_open(local_run_get_capture(named->run), text, events)
               : nullptr;
}

bool run_history_start_next(RunHistory *history, Error *error) {
    if (history->current.run)
        local_run_stop(history->current.run, SIGTERM);
    LocalRun *run = local_run_start(history->runtime, &history->options, error);
    if (!run)
        return false;
    local_run_free(history->previous.run);
    history->previous = history->current;
    history->current.run = run;
    snprintf(history->current.name, sizeof history->current.name, RUN_SOURCE_PREFIX "%zu",
             ++history->run_count);
    history->factory = (SourceFactory){open_source, history};
    history->runtime->source_factory = &history->factory;
    return true;
}

void run_history_free(RunHistory *history) {
    history->runtime->source_factory = nullptr;
    local_run_free(history->current.run);
    local_run_free(history->previous.run);
}
