// Reasons, culprit frames, stack dumps and group keys, on texts shaped on public failure reports.
#include "decode/traces/trace.h"
#include "tests/support/unit.h"

#define TRACEBACK "Traceback (most recent call last):\n"
#define FRAME(file, line) "  File \"" file "\", line " #line ", in f\n"
#define INSTALLED(path, line) FRAME("/usr/lib/python3.12/site-packages/" path, line)
#define INVOKER FRAME("apache_beam/runners/common.py", 1)
#define SCRIPT FRAME("/app/main.py", 30)
#define THREAD_POOL                                                                                \
    "\torg.apache.beam.runners.dataflow.worker.Worker.doWork(Worker.java:3)\n"                     \
    "\tjava.util.concurrent.FutureTask.run(FutureTask.java:4)\n"                                   \
    "\tjava.lang.Thread.run(Thread.java:5)"
#define ERROR_PROTO(message) "RuntimeError: job 7 failed: <ErrorProto\n message: '" message "'>"

TEST(reason_is_the_message_of_the_service) {
    static const char *const cases[][2] = {
        {"a.HttpForbiddenError: HttpError accessing <u>: content <{\n \"error\": {\n \"code\": "
         "403,\n"
         " \"message\": \"Access \\\"p\\\" denied \\u003e\"}}>",
         "Access \"p\" denied >"},
        {"a.HttpError: content <b'{\\n \"error\": {\\n \"message\": \"It\\'s \\\\\"t\\\\\"\"}}'>",
         "It's \"t\""},
        {"OSError: {\\\"error\\\": {\\\"message\\\": \\\"no \\\\\\\"t\\\\\\\"\\\"}}", "no \"t\""},
        {"com.google.GoogleJsonResponseException: 404 Not Found\nGET https://u\n{\n \"code\" : "
         "404,\n"
         " \"message\" : \"Not found: Table t\"\n}\n" THREAD_POOL,
         "Not found: Table t"},
        {"com.google.HttpResponseException: 403 Forbidden\nGET https://u\nNo access.",
         "No access."},
        {ERROR_PROTO("Schema does not match"), "Schema does not match"},
        {"java.lang.RuntimeException: Failed to create job: {\n\"errorResult\" : {\"message\" : "
         "\"See the errors[] collection\"}, \"errors\" : [{\"message\" : \"No field: a.\"}]}",
         "No field: a."},
        {"RuntimeError: Errors were [{'index': 0, 'errors': [{'reason': 'stopped', 'message': "
         "'skipped'}]}, {'index': 1, 'errors': [{'reason': 'invalid', 'location': 'qty', "
         "'debugInfo': '', 'message': 'Not an integer'}]}]",
         "Not an integer (field=qty)"},
        {"java.io.IOException: Insert failed: [{errors=[{message=, reason=stopped}]}, "
         "{errors=[{message=No a, b, reason=invalid}]}]",
         "No a, b"},
        {"grpc._channel._InactiveRpcError: <_InactiveRpcError of RPC that terminated with:\n"
         "\tstatus = StatusCode.NOT_FOUND\n\tdetails = \"No topic\"\n>",
         "No topic"},
        {"a.ValidationError: 1 validation error for Order\nqty\n  Field required [type=missing]",
         "Field required (field=qty)"},
        {"a.PSQLException: ERROR: duplicate key\n  Detail: Key (id)=(1) exists.",
         "Key (id)=(1) exists."},
        {"a.Forbidden: 403 No access\n{\"error\": {\"message\": \"No access\"}}", ""},
        {"ValueError: bad row\n{'message': 'hello'}", ""},
    };
    Arena arena = {};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_slice_equal(trace_parse(make_slice(cases[i][0]), nullptr, &arena).reason,
                           cases[i][1]);
    arena_free(&arena);
}

