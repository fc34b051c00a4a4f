#include "os/posix/gpu_rocr.h"

#include <stdlib.h>

#include "base/number.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/gpu_hip.h"
#include "os/path.h"

#define OVERRIDE_VARIABLE "HSA_OVERRIDE_GFX_VERSION"

static const double KIB = 1024;

static const char *format_arch(struct arena *arena, size_t major, size_t minor, size_t step)
{
    return str_format(arena, "gfx%zu%zx%zx", major, minor, step);
}

/* The runtime loads the code of this architecture. A node's own variable comes first. */
static const char *arch_in_force(struct arena *arena, const str_list *env, size_t node,
                                 const char *arch)
{
    const char *own = env_get(env, str_format(arena, OVERRIDE_VARIABLE "_%zu", node));
    const str_list parts = str_split(arena, str_or(own, env_get(env, OVERRIDE_VARIABLE)), ".");
    size_t numbers[3];
    bool is_valid = parts.count == COUNT_OF(numbers);
    for (size_t i = 0; is_valid && i < COUNT_OF(numbers); i++)
        is_valid = number_parse_count(parts.items[i], &numbers[i]);
    return is_valid ? format_arch(arena, numbers[0], numbers[1], numbers[2]) : arch;
}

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

static struct gpu read_kfd_gpu(struct arena *arena, const char *node, const char *properties)
{
    size_t target = (size_t)property(arena, properties, "gfx_target_version");
    unsigned long long id = property(arena, properties, "unique_id");
    const char *arch =
        target ? format_arch(arena, target / 10000, target / 100 % 100, target % 100) : NULL;
    return (struct gpu){.arch = arch,
                        .uuid = id ? str_format(arena, "GPU-%016llx", id) : NULL,
                        .vram = kfd_vram(arena, node),
                        .is_built_in = gpu_arch_is_built_in(arch)};
}

gpu_list gpu_read_kfd(struct arena *arena, const char *root, const str_list *env)
{
    gpu_list gpus = {0};
    if (!fs_is_usable(path_join(arena, root, "dev/kfd")))
        return gpus;
    const char *nodes = path_join(arena, root, "sys/class/kfd/kfd/topology/nodes");
    str_list names = fs_list(arena, nodes);
    str_list_sort_natural(&names);
    size_t number = 0; /* the runtime counts the processors, and the GPUs that it can open */
    VEC_EACH (name, &names) {
        const char *node = path_join(arena, nodes, *name);
        const char *text = str_or(fs_read_or_null(arena, path_join(arena, node, "properties")), "");
        const char *device =
            str_format(arena, "dev/dri/renderD%llu", property(arena, text, "drm_render_minor"));
        if (property(arena, text, "simd_count") == 0) {
            number += *text != '\0';
        } else if (fs_is_usable(path_join(arena, root, device))) {
            struct gpu gpu = read_kfd_gpu(arena, node, text);
            gpu.arch = arch_in_force(arena, env, number++, gpu.arch);
            gpu.rocr_entry = str_format(arena, "%zu", gpus.count);
            VEC_PUSH(arena, &gpus, gpu);
        }
    }
    return gpus;
}

/* What rocminfo has said so far of a processor or a GPU. */
struct agent {
    struct gpu gpu;
    size_t node;
    bool is_gpu;
    bool in_global_pool;
};

static void read_agent_line(struct arena *arena, struct agent *agent, const char *line)
{
    struct gpu *gpu = &agent->gpu;
    const char *value = str_trim(arena, strchr(line, ':') ? strchr(line, ':') + 1 : "");
    if (str_starts(line, "Name:") && !gpu->arch) {
        gpu->arch = value;
        gpu->is_built_in = gpu_arch_is_built_in(value);
    } else if (str_starts(line, "Marketing Name:")) {
        gpu->name = value;
    } else if (str_starts(line, "Uuid:") && !str_equal(value, "GPU-XX")) {
        gpu->uuid = value;
    } else if (str_starts(line, "Node:")) {
        number_parse_count(value, &agent->node);
    } else if (str_starts(line, "Device Type:")) {
        agent->is_gpu = str_equal(value, "GPU");
    } else if (str_starts(line, "Memory Properties:")) {
        gpu->is_built_in |= strstr(value, "APU") != NULL;
    } else if (str_starts(line, "Segment:")) {
        agent->in_global_pool = str_starts(value, "GLOBAL");
    } else if (str_starts(line, "Size:") && agent->in_global_pool && gpu->vram == 0) {
        gpu->vram = strtod(value, NULL) / KIB / KIB;
    }
}

gpu_list gpu_parse_rocminfo(struct arena *arena, const char *text, const str_list *env)
{
    gpu_list gpus = {0};
    struct agent agent = {0};
    str_list lines = str_split(arena, text, "\n");
    VEC_PUSH(arena, &lines, "Agent (none)");
    VEC_EACH (raw, &lines) {
        const char *line = str_trim(arena, *raw);
        if (!str_starts(line, "Agent ")) {
            read_agent_line(arena, &agent, line);
            continue;
        }
        agent.gpu.arch = arch_in_force(arena, env, agent.node, agent.gpu.arch);
        if (agent.is_gpu)
            VEC_PUSH(arena, &gpus, agent.gpu);
        agent = (struct agent){0};
    }
    return gpus;
}

static bool has_arch(const gpu_list *gpus, const char *arch)
{
    VEC_EACH (gpu, gpus)
        if (str_equal(gpu->arch, arch))
            return true;
    return false;
}

gpu_list gpu_rocr_visible(struct arena *arena, const gpu_list *kfd, const gpu_list *known,
                          const str_list *env)
{
    const char *value = env_get(env, ROCR_VARIABLE);
    const str_list entries = gpu_plain_syntax.entries(arena, value);
    const gpu_list named = gpu_restrict(arena, &gpu_plain_syntax, kfd, value);
    gpu_list visible = {0};
    for (size_t i = 0; i < named.count; i++) {
        struct gpu gpu = named.items[i];
        gpu.rocr_entry = value ? entries.items[i] : gpu.rocr_entry;
        if (known->count == 0 || !gpu.arch || has_arch(known, gpu.arch))
            VEC_PUSH(arena, &visible, gpu);
    }
    return visible;
}
