#include "cli/build.h"

#include "base/text.h"
#include "cli/recorder.h"
#include "command/build.h"
#include "command/portable.h"
#include "format/shell.h"
#include "os/clock.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/path.h"
#include "os/signals.h"
#include "os/tool.h"
#include "report/build_output.h"

static const double LOCK_INTERVAL = 0.1;

enum {
    CITED_COMMAND_LIMIT = 200
};

struct builder {
    struct arena *arena;
    const struct arguments *arguments;
    const struct setup *setup;
    struct screen *screen;
    const char *errors; /* of the last command, as build_output_finish gives them */
};

/* Shards on one machine may share a tree, which two builds at once would damage. The later one
 * waits, and then finds nothing to do. */
static void wait_for_turn(const struct builder *self, struct arena *holder, const char *directory)
{
    for (bool is_first = true; !signals_stop_requested() && !fs_try_lock(holder, directory);
         is_first = false) {
        if (is_first)
            screen_print(self->screen, COLOUR_NONE, "rtest: waiting for another build in %s\n",
                         directory);
        screen_flush(self->screen);
        supervisor_wait(self->setup->supervisor, clock_now() + LOCK_INTERVAL);
    }
}

static bool run_command(struct builder *self, const struct launch *launch, const char *title,
                        const char *directory, struct error *err)
{
    struct arena *arena = self->arena;
    struct arena lock = {0};
    struct ending ending = {0};
    title = text_one_line(arena, title, CITED_COMMAND_LIMIT);
    wait_for_turn(self, &lock, directory);
    screen_print(self->screen, COLOUR_NONE, "rtest: building: %s\n", title);
    screen_flush(self->screen);
    struct build_output *output =
        build_output_create(arena, self->screen, argument_given(self->arguments, OPTION_VERBOSE));
    bool has_run =
        !signals_stop_requested() &&
        tool_stream(self->setup->supervisor, launch, build_output_read, output, &ending, err);
    self->errors = build_output_finish(output);
    /* What the build left running is not the tests' doing. */
    supervisor_end_strays(self->setup->supervisor);
    arena_free(&lock);
    return has_run && (ending_is_clean(&ending) ||
                       FAIL(err, "`%s` %s", title, ending_describe(arena, &ending)));
}

static bool run_users_command(struct builder *self, const char *command, struct error *err)
{
    const char *here = fs_working_directory(self->arena);
    struct launch launch = {.env = env_inherited(self->arena), .directory = here};
    return portable_launch(self->arena, command, &launch, err) &&
           run_command(self, &launch, command, here, err);
}

static bool run_cmake(struct builder *self, const struct build_target *target, struct error *err)
{
    struct arena *arena = self->arena;
    struct launch launch;
    const char *top = path_inside(target->top, fs_working_directory(arena));
    if (!tool_find(arena,
                   (const char *const[]){"cmake", "--build", *top == '-' ? target->top : top, NULL},
                   &launch, err))
        return false;
    launch.env = target->env;
    if (target->configuration) {
        VEC_PUSH(arena, &launch.argv, "--config");
        VEC_PUSH(arena, &launch.argv, target->configuration);
    }
    /* CMake would let the option win over the variable, which is meant for builds alone. */
    if (argument_given(self->arguments, OPTION_JOBS) &&
        str_is_empty(env_get(&launch.env, "CMAKE_BUILD_PARALLEL_LEVEL")))
        VEC_PUSH(arena, &launch.argv, str_format(arena, "-j%zu", self->setup->options.jobs));
    return run_command(self, &launch, shell_join(arena, &launch.argv), target->top, err);
}

static bool build(struct builder *self, const struct project *project, struct error *err)
{
    const char *scratch = recorder_make_scratch(self->arena, err);
    if (!scratch)
        return false;
    const struct script_prober prober = {.supervisor = self->setup->supervisor,
                                         .scratch = path_join(self->arena, scratch, "build"),
                                         .time_limit = self->setup->options.limits.list_timeout *
                                                       self->setup->options.timeout_factor};
    /* Without a test directory nothing is known to need a build, and the job says what it lacks. */
    const struct build_needs needs =
        project->directory ? build_needs_of(self->arena, prober, &project->runs, project->directory)
                           : (struct build_needs){0};
    /* If the build fails, no command replaces its old report. */
    VEC_EACH (report, &needs.reports)
        if (fs_is_file(*report) && !fs_is_link(*report))
            fs_remove(*report);

    const char *command = argument_value(self->arguments, OPTION_BUILD);
    if (*str_trim(self->arena, command))
        return run_users_command(self, command, err);
    if (needs.outside)
        return FAIL(err,
                    "there is no CMakeCache.txt in or above %s; configure the project, or say how "
                    "to build it with --build=COMMAND",
                    needs.outside);
    VEC_EACH (target, &needs.targets)
        if (!run_cmake(self, target, err))
            return false;
    return true;
}

const struct notice *build_run(struct arena *arena, const struct arguments *arguments,
                               const struct project *project, const struct setup *setup,
                               struct screen *screen)
{
    struct builder self = {arena, arguments, setup, screen, ""};
    struct error err = {""};
    if (build(&self, project, &err) && !signals_stop_requested())
        return NULL;
    const struct notice notice =
        signals_stop_requested()
            ? (struct notice){.message = "the build did not finish, so no test ran",
                              .verdict = VERDICT_INCOMPLETE}
            : (struct notice){.message = str_concat(arena, "the build failed, so no test ran: ",
                                                    err.message, self.errors),
                              .verdict = VERDICT_FAILED};
    return arena_copy(arena, &notice, sizeof notice);
}
