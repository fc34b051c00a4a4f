#include "task/devices.h"

#include "base/number.h"
#include "os/env.h"
#include "os/gpu_amd.h"
#include "os/gpu_hip.h"

/* The variables stack, so only the topmost one that is set may be changed. */
static void choose_variables(struct arena *arena, const str_list *env, struct devices *devices)
{
    enum gpu_vendor vendor = devices->vendor;
    static const char *const stack[] = {HIP_VARIABLE, CUDA_VARIABLE, GPU_AMD_VARIABLE};
    for (size_t i = 0; i < COUNT_OF(stack) && !devices->inherited; i++) {
        if (vendor == GPU_NVIDIA && !str_equal(stack[i], CUDA_VARIABLE))
            continue;
        devices->inherited = env_get(env, stack[i]);
        if (devices->inherited)
            VEC_PUSH(arena, &devices->variables, stack[i]);
    }
    if (devices->inherited)
        return;
    /* ROCR's variable would stack with CUDA's, so an unknown vendor gets HIP's, which HIP reads in
     * place of CUDA's. */
    if (vendor != GPU_NVIDIA)
        VEC_PUSH(arena, &devices->variables, vendor == GPU_AMD ? GPU_AMD_VARIABLE : HIP_VARIABLE);
    if (vendor != GPU_AMD)
        VEC_PUSH(arena, &devices->variables, CUDA_VARIABLE);
}

static bool sets(const struct devices *devices, const char *variable)
{
    return str_equal(devices->variables.items[0], variable);
}

static str_list inherited_entries(struct arena *arena, const struct devices *devices)
{
    bool is_read_by_hip =
        sets(devices, HIP_VARIABLE) || (devices->vendor == GPU_AMD && sets(devices, CUDA_VARIABLE));
    return (is_read_by_hip ? gpu_hip_syntax : gpu_plain_syntax).entries(arena, devices->inherited);
}

/* How the variable must spell each GPU that the job may use, in the order of the visible ones. */
static str_list name_allowed(struct arena *arena, const struct devices *devices,
                             const gpu_list *visible)
{
    str_list entries = inherited_entries(arena, devices);
    /* An entry that names no GPU ends the list. Where none was found, the user knows better. */
    if (visible->count > 0)
        entries.count = MIN(entries.count, visible->count);
    for (size_t i = 0; !devices->inherited && i < visible->count; i++) {
        /* A UUID holds whatever order CUDA takes. */
        const char *uuid = devices->vendor == GPU_NVIDIA ? visible->items[i].uuid : NULL;
        VEC_PUSH(arena, &entries, uuid ? uuid : str_format(arena, "%zu", i));
    }
    /* ROCR's numbers leave a gap for each GPU that it ignores, and PAL has its own order. */
    for (size_t i = 0; i < MIN(entries.count, visible->count); i++) {
        const struct gpu *gpu = &visible->items[i];
        entries.items[i] = str_or(sets(devices, ROCR_VARIABLE) ? gpu->rocr_entry : gpu->hip_entry,
                                  entries.items[i]);
    }
    return entries;
}

static void add_device(struct arena *arena, struct devices *devices, const char *entry,
                       const gpu_list *visible, size_t position)
{
    if (str_list_has(&devices->entries, entry))
        return;
    size_t number = position;
    if (visible->count == 0 && !devices->inherited)
        number_parse_count(entry, &number);
    VEC_PUSH(arena, &devices->numbers, number);
    VEC_PUSH(arena, &devices->entries, entry);
    VEC_PUSH(arena, &devices->gpus,
             position < visible->count ? visible->items[position] : (struct gpu){0});
}

/* A processor's own GPU is no match for a card beside it, unless the inherited list names it. */
static void pick_all(struct arena *arena, const str_list *allowed, const gpu_list *visible,
                     struct devices *devices)
{
    bool wants_cards = !devices->inherited && gpu_first_card(visible);
    for (size_t i = 0; i < allowed->count; i++)
        if (!wants_cards || !visible->items[i].is_built_in)
            add_device(arena, devices, allowed->items[i], visible, i);
    devices->is_everything = devices->entries.count == allowed->count;
}

/* The entry's position among the allowed, or their count. */
static size_t find_allowed(enum gpu_vendor vendor, const str_list *allowed, const gpu_list *visible,
                           const char *entry, bool is_position)
{
    size_t position;
    if (number_parse_count(entry, &position))
        return is_position ? MIN(position, allowed->count)
                           : str_find(allowed->items, allowed->count, entry);
    const struct gpu *gpu =
        (vendor == GPU_AMD ? gpu_hip_syntax : gpu_plain_syntax).find(visible, entry);
    return gpu ? (size_t)(gpu - visible->items) : str_find(allowed->items, allowed->count, entry);
}

