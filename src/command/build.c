#include "command/build.h"

#include "command/command.h"
#include "ctest/cache.h"
#include "ctest/preset.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/path.h"

/* Where one run's programs are. */
struct source {
    const char *directory;
    const char *configuration; /* that the command names, or NULL */
    str_list env;
    const char *report; /* or NULL */
    bool is_ctest;
};

static struct source source_of(struct arena *arena, struct script_prober prober,
                               const struct run_spec *run, const char *directory)
{
    struct source source = {.directory = directory, .env = env_inherited(arena)};
    struct recogniser recogniser = {
        .arena = arena, .run = run, .rules = &(rule_list){0}, .prober = prober};
    struct command command;
    struct error ignored; /* the run itself will report it */
    /* A substitution must run only once, and after the build. */
    if (command_substitutes(arena, run) ||
        !command_recognise(&recogniser, directory, &command, &ignored))
        return source;
    if (command.kind == COMMAND_CTEST) {
        if (command.ctest.preset) {
            struct launch own = command.launch;
            own.env = source.env;
            source.env = ctest_preset_build_environment(arena, &own, &command.ctest);
            ctest_preset_apply(arena, &command.launch, &command.ctest);
        }
        return (struct source){fs_absolute(arena, command.ctest.directory), command.ctest.config,
                               source.env, command.ctest.junit, true};
    }
    source.report = command.request.report;
    /* The program may not have been built yet, so its name has to do. */
    const char *program = command.missing ? path_join(arena, directory, command.missing)
                                          : str_or(command.launch.path, directory);
    const char *folder = fs_absolute(arena, path_parent(arena, program));
    if (cache_find_top(arena, folder))
        source.directory = folder;
    return source;
}

/* A program of a tree with several configurations is in a folder that is named for its own. */
static const char *configuration_of(struct arena *arena, const struct source *source,
                                    const char *top, const str_list *known)
{
    const str_list folders = str_split(arena, path_inside(source->directory, top), "/");
    VEC_EACH (name, known)
        if (source->configuration
                ? str_equal(str_lower(arena, *name), str_lower(arena, source->configuration))
                : str_list_has(&folders, *name))
            return *name;
    return source->configuration;
}

static void add_once(struct arena *arena, struct build_needs *needs, struct build_target target)
{
    VEC_EACH (other, &needs->targets)
        if (str_equal(other->top, target.top) &&
            str_equal(other->configuration, target.configuration))
            return;
    VEC_PUSH(arena, &needs->targets, target);
}

static void add_targets(struct arena *arena, const struct source *source, const char *top,
                        struct build_needs *needs)
{
    const str_list known = cache_configurations(arena, top);
    const char *named = known.count > 0 ? configuration_of(arena, source, top, &known) : NULL;
    if (named || known.count == 0) {
        add_once(arena, needs, (struct build_target){top, named, source->env});
        return;
    }
    /* Nothing says which programs the run uses, and none of them may be old. */
    VEC_EACH (name, &known)
        add_once(arena, needs, (struct build_target){top, *name, source->env});
}

struct build_needs build_needs_of(struct arena *arena, struct script_prober prober,
                                  const run_list *runs, const char *directory)
{
    struct build_needs needs = {0};
    VEC_EACH (run, runs) {
        const struct source source = source_of(arena, prober, run, directory);
        const char *top = cache_find_top(arena, source.directory);
        if (top)
            add_targets(arena, &source, top, &needs);
        else if (source.is_ctest || (run == VEC_LAST(runs) && needs.targets.count == 0))
            needs.outside = str_or(needs.outside, source.directory);
        if (source.report)
            VEC_PUSH(arena, &needs.reports, source.report);
    }
    return needs;
}
