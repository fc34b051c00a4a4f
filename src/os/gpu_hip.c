#include "os/gpu_hip.h"

#include <stdlib.h>

#include "os/env.h"

static const char *without_quotes(struct arena *arena, const char *value)
{
    const char *text = str_trim(arena, value);
    size_t length = strlen(text);
    bool is_quoted = length > 1 && text[0] == '"' && text[length - 1] == '"';
    return is_quoted ? str_slice(arena, text + 1, length - 2) : value;
}

static bool is_hip_entry(const char *entry)
{
    bool is_number = *entry && !entry[strspn(entry, DIGITS)] && (entry[0] != '0' || !entry[1]);
    return is_number || str_starts(entry, "GPU-");
}

static str_list read_hip_entries(struct arena *arena, const char *value)
{
    str_list entries = {0};
    for (const char *rest = without_quotes(arena, str_or(value, "")); *rest;) {
        const char *entry = str_slice(arena, rest, strcspn(rest, ","));
        if (!is_hip_entry(entry))
            break;
        str_list_add_once(arena, &entries, entry);
        rest += strlen(entry);
        rest += *rest == ',';
    }
    return entries;
}

static const struct gpu *find_as_hip(const gpu_list *gpus, const char *entry)
{
    if (str_is_digit(*entry))
        return gpu_plain_syntax.find(gpus, entry);
    VEC_EACH (gpu, gpus)
        if (gpu->uuid && str_starts(gpu->uuid, entry))
            return gpu;
    return NULL;
}

const struct gpu_syntax gpu_hip_syntax = {read_hip_entries, find_as_hip};

const char *gpu_hip_value(const str_list *env)
{
    return str_or(env_get(env, HIP_VARIABLE), env_get(env, CUDA_VARIABLE));
}

bool gpu_arch_is_built_in(const char *arch)
{
    static const char *const ryzens[] = {"gfx902",  "gfx909",  "gfx90c",  "gfx1033", "gfx1035",
                                         "gfx1036", "gfx1037", "gfx1103", "gfx115",  "gfx117"};
    for (size_t i = 0; arch && i < COUNT_OF(ryzens); i++)
        if (str_starts(arch, ryzens[i]))
            return true;
    return false;
}

static void read_hipinfo_line(struct arena *arena, struct gpu *gpu, const char *line)
{
    const char *value = str_trim(arena, strchr(line, ':') ? strchr(line, ':') + 1 : "");
    if (str_starts(line, "Name:")) {
        gpu->name = value;
    } else if (str_starts(line, "totalGlobalMem:")) {
        gpu->vram = strtod(value, NULL); /* GiB, though it says GB */
    } else if (str_starts(line, "isIntegrated:")) {
        gpu->is_built_in |= str_equal(value, "1");
    } else if (str_starts(line, "gcnArchName:") && str_starts(value, "gfx")) {
        gpu->arch = str_slice(arena, value, strcspn(value, ":")); /* without ":xnack-" */
        gpu->is_built_in |= gpu_arch_is_built_in(gpu->arch);
    }
}

/* On Windows the list only says which GPUs are visible. HIP keeps them in the machine's order. */
static void give_entries(struct arena *arena, gpu_list *gpus, const char *value)
{
    str_list entries = read_hip_entries(arena, value);
    if (entries.count < gpus->count)
        return;
    entries.count = gpus->count;
    VEC_EACH (entry, &entries)
        if (!str_is_digit(**entry))
            return;
    str_list_sort_natural(&entries);
    for (size_t i = 0; i < gpus->count; i++)
        gpus->items[i].hip_entry = entries.items[i];
}

gpu_list gpu_parse_hipinfo(struct arena *arena, const char *text, const char *value)
{
    gpu_list gpus = {0};
    const str_list lines = str_split(arena, text, "\r\n");
    VEC_EACH (line, &lines) {
        /* HIP also runs on NVIDIA's GPUs, of which nvidia-smi tells more. */
        if (str_starts(*line, "compiler: nvcc"))
            break;
        if (str_starts(*line, "device#"))
            VEC_PUSH(arena, &gpus, (struct gpu){0});
        else if (gpus.count > 0)
            read_hipinfo_line(arena, VEC_LAST(&gpus), *line);
    }
    give_entries(arena, &gpus, value);
    return gpus;
}
