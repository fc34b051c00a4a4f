#include "shard/scripts.h"

#include "os/env.h"
#include "shard/detect.h"

/* A fixture tests nothing, and an rtest is given --shard instead. */
static bool is_script(const struct program *program)
{
    return !program->framework && !program->takes_options && !program_is_disabled(program) &&
           !program->test->generated_spec && program->serves.count == 0;
}

static bool names_own_part(const struct program *program)
{
    VEC_EACH (framework, &frameworks)
        if ((*framework)->shard_variables &&
            env_get(&program->launch.env, (*framework)->shard_variables[0]))
            return true;
    return false;
}

/* A test that is tied to others stays with them. WILL_FAIL and its like judge a whole test. */
static bool can_divide(const struct program *program)
{
    return program->after.count + program->test->fixtures_required.count == 0 &&
           !ctest_test_replaces_status(program->test) && !names_own_part(program);
}

static void give_shard(struct arena *arena, struct program *program, struct shard shard)
{
    str_list env = env_copy(arena, &program->launch.env);
    VEC_EACH (framework, &frameworks) {
        const char *const *names = (*framework)->shard_variables;
        if (!names)
            continue;
        env_set(arena, &env, names[0], str_format(arena, "%zu", shard.index));
        env_set(arena, &env, names[1], str_format(arena, "%zu", shard.count));
    }
    shard_hand_down(arena, &env, shard);
    program->launch.env = env;
    program->takes_shard = true;
}

static const char *name_some(struct arena *arena, const str_list *names)
{
    return names->count > 1
               ? str_format(arena, "%s and %zu more", names->items[0], names->count - 1)
               : names->items[0];
}

void scripts_divide(struct arena *arena, const program_list *programs, struct shard shard,
                    const struct event_sink *sink)
{
    if (shard.count < 2)
        return;
    size_t count = 0;
    VEC_EACH (program, programs)
        count += is_script(program) && can_divide(program);
    str_list divided = {0};
    str_list whole = {0};
    VEC_EACH (program, programs) {
        if (!is_script(program))
            continue;
        bool is_divided = count <= shard.count && can_divide(program);
        if (is_divided)
            give_shard(arena, program, shard);
        VEC_PUSH(arena, is_divided ? &divided : &whole, program->name);
    }
    if (divided.count > 0)
        event_note(
            sink,
            "every shard starts %s, where only GoogleTest or an inner rtest can divide the cases",
            name_some(arena, &divided));
    if (whole.count > 0)
        event_note(sink,
                   "cannot divide %s among the shards, so one shard runs all of such a test; "
                   "have ctest start the test program itself",
                   name_some(arena, &whole));
}
