// The window of wrapped rows and the search of a DocumentView, on documents larger than the window.
#include "base/limits.h"
#include "tests/support/unit.h"
#include "tui/widgets/document_view.h"

#include <locale.h>
#include <stdio.h>

constexpr size_t SECTION_COUNT = 300;
constexpr size_t ITEM_COUNT = 200;
constexpr size_t MAX_WINDOW_ROW_COUNT = 2000;

// "section N" with the children "item N.M". Every third section is folded.
static DocumentView create_section_view() {
    DocumentView view = {.cursor.area.height = 20};
    Document *document = document_view_clear(&view);
    for (size_t section = 0; section < SECTION_COUNT; section++) {
        document_add_line(
            document,
            (LineOptions){.key = section + 1, .is_foldable = true, .is_folded = section % 3 == 2});
        document_append_format(document, STYLE_PLAIN, "section %zu", section);
        document_begin_summary(document);
        document_append_string(document, STYLE_PLAIN, " summary");
        for (size_t item = 0; item < ITEM_COUNT; item++) {
            document_add_line(document, (LineOptions){.depth = 1});
            document_append_format(document, STYLE_PLAIN, "item %zu.%zu", section, item);
        }
    }
    return view;
}

static Slice get_selected_row_text(DocumentView *view) {
    assert_non_null(document_view_get_selected_line(view));
    const DocumentRow *row = &view->rows.items[view->cursor.row];
    return slice_skip(slice_limit(buffer_view(&view->document.text), row->end), row->start);
}

static Slice apply_action(DocumentView *view, Action action) {
    assert_true(document_view_handle_action(view, action));
    while (view->is_searching)
        document_view_continue_search(view);
    return get_selected_row_text(view);
}

static bool search_to_end(DocumentView *view, const char *text) {
    bool may_match = document_view_search(view, make_slice(text));
    while (view->is_searching)
        may_match = document_view_continue_search(view);
    return may_match;
}

TEST(moving_up_from_the_end_visits_each_visible_line_with_a_small_window) {
    DocumentView view = create_section_view();
    Slice row = apply_action(&view, ACTION_LAST);
    char expected[64];
    for (size_t section = SECTION_COUNT; section-- > 0;) {
        for (size_t item = section % 3 == 2 ? 0 : ITEM_COUNT; item-- > 0;) {
            snprintf(expected, sizeof expected, "item %zu.%zu", section, item);
            assert_slice_equal(row, expected);
            row = apply_action(&view, ACTION_UP);
        }
        snprintf(expected, sizeof expected, "section %zu%s", section,
                 section % 3 == 2 ? " summary" : "");
        assert_slice_equal(row, expected);
        assert_true(view.rows.count < MAX_WINDOW_ROW_COUNT);
        row = apply_action(&view, ACTION_UP);
    }
    assert_int_equal(view.cursor.row, 0);
    document_view_free(&view);
}

TEST(the_rows_of_a_long_line_hold_all_its_characters_in_both_directions) {
    setlocale(LC_CTYPE, "C.UTF-8");
    DocumentView view = {.cursor.area.height = 20};
    Buffer *text = document_begin_line(document_view_clear(&view), LINE_TEXT, STYLE_PLAIN);
    static const char *const pieces[] = {"a", " ", "é", "港", "🙂", "word"};
    for (uint64_t seed = 1; text->size < 300 * KIB;)
        buffer_append(text, make_slice(pieces[generate_random(&seed) % COUNT_OF(pieces)]));
    const char *end = text->data + text->size;
    for (Slice row = apply_action(&view, ACTION_LAST); end > text->data;
         row = apply_action(&view, ACTION_UP)) {
        assert_ptr_equal(slice_get_end(row), end);
        assert_int_not_equal(row.data[0] & 0xc0, 0x80);
        assert_true(view.rows.count < MAX_WINDOW_ROW_COUNT);
        end = row.data;
    }
    for (Slice row = get_selected_row_text(&view); end < text->data + text->size;
         row = apply_action(&view, ACTION_DOWN)) {
        assert_ptr_equal(row.data, end);
        end = slice_get_end(row);
    }
    document_view_free(&view);
}

TEST(a_search_takes_several_frames_wraps_around_and_unfolds_its_match) {
    DocumentView view = create_section_view();
    assert_true(document_view_search(&view, S("m 299.19")));
    assert_true(view.is_searching);
    assert_true(search_to_end(&view, "m 299.19"));
    assert_slice_equal(get_selected_row_text(&view), "item 299.19");
    assert_slice_equal(apply_action(&view, ACTION_PREVIOUS_MATCH), "item 299.199");
    assert_slice_equal(apply_action(&view, ACTION_PREVIOUS_MATCH), "item 299.198");
    assert_slice_equal(apply_action(&view, ACTION_NEXT_MATCH), "item 299.199");
    assert_slice_equal(apply_action(&view, ACTION_NEXT_MATCH), "item 299.19");
    document_view_free(&view);
}

TEST(a_match_is_neither_in_a_summary_nor_across_lines) {
    DocumentView view = create_section_view();
    assert_false(search_to_end(&view, "summary"));
    assert_false(search_to_end(&view, "7item"));
    document_view_free(&view);
}

TEST(folding_all_selects_the_section_and_a_later_fold_overrides_it) {
    DocumentView view = create_section_view();
    assert_true(search_to_end(&view, "item 150.7"));
    assert_slice_equal(apply_action(&view, ACTION_FOLD_ALL), "section 150 summary");
    assert_slice_equal(apply_action(&view, ACTION_UP), "section 149 summary");
    assert_slice_equal(apply_action(&view, ACTION_FOLD), "section 149");
    assert_slice_equal(apply_action(&view, ACTION_DOWN), "item 149.0");
    assert_slice_equal(apply_action(&view, ACTION_UNFOLD_ALL), "item 149.0");
    assert_slice_equal(apply_action(&view, ACTION_LAST), "item 299.199");
    document_view_free(&view);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(moving_up_from_the_end_visits_each_visible_line_with_a_small_window),
        cmocka_unit_test(the_rows_of_a_long_line_hold_all_its_characters_in_both_directions),
        cmocka_unit_test(a_search_takes_several_frames_wraps_around_and_unfolds_its_match),
        cmocka_unit_test(a_match_is_neither_in_a_summary_nor_across_lines),
        cmocka_unit_test(folding_all_selects_the_section_and_a_later_fold_overrides_it),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
