#include "export/repro/template.h"

#include <assert.h>

static unsigned parse_features(Slice names, const TemplateFeature *table) {
    unsigned bits = 0;
    for (Slice name; slice_split(&names, ' ', &name);) {
        const TemplateFeature *feature = table;
        while (feature->name && !slice_equal(name, make_slice(feature->name)))
            feature++;
        assert(feature->name);
        bits |= feature->bits;
    }
    return bits;
}

void template_append_next(Buffer *out, TemplateReader *reader, unsigned features) {
    const char *start = reader->rest.data;
    bool is_included = true;
    for (Slice line, rest = reader->rest; slice_read_line(&rest, &line); reader->rest = rest) {
        size_t offset = slice_find(line, S(" dfpeek: "));
        if (offset == SLICE_NOT_FOUND) {
            if (is_included || !line.size)
                buffer_format(out, "%.*s\n", SLICE_ARG(line));
            else
                while (slice_ends_with(buffer_view(out), S("\n\n")))
                    out->size--;
            continue;
        }
        Slice code = slice_limit(line, offset),
              directive = slice_skip(line, offset + S(" dfpeek: ").size);
        if (slice_starts_with(directive, S("insert")) && line.data != start)
            return;
        bool is_met = slice_strip_prefix(&directive, S("if "))
                          ? parse_features(directive, reader->features) & features
                          : slice_equal(directive, S("always"));
        code = slice_trim(slice_limit(code, slice_find_last(code, S(" "))));
        if (!code.size || code.size == offset)
            is_included = is_met;
        else if (is_met)
            buffer_format(out, "%.*s\n", SLICE_ARG(code));
    }
}
