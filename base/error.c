#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

bool error_set(Error *error, ErrorKind kind, const char *format, ...) {
    if (!error)
        return false;
    error->kind = kind;
    error->lacks_permission = false;
    error->advice[0] = '\0';
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}

bool error_advise(Error *error, const char *format, ...) {
    if (!error)
        return false;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->advice, sizeof error->advice, format, arguments);
    va_end(arguments);
    return false;
}

bool error_locate(Error *error, const char *format, ...) {
    if (!error)
        return false;
    char location[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(location, sizeof location, format, arguments);
    va_end(arguments);
    AUTO_FREE char *located = must_format("%s: %s", location, error->message);
    snprintf(error->message, sizeof error->message, "%s", located);
    return false;
}

bool error_set_errno(Error *error, const char *action, const char *path) {
    int code = errno;
    ErrorKind kind = code == ENOENT  ? ERROR_NOT_FOUND
                     : code == EPIPE ? ERROR_BROKEN_PIPE
                                     : ERROR_FAILED;
    return error_set(error, kind, "%s %s: %s", action, path, strerror(code));
}
