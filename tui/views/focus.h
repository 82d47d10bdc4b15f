// Builds filters from the value under the cursor.
#pragma once

#include "tui/state/app_state.h"

// Returns true if the focused value is a short scalar; otherwise sets a status message.
[[nodiscard]] bool require_scalar_focus(App *app, const Focus *focus);
// Appends the --where expression that matches the focused value. If there is none, sets a status
// message and returns false.
[[nodiscard]] bool append_filter_for_focus(App *app, Buffer *out, const Focus *focus);
// Sets `focus->value` if the view gave only its path. May be called on any thread.
void resolve_focus_path(Focus *focus);
