#include "unit.h"

#include "os/fs.h"
#include "os/path.h"
#include "report/build_output.h"

struct outcome_of_build {
    const char *quoted;
    const char *shown;
};

/* Feeds the text a byte at a time to a screen of that width, which is 0 for a log. */
static struct outcome_of_build show(struct arena *arena, size_t columns, const char *text)
{
    const char *path = path_join(arena, unit_directory(arena), "log");
    struct error err;
    struct screen screen = {.out = writer_create(path, &err), .columns = columns};
    assert_non_null(screen.out);
    struct build_output *output = build_output_create(arena, &screen, false);
    for (; *text; text++)
        build_output_read(output, text, 1);
    const char *quoted = build_output_finish(output);
    assert_true(writer_close(screen.out, &err));
    return (struct outcome_of_build){quoted, fs_read_or_null(arena, path)};
}

static void each_error_is_quoted_once_without_its_colours(void **state)
{
    assert_string_equal(show(*state, 0,
                             "a.h:1:2: \033[31merror: \033[mno x\n"
                             "    1 | puts(\"error: quoted source\");\n"
                             "a.h:1:2: error: no x\n"
                             "make: *** [all] Error 2\n"
                             "b.cc:(.text+0x5): undefined reference to `f'")
                            .quoted,
                        "\n  a.h:1:2: error: no x\n  b.cc:(.text+0x5): undefined reference to `f'");
}

static void microsofts_errors_are_known_by_their_codes(void **state)
{
    assert_string_equal(show(*state, 0,
                             "a.cpp(3): warning C4101: an error 2 is unused\r\n"
                             "  C:\\a.cpp(4,1): error C2065: no x\r\n"
                             "LINK : fatal error LNK1104: no a.lib\r\n")
                            .quoted,
                        "\n    C:\\a.cpp(4,1): error C2065: no x"
                        "\n  LINK : fatal error LNK1104: no a.lib");
}

static void only_the_first_errors_are_quoted(void **state)
{
    assert_string_equal(
        show(*state, 0, "error: 1\nerror: 2\nerror: 3\nerror: 4\nerror: 5\nerror: 6\n").quoted,
        "\n  error: 1\n  error: 2\n  error: 3\n  error: 4\n  error: 5\n  and more errors");
}

static void without_an_error_the_last_lines_are_quoted(void **state)
{
    assert_string_equal(show(*state, 0, "1\n2\n3\n4\n\n5\n6\n[ 90%] Built target t\n").quoted,
                        "\n  2\n  3\n  4\n  5\n  6");
    assert_string_equal(show(*state, 0, "").quoted, "");
}

static void only_a_terminal_lets_progress_vanish(void **state)
{
    const char *text = "[1/2] Building a\n[note] stays\n[100%] Built target a\n";
    assert_string_equal(show(*state, 0, text).shown, text);
    const char *shown = show(*state, 80, text).shown;
    assert_non_null(strstr(shown, "\r\033[K[note] stays\n"));
    assert_true(str_ends(shown, "\r\033[K"));
}

int run_build_output_tests(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(each_error_is_quoted_once_without_its_colours),
        UNIT_TEST(microsofts_errors_are_known_by_their_codes),
        UNIT_TEST(only_the_first_errors_are_quoted),
        UNIT_TEST(without_an_error_the_last_lines_are_quoted),
        UNIT_TEST(only_a_terminal_lets_progress_vanish),
    };
    return cmocka_run_group_tests_name("build_output", tests, NULL, NULL);
}
