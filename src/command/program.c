#include "command/program.h"

#include "base/map.h"
#include "base/path.h"
#include "os/env.h"

struct builder {
    struct arena *arena;
    str_list env;
    const struct program_settings *settings;
    program_list programs;
    struct map frameworks; /* path -> a pointer to its framework */
    struct map filters;
    struct map joinable; /* command and properties -> 1 + the program's position */
    struct map by_test;  /* test name -> index_list */
};

static void read_request(struct arena *arena, struct map *filters, struct program *program)
{
    program->request = program->framework->read_request(arena, &program->launch);
    const char *text = program->request.filter;
    if (text && !map_get(filters, text))
        map_put(arena, filters, text, filter_compile(arena, text));
    program->filter = text ? map_get(filters, text) : NULL;
}

static enum split choose_split(const struct program_settings *settings, const char *test,
                               const char *path)
{
    const struct rule *entry = rules_find_split(settings->rules, test, path);
    return settings->split ? *settings->split : entry ? *entry->split : settings->run->split;
}

program_list programs_from_command(struct arena *arena, const struct command *command,
                                   const struct program_settings *settings)
{
    struct program program = {.kind = PROGRAM_COMMAND,
                              .name = command->name,
                              .no_framework = command->no_framework,
                              .launch = command->launch,
                              .split = choose_split(settings, NULL, command->name)};
    if (command->kind == COMMAND_PROGRAM) {
        program.framework = command->framework;
        read_request(arena, &(struct map){0}, &program);
    }
    program_list programs = {0};
    VEC_PUSH(arena, &programs, program);
    return programs;
}

static const struct framework *cached_framework(struct builder *builder, const char *path)
{
    const struct framework **known = map_get(&builder->frameworks, path);
    if (!known) {
        known = ARENA_NEW(builder->arena, const struct framework *);
        *known = framework_of(path);
        map_put(builder->arena, &builder->frameworks, path, (void *)known);
    }
    return *known;
}

static index_list *list_under(struct arena *arena, struct map *map, const char *key)
{
    index_list *list = map_get(map, key);
    if (!list) {
        list = ARENA_NEW(arena, index_list);
        map_put(arena, map, key, list);
    }
    return list;
}

static void add_position(struct arena *arena, index_list *list, size_t position)
{
    if (list->count == 0 || *VEC_LAST(list) != position)
        VEC_PUSH(arena, list, position);
}

static const char *executable_of(const struct ctest_test *test)
{
    return test->command.count ? test->command.items[0] : NULL;
}

static struct program *add_program(struct builder *builder, const struct ctest_test *test,
                                   const struct framework *framework)
{
    struct arena *arena = builder->arena;
    struct program program = {
        .kind = PROGRAM_TEST,
        .position = (uint32_t)builder->programs.count,
        .name = test->name,
        .framework = framework,
        .split = choose_split(builder->settings, test->name, executable_of(test)),
        .test = test,
        .timeout = test->timeout >= 0 ? test->timeout : builder->settings->default_timeout,
    };
    struct error err;
    if (!ctest_test_launch(arena, test, &builder->env, &program.launch, &err))
        program.fault = str_copy(arena, err.message);
    if (framework)
        read_request(arena, &builder->filters, &program);
    if (program.request.runs_no_tests)
        program.framework = NULL;
    VEC_PUSH(arena, &builder->programs, program);
    return VEC_LAST(&builder->programs);
}

/* Discovery gives each test a skip regex, which would also hide a failed suite set-up. rtest knows
 * a skip from the case itself. */
