/* rtest's readers of patterns and commands, against those of the system. */
#include "../unit.h"

#include <fnmatch.h>
#include <stdio.h>

#include "base/buffer.h"
#include "format/glob.h"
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

static void glob_agrees_with_fnmatch(void **state)
{
    uint64_t seed = 1;
    for (size_t i = 0; i < 20000; i++) {
        const char *pattern = unit_random_text(*state, &seed, "ab*?", 6);
        const char *text = unit_random_text(*state, &seed, "ab", 7);
        assert_int_equal(glob_match(pattern, text), fnmatch(pattern, text, 0) == 0);
    }
}

int run_oracle_tests(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(words_are_those_of_a_real_shell),
        UNIT_TEST(joined_words_come_back_from_a_real_shell),
        UNIT_TEST(glob_agrees_with_fnmatch),
    };
    return cmocka_run_group_tests_name("oracle", tests, NULL, NULL);
}
