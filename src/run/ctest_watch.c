#include "run/ctest_watch.h"

#include "framework/gtest/gtest.h"
#include "os/env.h"
#include "os/fs.h"
#include "run/ctest_watched.h"

#define OUTPUT_SIZE "16777216"

static void read_output(void *context, const char *bytes, size_t length)
{
    struct watch *watch = context;
    gtest_collector_sweep(watch->collector);
    lines_feed(&watch->lines, bytes, length);
}

/* A filter that is shared by all tests is expected to empty some of them, but not all. */
static void warn_of_idle_programs(const struct watch *watch, const struct launch *ctest)
{
    str_list idle = {0};
    size_t programs = 0;
    VEC_EACH (entry, &watch->tests) {
        programs += watched_runs_gtest(*entry);
        if ((*entry)->ran_no_case)
            VEC_PUSH(watch->turn->arena, &idle, (*entry)->program->name);
    }
    if (idle.count > 0 && watch->turn->results > 0 &&
        (idle.count == programs || !env_get(&ctest->env, GTEST_FILTER_VARIABLE)))
        event_warning(&watch->turn->session->sink,
                      "%zu of ctest's tests passed without running any case, such as %s",
                      idle.count, idle.items[0]);
}

/* The output limits come first, so that the command's own win. Where output is cut, its end matters
 * most: it shows that a program finished. */
static str_list add_arguments(const struct turn *turn, const str_list *argv, const char *junit)
{
    const char *ours[] = {"--test-output-size-passed", OUTPUT_SIZE,
                          "--test-output-size-failed", OUTPUT_SIZE,
                          "--test-output-truncation",  "head"};
    struct arena *arena = turn->arena;
    str_list all = {0};
    VEC_PUSH(arena, &all, argv->items[0]);
    str_list_append(arena, &all, &(str_list){ours, COUNT_OF(ours), COUNT_OF(ours)});
    if (!turn->command.ctest.junit) {
        VEC_PUSH(arena, &all, "--output-junit");
        VEC_PUSH(arena, &all, junit);
    }
    if (turn->options->fail_fast && !turn_has_rules(turn, RULE_KNOWN_FAILURE))
        VEC_PUSH(arena, &all, "--stop-on-failure");
    for (size_t i = 1; i < argv->count; i++)
        VEC_PUSH(arena, &all, argv->items[i]);
    return all;
}

void ctest_watch(struct turn *turn, struct launch launch, const program_list *programs)
{
    struct arena *arena = turn->arena;
    const char *scratch = session_scratch(turn->session, arena);
    const char *junit = str_or(turn->command.ctest.junit, str_format(arena, "%s.xml", scratch));
    double old_junit = fs_modified(junit);
    launch.argv = add_arguments(turn, &launch.argv, junit);
    launch.env = env_copy(arena, &launch.env);

    struct watch watch = {.turn = turn, .collector = gtest_collector_open(arena, &launch, scratch)};
    watch.lines = lines_new(arena, watch_read_progress, &watch);
    watch.process = (struct foreground){.also_read = read_output,
                                        .context = &watch,
                                        .skips_regex = turn_has_rules(turn, RULE_KNOWN_FAILURE)};
    VEC_EACH (program, programs)
        watch_add_test(&watch, program);

    struct error err;
    if (foreground_run(&watch.process, turn, launch, &err))
        watch_conclude(&watch, junit, fs_modified(junit) != old_junit);
    else
        turn_report_run(turn, STATUS_FAILED, (struct detail){.message = err.message}, 0);
    warn_of_idle_programs(&watch, &launch);
    arena_free(&watch.scratch);
}
