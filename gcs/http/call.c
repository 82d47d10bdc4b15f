#include "gcs/http/call.h"

void *call_new(CallGroup *calls, size_t size, void (*release)(Call *call), void *context) {
    Call *call = must_zalloc(1, size);
    *call = (Call){.context = context, .release = release, .next = calls->first};
    call->inner =
        (CallGroup){.cloud = calls->cloud, .project = call_copy_text(call, calls->project)};
    call->link = &calls->first;
    if (call->next)
        call->next->link = &call->next;
    calls->first = call;
    return call;
}

const char *call_copy_text(Call *call, const char *text) {
    return arena_copy(&call->arena, make_slice(text)).data;
}

void call_unlink(Call *call) {
    *call->link = call->next;
    if (call->next)
        call->next->link = call->link;
}

void call_free(Call *call) {
    call_group_cancel(&call->inner);
    if (call->release)
        call->release(call);
    arena_free(&call->arena);
    free(call);
}

void call_group_cancel(CallGroup *calls) {
    Call *call = calls->first;
    calls->first = nullptr;
    while (call) {
        Call *next = call->next;
        call_free(call);
        call = next;
    }
}
