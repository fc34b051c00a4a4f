#include "unit.h"

#include <stdio.h>

#include "base/buffer.h"
#include "command/intent.h"
#include "format/shell.h"
#include "os/path.h"
#include "os/writer.h"

#define SHOW "printf '[%s]' "

static const char *run_sh(struct arena *arena, const char *script)
{
    struct error err;
    const char *path = path_join(arena, unit_directory(arena), "script");
    assert_true(writer_write_file(path, script, &err));
    /* NOLINTNEXTLINE(cert-env33-c): the real shell is the oracle */
    FILE *shell = popen(str_format(arena, "sh %s", shell_quote(arena, path)), "r");
    assert_non_null(shell);
    struct buffer output = buffer_new(arena);
    for (int c; (c = fgetc(shell)) != EOF;)
        buffer_add_char(&output, (char)c);
    assert_int_equal(pclose(shell), 0);
    return output.data;
}

static void words_are_those_of_a_real_shell(void **state)
{
    uint64_t seed = 3;
    struct buffer script = buffer_new(*state);
    struct buffer expected = buffer_new(*state);
    size_t tried = 0;
    for (size_t i = 0; i < 20000; i++) {
        const char *words = unit_random_text(*state, &seed, "aab  ''\"\"\\\\\n\t#;$*=", 12);
        const char *text = str_concat(*state, SHOW "start ", words, " \n");
        const struct shell_command command = shell_parse(*state, text);
        bool is_literal = command.shape == SHELL_SIMPLE;
        VEC_EACH (word, &command.words)
            is_literal &= !word->expands;
        if (!is_literal)
            continue;
        buffer_add(&script, text);
        for (size_t at = 2; at < command.words.count; at++)
            buffer_printf(&expected, "[%s]", command.words.items[at].value);
        tried++;
    }
    assert_true(tried > 1000);
    assert_string_equal(run_sh(*state, script.data), expected.data);
}

static void joined_words_come_back_from_a_real_shell(void **state)
{
    uint64_t seed = 4;
    str_list words = {0};
    struct buffer expected = buffer_new(*state);
    for (size_t i = 0; i < 3000; i++) {
        const char *word = unit_random_text(*state, &seed, "aaa== '\"\\\n#;$*~`!{(\xff", 5);
        VEC_PUSH(*state, &words, word);
        buffer_printf(&expected, "[%s]", word);
    }
    const char *script = str_concat(*state, SHOW, shell_join(*state, &words), "\n");
    assert_string_equal(run_sh(*state, script), expected.data);
}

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
        UNIT_TEST(words_are_those_of_a_real_shell),
        UNIT_TEST(joined_words_come_back_from_a_real_shell),
        UNIT_TEST(only_one_simple_call_is_simple),
        UNIT_TEST(only_a_whole_command_says_that_its_program_may_fail),
    };
    return cmocka_run_group_tests_name("shell", tests, NULL, NULL);
}
