#include "unit.h"

#include "judge/gpu_health.h"
#include "judge/gpu_signs.h"
#include "os/env.h"
#include "os/gpu_hip.h"
#include "os/gpu_nvidia.h"
#include "task/devices.h"

static const char *describe(struct arena *arena, gpu_list gpus)
{
    str_list words = {0};
    VEC_EACH (gpu, &gpus)
        VEC_PUSH(arena, &words, str_format(arena, "%s:%g", str_or(gpu->arch, "?"), gpu->vram));
    return str_join(arena, &words, " ");
}

static void nvidia_smi_may_lack_fields_and_a_bad_entry_ends_the_visible_list(void **state)
{
    const gpu_list gpus =
        nvidia_parse(*state, "0, GPU-aa, 9.0, 81920\n1, GPU-ab, [N/A], [N/A]\n2, GPU-cc, 1024\n",
                     NULL)
            .cards;
    assert_string_equal(describe(*state, gpus), "sm_90:80 ?:0 ?:1");
    assert_string_equal(
        describe(*state, gpu_restrict(*state, &gpu_plain_syntax, &gpus, "GPU-c,0,7,1")),
        "?:1 sm_90:80");
    assert_int_equal(gpu_restrict(*state, &gpu_plain_syntax, &gpus, "GPU-a,0").count, 0);
}

/* All of it is recorded from an H100: nvidia-smi's output, and cuDeviceGetCount for each value. */
static void the_visible_gpus_are_those_of_a_real_driver(void **state)
{
    static const struct {
        const char *value;
        size_t count;
    } recorded[] = {
        {"0", 1},
        {"", 0},
        {" 0", 1},
        {"0,7", 1},
        {"7,0", 0},
        {",0", 0},
        {"0,", 1},
        {"00", 1},
        {"-1,0", 0},
        {"GPU-", 0},
        {"GPU", 0},
        {"GPU-8", 1},
        {"0,GPU-zz", 1},
        {"NoDevFiles", 0},
        {"GPU-897EF92A-F92D-8AC3-9BEE-3E8CAE068010", 1},
        {"gpu-897ef92a-f92d-8ac3-9bee-3e8cae068010", 0},
    };
    const struct nvidia nvidia = nvidia_parse(
        *state, "0, GPU-897ef92a-f92d-8ac3-9bee-3e8cae068010, 9.0, 81559\n",
        "GPU 0: NVIDIA H100 80GB HBM3 (UUID: GPU-897ef92a-f92d-8ac3-9bee-3e8cae068010)\n");
    assert_string_equal(gpu_describe(*state, nvidia.cards.items), "NVIDIA H100 80GB HBM3, sm_90");
    for (size_t i = 0; i < COUNT_OF(recorded); i++)
        assert_int_equal(nvidia_visible(*state, &nvidia, recorded[i].value).count,
                         recorded[i].count);
}

/* A letter a second, for a case that is a report of a hang, a timeout or a pass. */
static bool retires(const char *letters)
{
    struct gpu_health health = {0};
    for (const char *at = letters; *at; at++) {
        enum status status = *at == 'H'   ? STATUS_CRASHED
                             : *at == 'T' ? STATUS_TIMEOUT
                                          : STATUS_PASSED;
        double from = (double)(at - letters) + 1;
        gpu_health_see(&health, GPU_UNPLACED,
                       (struct gpu_event){status, *at == 'H', true, from, from + 0.9});
    }
    return gpu_health_has_none_left(&health);
}

static void three_timeouts_retire_a_gpu_only_if_nothing_has_passed_since_its_hang(void **state)
{
    (void)state;
    assert_true(retires(".HTTT"));
    assert_true(retires("HTHTT"));
    assert_true(retires("H.HTTT"));
    assert_false(retires("TTTT"));
    assert_false(retires("HHHH"));
    assert_false(retires("TTHTT"));
    assert_false(retires("HTT.TTT"));
    assert_false(retires("HTT.HTT"));
}

