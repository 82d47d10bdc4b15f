#include "source/factory/factory.h"

#include "source/cloud/cloud_source.h"
#include "source/cloud/job_filter.h"
#include "source/demo/demo.h"
#include "source/directory/local.h"
#include "source/directory/pulled.h"
#include "source/preloaded/preloaded.h"

#include <sys/stat.h>

// Job ids and names contain no slash or dot, so such a text is a path unless it is a URL.
static bool is_local(const char *text) {
    struct stat status;
    if (strcmp(text, "-") == 0 || stat(text, &status) == 0)
        return true;
    return strpbrk(text, "/.") && !strstr(text, "://") && !strstr(text, "cloud.google.com/");
}

bool is_cloud_job_source(const char *text) {
    return !slice_starts_with(make_slice(text), S("demo:")) && !is_local(text) &&
           !is_storage_url(text);
}

Source *source_open(Runtime *runtime, const SourceRequest *request, SourceEvents events,
                    Error *error) {
    if (!check_job_state(request->state, error))
        return nullptr;
    if (request->preloaded)
        return preloaded_source_open(request->preloaded, events);
    const SourceFactory *factory = runtime->source_factory;
    Source *source = factory ? factory->open(factory->context, request->text, events) : nullptr;
    if (source)
        return source;
    Slice name = make_slice(request->text);
    if (slice_strip_prefix(&name, S("demo:")))
        return demo_source_open(name.data, events, error);
    if (is_local(request->text))
        return is_pulled_directory(request->text)
                   ? pulled_source_open(request->text, events, error)
                   : local_source_open(runtime, request, events, error);
    return cloud_source_open(runtime, request, events, error);
}
