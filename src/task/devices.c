#include "task/devices.h"

#include "base/number.h"
#include "os/env.h"

#define HIP_VARIABLE "HIP_VISIBLE_DEVICES"
#define CUDA_VARIABLE "CUDA_VISIBLE_DEVICES"
#define ROCR_VARIABLE "ROCR_VISIBLE_DEVICES"

/* The variables stack, so only the topmost one that is set may be changed. */
static void choose_variables(struct arena *arena, const str_list *env, struct devices *devices)
{
    enum gpu_vendor vendor = devices->vendor;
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

static str_list split_list(struct arena *arena, const char *value)
{
    str_list entries = str_split(arena, value, ", ");
    for (size_t i = 0; i < entries.count; i++)
        if (entries.items[i][0] == '-' || str_equal(entries.items[i], "NoDevFiles"))
            entries.count = i; /* an invalid entry ends the list */
    return entries;
}

static str_list name_all(struct arena *arena, const struct gpu_inventory *gpus)
{
    str_list entries = {0};
    for (size_t i = 0; i < gpus->visible.count; i++) {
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
        size_t position = 0;
        number_parse_count(device, &position);
        if (devices->inherited && all_positions && position < allowed->count)
            device = allowed->items[position];
        /* Where no GPU was found, the user knows better. */
        bool is_allowed = devices->inherited ? str_list_has(allowed, device)
                                             : allowed->count == 0 || position < allowed->count;
        if (!is_allowed)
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
    *out = (struct devices){.vendor = gpus->vendor, .is_everything = str_equal(request, "auto")};
    choose_variables(arena, env, out);
    str_list allowed = out->inherited ? split_list(arena, out->inherited) : name_all(arena, gpus);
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

bool devices_are_overridden(const struct devices *devices, const str_list *env)
{
    if (devices->entries.count == 0)
        return false;
    struct arena scratch = {0};
    struct devices own = {.vendor = devices->vendor};
    choose_variables(&scratch, env, &own);
    bool differs =
        own.inherited && (!str_equal(own.inherited, devices->inherited) ||
                          !str_equal(own.variables.items[0], devices->variables.items[0]));
    arena_free(&scratch);
    return differs;
}

/* A command or a test that sets a variable itself has made its own allocation. */
static struct devices devices_for(struct arena *arena, const struct devices *devices,
                                  const str_list *env)
{
    if (!devices_are_overridden(devices, env))
        return *devices;
    struct devices own = {.vendor = devices->vendor, .is_everything = true};
    choose_variables(arena, env, &own);
    own.entries = split_list(arena, own.inherited);
    return own;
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
    const struct devices own = devices_for(arena, devices, env);
    if (own.entries.count == 0)
        return NULL;
    const char *device = own.entries.items[worker % own.entries.count];
    set_variables(arena, &own, device, env);
    return device;
}

void devices_assign_all(struct arena *arena, const struct devices *devices, str_list *env)
{
    const struct devices own = devices_for(arena, devices, env);
    if (own.entries.count > 0 && !own.is_everything)
        set_variables(arena, &own, str_join(arena, &own.entries, ","), env);
}

void devices_assign_below_hip(struct arena *arena, const struct devices *devices, str_list *env)
{
    str_list chosen = split_list(arena, env_get(env, HIP_VARIABLE));
    const str_list below = split_list(arena, env_get(env, ROCR_VARIABLE));
    if (devices->entries.count == 0 || devices->vendor == GPU_NVIDIA || chosen.count == 0)
        return;
    VEC_EACH (entry, &chosen) {
        size_t position;
        if (number_parse_count(*entry, &position) && position < below.count)
            *entry = below.items[position];
    }
    env_set(arena, env, ROCR_VARIABLE, str_join(arena, &chosen, ","));
    env_set(arena, env, HIP_VARIABLE, NULL);
}
