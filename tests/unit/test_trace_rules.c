// Each rule of docs/diagnosing.md, on the smallest text that shows it.
#include "decode/traces/trace.h"
#include "tests/support/unit.h"

#define TRACEBACK "Traceback (most recent call last):\n"
#define DURING "\nDuring handling of the above exception, another exception occurred:\n\n"
#define BECAUSE "\nThe above exception was the direct cause of the following exception:\n\n"
#define INVOKER "  File \"apache_beam/runners/common.py\", line 690, in invoke_process\n"
#define RERAISE                                                                                    \
    "  File \"apache_beam/runners/common.py\", line 1613, in DoFnRunner._reraise_augmented\n"
#define MINE(line) "  File \"/app/shop.py\", line " #line ", in price\n    total = rates[code]\n"
#define INSTALLED(path, line)                                                                      \
    "  File \"/usr/lib/python3.11/site-packages/" path "\", line " #line ", in f\n"
#define WRAPPER "org.apache.beam.sdk.util.UserCodeException: "
#define HARNESS                                                                                    \
    "\tat org.apache.beam.fn.harness.FnApiDoFnRunner.outputTo(FnApiDoFnRunner.java:17)\n"
#define OWN(line) "\tat com.acme.ParseFn.process(ParseFn.java:" #line ")\n"
#define BUNDLE "process bundle failed for instruction bundle-7 using plan s1-2 : "
#define GO_STACK                                                                                   \
    "goroutine 9 "                                                                                 \
    "[running]:\nruntime/debug.Stack()\n\t/usr/local/go/src/runtime/debug/stack.go:26 +0x5e\n"     \
    "panic({0x1, 0x2})\n\t/usr/local/go/src/runtime/panic.go:785 +0x132\n"                         \
    "github.com/lib/pq.scan(0x0)\n\t/go/pkg/mod/github.com/lib/pq@v1.10.9/rows.go:40 +0x1\n"       \
    "etl/meters.(*readFn).ProcessElement(0x1, {0x2, 0x3})\n\t/src/meters/read.go:12 +0x2d\n"

typedef struct {
    const char *text, *type, *message;
    int line; // of the user's frame
    bool partial;
} TraceRuleCase;

static void check_rule_cases(const TraceRuleCase *cases, size_t count) {
    for (const TraceRuleCase *expected_text = cases; expected_text < cases + count;
         expected_text++) {
        Arena arena = {};
        Trace trace = trace_parse(make_slice(expected_text->text), nullptr, &arena);
        int line = trace.user_frame ? (int)trace.user_frame->line : 0;
        if (!slice_equal(trace.chain->type, make_slice(expected_text->type)) ||
            !slice_equal(trace.chain->message, make_slice(expected_text->message)) ||
            line != expected_text->line || trace.partial != expected_text->partial)
            fail_msg("%s\ngave [%.*s] [%.*s] line %d partial %d", expected_text->text,
                     SLICE_ARG(trace.chain->type), SLICE_ARG(trace.chain->message), line,
                     trace.partial);
        arena_free(&arena);
    }
}

