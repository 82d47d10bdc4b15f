#include "capture/runs/runner_flag.h"

#include "base/memory.h"

// The command may have a --runner flag of its own, so only Beam's runners count.
static bool is_remote_runner(Slice name) {
    static const char *const remote_names[] = {"dataflow", "flink",       "spark", "samza",
                                               "portable", "universal",   "nemo",  "jetrunner",
                                               "twister2", "kafkastreams"};
    name = slice_skip(name, slice_find_last(name, S(".")) + 1);
    for (size_t i = 0; i < COUNT_OF(remote_names); i++)
        if (slice_contains_nocase(name, make_slice(remote_names[i])))
            return true;
    return false;
}

static Slice parse_runner_name(const char *text) {
    text += strspn(text, "= \t\"'");
    Slice name = {text, 0};
    while (is_word_char(text[name.size]) || text[name.size] == '.')
        name.size++;
    return name;
}

Slice find_remote_runner(char *const *arguments) {
    for (; *arguments; arguments++) {
        for (const char *flag = *arguments; (flag = strstr(flag, "-runner")); flag++) {
            const char *rest = flag + strlen("-runner");
            // Maven's profile -Pdataflow-runner and names such as test-runner are not flags.
            if ((flag > *arguments && is_word_char(flag[-1])) || !strchr("= \t", *rest))
                continue;
            Slice name = parse_runner_name(*rest || !arguments[1] ? rest : arguments[1]);
            if (is_remote_runner(name))
                return name;
        }
    }
    return (Slice){};
}
