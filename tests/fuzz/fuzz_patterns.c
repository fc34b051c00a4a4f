/* Input: a filter, lines of text that also serve as names of cases, and a regex. */
#include "harness.h"

#include "format/filter.h"
#include "format/glob.h"
#include "format/glob_reduce.h"
#include "format/line_regex.h"

/* Long backtracking would only slow the fuzzer down. */
enum {
    LONGEST_REGEX = 64,
    LONGEST_TEXT = 256,
};

static size_t first_match(const str_list *patterns, const char *name)
{
    for (size_t i = 0; i < patterns->count; i++)
        if (glob_match(patterns->items[i], name))
            return i;
    return GLOB_NONE;
}

static void check_filter(struct arena *arena, const char *text, const str_list *names)
{
    const struct filter *filter = filter_compile(arena, text);
    const str_list positive = glob_minimal(arena, &filter->positive);
    const str_list negative = glob_minimal(arena, &filter->negative);
    const struct filter *tidy = filter_compile(arena, filter_format(arena, &positive, &negative));
    VEC_EACH (name, names) {
        size_t taken = first_match(&filter->positive, *name);
        size_t dropped = first_match(&filter->negative, *name);
        REQUIRE(glob_set_first(filter->positive_set, *name) == taken);
        REQUIRE(glob_set_first(filter->negative_set, *name) == dropped);
        bool accepted = taken != GLOB_NONE && dropped == GLOB_NONE;
        REQUIRE(filter_accepts(filter, *name, NULL) == accepted);
        REQUIRE(filter_accepts(tidy, *name, NULL) == accepted);
        REQUIRE(glob_match(filter_pattern_for(arena, *name), *name));
    }
}

/* The search by clues must find the line that trying every line does. */
static void check_line_regex(struct arena *arena, const char *pattern, const char *text)
{
    struct error err;
    const struct line_regex *fast = line_regex_compile(arena, pattern, &err);
    const struct regex *plain = regex_compile(arena, pattern, REGEX_CASELESS, &err);
    REQUIRE(!fast == !plain);
    if (!plain)
        return;
    const struct line_match match = line_regex_search(fast, text, strlen(text));
    for (size_t length; *text; text += length + (text[length] == '\n')) {
        length = strcspn(text, "\n");
        const char *line = str_trim(arena, str_slice(arena, text, length));
        enum regex_answer answer = regex_search_string(plain, line);
        if (answer == REGEX_MATCH)
            REQUIRE(match.answer == REGEX_MATCH &&
                    str_equal(str_slice(arena, match.line, match.length), line));
        if (answer != REGEX_NO_MATCH)
            return;
    }
    REQUIRE(match.answer == REGEX_NO_MATCH);
}

static void check_cmake_regex(struct arena *arena, const char *pattern, const char *text)
{
    struct error err;
    const struct regex *regex = regex_compile(arena, pattern, REGEX_CMAKE, &err);
    enum regex_answer answer = regex ? regex_search_string(regex, text) : REGEX_GAVE_UP;
    if (!strpbrk(pattern, "^$.[*+?()|\\"))
        REQUIRE(answer == (strstr(text, pattern) ? REGEX_MATCH : REGEX_NO_MATCH));

    struct buffer quoted = buffer_new(arena);
    for (const char *at = pattern; *at; at++)
        buffer_printf(&quoted, "\\%c", *at);
    regex = regex_compile(arena, quoted.data, REGEX_CMAKE, &err);
    REQUIRE(regex && regex_search_string(regex, pattern) == REGEX_MATCH);
}

void fuzz_one(struct arena *arena, struct buffer input)
{
    const char *filter = fuzz_take(&input).data;
    const struct buffer text = fuzz_take(&input);
    const str_list names = str_split(arena, text.data, "\n");
    check_filter(arena, filter, &names);
    if (input.length > LONGEST_REGEX || text.length > LONGEST_TEXT)
        return;
    check_line_regex(arena, input.data, text.data);
    check_cmake_regex(arena, input.data, text.data);
}
