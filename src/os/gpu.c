#include "os/gpu.h"

#include <stdlib.h>

#include "base/number.h"
#include "base/path.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/tool.h"

static const double TOOL_TIME_LIMIT = 30;
static const double KIB = 1024;

/* The value in a file of "key value" lines, or 0. */
static unsigned long long property(struct arena *arena, const char *text, const char *key)
{
    const char *line = strstr(str_format(arena, "\n%s", text), str_format(arena, "\n%s ", key));
    return line ? strtoull(line + strlen(key) + 2, NULL, 10) : 0;
}

static double kfd_vram(struct arena *arena, const char *node)
{
    double bytes = 0;
    str_list banks = fs_glob(arena, node, "mem_banks/*/properties");
    VEC_EACH (bank, &banks) {
        const char *text = str_or(fs_read_or_null(arena, *bank), "");
        unsigned long long heap = property(arena, text, "heap_type");
        if (heap == 1 || heap == 2) /* the frame buffer, public and private */
            bytes += (double)property(arena, text, "size_in_bytes");
    }
    return bytes / KIB / KIB / KIB;
}

gpu_list gpu_read_kfd(struct arena *arena, const char *root)
{
    gpu_list gpus = {0};
    const char *nodes = path_join(arena, root, "sys/class/kfd/kfd/topology/nodes");
    str_list names = fs_list(arena, nodes);
    str_list_sort_natural(&names);
    VEC_EACH (name, &names) {
        const char *node = path_join(arena, nodes, *name);
        const char *text = str_or(fs_read_or_null(arena, path_join(arena, node, "properties")), "");
        const char *device =
            str_format(arena, "dev/dri/renderD%llu", property(arena, text, "drm_render_minor"));
        if (property(arena, text, "simd_count") == 0 ||
            !fs_is_usable(path_join(arena, root, device)))
            continue;
        unsigned long long target = property(arena, text, "gfx_target_version");
        const char *arch =
            str_format(arena, "gfx%llu%llx%llx", target / 10000, target / 100 % 100, target % 100);
        const char *uuid = str_format(arena, "GPU-%016llx", property(arena, text, "unique_id"));
        VEC_PUSH(arena, &gpus, (struct gpu){target ? arch : NULL, uuid, kfd_vram(arena, node)});
    }
    return gpus;
}

gpu_list gpu_parse_rocminfo(struct arena *arena, const char *text)
{
    gpu_list gpus = {0};
    struct gpu agent = {0};
    bool is_gpu = false;
    bool in_global_pool = false;
    str_list lines = str_split(arena, text, "\n");
    VEC_PUSH(arena, &lines, "Agent (none)");
    VEC_EACH (raw, &lines) {
        const char *line = str_trim(arena, *raw);
        const char *value = str_trim(arena, strchr(line, ':') ? strchr(line, ':') + 1 : "");
        if (str_starts(line, "Agent ")) {
            if (is_gpu)
                VEC_PUSH(arena, &gpus, agent);
            agent = (struct gpu){0};
            is_gpu = in_global_pool = false;
        } else if (str_starts(line, "Name:") && !agent.arch) {
            agent.arch = value;
        } else if (str_starts(line, "Uuid:")) {
            agent.uuid = value;
        } else if (str_starts(line, "Device Type:")) {
            is_gpu = str_equal(value, "GPU");
        } else if (str_starts(line, "Segment:")) {
            in_global_pool = str_starts(value, "GLOBAL");
        } else if (str_starts(line, "Size:") && in_global_pool && agent.vram == 0) {
            agent.vram = strtod(value, NULL) / KIB / KIB;
        }
    }
    return gpus;
}

/* Lines are "index, uuid, compute_cap, memory.total"; old drivers lack the third. */
gpu_list gpu_parse_nvidia_smi(struct arena *arena, const char *text)
{
    gpu_list gpus = {0};
    str_list lines = str_split(arena, text, "\r\n");
    VEC_EACH (line, &lines) {
        str_list fields = str_split(arena, *line, ", ");
        if (fields.count < 3 || fields.count > 4 || !str_is_digit(**line))
            continue;
        struct gpu gpu = {.uuid = str_starts(fields.items[1], "GPU-") ? fields.items[1] : NULL,
                          .vram = strtod(*VEC_LAST(&fields), NULL) / KIB};
        const char *dot = strchr(fields.items[2], '.');
        if (fields.count == 4 && dot)
            gpu.arch = str_format(arena, "sm_%d%s", number_leading(fields.items[2]), dot + 1);
        VEC_PUSH(arena, &gpus, gpu);
    }
    return gpus;
}

gpu_list gpu_restrict(struct arena *arena, const gpu_list *gpus, const char *value)
{
    if (!value)
        return *gpus;
    gpu_list left = {0};
    str_list entries = str_split(arena, value, ", ");
    VEC_EACH (entry, &entries) {
        size_t index = gpus->count;
        for (size_t i = 0; i < gpus->count; i++)
            if (gpus->items[i].uuid && str_starts(gpus->items[i].uuid, *entry))
                index = i;
        number_parse_count(*entry, &index);
        if (index >= gpus->count)
            break; /* as the runtimes do */
        VEC_PUSH(arena, &left, gpus->items[index]);
    }
    return left;
}

static const char *ask(struct arena *arena, struct supervisor *supervisor, const char *const *argv)
{
    struct buffer output = buffer_new(arena);
    struct launch launch;
    struct error ignored;
    bool ok = tool_find(arena, argv, &launch, &ignored) &&
              tool_run(supervisor, &launch, TOOL_TIME_LIMIT, &output, &ignored);
    return ok ? output.data : NULL;
}

static const char *ask_nvidia(struct arena *arena, struct supervisor *supervisor, const char *query)
{
    return ask(arena, supervisor,
               (const char *[]){"nvidia-smi", query, "--format=csv,noheader,nounits", NULL});
}

struct gpu_inventory gpu_detect(struct arena *arena, struct supervisor *supervisor)
{
    str_list env = env_inherited(arena);
    const char *cuda = env_get(&env, "CUDA_VISIBLE_DEVICES");
    gpu_list gpus = gpu_read_kfd(arena, "/");
    bool is_amd = gpus.count > 0;
    if (is_amd) {
        gpus = gpu_restrict(arena, &gpus, env_get(&env, "ROCR_VISIBLE_DEVICES"));
    } else {
        const char *text = ask(arena, supervisor, (const char *[]){"rocminfo", NULL});
        text =
            text ? text : ask(arena, supervisor, (const char *[]){"/opt/rocm/bin/rocminfo", NULL});
        gpus = gpu_parse_rocminfo(arena, text);
    }
    if (is_amd || gpus.count > 0)
        return (struct gpu_inventory){
            GPU_AMD, gpu_restrict(arena, &gpus, str_or(env_own("HIP_VISIBLE_DEVICES"), cuda))};

    const char *text =
        ask_nvidia(arena, supervisor, "--query-gpu=index,uuid,compute_cap,memory.total");
    text = text ? text : ask_nvidia(arena, supervisor, "--query-gpu=index,uuid,memory.total");
    gpus = gpu_parse_nvidia_smi(arena, text);
    return (struct gpu_inventory){gpus.count ? GPU_NVIDIA : GPU_NONE,
                                  gpu_restrict(arena, &gpus, cuda)};
}
