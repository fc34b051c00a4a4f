#include "../unit.h"

#include "os/env.h"
#include "task/devices.h"

static void opencl_gets_its_gpu_in_its_own_variable_and_rocrs_is_left_alone(void **state)
{
    struct gpu gpus[] = {{.arch = "gfx1100"}, {.arch = "gfx1100"}};
    const struct gpu_inventory inventory = {.vendor = GPU_AMD, .visible = {gpus, 2, 0}};
    str_list env = str_split(*state, ROCR_VARIABLE "=5,6 " OPENCL_VARIABLE "=7,8", " ");
    struct devices devices;
    struct error err;
    assert_true(devices_resolve(*state, "auto", &inventory, &env, &devices, &err));
    devices_assign(*state, &devices, 1, &env);
    assert_string_equal(env_get(&env, HIP_VARIABLE), "1");
    devices_assign_below_hip(*state, &devices, &env);
    assert_string_equal(str_join(*state, &env, " "), ROCR_VARIABLE "=5,6 " OPENCL_VARIABLE "=1");
}

int run_devices_tests(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(opencl_gets_its_gpu_in_its_own_variable_and_rocrs_is_left_alone),
    };
    return cmocka_run_group_tests_name("devices", tests, NULL, NULL);
}
