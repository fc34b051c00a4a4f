#include "unit.h"

#include "format/line_regex.h"

/* Pieces that make the search for a pattern's plain text easy to get wrong. */
static const char *random_pattern(struct arena *arena, uint64_t *seed)
{
    static const char *const pieces[] = {
        "aba", "aab", "ABB", "a",   " ",   "|",   "|",     "?",    "*",    "+",     "(",
        ")",   "(?:", "(?!", "^",   "$",   ".",   "[ab]",  "[^|]", "[])]", "{0}",   "{0,1}",
        "\\b", "\\s", "\\|", "\\1", "\\Q", "\\E", "\\x61", "(?x)", "(?#)", "(?-i)", "\\(",
    };
    str_list chosen = {0};
    for (size_t left = 1 + unit_random(seed, 5); left > 0; left--)
        VEC_PUSH(arena, &chosen, pieces[unit_random(seed, COUNT_OF(pieces))]);
    return str_join(arena, &chosen, "");
}

static const char *first_matching_line(struct arena *arena, const struct regex *regex,
                                       const char *text)
{
    while (*text) {
        size_t length = strcspn(text, "\n");
        const char *line = str_trim(arena, str_slice(arena, text, length));
        if (regex_search_string(regex, line) != REGEX_NO_MATCH)
            return line;
        text += length + (text[length] != '\0');
    }
    return "(none)";
}

static void a_search_finds_what_a_search_of_each_line_finds(void **state)
{
    struct arena *arena = *state;
    uint64_t seed = 5;
    for (size_t round = 0; round < 6000; round++) {
        struct arena scratch = {0};
        struct error err;
        const char *pattern = random_pattern(arena, &seed);
        const struct regex *plain = regex_compile(&scratch, pattern, REGEX_CASELESS, &err);
        const struct line_regex *regex = line_regex_compile(&scratch, pattern, &err);
        assert_int_equal(plain == NULL, regex == NULL);
        for (size_t i = 0; regex && i < 30; i++) {
            const char *text = unit_random_text(&scratch, &seed, "aaabbB \n\xff", 24);
            struct line_match match = line_regex_search(regex, text, strlen(text));
            const char *found = match.answer == REGEX_NO_MATCH
                                    ? "(none)"
                                    : str_slice(&scratch, match.line, match.length);
            assert_string_equal(str_concat(&scratch, pattern, " finds ", found),
                                str_concat(&scratch, pattern, " finds ",
                                           first_matching_line(&scratch, plain, text)));
        }
        arena_free(&scratch);
    }
}

int run_line_regex_tests(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_search_finds_what_a_search_of_each_line_finds),
    };
    return cmocka_run_group_tests_name("line_regex", tests, NULL, NULL);
}
