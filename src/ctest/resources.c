#include "ctest/resources.h"

#include "os/env.h"
#include <stdint.h>

#define VARIABLE_PREFIX "CTEST_RESOURCE_GROUP_"

resource_needs resource_needs_read(struct arena *arena, const cJSON *groups)
{
    resource_needs needs = {0};
    size_t number = 0;
    const cJSON *group;
    const cJSON *item;
    cJSON_ArrayForEach (group, groups) {
        const cJSON *requirements = json_get(group, "requirements");
        cJSON_ArrayForEach (item, requirements)
            VEC_PUSH(arena, &needs,
                     (struct resource_need){number, str_or(json_string(item, ".type"), ""),
                                            json_count(item, "slots")});
        number++;
    }
    return needs;
}

bool resource_spec_read(struct arena *arena, const char *path, struct resource_spec *out,
                        struct error *err)
{
    const cJSON *root = json_read_file(arena, path, err);
    const cJSON *version = json_get(root, "version");
    const cJSON *local = json_get(root, "local");
    if (!root)
        return false;
    if (json_number(version, "major") != 1 || json_number(version, "minor") != 0)
        return FAIL(err, "%s:1: a resource spec must have the version 1.0", path);
    if (!cJSON_IsArray(local) || cJSON_GetArraySize(local) > 1)
        return FAIL(err, "%s:1: \"local\" must be an array of one object", path);
    struct resource_spec spec = {.path = path};
    const cJSON *types = local->child;
    const cJSON *type;
    const cJSON *item;
    cJSON_ArrayForEach (type, types) {
        const cJSON *items = cJSON_IsArray(type) && type->string ? type : NULL;
        cJSON_ArrayForEach (item, items) {
            const cJSON *slots = json_get(item, "slots");
            const char *id = json_string(item, "id");
            if (!id || (slots && (!cJSON_IsNumber(slots) || slots->valuedouble < 0)))
                return FAIL(
                    err, "%s:1: each of \"%s\" needs an \"id\", and may have a number of \"slots\"",
                    path, type->string);
            VEC_PUSH(arena, &spec.resources,
                     (struct resource){type->string, id, slots ? json_as_count(slots) : 1,
                                       .states_slots = slots != NULL, .layers = 1});
        }
    }
    *out = spec;
    return true;
}

/* Packs needs into resources, the largest need first. */
struct packing {
    const struct resource_spec *spec;
    const resource_needs *needs;
    size_t *free;   /* slots, by resource */
    size_t *chosen; /* the resource of each need; SIZE_MAX until it has one */
};

static size_t largest_open_need(const struct packing *self)
{
    size_t largest = SIZE_MAX;
    for (size_t i = 0; i < self->needs->count; i++)
        if (self->chosen[i] == SIZE_MAX &&
            (largest == SIZE_MAX ||
             self->needs->items[i].slots > self->needs->items[largest].slots))
            largest = i;
    return largest;
}

/* The resource with the most free slots below `limit`, which spreads the load as ctest does. */
static size_t emptiest_below(const struct packing *self, const struct resource_need *need,
                             size_t limit)
{
    size_t best = SIZE_MAX;
    for (size_t i = 0; i < self->spec->resources.count; i++)
        if (str_equal(self->spec->resources.items[i].type, need->type) &&
            self->free[i] >= need->slots && self->free[i] < limit &&
            (best == SIZE_MAX || self->free[i] > self->free[best]))
            best = i;
    return best;
}

/* Resources with equally many free slots are alike, so only one of them is tried. */
/* NOLINTNEXTLINE(misc-no-recursion): one level for each need */
static bool pack(struct packing *self)
{
    size_t next = largest_open_need(self);
    if (next == SIZE_MAX)
        return true;
    const struct resource_need *need = &self->needs->items[next];
    for (size_t at = emptiest_below(self, need, SIZE_MAX); at != SIZE_MAX;
         at = emptiest_below(self, need, self->free[at])) {
        self->chosen[next] = at;
        self->free[at] -= need->slots;
        if (pack(self))
            return true;
        self->free[at] += need->slots;
    }
    self->chosen[next] = SIZE_MAX;
    return false;
}

