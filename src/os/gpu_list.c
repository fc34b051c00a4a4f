#include "os/gpu_list.h"

#include <strings.h>

#include "base/number.h"

static bool is_uuid(const char *entry)
{
    return (str_starts(entry, "GPU-") || str_starts(entry, "MIG-")) && entry[strlen("GPU-")];
}

static str_list read_entries(struct arena *arena, const char *value)
{
    str_list entries = {0};
    for (const char *rest = value; rest; rest = strchr(rest, ',') ? strchr(rest, ',') + 1 : NULL) {
        const char *entry = str_trim(arena, str_slice(arena, rest, strcspn(rest, ",")));
        if (!str_is_digit(*entry) && !is_uuid(entry))
            break;
        str_list_add_once(arena, &entries, entry);
    }
    return entries;
}

static const struct gpu *find(const gpu_list *gpus, const char *entry)
{
    size_t position;
    if (number_parse_count(entry, &position))
        return position < gpus->count ? &gpus->items[position] : NULL;
    const struct gpu *found = NULL;
    size_t matches = 0;
    VEC_EACH (gpu, gpus) {
        if (is_uuid(entry) && gpu->uuid && strncasecmp(gpu->uuid, entry, strlen(entry)) == 0) {
            found = gpu;
            matches++;
        }
    }
    return matches == 1 ? found : NULL;
}

const struct gpu_syntax gpu_plain_syntax = {read_entries, find};

gpu_list gpu_restrict(struct arena *arena, const struct gpu_syntax *syntax, const gpu_list *gpus,
                      const char *value)
{
    if (!value)
        return *gpus;
    gpu_list left = {0};
    const str_list entries = syntax->entries(arena, value);
    VEC_EACH (entry, &entries) {
        const struct gpu *gpu = syntax->find(gpus, *entry);
        if (!gpu)
            break; /* as the runtimes do */
        VEC_PUSH(arena, &left, *gpu);
    }
    return left;
}

const struct gpu *gpu_first_card(const gpu_list *gpus)
{
    VEC_EACH (gpu, gpus)
        if (!gpu->is_built_in)
            return gpu;
    return NULL;
}

bool gpu_is_mig(const struct gpu *gpu)
{
    return gpu->uuid && str_starts(gpu->uuid, "MIG-");
}

const char *gpu_describe(struct arena *arena, const struct gpu *gpu)
{
    const char *facts[] = {gpu->name, gpu->arch, gpu->is_built_in ? "built in" : NULL};
    str_list known = {0};
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        if (!str_is_empty(facts[i]))
            VEC_PUSH(arena, &known, facts[i]);
    return known.count > 0 ? str_join(arena, &known, ", ") : str_or(gpu->uuid, "unnamed");
}
