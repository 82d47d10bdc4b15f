// The key table, and the UI under keys that no one would press.
#include "tests/support/screen.h"

#include <dirent.h>
#include <stdio.h>
#include <unistd.h>

#define PRESSES 100000
#define PRESSES_PER_START 2000

typedef VEC(Slice) Keys;

static Keys list_bound_keys() {
    Keys keys = {};
    KeyHelp row;
    for (size_t i = 0; get_key_help(i, &row); i++)
        for (Slice rest = make_slice(row.keys), key; slice_split(&rest, ' ', &key);)
            VEC_PUSH(keys, key);
    return keys;
}

TEST(no_key_is_bound_twice_and_every_action_has_one) {
    Keys keys = list_bound_keys();
    for (size_t i = 0; i < keys.count; i++)
        for (size_t j = 0; j < i; j++)
            assert_false(slice_equal(keys.items[i], keys.items[j]));
    VEC_FREE(keys);
    for (Action action = ACTION_NONE + 1; action < ACTION_COUNT; action++)
        if (action != ACTION_SHOW_JOBS) // the only project tab needs no key
            assert_int_equal(find_bound_action(get_primary_key(action)), action);
}

TEST(the_manual_has_every_key) {
    Arena arena = {};
    Slice manual = read_test_file(&arena, "docs/keys.md");
    KeyHelp row;
    for (size_t i = 0; get_key_help(i, &row); i++) {
        Buffer line = {};
        buffer_push(&line, '|');
        for (Slice rest = make_slice(row.keys), key; slice_split(&rest, ' ', &key);)
            buffer_format(&line, " `%.*s`", SLICE_ARG(key));
        buffer_format(&line, " | %s |", row.help);
        if (!slice_contains(manual, buffer_view(&line)))
            fail_msg("docs/keys.md lacks: %s", buffer_get_text(&line));
        buffer_free(&line);
    }
    arena_free(&arena);
}

static Slice pick_random_key(const App *app, const Keys *keys, uint64_t *seed) {
    static const char *const typed[] = {"a",     "e",     "1",      ".",      "é",      "漢",
                                        "\"",    "(",     "Delete", "Ctrl-W", "Ctrl-A", "Ctrl-K",
                                        "Enter", "Enter", "Tab",    "Esc",    "y"};
    uint64_t random = generate_random(seed);
    Slice key = keys->count ? keys->items[(random >> 8) % keys->count] : S("Enter");
    if (app->prompt_spec && random % 4)
        key = make_slice(typed[(random >> 8) % COUNT_OF(typed)]);
    // Exports stay in the scratch directory.
    if (app->prompt_spec && slice_equal(key, S("/")))
        return S("Esc");
    Action action = find_bound_action(key);
    bool leaves = action == ACTION_QUIT ||
                  (!app->stack.count && (action == ACTION_BACK || action == ACTION_CLOSE));
    return leaves && random % 16 ? S("Enter") : key;
}

static void press_randomly(TestScreen *screen, const Keys *keys, uint64_t *seed) {
    App *app = screen->app;
    uint64_t random = generate_random(seed), choice = random % 200;
    int x = (int)(random >> 16 & 0xff), y = (int)(random >> 32 & 0x3f);
    if (choice == 0)
        screen_resize(screen, 1 + x, 1 + y);
    else if (choice < 5)
        screen_resize(screen, 1 + x / 4, 1 + y / 3);
    else if (choice < 12)
        app_handle_click(app, x / 3, y / 3);
    else
        app_handle_key(app, pick_random_key(app, keys, seed));
    app->has_ended = false;
    // Keys come faster than answers, and often faster than drawings.
    if (random >> 48 & 1)
        runtime_wait(screen->runtime, nullptr, 0, 0);
    if ((random >> 50) % 64 == 0 || !app_get_active_view(app))
        screen_wait_idle(screen);
    else if ((random >> 50) % 4 == 1)
        app_update(app);
    else if ((random >> 50) % 4 == 2)
        app_draw(app);
}

