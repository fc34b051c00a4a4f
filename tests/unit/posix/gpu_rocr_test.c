#include "../unit.h"

#include "os/env.h"
#include "os/gpu_hip.h"
#include "os/posix/gpu_rocr.h"
#include "task/devices.h"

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
    str_list env = {0};
    assert_int_equal(gpu_read_kfd(*state, root, &env).count, 0);
    unit_write_files(*state, root, files, COUNT_OF(files));
    assert_int_equal(gpu_read_kfd(*state, root, &env).count, 0);
    unit_write_files(*state, root, (const char *const[][2]){{"dev/kfd", ""}}, 1);
    assert_string_equal(describe(*state, gpu_read_kfd(*state, root, &env)), "gfx90a:64 gfx1100:0");
    VEC_PUSH(*state, &env, "HSA_OVERRIDE_GFX_VERSION=10.3.0");
    VEC_PUSH(*state, &env, "HSA_OVERRIDE_GFX_VERSION_2=11.0.1");
    assert_string_equal(describe(*state, gpu_read_kfd(*state, root, &env)), "gfx1030:64 gfx1101:0");
}

static void a_ryzens_gpu_stays_built_in_under_an_override(void **state)
{
    static const char *const files[][2] = {
        {NODES "1/properties", "simd_count 4\ngfx_target_version 100306\ndrm_render_minor 128\n"},
        {NODES "2/properties", "simd_count 80\ngfx_target_version 100301\ndrm_render_minor 128\n"},
        {NODES "3/properties", "simd_count 4\ngfx_target_version 110700\ndrm_render_minor 128\n"},
        {"dev/kfd", ""},
        {"dev/dri/renderD128", ""},
    };
    const char *root = unit_directory(*state);
    unit_write_files(*state, root, files, COUNT_OF(files));
    const str_list env = str_split(*state, "HSA_OVERRIDE_GFX_VERSION=10.3.0", " ");
    const gpu_list gpus = gpu_read_kfd(*state, root, &env);
    assert_string_equal(gpu_describe(*state, &gpus.items[0]), "gfx1030, built in");
    assert_string_equal(gpu_describe(*state, &gpus.items[1]), "gfx1030");
    assert_true(gpus.items[2].is_built_in);
}

/* The variables of a program that bypasses HIP and gets the first of `request`. KFD shows three
 * GPUs, and the runtime ignores the first. The others are partitions of one card. */
static const char *assigned(struct arena *arena, const char *request, const char *variables)
{
    struct gpu all[] = {{.arch = "gfx700", .rocr_entry = "0"},
                        {.arch = "gfx942", .uuid = "GPU-ab", .rocr_entry = "1"},
                        {.arch = "gfx942", .uuid = "GPU-ab", .rocr_entry = "2"}};
    str_list env = str_split(arena, variables, " ");
    const gpu_list gpus =
        gpu_rocr_visible(arena, &(gpu_list){all, 3, 0}, &(gpu_list){all + 1, 2, 0}, &env);
    const struct gpu_inventory inventory = {
        GPU_AMD,
        .visible = gpu_restrict(arena, &gpu_hip_syntax, &gpus, env_get(&env, HIP_VARIABLE))};
    struct devices devices;
    struct error err;
    if (!devices_resolve(arena, request, &inventory, &env, &devices, &err))
        return "refused";
    devices_assign(arena, &devices, 0, &env);
    devices_assign_below_hip(arena, &devices, &env);
    return str_join(arena, &env, " ");
}

static void a_gpu_that_the_runtime_ignores_counts_only_in_rocrs_numbers(void **state)
{
    assert_string_equal(assigned(*state, "auto", ""), ROCR_VARIABLE "=1");
    assert_string_equal(assigned(*state, "1", ""), ROCR_VARIABLE "=2");
    assert_string_equal(assigned(*state, "2", ""), "refused");
    assert_string_equal(assigned(*state, "auto", ROCR_VARIABLE "=0,2"), ROCR_VARIABLE "=2");
    assert_string_equal(assigned(*state, "auto", HIP_VARIABLE "=1"), ROCR_VARIABLE "=2");
}

static void hip_reads_its_list_in_its_own_way(void **state)
{
    assert_string_equal(assigned(*state, "1", HIP_VARIABLE "=\"0,1\""), ROCR_VARIABLE "=2");
    assert_string_equal(assigned(*state, "auto", HIP_VARIABLE "=GPU-ab"), ROCR_VARIABLE "=1");
    assert_string_equal(assigned(*state, "GPU-ab", ""), ROCR_VARIABLE "=1");
    assert_int_equal(gpu_hip_syntax.entries(*state, "0, 1").count, 1);
    assert_int_equal(gpu_hip_syntax.entries(*state, "01,0").count, 0);
    assert_int_equal(gpu_hip_syntax.entries(*state, "\"0,1").count, 0);
    assert_int_equal(gpu_hip_syntax.entries(*state, " \"1,0,1,\" ").count, 2);
}

int run_gpu_rocr_tests(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(kfd_gives_the_gpus_that_can_be_opened_in_numeric_order),
        UNIT_TEST(a_ryzens_gpu_stays_built_in_under_an_override),
        UNIT_TEST(a_gpu_that_the_runtime_ignores_counts_only_in_rocrs_numbers),
        UNIT_TEST(hip_reads_its_list_in_its_own_way),
    };
    return cmocka_run_group_tests_name("gpu_rocr", tests, NULL, NULL);
}
