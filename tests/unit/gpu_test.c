#include "unit.h"

#include "base/path.h"
#include "os/fs.h"
#include "os/gpu.h"
#include "os/gpu_meter.h"
#include "os/writer.h"

#define CLIENTS "sys/class/kfd/kfd/proc/"
#define NODES "sys/class/kfd/kfd/topology/nodes/"

static const char *describe(struct arena *arena, gpu_list gpus)
{
    str_list words = {0};
    VEC_EACH (gpu, &gpus)
        VEC_PUSH(arena, &words, str_format(arena, "%s:%g", str_or(gpu->arch, "?"), gpu->vram));
    return str_join(arena, &words, " ");
}

static void write_files(struct arena *arena, const char *root, const char *const (*files)[2],
                        size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct error err;
        const char *path = path_join(arena, root, files[i][0]);
        assert_true(fs_make_directories(path_parent(arena, path), &err));
        assert_true(writer_write_file(path, files[i][1], &err));
    }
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
    write_files(*state, root, files, COUNT_OF(files));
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

static void kfd_gives_each_clients_memory(void **state)
{
    static const char *const files[][2] = {
        {CLIENTS "41/vram_9354", "48318382080\n"},
        {CLIENTS "41/vram_1201", "0\n"},
        {CLIENTS "41/sdma_9354", "99999999\n"},
        {CLIENTS "52/vram_1201", "2097152\n"},
    };
    const char *root = unit_directory(*state);
    struct gpu_sample sample = {0};
    assert_false(gpu_meter_ask_kfd(root, &sample));
    write_files(*state, root, files, COUNT_OF(files));
    assert_true(gpu_meter_ask_kfd(root, &sample));
    assert_int_equal(sample.count, 2);
    assert_int_equal(sample.clients[0].pid, 41);
    assert_int_equal(sample.clients[0].memory, 45 * 1024);
    assert_int_equal(sample.clients[1].pid, 52);
    assert_int_equal(sample.clients[1].memory, 2);
}

int run_gpu_tests(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(kfd_gives_each_clients_memory),
        UNIT_TEST(kfd_gives_the_gpus_that_can_be_opened_in_numeric_order),
        UNIT_TEST(nvidia_smi_may_lack_fields_and_a_bad_entry_ends_the_visible_list),
    };
    return cmocka_run_group_tests_name("gpu", tests, NULL, NULL);
}
