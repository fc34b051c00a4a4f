#include "os/gpu_amd.h"

#include "os/env.h"
#include "os/gpu_hip.h"
#include "os/tool.h"

/* PAL has no list of its own. HIP's and OpenCL's both count all the machine's GPUs. */
const char GPU_AMD_VARIABLE[] = HIP_VARIABLE;
const char GPU_AMD_OPENCL_VARIABLE[] = OPENCL_VARIABLE;
const char *const GPU_AMD_BIN_VARIABLE = "PATH";
const char GPU_AMD_SOURCES[] = "hipInfo";

/* A job of TheRock brings the runtime that its tests will use, so that one is asked first. */
static const struct {
    const char *variable; /* that names a folder; NULL for PATH */
    const char *program;
} places[] = {
    {"THEROCK_BIN_DIR", "hipInfo"},
    {NULL, "hipInfo"},
    {"HIP_PATH", "bin/hipInfo"},
    {"ROCM_PATH", "bin/hipInfo"},
};

struct gpu_inventory gpu_amd_detect(struct arena *arena, struct gpu_driver *driver,
                                    const str_list *env)
{
    const char *text = NULL;
    for (size_t i = 0; !text && i < COUNT_OF(places); i++) {
        const char *program = places[i].program;
        if (places[i].variable) {
            const char *folder = env_get(env, places[i].variable);
            program = str_is_empty(folder) ? NULL : str_concat(arena, folder, "/", program);
        }
        struct launch launch;
        struct error ignored;
        if (program && tool_find(arena, (const char *[]){program, NULL}, &launch, &ignored))
            text = gpu_query_launch(arena, driver, &launch, "hipInfo");
    }
    const gpu_list gpus = gpu_parse_hipinfo(arena, text, gpu_hip_value(env));
    return (struct gpu_inventory){.vendor = gpus.count > 0 ? GPU_AMD : GPU_NONE, .visible = gpus};
}
