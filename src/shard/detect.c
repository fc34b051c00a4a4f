#include "shard/detect.h"

#include "base/number.h"
#include "os/env.h"

#define HIDING_VARIABLE "RTEST_SHARDED"
#define PART_VARIABLE "RTEST_SHARD"

static const struct system {
    const char *index;
    const char *count;
    size_t first;
} systems[] = {
    {"CI_NODE_INDEX", "CI_NODE_TOTAL", 1},
    {"CIRCLE_NODE_INDEX", "CIRCLE_NODE_TOTAL", 0},
    {"BUILDKITE_PARALLEL_JOB", "BUILDKITE_PARALLEL_JOB_COUNT", 0},
    {"SLURM_ARRAY_TASK_ID", "SLURM_ARRAY_TASK_COUNT", 0},
    {"SHARD_INDEX", "TOTAL_SHARDS", 1},
};

static bool make_shard(size_t number, size_t first, size_t count, struct shard *out)
{
    *out = (struct shard){number - first, count};
    return count <= MOST_SHARDS && number >= first && number - first < count;
}

static bool read_variable(const str_list *env, const char *name, size_t *out)
{
    return number_parse_count(str_or(env_get(env, name), ""), out);
}

/* An array's ids may have a stride or gaps. Without gaps, they still number its tasks. */
static bool number_slurm_task(const str_list *env, size_t count, size_t *number, struct error *err)
{
    size_t lowest = 0;
    size_t highest = 0;
    size_t step = 1;
    read_variable(env, "SLURM_ARRAY_TASK_STEP", &step);
    if (!read_variable(env, "SLURM_ARRAY_TASK_MIN", &lowest) ||
        !read_variable(env, "SLURM_ARRAY_TASK_MAX", &highest) || step == 0 || *number < lowest ||
        (*number - lowest) % step != 0 || lowest + (count - 1) * step != highest)
        return FAIL(
            err,
            "the ids of this Slurm array have gaps, so they are no shard numbers; use --shard K/N");
    *number = (*number - lowest) / step;
    return true;
}

static bool read_system(const struct system *system, const str_list *env, struct shard *out,
                        struct error *err)
{
    size_t number = 0;
    size_t count = 0;
    bool is_readable =
        read_variable(env, system->index, &number) && read_variable(env, system->count, &count);
    if (is_readable && str_starts(system->index, "SLURM") &&
        !number_slurm_task(env, count, &number, err))
        return false;
    return (is_readable && make_shard(number, system->first, count, out)) ||
           FAIL(err, "%s='%s' and %s='%s' name no shard", system->index,
                str_or(env_get(env, system->index), ""), system->count,
                str_or(env_get(env, system->count), ""));
}

static bool detect(const str_list *env, struct shard *out, struct error *err)
{
    const struct system *found = NULL;
    *out = (struct shard){0, 1};
    if (env_get(env, HIDING_VARIABLE))
        return true;
    for (const struct system *system = systems; system < systems + COUNT_OF(systems); system++) {
        const char *count = env_get(env, system->count);
        struct shard own;
        /* GitLab sets a total of 1, and no index, in a job that is not parallel. */
        if (str_is_empty(env_get(env, system->index)) &&
            (str_is_empty(count) || str_equal(count, "1")))
            continue;
        if (!read_system(system, env, &own, err))
            return false;
        if (own.count == 1)
            continue;
        if (found && (own.index != out->index || own.count != out->count))
            return FAIL(err, "%s and %s name different shards; say which with --shard K/N",
                        found->index, system->index);
        found = system;
        *out = own;
    }
    return true;
}

bool shard_parse(const char *text, const str_list *env, struct shard *out, struct error *err)
{
    if (str_equal(text, "auto"))
        return detect(env, out, err);
    struct arena scratch = {0};
    size_t length = strcspn(text, "/");
    size_t number = 0;
    size_t count = 0;
    bool ok = text[length] && number_parse_count(str_slice(&scratch, text, length), &number) &&
              number_parse_count(text + length + 1, &count) && make_shard(number, 1, count, out);
    arena_free(&scratch);
    return ok || FAIL(err, "'%s' is neither auto nor K/N, with K from 1 to N and N at most %d",
                      text, MOST_SHARDS);
}

void shard_hide(struct arena *arena, str_list *env)
{
    env_set(arena, env, HIDING_VARIABLE, "1");
}

void shard_hand_down(struct arena *arena, str_list *env, struct shard shard)
{
    env_set(arena, env, PART_VARIABLE, str_format(arena, "%zu/%zu", shard.index + 1, shard.count));
}

const char *shard_take_handed_down(struct arena *arena)
{
    const char *part = str_copy(arena, env_own(PART_VARIABLE));
    env_forget(PART_VARIABLE);
    return part;
}
