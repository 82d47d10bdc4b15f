// Format names and file extensions.
#include "export/export.h"

#define FORMAT_ROW(format, name, extensions) [format] = {#name, extensions},
static const struct {
    const char *name, *extensions;
} formats[FORMAT_COUNT] = {[FORMAT_MARKDOWN] = {"markdown", ""},
                           FOR_EACH_EXPORT_FORMAT(FORMAT_ROW)};

const char *format_get_name(Format format) {
    return formats[format].name;
}

Format parse_format(const char *name) {
    Format format = FORMAT_TABLE;
    while (format < FORMAT_COUNT &&
           !slice_equal_nocase(make_slice(name), make_slice(formats[format].name)))
        format++;
    return format;
}

static bool strip_extension(Slice *path, Slice extension) {
    if (path->size < extension.size ||
        !slice_equal_nocase(slice_skip(*path, path->size - extension.size), extension))
        return false;
    path->size -= extension.size;
    return true;
}

bool path_is_compressed(const char *path) {
    Slice name = make_slice(path);
    return strip_extension(&name, S(".gz"));
}

Format detect_format(const char *path) {
    Slice name = make_slice(path);
    strip_extension(&name, S(".gz"));
    for (Format format = FORMAT_TABLE; format < FORMAT_COUNT; format++)
        for (Slice rest = make_slice(formats[format].extensions), one;
             slice_split(&rest, ' ', &one);)
            if (strip_extension(&name, one))
                return format;
    return FORMAT_COUNT;
}