/* Another worker's process is judged after the one that reported the hang. */
static void what_began_before_a_hang_says_nothing_of_it(void **state)
{
    struct gpu_health health = {0};
    (void)state;
    gpu_health_see(&health, 1, (struct gpu_event){STATUS_CRASHED, true, true, 10, 11});
    for (size_t i = 0; i < 3; i++) {
        gpu_health_see(&health, 1, (struct gpu_event){STATUS_PASSED, false, true, 8, 9});
        gpu_health_see(&health, 1, (struct gpu_event){STATUS_TIMEOUT, false, true, 9, 20});
    }
    assert_int_equal(health.of[1].retirement, GPU_IN_USE);
    for (size_t i = 0; i < 3; i++)
        gpu_health_see(&health, 1, (struct gpu_event){STATUS_TIMEOUT, false, true, 20, 30});
    assert_int_equal(health.of[1].retirement, GPU_STAYS_HUNG);
}

#define HIPINFO                                                                                    \
    "\r\n------\r\ndevice#     0\r\nName:       AMD Radeon(TM) Graphics\r\n"                       \
    "totalGlobalMem:  12.17 GB\r\nisIntegrated:    1\r\ngcnArchName:     gfx1250\r\n"              \
    "non-peers:       device#0 device#1 \r\n\r\nmemInfo.total:   99.00 GB\r\n"                     \
    "------\r\ndevice#     1\r\nName:       AMD Radeon VII\r\ntotalGlobalMem:  15.98 GB\r\n"       \
    "isIntegrated:    0\r\ngcnArchName:     gfx906:sramecc-:xnack-\r\n"

static void hipinfo_gives_each_gpu_without_its_features(void **state)
{
    const gpu_list gpus = gpu_parse_hipinfo(*state, HIPINFO, NULL);
    assert_string_equal(describe(*state, gpus), "gfx1250:12.17 gfx906:15.98");
    assert_string_equal(gpu_describe(*state, gpu_first_card(&gpus)), "AMD Radeon VII, gfx906");
    assert_int_equal(gpu_parse_hipinfo(*state, "\ncompiler: nvcc\n" HIPINFO, NULL).count, 0);
    assert_int_equal(gpu_parse_hipinfo(*state, "Name: x\ngcnArchName: gfx906\n", NULL).count, 0);
    assert_int_equal(gpu_parse_hipinfo(*state, NULL, "0").count, 0);
}

static void hipinfos_gpus_are_in_the_machines_order_whatever_the_lists(void **state)
{
    const str_list env = {(const char *[]){HIP_VARIABLE "=10,2,99,0"}, 1, 0};
    const struct gpu_inventory inventory = {
        .vendor = GPU_AMD, .visible = gpu_parse_hipinfo(*state, HIPINFO, gpu_hip_value(&env))};
    struct devices devices;
    struct error err;
    assert_true(devices_resolve(*state, "auto", &inventory, &env, &devices, &err));
    assert_string_equal(str_join(*state, &devices.entries, ","), "2,10");
}

static void pals_messages_tell_a_hang_from_a_fault_and_from_a_lack_of_memory(void **state)
{
    const struct memory_signs signs = memory_signs_create(*state, &(rule_list){0});
    struct outcome outcome = {.status = STATUS_FAILED, .output = "Failed PAL memory allocation!"};
    assert_true(memory_signs_explain(&signs, &outcome, false));
    outcome.message = "PAL failed to submit CMD! result:-87";
    assert_false(memory_signs_explain(&signs, &outcome, false));
    assert_true(gpu_fault_is_amds(&outcome));
    assert_false(gpu_hang_shows(&outcome));
    outcome.message = "PAL failed to submit CMD! result:-7";
    assert_true(gpu_hang_shows(&outcome));
}

int run_gpu_tests(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(three_timeouts_retire_a_gpu_only_if_nothing_has_passed_since_its_hang),
        UNIT_TEST(what_began_before_a_hang_says_nothing_of_it),
        UNIT_TEST(hipinfo_gives_each_gpu_without_its_features),
        UNIT_TEST(hipinfos_gpus_are_in_the_machines_order_whatever_the_lists),
        UNIT_TEST(pals_messages_tell_a_hang_from_a_fault_and_from_a_lack_of_memory),
        UNIT_TEST(the_visible_gpus_are_those_of_a_real_driver),
        UNIT_TEST(nvidia_smi_may_lack_fields_and_a_bad_entry_ends_the_visible_list),
    };
    return cmocka_run_group_tests_name("gpu", tests, NULL, NULL);
}
