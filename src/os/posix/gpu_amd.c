#include "os/gpu_amd.h"

#include "os/fs.h"
#include "os/gpu_hip.h"
#include "os/posix/gpu_rocr.h"

/* HSA, OpenMP and OpenCL programs all run on ROCR, as HIP does. */
const char GPU_AMD_VARIABLE[] = ROCR_VARIABLE;
const char GPU_AMD_OPENCL_VARIABLE[] = ROCR_VARIABLE;
const char *const GPU_AMD_BIN_VARIABLE = NULL;
const char GPU_AMD_SOURCES[] = "KFD, rocminfo";

static gpu_list ask_rocminfo(struct arena *arena, struct gpu_driver *driver, const str_list *env)
{
    const char *text = gpu_query(arena, driver, (const char *[]){"rocminfo", NULL});
    text = text ? text : gpu_query(arena, driver, (const char *[]){"/opt/rocm/bin/rocminfo", NULL});
    return gpu_parse_rocminfo(arena, text, env);
}

static bool is_mixed(const gpu_list *gpus)
{
    VEC_EACH (gpu, gpus)
        if (!str_equal(gpu->arch, gpus->items[0].arch))
            return true;
    return false;
}

/* rocminfo starts the whole runtime, so it is asked only what KFD's files cannot tell: whether the
 * runtime ignores some of the GPUs. Of equal GPUs it ignores all or none. */
struct gpu_inventory gpu_amd_detect(struct arena *arena, struct gpu_driver *driver,
                                    const str_list *env)
{
    const gpu_list kfd = gpu_read_kfd(arena, "/", env);
    const gpu_list known =
        kfd.count == 0 || is_mixed(&kfd) ? ask_rocminfo(arena, driver, env) : (gpu_list){0};
    const gpu_list gpus = kfd.count > 0 ? gpu_rocr_visible(arena, &kfd, &known, env) : known;
    const char *value = gpu_hip_value(env);
    return (struct gpu_inventory){kfd.count + known.count > 0 ? GPU_AMD : GPU_NONE,
                                  .visible = gpu_restrict(arena, &gpu_hip_syntax, &gpus, value)};
}

const char *gpu_driver_version(struct arena *arena)
{
    return str_concat(arena, str_or(fs_read_or_null(arena, "/proc/driver/nvidia/version"), ""),
                      str_or(fs_read_or_null(arena, "/sys/module/amdgpu/version"), ""),
                      str_or(fs_read_or_null(arena, "/sys/module/amdgpu/srcversion"), ""));
}
