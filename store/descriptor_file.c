#include "store/descriptor_file.h"

#include "base/file.h"

const Descriptors *descriptors_read_file(const char *path, Arena *arena, Error *error) {
    CLEANUP(buffer_free) Buffer bytes = {.limit = LIMIT_DOCUMENT_BYTES};
    const Descriptors *descriptors = nullptr;
    if (file_read(path, &bytes, error)) {
        descriptors = descriptors_parse(arena_copy(arena, buffer_view(&bytes)), arena, error);
        if (!descriptors)
            error_locate(error, "%s", path);
    }
    return descriptors;
}
