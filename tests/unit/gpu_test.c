#include "unit.h"

#include "base/path.h"
#include "os/fs.h"
#include "os/gpu.h"
#include "os/writer.h"

#define NODES "sys/class/kfd/kfd/topology/nodes/"

static const char *describe(struct arena *arena, gpu_list gpus)
{
    str_list words = {0};
    VEC_EACH (gpu, &gpus)
        VEC_PUSH(arena, &words, str_format(arena, "%s:%g", str_or(gpu->arch, "?"), gpu->vram));
    return str_join(arena, &words, " ");
}

static void kfd_gives_the_gpus_that_can_be_opened_in_numeric_order(void **state)
{
    static const char *const files[][2] = {
        {NODES "0/properties", "simd_count 0\ndrm_render_minor 128\n"},
        {NODES "0/mem_banks/0/properties", "heap_type 0\nsize_in_bytes 549755813888\n"},
        {NODES "2/properties", "simd_count 416\ngfx_target_version 90010\ndrm_render_minor 128\n"},
        {NODES "2/mem_banks/0/properties", "heap_type 1\nsize_in_bytes 17179869184\n"},
        {NODES "2/mem_banks/1/properties", "heap_type 2\nsize_in_bytes 51539607552\n"},
        {NODES "2/mem_banks/2/properties", "heap_type 3\nsize_in_bytes 1073741824\n"},
        {NODES "3/properties", "simd_count 1\ngfx_target_version 90402\ndrm_render_minor 129\n"},
        {NODES "10/properties", "simd_count 1\ngfx_target_version 110000\ndrm_render_minor 130\n"},
        {"dev/dri/renderD128", ""},
        {"dev/dri/renderD130", ""},
    };
    const char *root = unit_directory(*state);
    assert_int_equal(gpu_read_kfd(*state, root).count, 0);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        struct error err;
        const char *path = path_join(*state, root, files[i][0]);
        assert_true(fs_make_directories(path_parent(*state, path), &err));
        assert_true(writer_write_file(path, files[i][1], &err));
    }
    assert_string_equal(describe(*state, gpu_read_kfd(*state, root)), "gfx90a:64 gfx1100:0");
}

static void nvidia_smi_may_lack_fields_and_a_bad_entry_ends_the_visible_list(void **state)
{
    const gpu_list gpus = gpu_parse_nvidia_smi(
        *state, "0, GPU-aa, 9.0, 81920\n1, GPU-bb, [N/A], [N/A]\n2, GPU-cc, 1024\n");
    assert_string_equal(describe(*state, gpus), "sm_90:80 ?:0 ?:1");
    assert_string_equal(describe(*state, gpu_restrict(*state, &gpus, "GPU-c,0,7,1")),
                        "?:1 sm_90:80");
    assert_int_equal(gpu_restrict(*state, &gpus, "").count, 0);
}

int run_gpu_tests(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(kfd_gives_the_gpus_that_can_be_opened_in_numeric_order),
        UNIT_TEST(nvidia_smi_may_lack_fields_and_a_bad_entry_ends_the_visible_list),
    };
    return cmocka_run_group_tests_name("gpu", tests, NULL, NULL);
}
