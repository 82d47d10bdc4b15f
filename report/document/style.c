#include "report/document/style.h"

#include <langinfo.h>

bool locale_is_utf8() {
    return strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}

SafeFlags get_locale_safe_flags() {
    return locale_is_utf8() ? SAFE_ONE_LINE : SAFE_ASCII;
}