// Elements at the edges of what the views lay out, as Python prints them.
static void write_unusual_samples(const char *path) {
    static const char *const values[] = {
        "None",
        "''",
        "b''",
        "{}",
        "[]",
        "()",
        "{'': {'': []}}",
        "{1: 2, (1, 2): None, None: b'\\x00\\xff'}",
        "{'a': 'one\\r\\n\\n\\ttwo\\n', 'b': '{\"c\": \"[1, {}]\"}', 'c': nan}",
        "{'a': {'b': 1}}",
        "{'a': 7}",
        "('漢字', '\\u0301\\u0301\\x1b[2J')",
        "Thing()",
        "<object at 0x7f>",
        "-100000000000000000000000",
    };
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    Buffer value = {};
    for (size_t i = 0; file && i < COUNT_OF(values) + 3; i++) {
        value.size = 0;
        if (i < COUNT_OF(values))
            buffer_format(&value, "%s", values[i]);
        for (int n = 0; i == COUNT_OF(values) && n < 300; n++)
            buffer_format(&value, "%s'k%d': %d%s", n ? ", " : "{", n, n, n == 299 ? "}" : "");
        for (int n = 0; i == COUNT_OF(values) + 1 && n < 300; n++)
            buffer_push(&value, n < 150 ? '[' : ']');
        if (i == COUNT_OF(values) + 2)
            buffer_format(&value, "'%5000s'", "end");
        fprintf(file,
                "(%s, %zu.5, ([0.0, 60.0), [30.0, 90.0)), PaneInfo(first: False, last: False, "
                "timing: LATE, index: 2, nonspeculative_index: 1))\n",
                buffer_get_text(&value), i);
    }
    buffer_free(&value);
    if (file)
        fclose(file);
}

static void remove_exported_files() {
    DIR *directory = opendir(".");
    assert_non_null(directory);
    for (const struct dirent *entry; directory && (entry = readdir(directory));)
        unlink(entry->d_name);
    if (directory)
        closedir(directory);
}

TEST(random_keys_clicks_and_resizes_leave_a_ui_that_works) {
    const char *temporary = getenv("TMPDIR");
    char *top = getcwd(nullptr, 0);
    char *directory = must_format("%s/dfpeek-keys-XXXXXX", temporary ? temporary : "/tmp");
    assert_non_null(mkdtemp(directory));
    assert_int_equal(chdir(directory), 0);
    write_unusual_samples("odd");
    Keys keys = list_bound_keys();
    uint64_t seed = 5;
    for (int start = 0; start < PRESSES / PRESSES_PER_START; start++) {
        // Each of the demo's five jobs in turn, and then the odd elements.
        bool is_odd = start % 6 == 5;
        TestScreen *screen = screen_open(is_odd ? "./odd" : nullptr, 80, 24);
        for (int i = 0; i < start % 6; i++)
            screen_press(screen, "j");
        screen_press(screen, "Enter");
        for (int i = 0; i < PRESSES_PER_START; i++)
            press_randomly(screen, &keys, &seed);
        screen_resize(screen, 80, 24);
        while (screen->app->stack.count || screen->app->prompt_spec ||
               (screen->app->session && !is_odd))
            screen_press(screen, "Esc");
        screen_press(screen, "J");
        screen_press(screen, "Esc");
        assert_row(screen, is_odd ? "18 samples" : "orders-nightly");
        screen_close(screen);
    }
    VEC_FREE(keys);
    remove_exported_files();
    assert_int_equal(chdir(top), 0);
    assert_int_equal(rmdir(directory), 0);
    free(directory);
    free(top);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_key_is_bound_twice_and_every_action_has_one),
        cmocka_unit_test(the_manual_has_every_key),
        cmocka_unit_test(random_keys_clicks_and_resizes_leave_a_ui_that_works),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
