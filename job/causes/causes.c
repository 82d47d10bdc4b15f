// Matches a message or an exception against the table of causes.
#include "job/causes/causes.h"

#include "job/causes/phrase_index.h"

#include <pthread.h>

// A service's text starts a message; a long tail is an element or a stack.
constexpr size_t MAX_SEARCHED_BYTES = 8192;
// A shorter pattern, such as "permission denied", can occur in a user's data by chance.
constexpr size_t MIN_DISTINCTIVE_BYTES = 28;

// Exceptions whose message usually quotes the value that was rejected.
static const char DATA_ERROR_TYPES[] =
    "KeyError ValueError TypeError IndexError AttributeError AssertionError JSONDecodeError "
    "UnicodeDecodeError ValidationError ParserError IllegalArgumentException NumberFormatException "
    "DateTimeParseException ParseException JsonParseException JsonSyntaxException JSONException "
    "JsonMappingException InvalidFormatException MismatchedInputException MatchError "
    "UnrecognizedPropertyException NoSuchElementException";
// Exceptions that both users and libraries raise.
static const char GENERAL_TYPES[] = "Exception RuntimeError RuntimeException IllegalStateException";
// Exceptions that Python's native code raises, so that the innermost frame is the user's.
static const char NATIVE_TYPES[] =
    "OSError IOError PermissionError ConnectionError ConnectionRefusedError gaierror "
    "OperationalError SSLCertVerificationError";

// Who wrote an exception's message, which decides how much of it can name a cause.
typedef enum {
    AUTHOR_LIBRARY, // all of it
    AUTHOR_UNKNOWN, // distinctive patterns, and others before the first quoted value
    AUTHOR_USER,    // distinctive patterns
    AUTHOR_DATA,    // distinctive patterns before the first quoted value
} MessageAuthor;

typedef struct {
    const CauseInput *input;
    size_t best_row;
    // Of the text being searched. The offsets are in its normalized form.
    Slice message;
    MessageAuthor author;
    size_t message_start;
    size_t quote_start; // SIZE_MAX until a pattern is found, which is rare
} CauseSearch;

// Each row as it is reported at and below IMPORTANCE_ERROR; one array keeps the address order.
typedef struct {
    KnownCause error, warning;
} CauseVariants;

static pthread_once_t index_once = PTHREAD_ONCE_INIT;
static PhraseIndex pattern_index;
static CauseVariants *variants;

static void build_index() {
    size_t count;
    const KnownCause *causes = get_known_causes(&count);
    variants = ARENA_ARRAY(&pattern_index.arena, CauseVariants, count);
    for (size_t row = 0; row < count; row++) {
        variants[row] = (CauseVariants){causes[row], causes[row]};
        variants[row].warning.role = CAUSE_SLOWS;
        Slice patterns = make_slice(causes[row].patterns);
        for (Slice pattern; slice_split(&patterns, '|', &pattern);)
            phrase_index_add(&pattern_index, pattern, row);
    }
}

// The offset before which a pattern must start.
static size_t find_pattern_limit(CauseSearch *search, bool is_distinctive) {
    if (!is_distinctive && search->author >= AUTHOR_USER)
        return search->message_start;
    if (search->author != (is_distinctive ? AUTHOR_DATA : AUTHOR_UNKNOWN))
        return SIZE_MAX;
    if (search->quote_start == SIZE_MAX) {
        char text[MAX_SEARCHED_BYTES];
        Slice unquoted = slice_limit(search->message, slice_span_until(search->message, "'\"{["));
        search->quote_start =
            search->message_start + normalize_phrase_text(unquoted, text, sizeof text).size;
    }
    return search->quote_start;
}

static void on_pattern(const Phrase *phrase, size_t offset, void *context) {
    CauseSearch *search = context;
    if (phrase->value >= search->best_row ||
        offset >= find_pattern_limit(search, phrase->text.size >= MIN_DISTINCTIVE_BYTES))
        return;
    const KnownCause *cause = &variants[phrase->value].error;
    Slice text = slice_limit(search->input->text, MAX_SEARCHED_BYTES);
    if (cause->unless && slice_contains_nocase(text, make_slice(cause->unless)))
        return;
    if (!cause->condition || cause->condition(search->input))
        search->best_row = phrase->value;
}

// Searches "type: message". A pattern that starts in the type always counts.
static void search_message(CauseSearch *search, Slice type, Slice message, MessageAuthor author) {
    if (!type.size && !message.size)
        return;
    char text[MAX_SEARCHED_BYTES];
    size_t size = normalize_phrase_text(type, text, sizeof text / 2).size;
    if (size) {
        text[size++] = ':';
        text[size++] = ' ';
    }
    message = slice_limit(message, sizeof text - size);
    *search = (CauseSearch){search->input, search->best_row, message, author, size, SIZE_MAX};
    size += normalize_phrase_text(message, text + size, sizeof text - size).size;
    phrase_index_search(&pattern_index, (Slice){text, size}, on_pattern, search);
}

static MessageAuthor classify_author(const Exception *thrown) {
    Slice type = get_short_type_name(thrown->type);
    if (slice_is_among(type, DATA_ERROR_TYPES))
        return AUTHOR_DATA;
    if (!thrown->frame_count)
        return slice_is_among(type, GENERAL_TYPES) ? AUTHOR_UNKNOWN : AUTHOR_LIBRARY;
    return thrown->frames[0].owner == FRAME_USER && !slice_is_among(type, NATIVE_TYPES)
               ? AUTHOR_USER
               : AUTHOR_LIBRARY;
}

// What was logged ahead of the exception, on the same line or the one before it.
static Slice get_log_prefix(Slice text, const Trace *trace) {
    Slice prefix = get_first_line(slice_limit(text, MAX_SEARCHED_BYTES));
    prefix = slice_limit(prefix, slice_find(prefix, S("Traceback (")));
    for (size_t i = 0; i < trace->chain_count; i++)
        if (trace->chain[i].type.size)
            prefix = slice_limit(prefix, slice_find(prefix, trace->chain[i].type));
    return prefix;
}

// Frames and source lines are never searched: their names say nothing about what happened.
static void search_exception(CauseSearch *search, const Trace *trace) {
    MessageAuthor root_author = classify_author(trace->chain);
    for (size_t i = 0; i < trace->chain_count; i++) {
        const Exception *thrown = &trace->chain[i];
        // A wrapper repeats the root's message.
        MessageAuthor author = i ? classify_author(thrown) : root_author;
        search_message(search, thrown->type, thrown->message, MAX_OF(author, root_author));
    }
    search_message(search, S(""), trace->reason, root_author);
    search_message(search, S(""), get_log_prefix(search->input->text, trace),
                   MAX_OF(root_author, AUTHOR_UNKNOWN));
}

const KnownCause *find_known_cause(const CauseInput *input) {
    pthread_once(&index_once, build_index);
    CauseSearch search = {.input = input, .best_row = SIZE_MAX};
    if (input->trace && input->trace->language != SDK_UNKNOWN)
        search_exception(&search, input->trace);
    else
        search_message(&search, S(""), input->text, AUTHOR_LIBRARY);
    if (search.best_row == SIZE_MAX)
        return nullptr;
    const CauseVariants *row = &variants[search.best_row];
    return row->error.is_retried && input->importance < IMPORTANCE_ERROR ? &row->warning
                                                                         : &row->error;
}

bool is_harmless(const KnownCause *cause) {
    return cause && cause->role == CAUSE_IS_HARMLESS;
}