static bool pick(struct arena *arena, const str_list *asked, const str_list *allowed,
                 const gpu_list *visible, struct devices *devices, struct error *err)
{
    bool all_positions = true;
    VEC_EACH (entry, asked) {
        size_t position = allowed->count;
        if (!number_parse_count(*entry, &position) && !str_starts(*entry, "GPU-") &&
            !str_starts(*entry, "MIG-"))
            return FAIL(err, "'%s' is neither a device's number nor a GPU-... UUID", *entry);
        all_positions = all_positions && position < allowed->count;
    }
    /* CUDA has no numbers for MIG instances, and ROCR's numbers are not HIP's. */
    bool is_respelled = devices->inherited || devices->vendor == GPU_AMD ||
                        (visible->count > 0 && gpu_is_mig(visible->items));
    VEC_EACH (entry, asked) {
        size_t position = find_allowed(devices->vendor, allowed, visible, *entry,
                                       all_positions || !devices->inherited);
        bool is_found = position < allowed->count;
        /* Of what rtest has not found, the user knows better. */
        if (!is_found && (devices->inherited || (allowed->count > 0 && str_is_digit(**entry))))
            return FAIL(err, "device %s is not among the %zu that this job may use%s%s", *entry,
                        allowed->count, devices->inherited ? ": " : "",
                        str_or(devices->inherited, ""));
        add_device(arena, devices, is_found && is_respelled ? allowed->items[position] : *entry,
                   visible, position);
    }
    return true;
}

bool devices_resolve(struct arena *arena, const char *request, const struct gpu_inventory *gpus,
                     const str_list *env, struct devices *out, struct error *err)
{
    *out = (struct devices){.vendor = gpus->vendor};
    choose_variables(arena, env, out);
    const str_list allowed = name_allowed(arena, out, &gpus->visible);
    const str_list asked = str_split(arena, request, ", ");
    if (str_equal(request, "auto"))
        pick_all(arena, &allowed, &gpus->visible, out);
    else if (!pick(arena, &asked, &allowed, &gpus->visible, out, err))
        return false;
    if (out->entries.count > 0)
        return true;
    if (out->inherited)
        return FAIL(err, "%s='%s' leaves no GPU", out->variables.items[0], out->inherited);
    if (gpus->hang)
        return FAIL(err, "%s; to run all the same, name the GPUs, as in --devices 0,1", gpus->hang);
    return FAIL(err, "no GPU was found through %s or nvidia-smi; name them, as in --devices 0,1",
                GPU_AMD_SOURCES);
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
    own.entries = inherited_entries(arena, &own);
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

/* What ROCR calls the GPU that has this entry in a variable that HIP reads. */
static const char *entry_below(const struct devices *devices, const char *variable,
                               const char *entry, const str_list *below)
{
    size_t at = str_find(devices->entries.items, devices->entries.count, entry);
    if (sets(devices, variable) && at < devices->entries.count &&
        devices->gpus.items[at].rocr_entry)
        return devices->gpus.items[at].rocr_entry;
    return number_parse_count(entry, &at) && at < below->count ? below->items[at] : entry;
}

void devices_assign_below_hip(struct arena *arena, const struct devices *devices, str_list *env)
{
    if (devices->entries.count == 0 || devices->vendor == GPU_NVIDIA)
        return;
    const char *variable = env_get(env, HIP_VARIABLE) ? HIP_VARIABLE : CUDA_VARIABLE;
    str_list chosen = gpu_hip_syntax.entries(arena, env_get(env, variable));
    /* OpenCL's own list would count within ROCR's. Without ROCR, the new list takes its place. */
    env_set(arena, env, OPENCL_VARIABLE, NULL);
    const str_list below = gpu_plain_syntax.entries(arena, env_get(env, GPU_AMD_OPENCL_VARIABLE));
    if (chosen.count == 0)
        return;
    VEC_EACH (entry, &chosen)
        *entry = entry_below(devices, variable, *entry, &below);
    env_set(arena, env, GPU_AMD_OPENCL_VARIABLE, str_join(arena, &chosen, ","));
    /* Its numbers would count within the new list. With an unknown vendor, CUDA's may be needed. */
    env_set(arena, env, devices->vendor == GPU_AMD ? variable : HIP_VARIABLE, NULL);
}
