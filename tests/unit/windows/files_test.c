#include "../unit.h"

#include "os/fs.h"
#include "os/path.h"
#include "os/writer.h"

/* A new directory with these files, each of which holds its own name. */
static const char *directory_with(struct arena *arena, const char *files)
{
    struct error err;
    const char *directory = unit_directory(arena);
    const str_list names = str_split(arena, files, " ");
    VEC_EACH (name, &names) {
        const char *path = path_join(arena, directory, *name);
        assert_true(fs_make_directories(path_parent(arena, path), &err));
        assert_true(writer_write_file(path, *name, &err));
    }
    return directory;
}

static const char *matches(struct arena *arena, const char *directory, const char *pattern)
{
    const str_list paths = fs_glob(arena, directory, pattern);
    VEC_EACH (path, &paths)
        *path = path_inside(*path, directory);
    return str_join(arena, &paths, " ");
}

static void a_pattern_means_what_it_does_to_a_shell(void **state)
{
    const char *top = directory_with(*state, "a.xml B.XML c.xmlx .d.xml one/e.xml two/e.xml");
    assert_string_equal(matches(*state, top, "*.xml"), "B.XML a.xml");
    assert_string_equal(matches(*state, top, "[!a-b].*"), "c.xmlx");
    assert_string_equal(matches(*state, top, ".*"), ".d.xml");
    assert_string_equal(matches(*state, top, "*\\e.xml"), "one/e.xml two/e.xml");
    assert_string_equal(matches(*state, top, "t?o/*"), "two/e.xml");
    assert_string_equal(matches(*state, top, "none/*"), "");
    assert_string_equal(matches(*state, top, path_join(*state, top, "a.*")), "a.xml");
}

static void a_literal_pattern_matches_only_its_file(void **state)
{
    const char *top = directory_with(*state, "x[1]/a x1/a");
    assert_string_equal(matches(*state, top, fs_glob_literal(*state, "x[1]/a")), "x[1]/a");
    assert_string_equal(matches(*state, top, fs_glob_literal(*state, "x[1]\\a")), "x[1]/a");
    assert_string_equal(matches(*state, path_join(*state, top, "x[1]"), "*"), "a");
}

static void a_program_is_found_without_its_ending(void **state)
{
    const char *top = directory_with(*state, "one/p one/q.txt two/p.exe two/q.v2.exe two/r.exe/a");
    assert_string_equal(path_inside(fs_find_program(*state, "p", "one;\"two\"", top), top),
                        "two/p.exe");
    assert_string_equal(path_inside(fs_find_program(*state, "two\\q.v2", "", top), top),
                        "two/q.v2.exe");
    assert_null(fs_find_program(*state, "q.txt", "one", top));
    assert_null(fs_find_program(*state, "r", "two", top));
}

static void a_path_may_be_long_and_have_any_letters(void **state)
{
    const char *file = str_format(*state, "%0150d/Тест/%0150d/試験.txt", 1, 2);
    const char *top = directory_with(*state, file);
    const char *path = path_join(*state, top, file);
    assert_string_equal(fs_read_or_null(*state, path), file);
    assert_string_equal(fs_absolute(*state, path), path);
    assert_string_equal(matches(*state, top, "*/*/*/*.txt"), file);
    assert_null(fs_name_for_programs(*state, path_join(*state, top, "not made/試験")));
    fs_remove(top);
    assert_false(fs_exists(top));
}

static void a_held_file_can_be_read_and_is_free_afterwards(void **state)
{
    const char *path = path_join(*state, directory_with(*state, "journal"), "journal");
    struct arena *holder = arena_create();
    fs_hold(holder, path);
    assert_true(fs_is_held(path));
    assert_string_equal(fs_read_or_null(*state, path), "journal");
    arena_destroy(holder);
    assert_false(fs_is_held(path));
}

static void a_directory_has_one_lock_however_it_is_spelt(void **state)
{
    const char *top = directory_with(*state, "one/a two/a");
    struct arena *holder = arena_create();
    assert_true(fs_try_lock(holder, path_join(*state, top, "one")));
    assert_false(fs_try_lock(*state, path_join(*state, top, "two/../ONE")));
    assert_true(fs_try_lock(holder, path_join(*state, top, "two")));
    arena_destroy(holder);
    assert_true(fs_try_lock(*state, path_join(*state, top, "one")));
}

static void a_renamed_file_replaces_another(void **state)
{
    const char *top = directory_with(*state, "old new");
    assert_true(fs_rename(path_join(*state, top, "new"), path_join(*state, top, "old")));
    assert_string_equal(fs_read_or_null(*state, path_join(*state, top, "old")), "new");
    assert_true(fs_is_special(PATH_NULL_DEVICE));
}

int run_files_tests(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_pattern_means_what_it_does_to_a_shell),
        UNIT_TEST(a_literal_pattern_matches_only_its_file),
        UNIT_TEST(a_program_is_found_without_its_ending),
        UNIT_TEST(a_path_may_be_long_and_have_any_letters),
        UNIT_TEST(a_held_file_can_be_read_and_is_free_afterwards),
        UNIT_TEST(a_directory_has_one_lock_however_it_is_spelt),
        UNIT_TEST(a_renamed_file_replaces_another),
    };
    return cmocka_run_group_tests_name("files", tests, NULL, NULL);
}
