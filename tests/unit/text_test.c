#include "unit.h"

#include "base/lines.h"
#include "base/source_place.h"
#include "base/text.h"

#define BAD "\xef\xbf\xbd"

static void cleaning_keeps_text_and_replaces_what_xml_forbids(void **state)
{
    static const char *const pairs[][2] = {
        {"größe\t😀\n", "größe\t😀\n"},
        {"\033[1;31mred\033[m", "red"},
        {"x\r\ny\rz", "x\ny\nz"},
        {"\001\177\033", BAD BAD BAD},
        {"x\xc3", "x" BAD},
        {"\xc0\x80", BAD BAD},                 /* overlong */
        {"\xed\xa0\x80", BAD BAD BAD},         /* a surrogate */
        {"\xef\xbf\xbe", BAD BAD BAD},         /* U+FFFE */
        {"\xf4\x90\x80\x80", BAD BAD BAD BAD}, /* beyond Unicode */
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        assert_string_equal(text_clean(*state, pairs[i][0]), pairs[i][1]);
}

static void cleaned_text_is_clean(void **state)
{
    uint64_t seed = 6;
    for (size_t i = 0; i < 20000; i++) {
        const char *once = text_clean(
            *state, unit_random_text(*state, &seed, "\033[m1\r\n\xc2\x80\xa0\xef\xbf\xbe\xf0", 8));
        assert_ptr_equal(text_clean(*state, once), once);
    }
}

static void one_line_is_cut_between_characters(void **state)
{
    assert_string_equal(text_one_line(*state, "ä\nöü", 3), "ä ö…");
    assert_string_equal(text_one_line(*state, "äöü", 3), "äöü");
}

static void a_place_is_read_in_both_forms(void **state)
{
    static const struct {
        const char *text;
        const char *file;
        int line;
    } rows[] = {{"a.cc:12: FAILED:", "a.cc", 12},
                {"a.cc:12:5: error: x", "a.cc", 12},
                {"C:\\b (2)\\a.cc(12): FAILED:", "C:/b (2)/a.cc", 12},
                {"C:\\a.cc(12,5)", "C:/a.cc", 12},
                {"unknown file: error: f()", "", 0}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const struct source_place place = source_place_read_leading(rows[i].text);
        assert_string_equal(
            source_place_file(*state, str_slice(*state, rows[i].text, place.file_length)),
            rows[i].file);
        assert_int_equal(place.line, rows[i].line);
    }
}

static void lines_lose_the_returns_at_their_ends(void **state)
{
    struct buffer all = buffer_new(*state);
    struct lines lines = lines_new(*state, lines_add_to_buffer, &all);
    lines_feed(&lines, "a\r\nb\r", 5);
    lines_feed(&lines, "\nc\rd\r\r\n", 7);
    assert_string_equal(all.data, "a\nb\nc\rd\n");
}

int run_text_tests(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_place_is_read_in_both_forms),
        UNIT_TEST(lines_lose_the_returns_at_their_ends),
        UNIT_TEST(cleaning_keeps_text_and_replaces_what_xml_forbids),
        UNIT_TEST(cleaned_text_is_clean),
        UNIT_TEST(one_line_is_cut_between_characters),
    };
    return cmocka_run_group_tests_name("text", tests, NULL, NULL);
}
