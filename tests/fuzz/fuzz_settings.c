// gcloud's configuration file.
#include "gcs/http/settings.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    GcloudSettings settings = {.directory = ""}; // so that no file is read
    Buffer text = {};
    buffer_append(&text, (Slice){(const char *)data, size});
    buffer_append(&text, S("\n[fuzz]\nlast = a=b ; c:d\n"));
    settings_read_configuration(&settings, buffer_view(&text));
    // Nothing before it hides or changes a later property.
    if (!slice_equal(make_slice(settings_get(&settings, "fuzz/last")), S("a=b ; c:d")))
        abort();

    size_t kept = 0;
    for (size_t i = 0; i < settings.values.entries.count; i++) {
        const MapEntry *entry = &settings.values.entries.items[i];
        if (strchr(entry->value, '\n'))
            abort();
        kept += entry->key.size + strlen(entry->value);
    }
    // What is kept grows no faster than the file.
    if (kept > 64 * text.size)
        abort();
    settings_free(&settings);
    buffer_free(&text);
    return 0;
}
