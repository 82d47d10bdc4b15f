// Recognises Beam's SampleDataResponse by its schema, even if no element has a header.
#include "decode/container/infer.h"
#include "decode/value/protobuf.h"

// Consumes the tag and length of the length-delimited field `number`.
static bool enter_field(Slice *bytes, unsigned number, uint64_t *size) {
    uint64_t tag;
    return read_varint(bytes, &tag) && tag == (number << 3 | WIRE_BYTES) &&
           read_varint(bytes, size);
}

bool starts_with_sample_response(Slice head) {
    uint64_t size;
    Slice id;
    bool has_entry = enter_field(&head, 1, &size);
    return has_entry && enter_field(&head, 1, &size) && read_slice(&head, size, &id) &&
           is_id_like(id) && enter_field(&head, 2, &size);
}

// Stores field N in `fields[N - 1]`. Returns false if `message` has a field above `count` or one
// that is not length-delimited.
static bool has_only_fields(const SchemaPath *message, SchemaPath **fields, uint32_t count) {
    for (SchemaPath *field = message ? message->first_child : nullptr; field;
         field = field->next_sibling) {
        if (field->step != STEP_NUMBER || field->number > count ||
            field->stats.strings < field->stats.filled)
            return false;
        fields[field->number - 1] = field;
    }
    return true;
}

static bool has_other_elements(const RecordTree *tree, const SchemaPath *element) {
    return tree->root->elements_below > (element ? element->elements_below : 0);
}

bool recognise_sample_response(RecordTree *tree) {
    SchemaPath *top[1] = {}, *entry[2] = {}, *list[1] = {}, *sample[3] = {}, *failure[3] = {};
    const SchemaPath *message =
        tree->root->first_child && tree->root->first_child->step == STEP_RECORD
            ? tree->root->first_child
            : tree->root;
    if (!has_only_fields(message, top, 1) || !has_only_fields(top[0], entry, 2) ||
        !has_only_fields(entry[1], list, 1) || !has_only_fields(list[0], sample, 3) ||
        !has_only_fields(sample[2], failure, 3) || !top[0] || !list[0] || !entry[0] || !sample[0])
        return false;
    const FieldStats *ids = &entry[0]->stats;
    bool is_timed = sample[1] && sample[1]->stats.time_form == TIME_MESSAGE;
    // TensorFlow's features have the same shape.
    bool is_confirmed = sample[0]->stats.elements || is_timed || failure[2] ||
                        ids->pcollections[ID_PATTERN] || ids->pcollections[ID_KNOWN];
    if (!is_confirmed || (ids->ids < ids->analyzed && sample[0]->stats.elements == 0) ||
        entry[0]->elements_below ||
        (sample[1] && !is_timed && sample[1]->stats.filled > sample[1]->stats.truncated) ||
        has_other_elements(tree, sample[0]) || (sample[0]->is_open && sample[0]->elements_below))
        return false;
    top[0]->stats.repeats = list[0]->stats.repeats = true;
    force_role(sample[0], ROLE_ELEMENT);
    force_role(entry[0], ROLE_PCOLLECTION);
    static const FieldRole failure_roles[] = {ROLE_INSTRUCTION, ROLE_TRANSFORM, ROLE_ERROR};
    bool is_as_published =
        failure[2] && !failure[2]->stats.instructions &&
        !(failure[0] && failure[0]->stats.transforms[ID_NO_MATCH] < failure[0]->stats.analyzed) &&
        !(failure[0] && failure[0]->stats.error_match) &&
        !(failure[1] && failure[1]->stats.error_match > ERROR_CLASS);
    for (size_t i = 0; i < COUNT_OF(failure) && is_as_published; i++)
        if (failure[i])
            force_role(failure[i], failure_roles[i]);
    return true;
}
