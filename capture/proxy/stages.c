#include "capture/proxy/stages.h"

#include "capture/proxy/edit.h"
#include "capture/proxy/fields.h"
#include "decode/value/protobuf.h"
#include "decode/value/protobuf_write.h"

#define SOURCE_URN S("beam:runner:source:v1")
#define WINDOWED_CODER_URN S("beam:coder:windowed_value:v1")

typedef struct {
    Slice id; // in the pipeline
    bool is_reported;
} StageOutput;

static void append_alias(Buffer *out, Slice id, Slice descriptor_id) {
    buffer_append(out, id);
    buffer_push(out, '@');
    buffer_append(out, descriptor_id);
}

static Slice get_spec_urn(Slice message, uint32_t spec_number) {
    return proto_get_bytes(proto_get_bytes(message, spec_number), SPEC_URN);
}

static Slice find_entry(Slice message, uint32_t number, Slice key) {
    for (Slice entry_key, value; proto_read_entry(&message, number, &entry_key, &value);)
        if (slice_equal(entry_key, key))
            return value.data ? value : S("");
    return (Slice){};
}

void stages_add_descriptor(StageTable *stages, Slice descriptor) {
    Slice descriptor_id = proto_get_bytes(descriptor, DESCRIPTOR_ID);
    CLEANUP(buffer_free) Buffer alias = {};
    for (Slice name, transform;
         proto_read_entry(&descriptor, DESCRIPTOR_TRANSFORMS, &name, &transform);) {
        bool is_source = slice_equal(get_spec_urn(transform, TRANSFORM_SPEC), SOURCE_URN);
        for (Slice tag, id; proto_read_entry(&transform, TRANSFORM_OUTPUTS, &tag, &id);) {
            alias.size = 0;
            append_alias(&alias, id, descriptor_id);
            if (map_get(&stages->outputs, buffer_view(&alias)))
                continue;
            // The first consumer reports what the runner produces, such as a GroupByKey's output.
            bool is_first = false;
            size_t index = map_add(&stages->reported_ids, id, &is_first);
            StageOutput *output = ARENA_NEW(&stages->arena, StageOutput);
            *output = (StageOutput){stages->reported_ids.entries.items[index].key,
                                    is_first || !is_source};
            map_put(&stages->outputs, buffer_view(&alias), output);
        }
    }
}

typedef struct {
    Slice descriptor, descriptor_id;
    HashMap aliased_ids;
    Slice side_inputs; // the ParDoPayload of the transform being edited
} DescriptorEditor;

// Appends the PCollection ID@DESCRIPTOR and its coder, as fields of the descriptor.
static bool append_windowed_pcollection(Buffer *out, const DescriptorEditor *editor, Slice id) {
    Slice pcollection = find_entry(editor->descriptor, DESCRIPTOR_PCOLLECTIONS, id);
    Slice coder_id = proto_get_bytes(pcollection, PCOLLECTION_CODER);
    Slice windowing = find_entry(editor->descriptor, DESCRIPTOR_WINDOWINGS,
                                 proto_get_bytes(pcollection, PCOLLECTION_WINDOWING));
    Slice window_coder_id = proto_get_bytes(windowing, WINDOWING_WINDOW_CODER);
    Slice value_coder = find_entry(editor->descriptor, DESCRIPTOR_CODERS, coder_id);
    if (!value_coder.data ||
        !find_entry(editor->descriptor, DESCRIPTOR_CODERS, window_coder_id).data)
        return false;
    Buffer alias = {}, spec = {}, coder = {}, copy = {};
    append_alias(&alias, id, editor->descriptor_id);
    if (!slice_equal(get_spec_urn(value_coder, CODER_SPEC), WINDOWED_CODER_URN)) {
        proto_append_bytes(&spec, SPEC_URN, WINDOWED_CODER_URN);
        proto_append_message(&coder, CODER_SPEC, &spec);
        proto_append_bytes(&coder, CODER_COMPONENTS, coder_id);
        proto_append_bytes(&coder, CODER_COMPONENTS, window_coder_id);
        coder_id = buffer_view(&alias);
        proto_append_entry(out, DESCRIPTOR_CODERS, coder_id, buffer_view(&coder));
    }
    edit_fields(pcollection, FIELD_PATH(PCOLLECTION_CODER), replace_value, &coder_id, &copy);
    proto_append_entry(out, DESCRIPTOR_PCOLLECTIONS, buffer_view(&alias), buffer_view(&copy));
    buffer_free(&alias);
    buffer_free(&coder);
    buffer_free(&copy);
    return true;
}

// `entry` maps a transform's local name to a PCollection id.
static void alias_reference(void *context, Slice entry, Buffer *out) {
    const DescriptorEditor *editor = context;
    Slice tag = proto_get_bytes(entry, ENTRY_KEY), id = proto_get_bytes(entry, ENTRY_VALUE);
    if (map_find(&editor->aliased_ids, id) == MAP_ABSENT ||
        find_entry(editor->side_inputs, PARDO_SIDE_INPUTS, tag).data) {
        buffer_append(out, entry);
        return;
    }
    Buffer alias = {};
    append_alias(&alias, id, editor->descriptor_id);
    proto_append_bytes(out, ENTRY_KEY, tag);
    proto_append_message(out, ENTRY_VALUE, &alias);
}

