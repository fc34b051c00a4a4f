#include "command/program.h"

#include "base/map.h"
#include "command/rtest_call.h"
#include "ctest/tree.h"
#include "format/glob.h"
#include "framework/ranks.h"
#include "os/env.h"
#include "os/path.h"

struct builder {
    struct arena *arena;
    str_list env;
    const struct program_settings *settings;
    program_list programs;
    const struct launchers *ctest_launchers;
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
    const struct rule *entry = rules_find_split(settings->recogniser->rules, test, path);
    return settings->split ? *settings->split
           : entry         ? *entry->split
                           : settings->recogniser->run->split;
}

program_list programs_from_command(struct arena *arena, const struct command *command,
                                   const struct program_settings *settings)
{
    struct program program = {
        .kind = PROGRAM_COMMAND,
        .name = command->name,
        .no_framework = command->no_framework,
        .launch = command->launch,
        .launchers = command->launchers,
        .is_other_script = command->is_other_script,
        .split = choose_split(settings, NULL, command->name),
        .forbids_reuse = rules_forbid_reuse(settings->recogniser->rules, NULL, command->name)};
    if (command->kind == COMMAND_PROGRAM) {
        program.framework = command->framework;
        program.is_declared = command->is_declared;
        read_request(arena, &(struct map){0}, &program);
    }
    program_list programs = {0};
    VEC_PUSH(arena, &programs, program);
    return programs;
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

static const char *executable_of(const struct program *program)
{
    return program->launch.argv.count > 0 ? program->launch.argv.items[0] : NULL;
}

/* What only wraps ctest, such as `nice`, holds for each of its tests. Their environment and
 * directory already have what the others set. */
static void inherit_launchers(const struct builder *builder, struct recognition *found)
{
    struct launchers all = found->launchers;
    if (all.stack.count == 0)
        all = (struct launchers){.outer = found->launch, .inner_env = found->launch.env};
    all.stack.count = all.stack.capacity = 0;
    all.stack.items = NULL;
    VEC_EACH (launcher, &builder->ctest_launchers->stack)
        if (launcher_only_wraps(launcher))
            VEC_PUSH(builder->arena, &all.stack, *launcher);
    VEC_EACH (launcher, &found->launchers.stack)
        VEC_PUSH(builder->arena, &all.stack, *launcher);
    found->launchers = all;
}

static struct program read_test(struct builder *builder, const struct ctest_test *test)
{
    struct arena *arena = builder->arena;
    struct recogniser *recogniser = builder->settings->recogniser;
    struct launch launch;
    struct error err;
    bool can_start = ctest_test_launch(arena, test, &builder->env, &launch, &err);
    struct recognition found = recognise(recogniser, &launch, test->name);
    bool is_fixture = test->fixtures_setup.count + test->fixtures_cleanup.count > 0;
    bool has_own_limit = launchers_have(&found.launchers, LAUNCHER_TIMEOUT);
    /* What the run says of all its programs is not meant for their helpers. */
    if (is_fixture && found.is_declared && found.framework == recogniser->run->framework)
        found.framework = NULL;
    /* An rtest is told of the launcher instead. */
    if ((!is_fixture || found.framework) && rtest_call_options(&found.launch) == 0)
        recognise_add_launcher(recogniser, &found);
    inherit_launchers(builder, &found);
    struct program program = {
        .kind = PROGRAM_TEST,
        .position = (uint32_t)builder->programs.count,
        .name = test->name,
        .framework = found.framework,
        .no_framework = found.no_framework,
        .launch = found.launch,
        .launchers = found.launchers,
        .is_declared = found.is_declared,
        .is_other_script = found.is_other_script,
        .test = test,
        .has_own_limit = has_own_limit,
        .fault = can_start ? NULL : str_copy(arena, err.message),
        .timeout = test->timeout >= 0 ? test->timeout : builder->settings->default_timeout,
    };
    program.split = choose_split(builder->settings, test->name, executable_of(&program));
    program.forbids_reuse = rules_forbid_reuse(builder->settings->recogniser->rules, test->name,
                                               executable_of(&program));
    return program;
}

/* `skip_code` is the test's as ctest has it. */
static struct program *add_program(struct builder *builder, struct program program, int skip_code)
{
    if (program.framework)
        read_request(builder->arena, &builder->filters, &program);
    if (program.request.runs_no_tests)
        program.framework = NULL;
    int status = program.request.all_skipped_status;
    program.fails_by_skipping =
        status > 0 && status != skip_code && !program_is_judged_whole(&program);
    VEC_PUSH(builder->arena, &builder->programs, program);
    return VEC_LAST(&builder->programs);
}

/* Equal for tests that can share a process. */
static const char *join_key(struct arena *arena, const struct program *program)
{
    struct buffer key = buffer_new(arena);
    VEC_EACH (launcher, &program->launchers.stack) {
        bool is_script = launcher->kind == LAUNCHER_SCRIPT; /* whose words name the case */
        buffer_printf(&key, "%s\n%s\n",
                      is_script ? cmake_script_name(&launcher->words)
                                : str_join(arena, &launcher->words, "\n"),
                      str_join(arena, &launcher->settings, "\n"));
    }
    buffer_printf(&key, "%s\n%s\n%s\n%d %d %d", str_join(arena, &program->launch.argv, "\n"),
                  program->launch.directory, program->test->properties, program->split,
                  program->is_made_from_sources, program->forbids_reuse);
    return key.data;
}

/* Discovery gives each test a way to be skipped, which a failure can take too: a failed suite
 * set-up matches the regex, and a count of failures can equal the code. rtest knows a skip from the
 * case, unless the test is judged whole. */
static void drop_discoverys_skip(struct arena *arena, struct program *program)
{
    if (program_is_judged_whole(program))
        return;
    const struct discovery *discovery = program->framework->discovery;
    struct ctest_test test = *program->test;
    if (test.skip_patterns.count == 1 &&
        str_equal(test.skip_patterns.items[0], discovery->skip_pattern))
        test.skip_patterns.count = 0;
    if (discovery->skip_code > 0 && test.skip_code == discovery->skip_code)
        test.skip_code = -1;
    program->skips_with_its_case = test.skip_code != program->test->skip_code ||
                                   test.skip_patterns.count != program->test->skip_patterns.count;
    program->test = arena_copy(arena, &test, sizeof test);
}

static struct program *add_discovered(struct builder *builder, struct program program,
                                      const struct discovered_test *found)
{
    struct arena *arena = builder->arena;
    const struct discovered entry = {found->pattern, program.name, found->is_glob};
    int skip_code = program.test->skip_code;
    drop_discoverys_skip(arena, &program);
    program.name = path_program_name(arena, executable_of(&program));
    program.is_made_from_sources = found->is_from_sources;
    /* A launcher's time limit is meant for one test. */
    bool joins =
        builder->settings->joins && !program_is_judged_whole(&program) && !program.has_own_limit;
    if (entry.is_glob && !(joins && builder->settings->joins_globs))
        return add_program(builder, program, skip_code);

    program.kind = PROGRAM_DISCOVERED;
    program.launch.argv = found->rest;
    size_t *known =
        joins ? map_counter(arena, &builder->joinable, join_key(arena, &program)) : &(size_t){0};
    /* A case that two tests run must run twice. */
    if (*known == 0 ||
        program_find_discovered(&builder->programs.items[*known - 1], found->pattern)) {
        program.tests_by_case = ARENA_NEW(arena, struct tests_by_case);
        program.tests_by_case->arena = arena;
        /* Sharding would put every one-case process in shard 0. */
        add_program(builder, program, skip_code)->request.shard_total = 0;
        *known = builder->programs.count;
    }
    struct program *joined = &builder->programs.items[*known - 1];
    if (entry.is_glob)
        VEC_PUSH(arena, &joined->globs, joined->discovered.count);
    VEC_PUSH(arena, &joined->discovered, entry);
    map_put(arena, &joined->tests_by_case->map, entry.case_name,
            arena_copy(arena, &entry, sizeof entry));
    return joined;
}

static void add_test(struct builder *builder, const struct ctest_test *test)
{
    struct arena *arena = builder->arena;
    const struct program read = read_test(builder, test);
    const struct discovery *discovery = read.framework ? read.framework->discovery : NULL;
    struct discovered_test found = {0};
    const struct program *program =
        discovery && discovery->read_test(arena, test->name, &read.launch.argv, &found)
            ? add_discovered(builder, read, &found)
            : add_program(builder, read, test->skip_code);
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
    struct builder builder = {.arena = arena,
                              .env = env_copy(arena, &command->launch.env),
                              .settings = settings,
                              .ctest_launchers = &command->launchers};
    env_set(arena, &builder.env, "CTEST_INTERACTIVE_DEBUG_MODE", "1");
    env_set(arena, &builder.env, "CTEST_RESOURCE_GROUP_COUNT", NULL);
    if (command->ctest.config)
        env_set(arena, &builder.env, "CMAKE_CONFIG_TYPE", command->ctest.config);
    settings->recogniser->emulators = ctest_tree_emulators(arena, command->ctest.directory);
    VEC_EACH (test, tests) {
        struct launch launch;
        struct error ignored;
        if (cmake_script_name(&test->command) &&
            ctest_test_launch(arena, test, &builder.env, &launch, &ignored))
            recognise_expect(settings->recogniser, &launch, test->name);
    }
    VEC_EACH (test, tests)
        add_test(&builder, test);
    link_programs(&builder);
    return builder.programs;
}

const struct discovered *program_find_discovered(const struct program *program, const char *name)
{
    const struct discovered *entry =
        program->tests_by_case ? map_get(&program->tests_by_case->map, name) : NULL;
    for (size_t i = 0; !entry && i < program->globs.count; i++)
        if (glob_match(program->discovered.items[program->globs.items[i]].case_name, name))
            entry = &program->discovered.items[program->globs.items[i]];
    return entry;
}

const char *program_test_of(const struct program *program, const char *name)
{
    if (program->kind != PROGRAM_DISCOVERED)
        return program->test ? program->test->name : NULL;
    const struct discovered *entry = name ? program_find_discovered(program, name) : NULL;
    return entry ? entry->test_name : NULL;
}

struct case_names program_names_of(const struct program *program, const struct test_case *test_case)
{
    const char *name = test_case ? test_case->name : NULL;
    const struct discovered *entry = name ? program_find_discovered(program, name) : NULL;
    return (struct case_names){
        .program = program->name,
        /* A test without cases is its own one case. */
        .name = name || program->framework ? name : program->name,
        .type_param = name ? test_case->type_param : NULL,
        .tags = name ? test_case->tags : NULL,
        .test = program_test_of(program, name),
        .is_whole_test = entry && !entry->is_glob,
    };
}

const struct framework *program_observer(struct arena *arena, const struct program *program)
{
    return program->framework && launchers_have(&program->launchers, LAUNCHER_RANKS)
               ? ranks_framework(arena, program->framework)
               : program->framework;
}

struct room program_room(const struct program *program)
{
    return launchers_room(&program->launchers, &program->launch, program->framework);
}

bool program_is_judged_whole(const struct program *program)
{
    return !program->framework || (program->test && ctest_test_replaces_status(program->test));
}

bool program_follows_environment(const struct program *program, const struct command *ctest)
{
    const char *variable = program->framework->filter_variable;
    return variable && launchers_pass_environment(&program->launchers) &&
           str_equal(program->request.filter, env_get(&ctest->launch.env, variable));
}

/* Ranks overwrite each other's report, and a wrapper's is named after some other program. */
bool program_leaves_a_report(const struct program *program)
{
    return !program->is_declared && launchers_pass_environment(&program->launchers) &&
           !launchers_have(&program->launchers, LAUNCHER_RANKS);
}

bool program_is_checked(const struct program *program)
{
    return launchers_have(&program->launchers, LAUNCHER_CHECKER) && !program->no_framework;
}

bool program_is_started_directly(const struct program *program)
{
    return program->launchers.stack.count == 0 && !program->is_declared;
}

bool program_can_split(const struct program *program)
{
    return !program_is_judged_whole(program) && !program->request.writes_other_report &&
           (program->kind == PROGRAM_DISCOVERED || !program->request.checks_spec);
}

bool program_is_disabled(const struct program *program)
{
    return program->test && program->test->disabled;
}

bool program_is_missing(const struct program *program)
{
    return program->test && !program->launch.path;
}
