// Errors are values: what failed and where, and what to do about it.
#pragma once

#include "base/buffer.h"

typedef enum {
    ERROR_NONE,
    ERROR_FAILED,      // no other kind applies
    ERROR_USAGE,       // invalid arguments
    ERROR_DENIED,      // no credentials, or a missing permission
    ERROR_NOT_FOUND,   // no such job, object or file
    ERROR_EXISTS,      // a file would have to be replaced
    ERROR_BROKEN_PIPE, // EPIPE: the reader closed the output
    ERROR_CORRUPT,     // truncated or malformed input
    ERROR_LIMIT,       // a limit of docs/limits.md is exceeded
} ErrorKind;

// Owns no memory, so it is copied and dropped freely. The texts may hold untrusted bytes.
typedef struct {
    ErrorKind kind;
    bool lacks_permission; // ERROR_DENIED that granting an IAM permission would resolve
    char message[1536];    // holds an object's name, which can have 1,024 bytes
    char advice[512];
} Error;

// Messages are lower-case clauses without a full stop; advice is whole sentences. All return false,
// for `return error_set(...)`, and do nothing if `error` is nullptr.
PRINTF_LIKE(3) bool error_set(Error *error, ErrorKind kind, const char *format, ...);
PRINTF_LIKE(2) bool error_advise(Error *error, const char *format, ...);
// Prefixes the message with "LOCATION: ".
PRINTF_LIKE(2) bool error_locate(Error *error, const char *format, ...);
// Sets "ACTION PATH: " plus errno's text, and the kind that corresponds to errno.
bool error_set_errno(Error *error, const char *action, const char *path);