TEST(python) {
    static const TraceRuleCase cases[] = {
        {TRACEBACK "  File \"/app/lib/python_tools/a.py\", line 2, in f\nOSError", "OSError", "", 2,
         false},
        {"File \"/app/a.py\", line 2, in f except KeyError: g() OSError: x", "OSError", "x", 2,
         true},
        {"File \"/app/a.py\", line 2, in f raise Stale(why) Stale: old", "Stale", "old", 2, true},
        {"+ Exception Group Traceback (most recent call last): | File \"/app/a.py\", line 2, in f "
         "| ExceptionGroup: g +-+---------------- 1 ---------------- | OSError: x +------------",
         "OSError", "x", 2, true},
        {TRACEBACK MINE(3) "AssertionError\n", "AssertionError", "", 3, false},
        {TRACEBACK MINE(3) "AssertionError\nValueError: a note", "AssertionError", "", 3, false},
        {TRACEBACK MINE(3) "AssertionError: \nbelow", "AssertionError", "below", 3, false},
        {TRACEBACK MINE(3) "OSError: saw Traceback (most recent call last):", "OSError",
         "saw Traceback (most recent call last):", 3, false},
        {TRACEBACK "  File \"/app/a.py\", line 2, in f\n    g()  # " TRACEBACK "OSError", "OSError",
         "", 2, false},
        {"Stale: old\n" BECAUSE TRACEBACK MINE(5) "OSError: b\n", "Stale", "old", 5, false},
        {"  | ExceptionGroup: g (2 sub-exceptions)\n  +-+---------------- 1 ----------------\n"
         "    | Stale: old\n    +---------------- 2 ----------------\n    | " TRACEBACK
         "    | OSError: b",
         "Stale", "old", 0, false},
        {TRACEBACK RERAISE "  File \"/app/a.py\", line 2, in f\n    raise Stale(why)\n"
                           "RuntimeError: Stale: old [while running 'A']",
         "Stale", "old", 2, false},
        {TRACEBACK MINE(3) "OSError: x [while running 'Write['a']/Flush']", "OSError", "x", 3,
         false},
        {TRACEBACK MINE(3) "  File \"checks/main.py\", line 9, in checks.main.Model.check\nOSError",
         "OSError", "", 3, false},
        {TRACEBACK MINE(3) "ValueError: a\n  File \"x.py\", line 9, in f\nKeyError: at b\n",
         "ValueError", "a\n  File \"x.py\", line 9, in f\nKeyError: at b", 3, false},
        {TRACEBACK MINE(3) "ValueError: a\nCaused by: java.io.IOException: b", "ValueError",
         "a\nCaused by: java.io.IOException: b", 3, false},
        {TRACEBACK MINE(3) "ValueError: a\n" DURING "so it said", "ValueError",
         "a\n" DURING "so it said", 3, false},
        {TRACEBACK MINE(3) "KeyError: 1\n" DURING TRACEBACK MINE(5) "ValueError: b\n", "ValueError",
         "b", 5, false},
        {TRACEBACK MINE(3) "KeyError: 1\n" DURING TRACEBACK MINE(5) "ValueError: b\n" DURING
             TRACEBACK RERAISE MINE(5) "ValueError: b [while running 'Price']\n",
         "ValueError", "b", 5, false},
        {"OSError: gone\n" BECAUSE TRACEBACK MINE(5) "shop.Failed: b\n", "OSError", "gone", 5,
         false},
        {TRACEBACK RERAISE MINE(3) "RuntimeError: shop.errors.BadRow: no sku [while running 'A/B']",
         "shop.errors.BadRow", "no sku", 3, false},
        {TRACEBACK RERAISE MINE(3) "RuntimeError: AssertionError [while running 'A']",
         "AssertionError", "", 3, false},
        {TRACEBACK MINE(3) "RuntimeError: ValueError: mine", "RuntimeError", "ValueError: mine", 3,
         false},
        {TRACEBACK RERAISE MINE(3) "RuntimeError: Failed: x [while running 'A']", "RuntimeError",
         "Failed: x", 3, false},
        {TRACEBACK MINE(3) "UnicodeDecodeError: 'utf-8 [while running 'A']' codec can't decode",
         "UnicodeDecodeError", "'utf-8' codec can't decode", 3, false},
        {TRACEBACK MINE(3) "KeyError: \"sku [while running 'A']\"", "KeyError", "'sku'", 3, false},
        {TRACEBACK MINE(
             3) "  File \"pandas/_libs/index.pyx\", line 7, in get_loc\n"
                "  File \"<frozen os>\", line 8, in __getitem__\n  File \"<string>\", line 1\n"
                "    1 +\n      ^\nSyntaxError: invalid syntax",
         "SyntaxError", "invalid syntax", 3, false},
        {TRACEBACK MINE(3) "  [Previous line repeated 996 more times]\nRecursionError: deep",
         "RecursionError", "deep", 3, false},
        {TRACEBACK MINE(3) "run.<locals>.Odd: x", "run.<locals>.Odd", "x", 3, false},
        {TRACEBACK INVOKER INSTALLED("shop/main.py", 4) "socket.timeout: slow", "socket.timeout",
         "slow", 0, false},
        {TRACEBACK "File \"/app/a.py\", line 2, in f\nreturn x[k]\nKeyError: 5", "KeyError", "5", 2,
         false},
        {"ValueError: bad\n\nat .price ( /app/shop.py:27 )\nat "
         "apache_beam.runners.common.Invoker.invoke ( "
         "apache_beam/runners/common.py:690 )",
         "ValueError", "bad", 27, false},
        {"ValueError: bad [while running 'A']", "ValueError", "bad", 0, true},
        {TRACEBACK MINE(3), nullptr, nullptr, 3, true},
        {TRACEBACK MINE(3) "ValueError: b\n" DURING TRACEBACK INVOKER "  File \"/usr/l",
         "ValueError", "b", 3, true},
        {TRACEBACK MINE(3) "ValueError: b\n\nDuring handling of", "ValueError", "b", 3, true},
        {TRACEBACK INSTALLED("a/b.py", 1) "OSError: b\n" BECAUSE TRACEBACK MINE(7), "OSError", "b",
         7, true},
    };
    check_rule_cases(cases, COUNT_OF(cases));
}

