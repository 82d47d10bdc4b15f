#include "tui/widgets/prompt.h"

#include "tui/bindings/keys.h"

static void prompt_set_text(Prompt *prompt, Slice text) {
    prompt->text.size = prompt->caret = 0;
    prompt_insert_text(prompt, text);
}

void prompt_open(Prompt *prompt, const char *topic, Slice text) {
    prompt->history = map_get(&prompt->histories, make_slice(topic));
    if (!prompt->history) {
        prompt->history = NEW(PromptHistory);
        map_put(&prompt->histories, make_slice(topic), prompt->history);
    }
    prompt->history_offset = 0;
    prompt_set_text(prompt, text);
}

void prompt_insert_text(Prompt *prompt, Slice text) {
    if (text.size == 0)
        return;
    buffer_reserve(&prompt->text, text.size);
    char *at = prompt->text.data + prompt->caret;
    memmove(at + text.size, at, prompt->text.size - prompt->caret);
    memcpy(at, text.data, text.size);
    prompt->text.size += text.size;
    prompt->caret += text.size;
}

static bool is_continuation_byte(const Prompt *prompt, size_t at) {
    return at > 0 && at < prompt->text.size && (prompt->text.data[at] & 0xc0) == 0x80;
}

static size_t find_previous_character(const Prompt *prompt, size_t at) {
    for (at -= at > 0; is_continuation_byte(prompt, at);)
        at--;
    return at;
}

static size_t find_next_character(const Prompt *prompt, size_t at) {
    for (at += at < prompt->text.size; is_continuation_byte(prompt, at);)
        at++;
    return at;
}

static size_t find_previous_word(const Prompt *prompt, size_t at) {
    while (at > 0 && prompt->text.data[at - 1] == ' ')
        at--;
    while (at > 0 && prompt->text.data[at - 1] != ' ')
        at--;
    return at;
}

static bool erase_range(Prompt *prompt, size_t start, size_t end) {
    if (start == end)
        return false;
    memmove(prompt->text.data + start, prompt->text.data + end, prompt->text.size - end);
    prompt->text.size -= end - start;
    prompt->caret = start;
    return true;
}

static bool recall_history_entry(Prompt *prompt, bool older) {
    const PromptHistory *history = prompt->history;
    if (prompt->history_offset == (older ? history->count : 0))
        return false;
    prompt->history_offset = older ? prompt->history_offset + 1 : prompt->history_offset - 1;
    const char *text =
        prompt->history_offset ? history->items[history->count - prompt->history_offset] : "";
    prompt_set_text(prompt, make_slice(text));
    return true;
}

static bool is_key(Slice key, const char *name, const char *other_name) {
    return slice_equal(key, make_slice(name)) || slice_equal(key, make_slice(other_name));
}

bool prompt_handle_key(Prompt *prompt, Slice key) {
    size_t caret = prompt->caret;
    if (get_key_text(key).data) {
        prompt_insert_text(prompt, get_key_text(key));
        return true;
    }
    if (is_key(key, "Backspace", "Ctrl-H"))
        return erase_range(prompt, find_previous_character(prompt, caret), caret);
    if (is_key(key, "Delete", "Ctrl-D"))
        return erase_range(prompt, caret, find_next_character(prompt, caret));
    if (slice_equal(key, S("Ctrl-W")))
        return erase_range(prompt, find_previous_word(prompt, caret), caret);
    if (slice_equal(key, S("Ctrl-U")))
        return erase_range(prompt, 0, caret);
    if (slice_equal(key, S("Ctrl-K")))
        return erase_range(prompt, caret, prompt->text.size);
    if (is_key(key, "Up", "Ctrl-P"))
        return recall_history_entry(prompt, true);
    if (is_key(key, "Down", "Ctrl-N"))
        return recall_history_entry(prompt, false);
    if (is_key(key, "Left", "Ctrl-B"))
        prompt->caret = find_previous_character(prompt, caret);
    else if (is_key(key, "Right", "Ctrl-F"))
        prompt->caret = find_next_character(prompt, caret);
    else if (is_key(key, "Home", "Ctrl-A"))
        prompt->caret = 0;
    else if (is_key(key, "End", "Ctrl-E"))
        prompt->caret = prompt->text.size;
    return false;
}

void prompt_add_to_history(Prompt *prompt) {
    PromptHistory *history = prompt->history;
    Slice text = buffer_view(&prompt->text);
    if (text.size && !(history->count && slice_equal(text, make_slice(VEC_LAST(*history)))))
        VEC_PUSH(*history, slice_strdup(text));
}

void prompt_draw(const Prompt *prompt, RowWriter *writer) {
    Slice text = buffer_view(&prompt->text);
    size_t start = prompt->caret;
    for (int free_width = row_get_free_width(writer) - 2; start > 0;) {
        size_t before = find_previous_character(prompt, start);
        free_width -= measure_text_width(slice_skip(slice_limit(text, start), before), 64);
        if (free_width < 0)
            break;
        start = before;
    }
    row_write_text(writer, STYLE_PLAIN, slice_skip(slice_limit(text, prompt->caret), start));
    RowWriter after = *writer;
    row_write_text(&after, STYLE_PLAIN, slice_skip(text, prompt->caret));
}

void prompt_free(Prompt *prompt) {
    for (size_t i = 0; i < prompt->histories.entries.count; i++) {
        PromptHistory *history = prompt->histories.entries.items[i].value;
        for (size_t j = 0; j < history->count; j++)
            free(history->items[j]);
        VEC_FREE(*history);
        free(history);
    }
    map_free(&prompt->histories);
    buffer_free(&prompt->text);
}