TEST(culprit_frame_locates_the_failure) {
    static const struct {
        const char *text, *type, *frame;
        bool is_user_frame;
    } cases[] = {
        {TRACEBACK INVOKER SCRIPT INSTALLED("shop/dates.py", 8) INSTALLED("x/y.py", 9) "OSError",
         "OSError", "/usr/lib/python3.12/site-packages/shop/dates.py:8 in f", true},
        {TRACEBACK INVOKER SCRIPT INSTALLED("pandas/io.py", 8) "OSError", "OSError",
         "/app/main.py:30 in f", true},
        {TRACEBACK FRAME("/template/main.py", 2) INSTALLED("apache_beam/yaml/main.py", 3) "OSError",
         "OSError", "", false},
        {TRACEBACK FRAME("/template/main.py", 2) INSTALLED("apache_beam/pvalue.py", 3) "OSError",
         "OSError", "/template/main.py:2 in f", true},
        {TRACEBACK "File \"/a.py\", line 2, in f\nreturn g(\nrow\n)\n^^^\nStale: old", "Stale",
         "/a.py:2 in f", true},
        {"java.io.IOException: "
         "x\n\torg.apache.beam.sdk.io.Source.read(Source.java:2)\n" THREAD_POOL,
         "java.io.IOException", "Source.java:2 in org.apache.beam.sdk.io.Source.read", false},
        {"java.io.IOException: x\n" THREAD_POOL, "java.io.IOException", "", false},
        {"java.io.IOException: x\n\tcom.acme.Fn$DoFnInvoker.invokeSetup(Unknown "
         "Source)\n" THREAD_POOL,
         "java.io.IOException", "com.acme.Fn$DoFnInvoker.invokeSetup", false},
        {"Fatal Python error: Segmentation fault\n\nThread 0x1 (most recent call first):\n"
         "  File \"/idle.py\", line 1 in wait\n\nCurrent thread 0x2 (most recent call first):\n"
         "  File \"/scan.py\", line 41 in scan\n  File \"/scan.py\", line 9 in process",
         "Fatal Python error", "/scan.py:41 in scan", true},
        {"#\n# A fatal error has been detected by the Java Runtime Environment:\n#\n"
         "#  SIGSEGV (0xb) at pc=0x1, pid=1\n# Problematic frame:\n# C  [libz.so+0x1f]  "
         "inflate+0x2",
         "Fatal JVM error", "libz.so in inflate", false},
        {"Operation ongoing in step W for at least 45m00s without outputting\n"
         "  at java.lang.Object.wait(Native Method)\n  at com.acme.Fn.finish(Fn.java:70)",
         "", "Fn.java:70 in com.acme.Fn.finish", true},
        {"Operation ongoing in bundle 7 for at least 301.20 seconds.\nCurrent "
         "Traceback:\n" INVOKER SCRIPT "    g()\n" FRAME("/app/net.py", 4) "    time.sleep(9)\n",
         "", "/app/net.py:4 in f", true},
        {"Processing stuck in step W\ngoroutine 7 [sleep]:\ntime.Sleep(0x1)\n"
         "\t/usr/local/go/src/runtime/time.go:3 +0x1\nmain.send()\n\t/src/main.go:12 +0x2",
         "", "/src/main.go:12 in main.send", true},
    };
    Arena arena = {};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Trace trace =
            trace_parse(make_slice(cases[i].text), &(UserCode){.is_installed = true}, &arena);
        Buffer frame = {};
        if (trace.culprit_frame)
            append_frame(&frame, trace.culprit_frame);
        assert_string_equal(buffer_get_text(&frame), cases[i].frame);
        assert_slice_equal(trace.chain->type, cases[i].type);
        assert_int_equal(trace.user_frame != nullptr, cases[i].is_user_frame);
        assert_int_equal(trace.language == SDK_UNKNOWN, !*cases[i].type);
        buffer_free(&frame);
    }
    arena_free(&arena);
}

#define RAISED TRACEBACK INVOKER SCRIPT "ValueError: "

TEST(the_stack_decides_the_group_and_else_the_message_and_reason) {
    static const struct {
        const char *first, *second;
        bool is_same_group;
    } cases[] = {
        {RAISED "unknown user alice", RAISED "unknown user Bob Smith", true},
        {RAISED "unknown user 'set'", RAISED "unknown user 'bob'", true},
        {RAISED "Invalid argument: alice", RAISED "Invalid argument: bob", true},
        {RAISED "bad state=CA", RAISED "bad state=NY", true},
        {RAISED "bad alice (field=a)", RAISED "bad bob (field=a)", true},
        {RAISED "bad alice (field=a)", RAISED "bad alice (field=b)", false},
        {RAISED "404 Client Error", RAISED "503 Server Error", false},
        {TRACEBACK SCRIPT INSTALLED("a/b.py", 1) "OSError",
         TRACEBACK SCRIPT INSTALLED("a/c.py", 1) "OSError", false},
        {"ValueError: unknown user", "ValueError: unknown table", false},
        {ERROR_PROTO("Schema differs"), ERROR_PROTO("Too many rows"), false},
        {ERROR_PROTO("Row 1 (bad value): two"), ERROR_PROTO("Row 2 (bad value): six"), true},
    };
    Arena arena = {};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Trace first = trace_parse(make_slice(cases[i].first), nullptr, &arena);
        Trace second = trace_parse(make_slice(cases[i].second), nullptr, &arena);
        if ((trace_compute_signature(&first) == trace_compute_signature(&second)) !=
            cases[i].is_same_group)
            fail_msg("%s\n%s", cases[i].first, cases[i].second);
    }
    arena_free(&arena);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reason_is_the_message_of_the_service),
        cmocka_unit_test(culprit_frame_locates_the_failure),
        cmocka_unit_test(the_stack_decides_the_group_and_else_the_message_and_reason),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
