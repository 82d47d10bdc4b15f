// Case-insensitive word sets, and the common words of error messages.
#include "store/redact/rules.h"

// Longer words are compared by their first bytes.
constexpr size_t MAX_WORD_BYTES = 64;

bool consume_word(Slice *text, Slice *word) {
    while (text->size && !is_word_byte(text->data[0]))
        *text = slice_skip(*text, 1);
    *word = slice_consume_while(text, is_word_byte);
    return word->size > 0;
}

static Slice convert_to_lower_case(Slice word, char buffer[MAX_WORD_BYTES]) {
    word = slice_limit(word, MAX_WORD_BYTES);
    for (size_t i = 0; i < word.size; i++)
        buffer[i] = to_lower(word.data[i]);
    return (Slice){buffer, word.size};
}

void add_words(HashMap *words, Slice text) {
    char buffer[MAX_WORD_BYTES];
    for (Slice word; consume_word(&text, &word);)
        map_add(words, convert_to_lower_case(word, buffer), nullptr);
}

bool has_word(const HashMap *words, Slice word) {
    char buffer[MAX_WORD_BYTES];
    return map_find(words, convert_to_lower_case(word, buffer)) != MAP_ABSENT;
}

// The vocabulary of error messages from the SDKs, their languages and Dataflow. None of these words
// is likely to be personal data.
const char common_error_words[] =
    "a aborted about above accept accepted access added address after again against all allocate "
    "allowed already also always an and another any are argument arguments array as ascii assert "
    "assertion assign at attempt attempted attempts attribute available bad base batch be beam "
    "because been before being between bigquery binary bool boolean bootstrap bound bounds broken "
    "bucket buffer bundle but by byte bytes cache call callable called can cancelled cannot cast "
    "cause caused causes channel char character characters check class client close closed cloud "
    "code codec coder collection column comma compare completed concatenate config connect "
    "connection constraint contact contain container contains content context continuation convert "
    "converted could count create created data dataflow dataset date datetime deadline decimal "
    "decode decoded decoding default defined delimiter denied dereference deserialize destination "
    "dict dictionary did different digit direct directory disk divide division do does dofn domain "
    "double duplicate during each element elements empty enclosed encode encoded encoding "
    "encountered end entries entry enum eof equal error errors escape exceeded exceeds "
    "exception exceptions executing execution exhausted exist exists exit exited expect expected "
    "expecting expired "
    "extra "
    "fail failed failing fails failure failures false fatal few field fields file files finished "
    "first float following for forbidden format found from full function generic get given "
    "goroutine got greater group had handle handling harness has hashable have heap host http id "
    "if "
    "illegal implement implemented import in incompatible incorrect index indices inf infinity "
    "information input insert instance instances instruction int integer integers interface "
    "internal interrupted into invalid invoke io is isoformat it item items iterable iterator its "
    "java job json just key keys keyword killed label lang large last launch launcher least length "
    "less limit line list literal load loader local log logs long look lookup lost malformed many "
    "map marker match math max maximum may memory message messages method min minimum mismatch "
    "missing mode module more most must name named names nan need needs negative nested never new "
    "next nil no non none nonetype not null number numbers numeric object objects occurred of "
    "offset "
    "on only oom open operand operands operation operator or ordinal original other out output "
    "outside overflow overhead pane panic parameter pardo parse parsed parsing passed path payload "
    "pcollection permission permitted pickle pipe pipeline plan please pointer pool position "
    "positional positive possible present previous process processing project property provided "
    "ptransform python query quota quote quotes raised range rate reached read reading reason "
    "received recent record recursion reference refused region rejected request requests required "
    "requires reset resource response result retries retry retrying return returned root row rows "
    "run runner running runtime s schema sdk see sent sequence serializable serialize server "
    "service set should signal size slice slices small so socket some source space specified stack "
    "stage start started starting state status step stop stopped stopping storage str stream "
    "string "
    "strings stuck subscriptable subscription successfully such support supported suppressed "
    "syntax "
    "t table than that the their then there these this thread through thrown time timed timeout "
    "timer times timestamp to token too topic trace traceback transform tried true truncated try "
    "trying tuple type types unable unavailable uncaught undefined unexpected unhandled unhashable "
    "unicode unknown unmarshal unpack unrecognized unsupported unterminated up url use used user "
    "using utf valid validation value values variable version was were when where which while will "
    "window windows with within without work worker workers workflow would write writing wrong "
    "zero zone redacted withheld";