TEST(a_nested_exception_group_gives_its_first_leaf_and_lists_the_others) {
    const char *text =
        "  + Exception Group Traceback (most recent call last):\n"
        "  |   File \"/app/a.py\", line 9, in f\n"
        "  | ExceptionGroup: outer (2 sub-exceptions)\n"
        "  +-+---------------- 1 ----------------\n"
        "    | ExceptionGroup: inner (2 sub-exceptions)\n"
        "    +-+---------------- 1 ----------------\n"
        "      | OSError: first\n"
        "      | \n"
        "      | The above exception was the direct cause of the following exception:\n"
        "      | \n"
        "      | Traceback (most recent call last):\n"
        "      |   File \"/app/a.py\", line 4, in g\n"
        "      | ValueError: wrapped\n"
        "      +---------------- 2 ----------------\n"
        "      | KeyError: 'second'\n"
        "      +------------------------------------\n"
        "    +---------------- 2 ----------------\n"
        "    | IndexError: third\n"
        "    +------------------------------------\n";
    check_rule_cases(&(TraceRuleCase){text, "OSError", "first", 4, false}, 1);
    Arena arena = {};
    Trace trace = trace_parse(make_slice(text), nullptr, &arena);
    assert_int_equal(trace.related_count, 2);
    assert_slice_equal(trace.related[0].exception.type, "IndexError");
    assert_slice_equal(trace.related[1].exception.type, "KeyError");
    arena_free(&arena);
}

