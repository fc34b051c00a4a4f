#include "../unit.h"

int run_system_tests(void)
{
    return run_freeze_tests() + run_gpu_meter_tests() + run_gpu_rocr_tests() + run_oracle_tests();
}
