#include "../unit.h"

#include <unistd.h>

#include "os/fs.h"
#include "os/path.h"
#include "os/posix/gpu_meter.h"

#define CLIENTS "sys/class/kfd/kfd/proc/"

static void kfd_gives_each_clients_memory_outside_containers(void **state)
{
    static const char *const files[][2] = {
        {CLIENTS "41/vram_9354", "48318382080\n"},
        {CLIENTS "41/vram_1201", "0\n"},
        {CLIENTS "41/sdma_9354", "99999999\n"},
        {CLIENTS "52/vram_1201", "2097152\n"},
        {"proc/self/ns/net", ""},
    };
    const char *root = unit_directory(*state);
    struct gpu_sample sample = {0};
    assert_false(gpu_meter_ask_kfd(root, &sample));
    unit_write_files(*state, root, files, COUNT_OF(files));
    const char *namespace = path_join(*state, root, "proc/self/ns/pid");
    assert_int_equal(symlink("pid:[4026532451]", namespace), 0);
    assert_false(gpu_meter_ask_kfd(root, &sample));
    fs_remove(namespace);
    assert_int_equal(symlink("pid:[4026531836]", namespace), 0);
    assert_true(gpu_meter_ask_kfd(root, &sample));
    assert_int_equal(sample.count, 2);
    assert_int_equal(sample.clients[0].pid, 41);
    assert_int_equal(sample.clients[0].memory, 45 * 1024);
    assert_int_not_equal(sample.clients[0].gpu, 0); /* which is NVIDIA's first */
    assert_int_equal(sample.clients[1].pid, 52);
    assert_int_equal(sample.clients[1].memory, 2);
}

int run_gpu_meter_tests(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(kfd_gives_each_clients_memory_outside_containers),
    };
    return cmocka_run_group_tests_name("gpu_meter", tests, NULL, NULL);
}
