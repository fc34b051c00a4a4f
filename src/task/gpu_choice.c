#include "task/gpu_choice.h"

/* A card that is sold as 80 GiB reports a little less. */
static const double VRAM_TOLERANCE = 0.99;

static bool has_gpu(const gpu_list *gpus, size_t count, const struct gpu *gpu)
{
    for (size_t i = 0; i < count; i++)
        if (gpu->uuid && str_equal(gpus->items[i].uuid, gpu->uuid))
            return true;
    return false;
}

/* Without --devices, a test takes the first GPU, or as many cards as it wants. */
static gpu_list used_by_default(struct arena *arena, const gpu_list *visible)
{
    gpu_list used = {0};
    VEC_EACH (gpu, visible)
        if (gpu == visible->items || !gpu->is_built_in)
            VEC_PUSH(arena, &used, *gpu);
    return used;
}

/* CUDA gives a test the GPU of a UUID, in whatever order it numbers them. */
static bool is_by_uuid(const struct devices *devices)
{
    VEC_EACH (entry, &devices->entries)
        if (str_is_digit(**entry))
            return false;
    return devices->vendor == GPU_NVIDIA && devices->entries.count > 0;
}

struct gpu_choice gpu_choice_make(struct arena *arena, const struct gpu_inventory *inventory,
                                  const struct devices *devices)
{
    bool is_assigned = devices->entries.count > 0;
    struct gpu_choice choice = {.used = is_assigned ? devices->gpus
                                                    : used_by_default(arena, &inventory->visible),
                                .doubt = inventory->doubt,
                                .hang = inventory->hang};
    size_t count = is_assigned ? choice.used.count : MIN(choice.used.count, 1);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || choice.used.items[i].vram < choice.smallest.vram)
            choice.smallest = choice.used.items[i];
    VEC_EACH (other, &inventory->others)
        if (!is_by_uuid(devices) && !has_gpu(&choice.used, count, other))
            VEC_PUSH(arena, &choice.others, *other);
    /* Many suites pass over a built-in GPU by themselves. */
    const struct gpu *card = gpu_first_card(&choice.used);
    if (!is_assigned && choice.smallest.is_built_in && card) {
        VEC_PUSH(arena, &choice.others, *card);
        choice.doubt = "the built-in GPU comes before the card; name the card in " HIP_VARIABLE;
    }
    return choice;
}

str_list gpu_choice_archs(struct arena *arena, const struct gpu_choice *choice)
{
    str_list archs = {0};
    VEC_EACH (gpu, &choice->used)
        if (gpu->arch)
            str_list_add_once(arena, &archs, gpu->arch);
    return archs;
}

static bool is_too_small(const struct gpu *gpu, double vram_min)
{
    return gpu->vram > 0 && gpu->vram < vram_min * VRAM_TOLERANCE;
}

static const struct gpu *other_with_room(const struct gpu_choice *choice, double vram_min)
{
    VEC_EACH (other, &choice->others)
        if (!is_too_small(other, vram_min))
            return other;
    return NULL;
}

bool gpu_choice_lacks(const struct gpu_choice *choice, double vram_min)
{
    return is_too_small(&choice->smallest, vram_min) && !other_with_room(choice, vram_min);
}

const char *gpu_choice_skip_reason(struct arena *arena, const struct gpu_choice *choice,
                                   double vram_min)
{
    return str_format(arena, "vram_min is %g GiB, and the GPU has %.3g GiB (%s)", vram_min,
                      choice->smallest.vram, gpu_describe(arena, &choice->smallest));
}

const char *gpu_choice_doubt(struct arena *arena, const struct gpu_choice *choice)
{
    VEC_EACH (other, &choice->others)
        if (choice->used.count > 0 && !str_equal(other->arch, choice->smallest.arch))
            return str_format(
                arena, "rtest goes by one GPU (%s), but tests may get another (%s): %s",
                gpu_describe(arena, &choice->smallest), gpu_describe(arena, other), choice->doubt);
    return NULL;
}

const char *gpu_choice_vram_warning(struct arena *arena, const struct gpu_choice *choice,
                                    double vram_min)
{
    const struct gpu *gpu = &choice->smallest;
    const struct gpu *other = other_with_room(choice, vram_min);
    if (vram_min > 0 && gpu->vram == 0)
        return str_format(arena, "the GPU's memory is unknown, so vram_min skips nothing (%s)",
                          choice->hang             ? "the driver did not answer"
                          : choice->used.count > 0 ? gpu_describe(arena, gpu)
                                                   : "no GPU is visible");
    if (!is_too_small(gpu, vram_min))
        return NULL;
    if (other)
        return str_format(
            arena,
            "runs whose vram_min is too much for one GPU (%s) are started, since they "
            "may get another (%s): %s",
            gpu_describe(arena, gpu), gpu_describe(arena, other), choice->doubt);
    return gpu->is_built_in
               ? str_format(arena,
                            "vram_min goes by the %.3g GiB of a GPU (%s) that may also be able to "
                            "use the system's memory",
                            gpu->vram, gpu_describe(arena, gpu))
               : NULL;
}
