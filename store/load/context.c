#include "store/load/context.h"

#include "job/secrets/masker.h"

constexpr size_t MAX_STORED_ERROR_COUNT = 200;

size_t load_add_error(LoadContext *load, const Error *error) {
    LoadStatus *status = &load->status;
    size_t index = map_find(&load->error_messages, make_slice(error->message));
    if (index != MAP_ABSENT)
        return index + 1;
    status->error_count++;
    status->changes++;
    if (status->errors.count == MAX_STORED_ERROR_COUNT)
        return 0;
    map_add(&load->error_messages, make_slice(error->message), nullptr);
    VEC_PUSH(status->errors, *error);
    mask_c_string(load->masker, VEC_LAST(status->errors).message, sizeof error->message);
    return status->errors.count;
}

void load_add_note(LoadContext *load, Slice sentence) {
    bool added;
    map_add(&load->status.notes, sentence, &added);
    load->status.changes += added;
}