TEST(jvm) {
    static const TraceRuleCase cases[] = {
        {"java.lang.RuntimeException: " WRAPPER "java.io.IOException: a: b", "java.io.IOException",
         "a: b", 0, false},
        {WRAPPER "java.io.NotSerializableException: java.util.Optional",
         "java.io.NotSerializableException", "java.util.Optional", 0, false},
        {WRAPPER "java.lang.ClassNotFoundException: com.acme.BadRowException",
         "java.lang.ClassNotFoundException", "com.acme.BadRowException", 0, false},
        {WRAPPER "a.BException: long\n" HARNESS "Caused by: a.BExc", "a.BException", "long", 0,
         true},
        {WRAPPER "a.BException: long\n" HARNESS "Caused by: a.BException: lo", "a.BException",
         "long", 0, true},
        {WRAPPER "a.BException: long\n" HARNESS "Caused by: a.BException: long", "a.BException",
         "long", 0, false},
        {"java.lang.Error: a\n" OWN(3) "Caused by: java.io.IO", "java.lang.Error", "a", 3, true},
        {WRAPPER "java.", "org.apache.beam.sdk.util.UserCodeException", "java.", 0, true},
        {"java.lang.Error: a\n" OWN(3) "\tat com.acme.Fn.g", "java.lang.Error", "a", 3, true},
        {WRAPPER "BadRow: no sku", "BadRow", "no sku", 0, false},
        {WRAPPER "a.BException; line: 1", "a.BException", "line: 1", 0, false},
        {"org.a.BException(why:x)\n" OWN(3), "org.a.BException", "(why:x)", 3, false},
        {"java.lang.Error\n" OWN(2) "Caused by: Job$Refusal{code=3}\n" OWN(3), "Job$Refusal",
         "{code=3}", 3, false},
        {"Root cause: java.lang.Error: a", "java.lang.Error", "a", 0, false},
        {"Caused by: java.lang.Error: a", "java.lang.Error", "a", 0, false},
        {"java.lang.Error: Caused by: a.BException", "java.lang.Error", "Caused by: a.BException",
         0, false},
        {"java.lang.Error\n\tat _COROUTINE._BOUNDARY._(CoroutineDebugging.kt:46)\n" OWN(3),
         "java.lang.Error", "", 3, false},
        {WRAPPER "fm.acme.BadRow: no sku", "fm.acme.BadRow", "no sku", 0, false},
        {WRAPPER "kotlin.KotlinNullPointerException", "kotlin.KotlinNullPointerException", "", 0,
         false},
        {"java.lang.Error: a Caused by: b.CException: d\nCaused by: the weather\n\tat least 3 of "
         "them\n" OWN(3),
         "java.lang.Error",
         "a Caused by: b.CException: d\nCaused by: the weather\n\tat least 3 of them", 3, false},
        {"java.lang.Error: a\n  Caused by: b.CException: d\n" OWN(3), "java.lang.Error",
         "a\n  Caused by: b.CException: d", 3, false},
        {"java.lang.Error: a\n  at com.acme.Old.run(Old.java:9)\n" OWN(3), "java.lang.Error",
         "a\n  at com.acme.Old.run(Old.java:9)", 3, false},
        {"java.lang.Error: a\n" HARNESS
         "\tSuppressed: a.BException: c\n\t" OWN(8) "\tCaused by: a.CException\n\t" OWN(
             9) "Caused by: a.DException: root\n" OWN(3) "\t... 4 more\n",
         "a.DException", "root", 3, false},
        {"java.lang.Error: a\n\tat app//com.acme.Fn.run(Fn.kt:5) ~[app.jar:1.0]\n",
         "java.lang.Error", "a", 5, false},
        {"java.lang.Error\n\tat com.acme.Fn$$Lambda$7/0x0008.apply(Unknown Source)\n"
         "\tat java.base@17.0.2/java.util.Optional.map(Optional.java:260)\n" OWN(3),
         "java.lang.Error", "", 3, false},
        {"java.lang.Error \ncom.acme.Fn.run(Fn.java:6) ", "java.lang.Error", "", 6, false},
        {"java.lang.Error: a com.acme.Fn.run(Fn.java:6)\n com.acme.Fn.go(Fn.java:7)",
         "java.lang.Error", "a", 6, false},
        {"(b359ca736e): Exception: java.lang.Error: a\n" OWN(3), "java.lang.Error", "a", 3, false},
        {"Exception in thread \"main\" java.lang.Error: a\n" OWN(3), "java.lang.Error", "a", 3,
         false},
        {"java.lang.Error: a\n" OWN(3) "\tat com.acme.Fn.go(Fn.ja", "java.lang.Error", "a", 3,
         true},
        {WRAPPER "java.lang.Error: a\n" HARNESS, "java.lang.Error", "a", 0, true},
        {OWN(2) "Caused by: java.lang.Error: a\n" OWN(3), "java.lang.Error", "a", 3, true},
        {WRAPPER
         "java.lang.Error: a org.apache.beam.sdk.X.y(X.java:1) Caused by: java.lang.Error: a "
         "com.acme.Fn.run(Fn.java:6) ... 9 more",
         "java.lang.Error", "a", 6, true},
        {"java.lang.Error: seen at com.acme.Fn.run(Fn.java:6)", "java.lang.Error",
         "seen at com.acme.Fn.run(Fn.java:6)", 0, false},
        {"java.lang.Error: a\\nb", "java.lang.Error", "a\\nb", 0, false},
    };
    check_rule_cases(cases, COUNT_OF(cases));
}