static void alias_transform(void *context, Slice transform, Buffer *out) {
    DescriptorEditor *editor = context;
    CLEANUP(buffer_free) Buffer partial = {};
    editor->side_inputs = (Slice){};
    edit_fields(transform, FIELD_PATH(TRANSFORM_OUTPUTS), alias_reference, editor, &partial);
    // The transforms into which a runner expands a splittable DoFn have a ParDoPayload too.
    Slice urn = get_spec_urn(transform, TRANSFORM_SPEC);
    if (slice_equal(urn, S("beam:transform:pardo:v1")) ||
        slice_starts_with(urn, S("beam:transform:sdf_")))
        editor->side_inputs =
            proto_get_bytes(proto_get_bytes(transform, TRANSFORM_SPEC), SPEC_PAYLOAD);
    edit_fields(buffer_view(&partial), FIELD_PATH(TRANSFORM_INPUTS), alias_reference, editor, out);
}

void append_aliased_descriptor(Buffer *out, Slice descriptor) {
    DescriptorEditor editor = {.descriptor = descriptor,
                               .descriptor_id = proto_get_bytes(descriptor, DESCRIPTOR_ID)};
    for (Slice rest = descriptor, name, transform;
         proto_read_entry(&rest, DESCRIPTOR_TRANSFORMS, &name, &transform);)
        for (Slice tag, id; proto_read_entry(&transform, TRANSFORM_OUTPUTS, &tag, &id);)
            if (map_find(&editor.aliased_ids, id) == MAP_ABSENT &&
                append_windowed_pcollection(out, &editor, id))
                map_add(&editor.aliased_ids, id, nullptr);
    edit_fields(descriptor, FIELD_PATH(DESCRIPTOR_TRANSFORMS, ENTRY_VALUE), alias_transform,
                &editor, out);
    map_free(&editor.aliased_ids);
}

// Appends a Flatten of `id` into a PCollection without consumers, as fields of the descriptor.
static void append_discarding_consumer(Buffer *out, Slice descriptor, Slice id) {
    Buffer name = {}, spec = {}, flatten = {};
    buffer_format(&name, "%.*s#discarded", SLICE_ARG(id));
    proto_append_bytes(&spec, SPEC_URN, S("beam:transform:flatten:v1"));
    proto_append_message(&flatten, TRANSFORM_SPEC, &spec);
    proto_append_entry(&flatten, TRANSFORM_INPUTS, S("i0"), id);
    proto_append_entry(&flatten, TRANSFORM_OUTPUTS, S("i0"), buffer_view(&name));
    proto_append_entry(out, DESCRIPTOR_TRANSFORMS, buffer_view(&name), buffer_view(&flatten));
    proto_append_entry(out, DESCRIPTOR_PCOLLECTIONS, buffer_view(&name),
                       find_entry(descriptor, DESCRIPTOR_PCOLLECTIONS, id));
    buffer_free(&name);
    buffer_free(&flatten);
}

void append_branched_descriptor(Buffer *out, Slice descriptor) {
    CLEANUP(map_free) HashMap sink_inputs = {}, other_ids = {};
    for (Slice rest = descriptor, name, transform;
         proto_read_entry(&rest, DESCRIPTOR_TRANSFORMS, &name, &transform);) {
        Slice urn = get_spec_urn(transform, TRANSFORM_SPEC);
        // Go never samples a source's output, which may hold unread groups.
        uint32_t number = slice_equal(urn, SOURCE_URN) ? TRANSFORM_OUTPUTS : TRANSFORM_INPUTS;
        HashMap *ids = slice_equal(urn, S("beam:runner:sink:v1")) ? &sink_inputs : &other_ids;
        for (Slice tag, id; proto_read_entry(&transform, number, &tag, &id);)
            map_add(ids, id, nullptr);
    }
    for (size_t i = 0; i < sink_inputs.entries.count; i++) {
        Slice id = sink_inputs.entries.items[i].key;
        if (map_find(&other_ids, id) == MAP_ABSENT &&
            find_entry(descriptor, DESCRIPTOR_PCOLLECTIONS, id).size)
            append_discarding_consumer(out, descriptor, id);
    }
    buffer_append(out, descriptor);
}

void stages_filter_samples(const StageTable *stages, Slice response, Buffer *out) {
    CLEANUP(buffer_free) Buffer kept = {};
    for (Slice id, list; proto_read_entry(&response, SAMPLES_BY_PCOLLECTION, &id, &list);) {
        const StageOutput *output = map_get(&stages->outputs, id);
        kept.size = 0;
        for (Slice sample; proto_read_bytes(&list, SAMPLE_LIST_ITEMS, &sample);)
            if (!output || output->is_reported ||
                proto_get_bytes(sample, SAMPLED_ELEMENT_EXCEPTION).data)
                proto_append_bytes(&kept, SAMPLE_LIST_ITEMS, sample);
        if (kept.size)
            proto_append_entry(out, SAMPLES_BY_PCOLLECTION, output ? output->id : id,
                               buffer_view(&kept));
    }
}

static void replace_pcollection_label(void *id, Slice entry, Buffer *out) {
    if (slice_equal(proto_get_bytes(entry, ENTRY_KEY), S("PCOLLECTION")))
        edit_fields(entry, FIELD_PATH(ENTRY_VALUE), replace_value, id, out);
    else
        buffer_append(out, entry);
}

bool stages_filter_metric(const StageTable *stages, Slice descriptor_id, Slice info, Buffer *out) {
    Slice id = find_entry(info, METRIC_LABELS, S("PCOLLECTION"));
    if (id.data) {
        CLEANUP(buffer_free) Buffer alias = {};
        append_alias(&alias, id, descriptor_id);
        const StageOutput *output = map_get(&stages->outputs, id);
        if (!output)
            output = map_get(&stages->outputs, buffer_view(&alias));
        if (!output || !output->is_reported)
            return false;
        id = output->id;
    }
    edit_fields(info, FIELD_PATH(METRIC_LABELS), replace_pcollection_label, &id, out);
    return true;
}

void stages_free(StageTable *stages) {
    map_free(&stages->outputs);
    map_free(&stages->reported_ids);
    arena_free(&stages->arena);
}
