#include "../unit.h"

int run_system_tests(void)
{
    return run_devices_tests() + run_files_tests() + run_path_tests();
}