static struct program *add_discovered(struct builder *builder, const struct ctest_test *test,
                                      const struct framework *framework, const str_list *argv)
{
    struct arena *arena = builder->arena;
    struct ctest_test shared = *test;
    shared.command = *argv;
    if (shared.skip_patterns.count == 1 &&
        str_equal(shared.skip_patterns.items[0], framework->discovery->skip_pattern))
        shared.skip_patterns.count = 0;
    size_t *known = &(size_t){0};
    if (builder->settings->joins && !ctest_test_has_rules(&shared))
        known = map_counter(
            arena, &builder->joinable,
            str_format(arena, "%s\n%s\n%d", str_join(arena, argv, "\n"), test->properties,
                       choose_split(builder->settings, test->name, argv->items[0])));
    if (*known == 0) {
        struct program *program =
            add_program(builder, arena_copy(arena, &shared, sizeof shared), framework);
        program->kind = PROGRAM_DISCOVERED;
        program->name = path_base(argv->items[0]);
        program->request.shard_total = 0; /* it would put every one-case process in shard 0 */
        *known = builder->programs.count;
    }
    return &builder->programs.items[*known - 1];
}

static void add_test(struct builder *builder, const struct ctest_test *test)
{
    struct arena *arena = builder->arena;
    const char *path = executable_of(test);
    const struct rule *no_framework =
        rules_find_no_framework(builder->settings->rules, test->name, path);
    const struct framework *framework =
        path && !no_framework && !builder->settings->run->has_no_framework
            ? cached_framework(builder, path)
            : NULL;
    str_list argv;
    const char *only_case = framework && framework->discovery
                                ? framework->discovery->read_case(arena, &test->command, &argv)
                                : NULL;
    struct program *program = only_case ? add_discovered(builder, test, framework, &argv)
                                        : add_program(builder, test, framework);
    program->no_framework = no_framework;
    if (only_case)
        VEC_PUSH(arena, &program->discovered, (struct discovered){only_case, test->name});
    add_position(arena, list_under(arena, &builder->by_test, test->name), program->position);
}

static void add_all(struct arena *arena, index_list *to, const struct map *map,
                    const str_list *keys, size_t except)
{
    VEC_EACH (key, keys) {
        const index_list *positions = map_get(map, *key);
        for (size_t i = 0; positions && i < positions->count; i++)
            if (positions->items[i] != except)
                add_position(arena, to, positions->items[i]);
    }
}

static void link_programs(struct builder *builder)
{
    struct arena *arena = builder->arena;
    struct map set_ups = {0};
    struct map users = {0};
    VEC_EACH (program, &builder->programs) {
        VEC_EACH (fixture, &program->test->fixtures_setup)
            add_position(arena, list_under(arena, &set_ups, *fixture), program->position);
        VEC_EACH (fixture, &program->test->fixtures_required)
            add_position(arena, list_under(arena, &users, *fixture), program->position);
    }
    VEC_EACH (program, &builder->programs) {
        const struct ctest_test *test = program->test;
        size_t self = program->position;
        add_all(arena, &program->set_ups, &set_ups, &test->fixtures_required, self);
        add_all(arena, &program->serves, &users, &test->fixtures_setup, self);
        add_all(arena, &program->serves, &users, &test->fixtures_cleanup, self);
        /* ctest lists the edges of fixtures as DEPENDS too. */
        add_all(arena, &program->after, &builder->by_test, &test->depends, self);
    }
}

program_list programs_from_ctest(struct arena *arena, const struct command *command,
                                 const ctest_test_list *tests,
                                 const struct program_settings *settings)
{
    struct builder builder = {
        .arena = arena, .env = env_copy(arena, &command->launch.env), .settings = settings};
    env_set(arena, &builder.env, "CTEST_INTERACTIVE_DEBUG_MODE", "1");
    env_set(arena, &builder.env, "CTEST_RESOURCE_GROUP_COUNT", NULL);
    if (command->ctest.config)
        env_set(arena, &builder.env, "CMAKE_CONFIG_TYPE", command->ctest.config);
    VEC_EACH (test, tests)
        add_test(&builder, test);
    link_programs(&builder);
    return builder.programs;
}

bool program_is_judged_whole(const struct program *program)
{
    return !program->framework || (program->test && ctest_test_has_rules(program->test));
}

bool program_is_disabled(const struct program *program)
{
    return program->test && program->test->disabled;
}

bool program_is_missing(const struct program *program)
{
    return program->test && !program->launch.path;
}
