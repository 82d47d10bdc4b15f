#include "tui/terminal/theme.h"

#include <curses.h>

#define DEFAULT_COLOUR (-1) // the terminal's default colour

typedef struct {
    attr_t always;
    short colours_256[3]; // 256-colour index by Theme; THEME_ANY uses mid-tones
    short
        colour_8; // 8-colour index; avoids yellow and blue, which are illegible on white and black
    attr_t with_basic, without_colour;
} StyleAttributes;

static const StyleAttributes style_attributes[STYLE_COUNT] = {
    [STYLE_PLAIN] = {0, {DEFAULT_COLOUR, DEFAULT_COLOUR, DEFAULT_COLOUR}, DEFAULT_COLOUR, 0, 0},
    [STYLE_STRONG] =
        {A_BOLD, {DEFAULT_COLOUR, DEFAULT_COLOUR, DEFAULT_COLOUR}, DEFAULT_COLOUR, 0, 0},
    [STYLE_FAINT] = {0, {244, 246, 242}, DEFAULT_COLOUR, A_DIM, A_DIM},
    [STYLE_RULE] = {0, {243, 240, 249}, DEFAULT_COLOUR, A_DIM, A_DIM},
    [STYLE_ACCENT] = {A_BOLD, {32, 75, 25}, COLOR_CYAN, 0, 0},
    [STYLE_NAME] = {0, {32, 110, 25}, COLOR_CYAN, 0, 0},
    [STYLE_LITERAL] = {0, {134, 183, 90}, DEFAULT_COLOUR, 0, 0},
    [STYLE_GOOD] = {0, {29, 114, 28}, COLOR_GREEN, 0, 0},
    [STYLE_WARNING] = {0, {166, 215, 130}, COLOR_MAGENTA, 0, A_BOLD},
    [STYLE_BAD] = {A_BOLD, {167, 203, 160}, COLOR_RED, 0, 0},
    [STYLE_MATCH] = {A_REVERSE, {172, 221, 130}, COLOR_MAGENTA, 0, A_UNDERLINE},
    [STYLE_CELL] = {A_BOLD | A_UNDERLINE,
                    {DEFAULT_COLOUR, DEFAULT_COLOUR, DEFAULT_COLOUR},
                    DEFAULT_COLOUR,
                    0,
                    0},
};

static const short selection_backgrounds[] = {24, 237, 254};

bool parse_theme_name(const char *name, Theme *theme, Error *error) {
    const char *no_color = getenv("NO_COLOR");
    *theme = no_color && *no_color ? THEME_NONE : THEME_ANY;
    if (!name)
        return true;
    static const char *const names[] = {"any", "dark", "light", "none"};
    for (*theme = THEME_ANY; *theme <= THEME_NONE; ++*theme)
        if (slice_equal_nocase(make_slice(name), make_slice(names[*theme])))
            return true;
    error_set(error, ERROR_USAGE, "there is no theme named %s", name);
    return error_advise(error, "Choose dark, light or none.");
}

static short get_colour_pair(Style style, bool selected) {
    return (short)(1 + style + (selected ? STYLE_COUNT : 0));
}

void theme_install(Theme theme) {
    if (theme == THEME_NONE || !has_colors())
        return;
    start_color();
    use_default_colors();
    for (Style style = 0; style < STYLE_COUNT; style++) {
        if (COLORS < 256) {
            init_pair(get_colour_pair(style, false), style_attributes[style].colour_8,
                      DEFAULT_COLOUR);
            continue;
        }
        short colour = style_attributes[style].colours_256[theme];
        init_pair(get_colour_pair(style, false), colour, DEFAULT_COLOUR);
        // Set the foreground explicitly, since the default may be black or white.
        if (theme == THEME_ANY)
            colour = (short)(style == STYLE_BAD ? 217 : style == STYLE_MATCH ? 221 : 231);
        init_pair(get_colour_pair(style, true), colour, selection_backgrounds[theme]);
    }
}

void theme_apply_style(Style style, bool selected) {
    const StyleAttributes *attributes = &style_attributes[style];
    if (COLORS >= 256)
        attr_set(attributes->always, get_colour_pair(style, selected), nullptr);
    else if (selected)
        attr_set((attributes->always | (style == STYLE_MATCH ? A_UNDERLINE : 0)) ^ A_REVERSE, 0,
                 nullptr);
    else if (COLORS > 0)
        attr_set(attributes->always | attributes->with_basic, get_colour_pair(style, false),
                 nullptr);
    else
        attr_set(attributes->always | attributes->without_colour, 0, nullptr);
}
