#include "os/gpu.h"

#include "os/clock.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/gpu_amd.h"
#include "os/gpu_nvidia.h"
#include "os/gpu_order.h"
#include "os/tool.h"

static const double QUERY_SECONDS = 5;

/* The questions to one vendor's driver. Once one has hung, no further one is asked. */
struct driver {
    struct supervisor *supervisor;
    const char *hang; /* as in struct gpu_inventory */
};

static void note_hang(struct arena *arena, struct driver *driver, const char *query, double started)
{
    if (clock_now() >= started + QUERY_SECONDS)
        driver->hang = str_format(arena,
                                  "%s did not answer within %g s, so a GPU or its driver "
                                  "may be hung",
                                  query, QUERY_SECONDS);
}

static const char *ask(struct arena *arena, struct driver *driver, const char *const *argv)
{
    struct buffer output = buffer_new(arena);
    struct launch launch;
    struct error ignored;
    double started = clock_now();
    if (driver->hang || !tool_find(arena, argv, &launch, &ignored))
        return NULL;
    if (tool_run(driver->supervisor, &launch, QUERY_SECONDS, &output, &ignored))
        return output.data;
    note_hang(arena, driver, argv[0], started);
    return NULL;
}

static gpu_list ask_rocminfo(struct arena *arena, struct driver *driver, const str_list *env)
{
    const char *text = ask(arena, driver, (const char *[]){"rocminfo", NULL});
    text = text ? text : ask(arena, driver, (const char *[]){"/opt/rocm/bin/rocminfo", NULL});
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
static struct gpu_inventory detect_amd(struct arena *arena, struct driver *driver,
                                       const str_list *env)
{
    const gpu_list kfd = gpu_read_kfd(arena, "/", env);
    const gpu_list known =
        kfd.count == 0 || is_mixed(&kfd) ? ask_rocminfo(arena, driver, env) : (gpu_list){0};
    const gpu_list gpus = kfd.count > 0 ? gpu_rocr_visible(arena, &kfd, &known, env) : known;
    const char *value = str_or(env_get(env, HIP_VARIABLE), env_get(env, CUDA_VARIABLE));
    return (struct gpu_inventory){kfd.count + known.count > 0 ? GPU_AMD : GPU_NONE,
                                  .visible = gpu_restrict(arena, &gpu_hip_syntax, &gpus, value)};
}

static const char *ask_table(struct arena *arena, struct driver *driver, const char *query)
{
    return ask(arena, driver,
               (const char *[]){"nvidia-smi", query, "--format=csv,noheader,nounits", NULL});
}

static struct gpu_inventory detect_nvidia(struct arena *arena, struct driver *driver,
                                          const str_list *env)
{
    const char *table = ask_table(arena, driver, "--query-gpu=index,uuid,compute_cap,memory.total");
    table = table ? table : ask_table(arena, driver, "--query-gpu=index,uuid,memory.total");
    const char *listing =
        table ? ask(arena, driver, (const char *[]){"nvidia-smi", "-L", NULL}) : NULL;
    struct nvidia nvidia = nvidia_parse(arena, table, listing);
    struct gpu_inventory found = {.vendor = nvidia.cards.count > 0 ? GPU_NVIDIA : GPU_NONE};
    if (nvidia_needs_order(&nvidia, env)) {
        double started = clock_now();
        const str_list order = driver->hang ? (str_list){0} : gpu_order_ask(arena, QUERY_SECONDS);
        if (order.count == 0)
            note_hang(arena, driver, "libcuda.so.1", started);
        if (!nvidia_take_order(arena, &nvidia, &order)) {
            nvidia_guess_order(&nvidia);
            found.others = nvidia_visible(arena, &nvidia, NULL);
            found.doubt = "CUDA's driver did not tell how it numbers the GPUs; set "
                          "CUDA_DEVICE_ORDER=PCI_BUS_ID, or name a UUID in " CUDA_VARIABLE;
        }
    }
    found.visible = nvidia_visible(arena, &nvidia, env_get(env, CUDA_VARIABLE));
    return found;
}

/* Of a machine with both kinds, only the user's variables tell which the tests are built for. */
static struct gpu_inventory choose_vendor(struct arena *arena, struct gpu_inventory amd,
                                          struct gpu_inventory nvidia, const str_list *env)
{
    bool names_amd = env_get(env, HIP_VARIABLE) || env_get(env, ROCR_VARIABLE);
    bool names_nvidia = env_get(env, CUDA_VARIABLE) != NULL;
    if (amd.visible.count == 0)
        return nvidia.vendor != GPU_NONE ? nvidia : amd;
    if (nvidia.visible.count == 0)
        return amd;
    bool is_amd = names_amd != names_nvidia ? names_amd : gpu_first_card(&amd.visible) != NULL;
    struct gpu_inventory chosen = is_amd ? amd : nvidia;
    const struct gpu_inventory *passed_over = is_amd ? &nvidia : &amd;
    const struct gpu *rival = gpu_first_card(&passed_over->visible);
    if (rival) {
        VEC_PUSH(arena, &chosen.others, *rival);
        VEC_EACH (other, &passed_over->others)
            VEC_PUSH(arena, &chosen.others, *other);
        chosen.doubt =
            "both AMD and NVIDIA GPUs are visible; hide AMD's with an empty " HIP_VARIABLE
            ", or name them there and empty " CUDA_VARIABLE;
    }
    return chosen;
}

struct gpu_inventory gpu_detect(struct arena *arena, struct supervisor *supervisor)
{
    const str_list env = env_inherited(arena);
    struct driver amds = {supervisor, NULL};
    struct driver nvidias = amds;
    const struct gpu_inventory amd = detect_amd(arena, &amds, &env);
    struct gpu_inventory found =
        choose_vendor(arena, amd, detect_nvidia(arena, &nvidias, &env), &env);
    found.hang = str_or(amds.hang, nvidias.hang);
    return found;
}

const char *gpu_driver_version(struct arena *arena)
{
    return str_concat(arena, str_or(fs_read_or_null(arena, "/proc/driver/nvidia/version"), ""),
                      str_or(fs_read_or_null(arena, "/sys/module/amdgpu/version"), ""),
                      str_or(fs_read_or_null(arena, "/sys/module/amdgpu/srcversion"), ""));
}
