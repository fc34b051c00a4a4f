#include "plan/devices.h"

#include "base/number.h"
#include "os/env.h"

#define HIP_VARIABLE "HIP_VISIBLE_DEVICES"
#define CUDA_VARIABLE "CUDA_VISIBLE_DEVICES"
#define ROCR_VARIABLE "ROCR_VISIBLE_DEVICES"

/* The variables stack, so only the topmost one that is set may be changed. */
static void choose_variables(struct arena *arena, enum gpu_vendor vendor, const str_list *env,
                             struct devices *devices)
{
    static const char *const stack[] = {HIP_VARIABLE, CUDA_VARIABLE, ROCR_VARIABLE};
    for (size_t i = 0; i < COUNT_OF(stack) && !devices->inherited; i++) {
        if (vendor == GPU_NVIDIA && !str_equal(stack[i], CUDA_VARIABLE))
            continue;
        devices->inherited = env_get(env, stack[i]);
        if (devices->inherited)
            VEC_PUSH(arena, &devices->variables, stack[i]);
    }
    /* HIP reads CUDA's variable only when its own is unset, so these two do not stack. */
    if (!devices->inherited && vendor != GPU_NVIDIA)
        VEC_PUSH(arena, &devices->variables, HIP_VARIABLE);
    if (!devices->inherited && vendor != GPU_AMD)
        VEC_PUSH(arena, &devices->variables, CUDA_VARIABLE);
}

static str_list allocation(struct arena *arena, const struct gpu_inventory *gpus,
                           const char *inherited)
{
    str_list entries = str_split(arena, inherited, ", ");
    for (size_t i = 0; i < entries.count; i++)
        if (entries.items[i][0] == '-' || str_equal(entries.items[i], "NoDevFiles"))
            entries.count = i; /* an invalid entry ends the list */
    for (size_t i = 0; !inherited && i < gpus->visible.count; i++) {
        /* CUDA and nvidia-smi may number the GPUs differently. */
        const char *uuid = gpus->vendor == GPU_NVIDIA ? gpus->visible.items[i].uuid : NULL;
        VEC_PUSH(arena, &entries, uuid ? uuid : str_format(arena, "%zu", i));
    }
    return entries;
}

static bool pick(struct arena *arena, const str_list *asked, const str_list *allowed,
                 struct devices *devices, struct error *err)
{
    bool all_positions = true;
    VEC_EACH (entry, asked) {
        size_t position = allowed->count;
        if (!number_parse_count(*entry, &position) && !str_starts(*entry, "GPU-") &&
            !str_starts(*entry, "MIG-"))
            return FAIL(err, "'%s' is neither a device's number nor a GPU-... UUID", *entry);
        all_positions = all_positions && position < allowed->count;
    }
    VEC_EACH (entry, asked) {
        const char *device = *entry;
        bool is_known = devices->inherited || (allowed->count > 0 && str_is_digit(*device));
        if (devices->inherited && all_positions)
            device = allowed->items[number_leading(*entry)];
        else if (is_known && !all_positions && !str_list_has(allowed, device))
            return FAIL(err, "device %s is not among the %zu that this job may use%s%s", device,
                        allowed->count, devices->inherited ? ": " : "",
                        str_or(devices->inherited, ""));
        str_list_add_once(arena, &devices->entries, device);
    }
    return true;
}

bool devices_resolve(struct arena *arena, const char *request, const struct gpu_inventory *gpus,
                     const str_list *env, struct devices *out, struct error *err)
{
    *out = (struct devices){.is_everything = str_equal(request, "auto")};
    choose_variables(arena, gpus->vendor, env, out);
    str_list allowed = allocation(arena, gpus, out->inherited);
    str_list asked = str_split(arena, request, ", ");
    if (out->is_everything)
        out->entries = allowed;
    else if (!pick(arena, &asked, &allowed, out, err))
        return false;
    if (out->entries.count > 0)
        return true;
    if (out->inherited)
        return FAIL(err, "%s='%s' leaves no GPU", out->variables.items[0], out->inherited);
    return FAIL(err, "no GPU was found through KFD, rocminfo or nvidia-smi; name them, as in "
                     "--devices 0,1");
}

/* A command or a test that sets the variable itself has made its own allocation. */
static str_list entries_for(struct arena *arena, const struct devices *devices, const str_list *env)
{
    VEC_EACH (variable, &devices->variables) {
        const char *value = env_get(env, *variable);
        if (value && !str_equal(value, devices->inherited))
            return str_split(arena, value, ", ");
    }
    return devices->entries;
}

static void set_variables(struct arena *arena, const struct devices *devices, const char *value,
                          str_list *env)
{
    *env = env_copy(arena, env);
    VEC_EACH (variable, &devices->variables)
        env_set(arena, env, *variable, value);
}

const char *devices_assign(struct arena *arena, const struct devices *devices, size_t worker,
                           str_list *env)
{
    str_list entries = entries_for(arena, devices, env);
    if (entries.count == 0)
        return NULL;
    const char *device = entries.items[worker % entries.count];
    set_variables(arena, devices, device, env);
    return device;
}

void devices_assign_all(struct arena *arena, const struct devices *devices, str_list *env)
{
    str_list entries = entries_for(arena, devices, env);
    if (entries.count > 0 && !devices->is_everything)
        set_variables(arena, devices, str_join(arena, &entries, ","), env);
}
