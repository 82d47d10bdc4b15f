#include "gcs/http/settings.h"

#include "base/file.h"
#include "base/limits.h"

// Longer than any section name of gcloud's. Each key repeats its section, so this bounds memory.
#define MAX_SECTION_BYTES 64

const char *get_environment_value(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : nullptr;
}

bool read_small_file(const char *path, Arena *arena, Slice *text, Error *error) {
    CLEANUP(buffer_free) Buffer bytes = {.limit = MIB};
    bool read = file_read(path, &bytes, error);
    Slice content = buffer_view(&bytes);
    slice_strip_prefix(&content, S("\xEF\xBB\xBF"));
    *text = arena_copy(arena, slice_trim(content));
    return read;
}

// core/project becomes CLOUDSDK_CORE_PROJECT.
static void format_variable_name(Buffer *name) {
    for (size_t i = 0; i < name->size; i++) {
        char c = name->data[i];
        name->data[i] = (char)(c == '/' ? '_' : is_letter(c) ? c & ~0x20 : c);
    }
}

static void store_value(GcloudSettings *settings, Slice section, Slice name, Slice value) {
    if (section.size > MAX_SECTION_BYTES)
        return;
    CLEANUP(buffer_free) Buffer variable = {};
    buffer_format(&variable, "cloudsdk/%.*s/%.*s", SLICE_ARG(section), SLICE_ARG(name));
    format_variable_name(&variable);
    map_put(&settings->values, buffer_view(&variable),
            (void *)arena_copy(&settings->arena, value).data);
}

void settings_read_configuration(GcloudSettings *settings, Slice text) {
    for (Slice line, section = S(""); slice_read_line(&text, &line);) {
        line = slice_trim(line);
        size_t sign = MIN_OF(slice_find(line, S("=")), slice_find(line, S(":")));
        if (slice_strip_prefix(&line, S("[")))
            slice_split(&line, ']', &section);
        else if (sign != SLICE_NOT_FOUND) // comment lines yield keys that no property has
            store_value(settings, section, slice_trim(slice_limit(line, sign)),
                        slice_trim(slice_skip(line, sign + 1)));
    }
}

const char *settings_get_directory(GcloudSettings *settings) {
    if (settings->directory)
        return settings->directory;
    Arena *arena = &settings->arena;
    const char *home = get_environment_value("HOME");
    settings->directory = get_environment_value("CLOUDSDK_CONFIG");
    if (!settings->directory)
        settings->directory = arena_format(arena, "%s/.config/gcloud", home ? home : "").data;

    Slice name = make_slice(get_environment_value("CLOUDSDK_ACTIVE_CONFIG_NAME"));
    if (!name.size)
        read_small_file(arena_format(arena, "%s/active_config", settings->directory).data, arena,
                        &name, nullptr);
    Slice path = arena_format(arena, "%s/configurations/config_%s", settings->directory,
                              name.size ? name.data : "default");
    Slice text;
    if (read_small_file(path.data, arena, &text, nullptr))
        settings_read_configuration(settings, text);
    return settings->directory;
}

const char *settings_get(GcloudSettings *settings, const char *property) {
    settings_get_directory(settings);
    CLEANUP(buffer_free) Buffer variable = {};
    buffer_format(&variable, "cloudsdk/%s", property);
    format_variable_name(&variable);
    const char *value = getenv(buffer_get_text(&variable));
    if (!value)
        value = map_get(&settings->values, buffer_view(&variable));
    return value && *value ? value : nullptr;
}

bool settings_is_on(GcloudSettings *settings, const char *property) {
    static const char *const spellings[] = {"1", "true", "on", "yes", "y"};
    Slice value = make_slice(settings_get(settings, property));
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (slice_equal_nocase(value, make_slice(spellings[i])))
            return true;
    return false;
}

const char *settings_get_universe(GcloudSettings *settings) {
    const char *universe = settings_get(settings, "core/universe_domain");
    return universe ? universe : "googleapis.com";
}

void settings_free(GcloudSettings *settings) {
    map_free(&settings->values);
    arena_free(&settings->arena);
}
