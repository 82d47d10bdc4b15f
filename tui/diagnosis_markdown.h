// The open job's diagnosis as Markdown, for a ticket.
#pragma once

#include "tui/state/app_state.h"

// Whether the active view shows the diagnosis.
bool app_shows_diagnosis(const App *app);
// Appends what `diagnose --format markdown` prints.
void append_session_markdown(Buffer *out, const JobSession *session);
[[nodiscard]] bool save_markdown(Slice text, const char *path, bool force, Error *error);
