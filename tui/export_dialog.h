// The export dialog: prompts for the samples and a file name, then writes in the background.
#pragma once

#include "tui/state/app_state.h"

void export_dialog_open(App *app, const Focus *focus);
// Shows a status message on completion. Returns true while the export is running.
bool export_dialog_update(App *app);
// Returns false if no export is running.
bool export_dialog_draw_progress(const App *app, RowWriter *writer);
// Cancels the export and removes its partial file.
void export_dialog_close(App *app);
