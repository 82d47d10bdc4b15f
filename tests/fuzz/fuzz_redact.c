// Error texts and JSON values, as --redact reads them.
#include "store/redact/redact.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static Redaction *redaction;
    redaction = redaction ? redaction : redaction_new("email,a.id,value[0]", nullptr);
    Slice input = {(const char *)data, size};
    Arena arena = {};
    ValueBuilder builder = {.arena = &arena};
    RedactedValues found = {};
    Value value = value_make_string(input);
    Value shown = redact_value(redaction, &value, &builder, &found);
    redact_error_text(redaction, input, input, &(ElementContext){&shown, &found}, &arena);
    VEC_FREE(found.hidden);
    builder_free(&builder);
    arena_free(&arena);
    return 0;
}
