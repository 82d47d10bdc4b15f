#include "capture/proxy/java_dependencies.h"

#include "capture/capture_internal.h"
#include "capture/proxy/executable.h"
#include "capture/proxy/fields.h"
#include "decode/value/protobuf.h"

#define JAMM_MAVEN                                                                                 \
    "<dependency><groupId>com.github.jbellis</groupId><artifactId>jamm</"                          \
    "artifactId><version>0.4.0</version></dependency>"
#define JAMM_GRADLE "runtimeOnly \"com.github.jbellis:jamm:0.4.0\""
#define RUNNER_MAVEN                                                                               \
    "<dependency><groupId>org.apache.beam</groupId><artifactId>beam-runners-portability-java</"    \
    "artifactId><version>${beam.version}</version></dependency>"
#define RUNNER_GRADLE "runtimeOnly \"org.apache.beam:beam-runners-portability-java:$beamVersion\""

// Looks for `text` in each path, or in each file: a jar lists its entries uncompressed.
static bool search_class_path(Slice environment, Slice text, bool reads_files) {
    bool is_found = false;
    for (Slice artifact;
         !is_found && proto_read_bytes(&environment, ENVIRONMENT_DEPENDENCIES, &artifact);) {
        Slice path =
            proto_get_bytes(proto_get_bytes(artifact, ARTIFACT_TYPE_PAYLOAD), ARTIFACT_FILE_PATH);
        AUTO_FREE char *terminated_path = slice_strdup(path);
        is_found = reads_files ? file_contains(terminated_path, text) : slice_contains(path, text);
    }
    return is_found;
}

bool check_java_dependencies(Slice environment, Error *error) {
    if (search_class_path(environment, S("/jamm-"), false) ||
        search_class_path(environment, S("/jamm/MemoryMeter.class"), true) ||
        !search_class_path(environment, S("org/apache/beam/fn/harness/FnHarness.class"), true))
        return true;
    error_set(error, ERROR_FAILED,
              "Beam's Java harness needs jamm, which is not on the class path");
    return error_advise(error, "Add to pom.xml: " JAMM_MAVEN " or to build.gradle: " JAMM_GRADLE);
}

void report_missing_runner(Capture *capture) {
    Slice output = buffer_view(&capture->log_entries);
    if (!slice_contains(output, S("Unknown 'runner' specified 'PortableRunner'")))
        return;
    Error problem;
    error_set(&problem, ERROR_FAILED, "beam-runners-portability-java is not on the class path");
    error_advise(&problem, "Add to pom.xml: " RUNNER_MAVEN " " JAMM_MAVEN
                           " or to build.gradle: " RUNNER_GRADLE "; " JAMM_GRADLE);
    capture_add_problem(capture, &problem);
}
