#include "os/gpu_order.h"

#include "os/env.h"
#include "os/gpu_list.h"
#include "os/host.h"
#include "os/tool.h"
#include "os/windows/gpu_helper.h"

str_list gpu_order_ask(struct arena *arena, struct gpu_driver *driver)
{
    struct launch launch;
    struct error ignored;
    const char *argv[] = {host_own_program(arena), GPU_HELPER_ARGUMENT, NULL};
    if (!argv[0] || !tool_find(arena, argv, &launch, &ignored))
        return (str_list){0};
    env_set(arena, &launch.env, CUDA_VARIABLE, NULL);
    launch.discard_stderr = true;
    return str_split(arena, gpu_query_launch(arena, driver, &launch, GPU_HELPER_LIBRARY), "\n");
}
