#include "unit.h"

#include "command/intent.h"
#include "format/shell.h"

static void only_one_simple_call_is_simple(void **state)
{
    static const char *const compound[] = {
        "a | b",     "a && b", "a; b", "a &",  "a > f", "a 2>&12", "cd a &&", "cd a && cd b && c",
        "cd - && a", "a\nb",   "(a)",  "a 'b", "a $(b", "a #\nb"};
    static const char *const simple[] = {"A=1 a",        "a 'b;\nc'", "a $(b | c)",      "a \\\n b",
                                         "# c\na # ; b", "a 2>&1",    "cd a &&\n b 2>&1"};
    for (size_t i = 0; i < COUNT_OF(compound); i++)
        assert_int_equal(shell_parse(*state, compound[i]).shape, SHELL_COMPOUND);
    for (size_t i = 0; i < COUNT_OF(simple); i++)
        assert_int_equal(shell_parse(*state, simple[i]).shape, SHELL_SIMPLE);
    assert_int_equal(shell_parse(*state, " # a | b\n#c").shape, SHELL_BLANK);
}

static void only_a_whole_command_says_that_its_program_may_fail(void **state)
{
    static const char *const may_fail[] = {"! a", "a || true", "A=1 nice a -x > f 2>&1 ||\n :\n",
                                           "a || exit 0; # why", "sh -ec 'a || /bin/true'"};
    static const char *const retries[] = {"a || a", "a '|' || a --again", "a || exit 1"};
    static const char *const longer[] = {"a || true; b",
                                         "a || true\nb",
                                         "b; ! a",
                                         "! a | cat",
                                         "a | cat || true",
                                         "b && a || true",
                                         "(a) || true",
                                         "a || a || true",
                                         "a & b || true",
                                         "a '|| true'",
                                         "if ! a; then b; fi",
                                         "for i in 1 2; do a && break; done",
                                         "a ||",
                                         "|| true"};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(may_fail); i++)
        assert_int_equal(intent_of(may_fail[i]), INTENT_MAY_FAIL);
    for (size_t i = 0; i < COUNT_OF(retries); i++)
        assert_int_equal(intent_of(retries[i]), INTENT_RETRIES);
    for (size_t i = 0; i < COUNT_OF(longer); i++)
        assert_int_equal(intent_of(longer[i]), INTENT_NONE);
}

int run_shell_tests(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(only_one_simple_call_is_simple),
        UNIT_TEST(only_a_whole_command_says_that_its_program_may_fail),
    };
    return cmocka_run_group_tests_name("shell", tests, NULL, NULL);
}