/* The slots that one more test can get, if each may have `depth` holders. A test never gets a slot
 * twice, so one that asks for two GPUs of one slot each gets two different ones. */
static size_t free_slots(const struct resource *resource, size_t depth)
{
    size_t room = resource->slots * MIN(depth, resource->layers);
    return MIN(room - MIN(resource->taken, room), resource->slots);
}

/* The resource of each need, or NULL. Slots are shared as little as possible. */
static size_t *allocate(struct arena *arena, const struct resource_spec *spec,
                        const resource_needs *needs, bool is_idle)
{
    struct packing packing = {spec, needs, ARENA_ARRAY(arena, size_t, spec->resources.count + 1),
                              ARENA_ARRAY(arena, size_t, needs->count + 1)};
    size_t deepest = 1;
    VEC_EACH (resource, &spec->resources)
        deepest = MAX(deepest, resource->layers);
    for (size_t i = 0; i < needs->count; i++)
        packing.chosen[i] = SIZE_MAX;
    for (size_t depth = 1; depth <= deepest; depth++) {
        for (size_t i = 0; i < spec->resources.count; i++) {
            const struct resource *resource = &spec->resources.items[i];
            packing.free[i] = resource->is_withheld ? 0
                              : is_idle             ? resource->slots
                                                    : free_slots(resource, depth);
        }
        if (pack(&packing))
            return packing.chosen;
    }
    return NULL;
}

static bool fits(const struct resource_spec *spec, const resource_needs *needs, bool is_idle)
{
    struct arena scratch = {0};
    bool ok = !spec->path || needs->count == 0 || allocate(&scratch, spec, needs, is_idle);
    arena_free(&scratch);
    return ok;
}

bool resources_are_free(const struct resource_spec *spec, const resource_needs *needs)
{
    return fits(spec, needs, false);
}

bool resources_suffice(const struct resource_spec *spec, const resource_needs *needs)
{
    return fits(spec, needs, true);
}

static void describe_group(struct arena *arena, const struct resource_spec *spec,
                           const resource_needs *needs, const size_t *chosen, size_t group,
                           str_list *env)
{
    str_list types = {0};
    VEC_EACH (need, needs)
        if (need->group == group)
            str_list_add_once(arena, &types, need->type);
    str_list_sort(&types);
    env_set(arena, env, str_format(arena, VARIABLE_PREFIX "%zu", group),
            str_join(arena, &types, ","));
    VEC_EACH (type, &types) {
        str_list shares = {0};
        for (size_t i = 0; i < needs->count; i++)
            if (needs->items[i].group == group && str_equal(needs->items[i].type, *type))
                VEC_PUSH(arena, &shares,
                         str_format(arena, "id:%s,slots:%zu", spec->resources.items[chosen[i]].id,
                                    needs->items[i].slots));
        env_set(arena, env,
                str_upper(arena, str_format(arena, VARIABLE_PREFIX "%zu_%s", group, *type)),
                str_join(arena, &shares, ";"));
    }
}

index_list resources_take(struct arena *arena, struct resource_spec *spec,
                          const resource_needs *needs, str_list *env)
{
    size_t *chosen = spec->path ? allocate(arena, spec, needs, false) : NULL;
    if (!chosen)
        return (index_list){0};
    size_t groups = needs->count > 0 ? VEC_LAST(needs)->group + 1 : 0;
    env_set(arena, env, VARIABLE_PREFIX "COUNT", str_format(arena, "%zu", groups));
    for (size_t group = 0; group < groups; group++)
        describe_group(arena, spec, needs, chosen, group, env);
    for (size_t i = 0; i < needs->count; i++)
        spec->resources.items[chosen[i]].taken += needs->items[i].slots;
    return (index_list){chosen, needs->count, needs->count};
}

void resources_release(struct resource_spec *spec, const resource_needs *needs,
                       const index_list *taken)
{
    for (size_t i = 0; i < taken->count; i++)
        spec->resources.items[taken->items[i]].taken -= needs->items[i].slots;
}
