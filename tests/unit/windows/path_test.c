#include "../unit.h"

#include "os/env.h"
#include "os/path.h"
#include "os/windows/system.h"

static void a_root_is_a_drive_or_a_share(void **state)
{
    static const char *const roots[] = {"C:/", "c:\\",          "/",
                                        "\\",  "//host/share/", "\\\\host\\share"};
    static const char *const relative[] = {"", "a", "a\\b", "..\\a", "C", "ab:/c"};
    for (size_t i = 0; i < COUNT_OF(roots); i++) {
        assert_true(path_is_root(roots[i]));
        assert_true(path_is_absolute(path_join(*state, roots[i], "a")));
        assert_false(path_is_root(path_join(*state, roots[i], "a")));
    }
    for (size_t i = 0; i < COUNT_OF(relative); i++)
        assert_false(path_is_absolute(relative[i]));
}

static void a_joined_path_has_forward_slashes(void **state)
{
    assert_string_equal(path_join(*state, "C:\\src\\", ".\\a\\\\b"), "C:/src/a/b");
    assert_string_equal(path_join(*state, "C:/src", "D:\\a"), "D:/a");
    assert_string_equal(path_join(*state, "C:/src", "\\\\host\\share\\a"), "//host/share/a");
    assert_string_equal(path_join(*state, "\\\\host\\share", "a"), "//host/share/a");
}

static void the_way_up_ends_at_the_root(void **state)
{
    assert_string_equal(path_parent(*state, "C:/a/b"), "C:/a");
    assert_string_equal(path_parent(*state, "C:/a"), "C:/");
    assert_string_equal(path_parent(*state, "C:/"), "C:/");
    assert_string_equal(path_parent(*state, "//host/share/a"), "//host/share/");
    assert_string_equal(path_parent(*state, "//host/share"), "//host/share");
}

static void case_and_the_kind_of_slash_make_no_other_path(void **state)
{
    assert_string_equal(path_inside("c:\\SRC\\Scan", "C:/src"), "Scan");
    assert_false(path_is_inside("C:/src2/a", "C:/src"));
    assert_false(path_is_inside("D:/src/a", "C:/src"));
    assert_string_equal(path_between(*state, "C:/Src/build", "c:/src/lib"), "../lib");
}

static void a_project_may_be_a_whole_drive(void **state)
{
    assert_string_equal(path_inside("S:/build/a", "S:/"), "build/a");
    assert_string_equal(path_inside("//host/share/a", "//host/share/"), "a");
    assert_string_equal(path_between(*state, "S:/", "S:/build"), "build");
    assert_string_equal(path_between(*state, "S:/build", "S:/"), "..");
}

static void no_way_leads_to_another_drive(void **state)
{
    assert_string_equal(path_between(*state, "C:/src", "D:/src/a"), "D:/src/a");
    assert_string_equal(path_between(*state, "//host/one/a", "//host/two/a"), "//host/two/a");
}

static void a_program_is_named_without_its_ending(void **state)
{
    assert_string_equal(path_program_name(*state, "C:\\b\\scan.v2.EXE"), "scan.v2");
    assert_string_equal(path_program_name(*state, "scan.v2"), "scan.v2");
    assert_true(path_is_program("C:/Tools/CTest.exe", "ctest"));
    assert_false(path_is_program("ctest2.exe", "ctest"));
}

/* Wine takes a long path in any form, so only this shows that Windows would. */
static void a_long_path_reaches_the_system_with_its_prefix(void **state)
{
    const char *name = str_format(*state, "%0200d", 0);
    const char *rest = str_concat(*state, name, "/a/../", name);
    const char *resolved = str_concat(*state, name, "\\", name);
    const wchar_t *local = system_path(*state, str_concat(*state, "C:/", rest, ""));
    const wchar_t *remote = system_path(*state, str_concat(*state, "//host/share/", rest, ""));
    assert_string_equal(system_narrow(*state, local),
                        str_concat(*state, "\\\\?\\C:\\", resolved, ""));
    assert_string_equal(system_narrow(*state, remote),
                        str_concat(*state, "\\\\?\\UNC\\host\\share\\", resolved, ""));
    assert_string_equal(system_path_text(*state, remote),
                        str_format(*state, "//host/share/%s/%s", name, name));
    assert_string_equal(system_narrow(*state, system_path(*state, "C:/a")), "C:\\a");
}

static void a_variable_is_one_in_any_case(void **state)
{
    str_list env = {0};
    env_assign(*state, &env, "Path=a");
    env_assign(*state, &env, "PATH=b");
    assert_int_equal(env.count, 1);
    assert_string_equal(env_get(&env, "path"), "b");
    env_assign(*state, &env, "pATH");
    assert_int_equal(env.count, 0);
}

int run_path_tests(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_root_is_a_drive_or_a_share),
        UNIT_TEST(a_joined_path_has_forward_slashes),
        UNIT_TEST(the_way_up_ends_at_the_root),
        UNIT_TEST(case_and_the_kind_of_slash_make_no_other_path),
        UNIT_TEST(a_project_may_be_a_whole_drive),
        UNIT_TEST(no_way_leads_to_another_drive),
        UNIT_TEST(a_program_is_named_without_its_ending),
        UNIT_TEST(a_long_path_reaches_the_system_with_its_prefix),
        UNIT_TEST(a_variable_is_one_in_any_case),
    };
    return cmocka_run_group_tests_name("path", tests, NULL, NULL);
}
