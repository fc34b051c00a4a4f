#include "unit.h"

#include "command/cmake_text.h"

static void a_script_that_only_computes_and_prints_is_harmless(void **state)
{
    static const char *const scripts[] = {
        "",
        "# file(WRITE a b)\n#[=[\ninclude(x)\n]=] SET (a \"\\\") file(WRITE\" [[)]] \\) # )\n b)",
        "function(Start)\n  execute_process(COMMAND ${ARGN})\nendfunction()\nif((a) OR "
        "b)\nstart(${P})\nendif()",
        "file(READ a b)\ncmake_language(EVAL CODE\n \"execute_process(COMMAND "
        "[==[${P}]==])\"\n)\ncmake_language(EXIT ${r})"};
    for (size_t i = 0; i < COUNT_OF(scripts); i++)
        assert_true(cmake_text_is_harmless(*state, scripts[i]));
}

static void any_other_command_or_unreadable_text_is_not(void **state)
{
    static const char *const scripts[] = {"file(APPEND a b)",
                                          "set(a \"#\")\nFILE(remove a)",
                                          "file(${how} a)",
                                          "include(x)",
                                          "configure_file(a b)",
                                          "function(f)\nfile(TOUCH a)\nendfunction()",
                                          "cmake_language(CALL file TOUCH a)",
                                          "cmake_language(EVAL CODE \"file(TOUCH a)\")",
                                          "cmake_language(EVAL CODE \"${code}\")",
                                          "cmake_language(EVAL CODE \"set(a)\" ${more})",
                                          "set(a",
                                          "set(a \"b)",
                                          "#[[",
                                          "(a)",
                                          "set"};
    for (size_t i = 0; i < COUNT_OF(scripts); i++)
        assert_false(cmake_text_is_harmless(*state, scripts[i]));
}

int run_cmake_text_tests(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_script_that_only_computes_and_prints_is_harmless),
        UNIT_TEST(any_other_command_or_unreadable_text_is_not),
    };
    return cmocka_run_group_tests_name("cmake_text", tests, NULL, NULL);
}
