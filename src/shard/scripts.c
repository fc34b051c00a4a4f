#include "shard/scripts.h"

#include "os/env.h"
#include "shard/detect.h"

/* A fixture tests nothing, and an rtest is given --shard instead. */
bool scripts_include(const struct program *program)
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

void scripts_divide(struct arena *arena, const program_list *programs, struct shard shard)
{
    size_t count = 0;
    VEC_EACH (program, programs)
        count += scripts_include(program) && can_divide(program);
    VEC_EACH (program, programs)
        if (count <= shard.count && scripts_include(program) && can_divide(program))
            give_shard(arena, program, shard);
}
