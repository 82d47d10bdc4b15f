#include "decode/input_encoding.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Buffer bytes = {};
    for (InputEncoding form = 0; form < INPUT_ENCODING_COUNT; form++)
        input_encoding_decode((Slice){(const char *)data, size}, form, &bytes);
    buffer_free(&bytes);
    return 0;
}
