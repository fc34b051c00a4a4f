#include "unit.h"

#include "os/fs.h"
#include "os/path.h"
#include "os/writer.h"

int unit_set_up(void **state)
{
    *state = arena_create();
    return 0;
}

int unit_tear_down(void **state)
{
    arena_destroy(*state);
    return 0;
}

size_t unit_random(uint64_t *seed, size_t bound)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*seed >> 33) % bound;
}

char *unit_random_text(struct arena *arena, uint64_t *seed, const char *alphabet, size_t longest)
{
    size_t length = unit_random(seed, longest + 1);
    char *text = arena_alloc(arena, length + 1);
    for (size_t i = 0; i < length; i++)
        text[i] = alphabet[unit_random(seed, strlen(alphabet))];
    return text;
}

static void remove_tree(void *path)
{
    fs_remove(path);
}

const char *unit_directory(struct arena *arena)
{
    struct error err;
    char *path = fs_make_temporary(arena, &err);
    assert_non_null(path);
    arena_defer(arena, remove_tree, path);
    return path;
}

void unit_write_files(struct arena *arena, const char *root, const char *const (*files)[2],
                      size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct error err;
        const char *path = path_join(arena, root, files[i][0]);
        assert_true(fs_make_directories(path_parent(arena, path), &err));
        assert_true(writer_write_file(path, files[i][1], &err));
    }
}

int main(void)
{
    int failures = run_system_tests();
    failures += run_cmake_text_tests();
    failures += run_complaint_tests();
    failures += run_expand_tests();
    failures += run_portable_tests();
    failures += run_gtest_filter_tests();
    failures += run_idleness_tests();
    failures += run_inquiry_tests();
    failures += run_level_tests();
    failures += run_live_tests();
    failures += run_batch_size_tests();
    failures += run_build_output_tests();
    failures += run_glob_tests();
    failures += run_gpu_tests();
    failures += run_journal_tests();
    failures += run_line_regex_tests();
    failures += run_partition_tests();
    failures += run_shell_tests();
    failures += run_smoke_tests();
    failures += run_stacks_tests();
    failures += run_text_tests();
    failures += run_judge_tests();
    failures += run_observation_tests();
    failures += run_narrow_tests();
    failures += run_regex_tests();
    failures += run_reuse_tests();
    failures += run_listing_gain_tests();
    failures += run_timing_tests();
    failures += run_trace_tests();
    return failures > 0;
}
