// Asynchronous calls, and the groups in which they are cancelled.
#pragma once

#include "base/arena.h"
#include "base/error.h"

typedef struct Cloud Cloud;

// Calls that are cancelled together. Every call in gcs/ copies its arguments, calls back only from
// loop_wait, and passes arguments that are valid until the callback returns. The callback that ends
// a call may cancel its group, or free it.
typedef struct {
    Cloud *cloud;
    const char *project; // billed for requester pays if no quota project is set; may be nullptr
    struct Call *first;
} CallGroup;

// In every callback `error` is nullptr on success, and the other arguments are then present.
typedef void DoneCallback(void *context, const Error *error);
typedef void DocumentCallback(void *context, Slice json, const Error *error);

// No callback follows. The group can be used again.
void call_group_cancel(CallGroup *calls);

// One asynchronous operation. Embed it as the first member of the operation's struct.
typedef struct Call Call;

struct Call {
    CallGroup inner; // its nested calls
    Arena arena;
    void *context;               // for its callbacks
    void (*release)(Call *call); // frees its other resources; may be nullptr
    Call *next, **link;
};

NEVER_NULL void *call_new(CallGroup *calls, size_t size, void (*release)(Call *call),
                          void *context);
#define CALL_NEW(Type, calls, release, context)                                                    \
    ((Type *)call_new(calls, sizeof(Type), release, context))

// Copies `text`, which may be nullptr, into the call's arena.
const char *call_copy_text(Call *call, const char *text);

// A call ends by leaving its group, calling back for the last time, and freeing itself. That
// order lets the callback free the group.
void call_unlink(Call *call);
void call_free(Call *call);
#define CALL_FINISH(call, callback, ...)                                                           \
    (call_unlink(call), (callback)((call)->context, __VA_ARGS__), call_free(call))