TEST(go) {
    static const TraceRuleCase cases[] = {
        {BUNDLE "panic: nil map\nFull error:\nwhile executing Process for Plan[s1]:\n1: "
                "Discard\n\tcaused by:\n"
                "panic: nil map " GO_STACK,
         "panic", "nil map", 12, false},
        {"runtime: stack too large\nfatal error: overflow\n\nruntime stack:\n" GO_STACK, "panic",
         "overflow", 12, false},
        {"panic: oh\n\ngoroutine 1 [running] {step: "
         "a}:\nflag.Var()\n\tflag/flag.go:9\nmain.f()\n\tetl/main.go:4",
         "panic", "oh", 4, false},
        {"process bundle failed at checkpointing for instruction 7 using plan 3 : no split",
         "error", "no split", 0, false},
        {"panic: oh " GO_STACK "etl/meters.run(0x1)\n\t/src/me", "panic", "oh", 12, true},
        {"panic: oh\n[signal SIGSEGV: code=0x1]\n\n" GO_STACK, "panic", "oh", 12, false},
        {BUNDLE "panic: nil map\nFull error:\nwhile executing Process for Plan[s1]:\n1: Disc",
         "panic", "nil map", 0, true},
        {BUNDLE "while executing Process for Plan[s1]:\n\tcaused by:\n\tdecoding a row\nshort, "
                "caused by: a cut",
         "error", "short, caused by: a cut", 0, false},
        {BUNDLE "while executing Process for Plan[s1]:\n\tcaused by:\nDoFn[UID:3, PID:A, Name: "
                "a.f] failed:\nno price",
         "error", "no price", 0, false},
    };
    check_rule_cases(cases, COUNT_OF(cases));
}

#define FROM_HARNESS                                                                               \
    "java.lang.RuntimeException: Error received from SDK harness for instruction -48: "

TEST(one_language_inside_another) {
    static const TraceRuleCase cases[] = {
        {"java.util.concurrent.ExecutionException: " FROM_HARNESS TRACEBACK MINE(
             3) "ValueError: b [while running 'A']\n\n" HARNESS "Caused by: " FROM_HARNESS TRACEBACK
             MINE(3) "ValueError: b [while running 'A']\n\n" HARNESS,
         "ValueError", "b", 3, false},
        {FROM_HARNESS BUNDLE "panic: oh " GO_STACK "\n" HARNESS, "panic", "oh", 12, false},
        {FROM_HARNESS "java.lang.Error: a\n" OWN(3) "\n" HARNESS, "java.lang.Error", "a", 3, false},
        {TRACEBACK MINE(3) "RuntimeError: " WRAPPER "java.lang.Error: a\n" HARNESS
                           "Caused by: java.lang.Error: a\n" OWN(8),
         "java.lang.Error", "a", 8, false},
        {"RuntimeError: java.lang.Error: a\n" OWN(8), "java.lang.Error", "a", 8, false},
        {BUNDLE "while executing\n\tcaused by:\njava.lang.Error: a\n" OWN(8), "java.lang.Error",
         "a", 8, false},
        {"java.lang.Error: Traceback (most recent call last):\\n  File \\\"/app/a.py\\\", line 2, "
         "in f\\nOSError: x\n" HARNESS,
         "OSError", "x", 2, true},
        {"The worker lost contact with the service.", nullptr,
         "The worker lost contact with the service.", 0, false},
    };
    check_rule_cases(cases, COUNT_OF(cases));
}

TEST(installed_code_is_the_users_where_the_job_or_the_user_says_so) {
    Slice text = S(TRACEBACK INVOKER INSTALLED("shop/main.py", 4) INSTALLED("shop/rates.py", 5)
                       INSTALLED("shopify/api.py", 6) "OSError: x");
    Arena arena = {};
    Trace plain = trace_parse(text, nullptr, &arena);
    assert_null(plain.user_frame);
    assert_int_equal(plain.culprit_frame->line, 6);
    assert_int_equal(trace_parse(text, &(UserCode){.is_installed = true}, &arena).user_frame->line,
                     5);
    assert_int_equal(
        trace_parse(text, &(UserCode){&S("shop.main"), 1, false}, &arena).user_frame->line, 4);
    arena_free(&arena);
}

