#include "tui/views/focus.h"

#include "decode/value/field_path.h"
#include "report/profile/format.h"
#include "store/record.h"
#include "tui/views/views.h"

constexpr size_t MAX_FILTER_VALUE_BYTES = 200;

void resolve_focus_path(Focus *focus) {
    Sample *sample = focus->sample;
    FieldPath path;
    if (!focus->has_unresolved_path ||
        !path_parse(arena_copy(&sample->arena, buffer_view(&focus->path)), &sample->arena, &path))
        return;
    Value *root = ARENA_NEW(&sample->arena, Value);
    *root = record_get_field(sample, record_find_field(path.root));
    focus->value = path_find(&path, root, &sample->builder);
    focus->has_unresolved_path = false;
}

bool require_scalar_focus(App *app, const Focus *focus) {
    const Value *value = focus->value;
    if (value && value->kind != VALUE_LIST && !value_has_pairs(value) &&
        !(value_has_chars(value) && value->count > MAX_FILTER_VALUE_BYTES))
        return true;
    app_set_status(app, STYLE_WARNING, "Put the cursor on a field with one short value first");
    return false;
}

bool append_filter_for_focus(App *app, Buffer *out, const Focus *focus) {
    Slice path = buffer_view(&focus->path);
    if (!focus->value && path.size)
        append_missing_filter(out, path);
    else if (!require_scalar_focus(app, focus))
        return false;
    else if (focus->value->kind == VALUE_NULL)
        append_type_filter(out, path, TYPE_NULL);
    else
        append_value_filter(out, path, &(TopValue){.value = *focus->value});
    return true;
}

View *focused_profile_view_new(App *app) {
    Focus focus = view_get_focus(app_get_active_view(app));
    buffer_free(&focus.path);
    return profile_view_new(app, focus.pcollection, focus.listing);
}
