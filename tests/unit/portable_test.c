#include "unit.h"

#include "command/portable.h"
#include "os/path.h"
#include "os/quoting.h"
#include "os/writer.h"

/* The words of a simple command between bars, or cmd's line after "cmd: ", or else the error. */
static const char *meaning_of(struct arena *arena, const char *directory, const char *text)
{
    const char *variables[] = {"PATH=", "TWO=a  b", "EMPTY=", "GLOB=*.yaml", "HOME=/h o"};
    const str_list env = {variables, COUNT_OF(variables), 0};
    struct portable command;
    struct error err;
    if (!portable_read(arena, text, &env, directory, &command, &err))
        return str_copy(arena, err.message);
    return command.script ? str_concat(arena, "cmd: ", command.script, "")
                          : str_join(arena, &command.words, "|");
}

static void a_simple_command_is_expanded_as_by_a_posix_shell(void **state)
{
    static const char *const rows[][2] = {
        {"p $TWO \"$TWO\" '$TWO' x${TWO}y", "p|a|b|a  b|$TWO|xa|by"},
        {"p $EMPTY $UNSET \"$UNSET\" ''", "p||"},
        {"p ${UNSET:-d} ${EMPTY:-d} ${EMPTY-d} \"${TWO:-d}\"", "p|d|d|a  b"},
        {"A=$TWO B=$A C=*.yaml p $A D=$TWO", "A=a  b|B=a  b|C=*.yaml|p|D=a|b"},
        {"p *.yaml ./?.yaml $GLOB", "p|a.yaml|b.yaml|./a.yaml|./b.yaml|a.yaml|b.yaml"},
        {"p '*'.yaml \\*.yaml \"$GLOB\" --f=*q*:-*b*", "p|*.yaml|*.yaml|*.yaml|--f=*q*:-*b*"},
        {"A=~/x p ~ ~/y '~' a~", "A=/h o/x|p|/h o|/h o/y|~|a~"},
        {"p \"^a$\" b$ \\$c %PATH% {d,e}", "p|^a$|b$|$c|%PATH%|{d,e}"},
        {"p 'C:\\x' \"C:\\y\\\"\" a\\ b \\\n c", "p|C:\\x|C:\\y\"|a b|c"},
    };
    struct arena *arena = *state;
    const char *directory = unit_directory(arena);
    struct error err;
    assert_true(writer_write_file(path_join(arena, directory, "b.yaml"), "", &err));
    assert_true(writer_write_file(path_join(arena, directory, "a.yaml"), "", &err));
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_string_equal(meaning_of(arena, directory, rows[i][0]), rows[i][1]);
}

static void cmd_gets_other_commands_in_its_own_spelling(void **state)
{
    static const char *const rows[][2] = {
        {"./p a/b > /dev/null 2>&1", "cmd: .\\p a/b > NUL 2>&1"},
        {"# why\np \"a;b'^\" |\n q %X% # how", "cmd: p \"a;b'^\" |  q %X%"},
        {"p || true", "cmd: p || cmd /d /c exit 0"},
        {"p && q || r", "cmd: p && q || r"},
        {"p&&q", "cmd: p&& if errorlevel 1 (exit 1) else if not errorlevel 0 (exit 1) else q"},
        {"echo hello", "cmd: echo hello"},
    };
    const char *directory = unit_directory(*state);
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_string_equal(meaning_of(*state, directory, rows[i][0]), rows[i][1]);
}

static void what_would_mean_something_else_is_refused(void **state)
{
    static const char *const rows[][2] = {
        {"p\nq", "first line"},
        {"p \"a\nb\" > f", "first line"},
        {"p; q", "at ';'"},
        {"p $X > f", "does not expand"},
        {"p 'a b' > f", "single quotes"},
        {"p -E ^a > f", "'^'"},
        {"p \"a", "end of a double quote"},
        {"p &> f", "'&>'"},
        {"p && X=1 q", "cannot set a variable"},
        {"! p && q", "no '!'"},
        {"time p", "no 'time'"},
        {"export X=1 && p", "no 'export'"},
        {"p $(q)", "POSIX shell"},
        {"p \"`q`\"", "POSIX shell"},
        {"p $?", "POSIX shell"},
        {"p ${X%.c}", "POSIX shell"},
        {"p ${X:-$Y}", "POSIX shell"},
        {"bin\\p", "backslashes"},
        {"cd a\\b && p", "backslashes"},
        {"cd $TWO && p", "2 directories"},
    };
    const char *directory = unit_directory(*state);
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (!strstr(meaning_of(*state, directory, rows[i][0]), rows[i][1]))
            fail_msg("%s gives: %s", rows[i][0], meaning_of(*state, directory, rows[i][0]));
}

static void no_character_of_a_word_is_left_to_cmd(void **state)
{
    struct buffer line = buffer_new(*state);
    quoting_add_for_cmd(&line, "a&\"|%X%\\");
    assert_string_equal(line.data, "\"a&\"\"|%%cd:~,%X%%cd:~,%\\\\\"");
}

int run_portable_tests(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_simple_command_is_expanded_as_by_a_posix_shell),
        UNIT_TEST(cmd_gets_other_commands_in_its_own_spelling),
        UNIT_TEST(what_would_mean_something_else_is_refused),
        UNIT_TEST(no_character_of_a_word_is_left_to_cmd),
    };
    return cmocka_run_group_tests_name("portable", tests, NULL, NULL);
}