static bool is_same_group(const char *const pair[2]) {
    Arena arena = {};
    Trace a = trace_parse(make_slice(pair[0]), nullptr, &arena),
          b = trace_parse(make_slice(pair[1]), nullptr, &arena);
    bool is_same = trace_compute_signature(&a) == trace_compute_signature(&b);
    arena_free(&arena);
    return is_same;
}

#define E "a.BException: "

TEST(values_make_no_difference_to_a_group) {
    static const char *const pairs[][2] = {
        {E "bad 'one'", E "bad \"it's\""},
        {E "can't read b'\\x00' in 3 tries", E "can't read b'' in -12.5 tries"},
        {E "late: 2026-03-09T08:15:00Z", E "late: Mon Mar 09 08:15:00"},
        {E "no row 123e4567-e89b-12d3-a456-426614174000", E "no row A-17"},
        {E "bad com.acme.Leg@abcdef", E "bad com.acme.Leg@1f2e3d"},
        {E "no file gs://a/b.avro", E "no file /tmp/c"},
        {E "no file orders_a.csv", E "no file part-b.avro"},
        {E "bad (1, 'a', None)", E "bad (2, 'b', True)"},
        {E "bad total NaN", E "bad total -3"},
        {E "bad datetime.time(1, 2)", E "bad datetime.time(1, 2, tzinfo=datetime.UTC)"},
        {E "bad {'status': '403'}", E "bad {'status': '404'}"},
        {E "bad KV{a, {b=c}} here", E "bad KV{x, y} here"},
        {E "bad Leg(a,Some(x)) here", E "bad Leg(b,None) here"},
        {E "element 'KV{it', s}' with coder", E "element 'KV{a, b}' with coder"},
        {E "ids [1, 2, 3] and 4, 5", E "ids [] and 6"},
        {E "closed stream projects/p/streams/Cic2", E "closed stream projects/p/streams/GiQ"},
        {E "Not in union [\"null\"]: one (field=a)",
         E "Not in union [\"null\"]: two words (field=a)"},
        {E "unknown event type 'click'", E "unknown event type 'view'"},
        {E "no user named 'bob'", E "no user named 'eve'"},
        {E "Unexpected character ('x' (code 120))", E "Unexpected character ('y' (code 121))"},
        {E "user=alice at row 404", E "user=bob at row 500"},
        {E "cut\n at [Source: one", E "cut"},
        {TRACEBACK MINE(3) "KeyError: 'EUR'", TRACEBACK MINE(3) "KeyError: ('a', 2)"},
        {E "x\n\tat org.apache.avro.A.b(A.java:1)",
         WRAPPER E "x\n" HARNESS "Caused by: " E "x\n\torg.apache.avro.A.b(A.java:2)"},
        {E "x\n" OWN(3), E "x\nat com.acme.ParseFn.process ( com/acme/ParseFn.java:3 )"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (!is_same_group(pairs[i]))
            fail_msg("%s\n%s", pairs[i][0], pairs[i][1]);
}

TEST(names_and_frames_split_groups) {
    static const char *const pairs[][2] = {
        {E "bad 1 (field=line1)", E "bad 1 (field=line2)"},
        {E "Not in union []: 1 (field=a)", E "Not in union []: 1 (field=b)"},
        {"TypeError: 'NoneType' object is odd", "TypeError: 'Order' object is odd"},
        {"AttributeError: 'A' object has no attribute 'x'",
         "AttributeError: 'A' object has no attribute 'y'"},
        {E "the server responded with 429", E "the server responded with 503"},
        {E "No such field: 'a'", E "No such field: 'b'"},
        {E "x\n\tat org.apache.avro.A.b(A.java:1)", E "x\n\tat org.apache.avro.B.b(B.java:1)"},
        {E "HTTP reply: <{'status': '403'}>", E "HTTP reply: <{'status': '404'}>"},
        {E "bad [B@1f in field a", E "bad [B@1f in field b"},
        {E "JSONObject[\"a\"] not found", E "JSONObject[\"b\"] not found"},
        {E "it is int64, not string", E "it is float64, not string"},
        {E "403 Forbidden", E "404 Forbidden"},
        {E "failed with status code: 429", E "failed with status code: 503"},
        {E "<HttpError 404 when", E "<HttpError 403 when"},
        {"OSError: [Errno 2] x", "OSError: [Errno 13] x"},
        {E "Cannot invoke \"S.f()\" because \"a.b\" is null",
         E "Cannot invoke \"S.f()\" because \"a.c\" is null"},
        {E "null value in column \"a\"", E "null value in column \"b\""},
        {E "x\n" OWN(3), E "x\n" OWN(4)},
        {E "x\n\tat org.apache.avro.A.b(A.java:1)", E "x\n\tat org.apache.avro.A.c(A.java:1)"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (is_same_group(pairs[i]))
            fail_msg("%s\n%s", pairs[i][0], pairs[i][1]);
}

// Anything quadratic would take minutes on these.
TEST(repeats_take_linear_time) {
    static const char *const openings[] = {
        "", E, TRACEBACK MINE(1) "KeyError: ", BUNDLE "panic: " GO_STACK};
    static const char *const units[] = {E,
                                        "' ",
                                        "'{a' ",
                                        "{",
                                        "a.b(",
                                        "at a.B.c(B.java:1) ",
                                        "File \"a\", line 1 ",
                                        "caused by: ",
                                        "a.go:1",
                                        "\nCaused by: a.BException: ",
                                        "[while running '",
                                        "passed through: ",
                                        "\n|",
                                        DURING,
                                        " ",
                                        "-",
                                        "a-",
                                        "\\",
                                        "a(",
                                        "A(",
                                        "generic::a: ",
                                        "Not in union ",
                                        "\"error\" message=,",
                                        "\"error\" \"message\": \"\"",
                                        TRACEBACK,
                                        "\n+-+-",
                                        "Error processing instruction ",
                                        "a ",
                                        "\"a"};
    Arena arena = {};
    for (size_t opening = 0; opening < COUNT_OF(openings); opening++)
        for (size_t unit = 0; unit < COUNT_OF(units); unit++) {
            Buffer text = {};
            buffer_append(&text, make_slice(openings[opening]));
            while (text.size < 128 * KIB)
                buffer_append(&text, make_slice(units[unit]));
            buffer_append(&text, S("A.java:1"));
            Trace trace = trace_parse(buffer_view(&text), nullptr, &arena);
            Trace again = trace_parse(arena_copy(&arena, buffer_view(&text)), nullptr, &arena);
            assert_true(trace_compute_signature(&trace) == trace_compute_signature(&again));
            buffer_free(&text);
            arena_reset(&arena);
        }
    arena_free(&arena);
}

TEST(no_break_spaces_indent_a_trace_and_stay_in_its_message) {
    static const TraceRuleCase cases[] = {
        {TRACEBACK
         "\u00a0 File \"/app/shop.py\", line 7, in price\n\u00a0 \u00a0 total = int(text)\n"
         "ValueError: bad number 1\u00a0000",
         "ValueError", "bad number 1\u00a0000", 7, false},
        {"java.lang.IllegalStateException: closed\n"
         "\u00a0\u00a0\u00a0\u00a0at com.acme.ParseFn.process(ParseFn.java:9)",
         "java.lang.IllegalStateException", "closed", 9, false},
        {"a.BException:\u00a0no\u00a0berth\n\tat\u00a0com.acme.ParseFn.process(ParseFn.java:9)",
         "a.BException", "no berth", 9, false},
    };
    check_rule_cases(cases, COUNT_OF(cases));
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(python),
        cmocka_unit_test(a_nested_exception_group_gives_its_first_leaf_and_lists_the_others),
        cmocka_unit_test(jvm),
        cmocka_unit_test(go),
        cmocka_unit_test(one_language_inside_another),
        cmocka_unit_test(installed_code_is_the_users_where_the_job_or_the_user_says_so),
        cmocka_unit_test(values_make_no_difference_to_a_group),
        cmocka_unit_test(names_and_frames_split_groups),
        cmocka_unit_test(no_break_spaces_indent_a_trace_and_stay_in_its_message),
        cmocka_unit_test(repeats_take_linear_time),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
