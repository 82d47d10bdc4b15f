// Maps styles to terminal attributes. Unselected text uses the terminal's default background.
#pragma once

#include "base/error.h"
#include "report/document/style.h"

typedef enum { THEME_ANY, THEME_DARK, THEME_LIGHT, THEME_NONE } Theme;

// A null `name` selects THEME_ANY, or THEME_NONE if NO_COLOR is set.
bool parse_theme_name(const char *name, Theme *theme, Error *error);
// Call after ncurses is initialized.
void theme_install(Theme theme);
// Sets the attributes for subsequent drawing.
void theme_apply_style(Style style, bool selected);
