#include "os/gpu.h"

#include "os/env.h"
#include "os/gpu_amd.h"
#include "os/gpu_nvidia.h"
#include "os/gpu_order.h"
#include "os/gpu_query.h"

static const char *ask_table(struct arena *arena, struct gpu_driver *driver, const char *query)
{
    return gpu_query(arena, driver,
                     (const char *[]){"nvidia-smi", query, "--format=csv,noheader,nounits", NULL});
}

static struct gpu_inventory detect_nvidia(struct arena *arena, struct gpu_driver *driver,
                                          const str_list *env)
{
    const char *table = ask_table(arena, driver, "--query-gpu=index,uuid,compute_cap,memory.total");
    table = table ? table : ask_table(arena, driver, "--query-gpu=index,uuid,memory.total");
    const char *listing =
        table ? gpu_query(arena, driver, (const char *[]){"nvidia-smi", "-L", NULL}) : NULL;
    struct nvidia nvidia = nvidia_parse(arena, table, listing);
    struct gpu_inventory found = {.vendor = nvidia.cards.count > 0 ? GPU_NVIDIA : GPU_NONE};
    if (nvidia_needs_order(&nvidia, env)) {
        const str_list order = driver->hang ? (str_list){0} : gpu_order_ask(arena, driver);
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
    bool names_amd = env_get(env, HIP_VARIABLE) || env_get(env, GPU_AMD_VARIABLE);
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
        chosen.doubt = "both AMD and NVIDIA GPUs are visible; hide AMD's with " HIP_VARIABLE
                       "=-1, or name them there and set " CUDA_VARIABLE "=-1";
    }
    return chosen;
}

struct gpu_inventory gpu_detect(struct arena *arena, struct supervisor *supervisor)
{
    const str_list env = env_inherited(arena);
    struct gpu_driver amds = {.supervisor = supervisor};
    struct gpu_driver nvidias = amds;
    const struct gpu_inventory amd = gpu_amd_detect(arena, &amds, &env);
    struct gpu_inventory found =
        choose_vendor(arena, amd, detect_nvidia(arena, &nvidias, &env), &env);
    found.hang = str_or(amds.hang, nvidias.hang);
    return found;
}
