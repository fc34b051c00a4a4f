#include "result/reproduction.h"

#include "command/reproduce.h"
#include "format/filter.h"
#include "format/glob.h"
#include "format/pattern_quote.h"
#include "format/shell.h"
#include "journal/state.h"
#include "os/path.h"
#include "os/system_shell.h"
#include "os/writer.h"
#include "plan/batch_request.h"

/* So that trying a command does not replace the run that `rtest diagnose` works on. */
#define OWN_STATE " --state-dir " STATE_DEFAULT_DIRECTORY "/again"

enum {
    /* A command that cannot be made as short as this goes into a script beside the logs. */
    LONGEST_COMMAND = 500,
    /* Each costs a pass over the program's cases, so further failures of a process share one. */
    MOST_EXACT_REPLAYS = 10,
    /* Without a listing, each case has to be named. */
    MOST_UNLISTED_CASES = 30,
};

/* Windows has no one shell. So every command there is a call of rtest, which needs none to set a
 * variable, and a name in it has '?' for whatever cmd, PowerShell or bash would act on. */
static bool has_posix_shell(void)
{
    return shell_is_posix(SYSTEM_SHELL);
}

static const char *plain_pattern_for(struct arena *arena, const char *name)
{
    char *pattern = filter_pattern_for(arena, name);
    for (char *at = pattern; (at = strpbrk(at, "\"%$`!\\"));)
        *at = '?';
    return pattern;
}

static const char *pattern_for(struct arena *arena, const char *name)
{
    if (!has_posix_shell())
        return plain_pattern_for(arena, name);
    const char *pattern = pattern_quote(arena, glob_for_text(arena, name));
    return *pattern != '"' && strchr(pattern, '-') ? str_concat(arena, "\"", pattern, "\"")
                                                   : pattern;
}

/* NULL if the choice is all of the run. */
static const char *filter_for(struct arena *arena, const struct reproduction *request)
{
    const struct program *program = request->program;
    const struct batch_request *several = request->choice.several;
    str_list patterns = {0};
    for (size_t i = 0; several && i < several->catalog->cases.count; i++)
        if (several->wanted[i])
            VEC_PUSH(arena, &patterns, pattern_for(arena, several->catalog->cases.items[i].name));
    const char *filter = str_join(arena, &patterns, ":");
    struct room room = {0};
    room_add_program(&room, SYSTEM_SHELL);
    if (several && room_holds(&room, filter))
        return filter;
    const char *name = request->choice.only ? request->choice.only->name
                       : program            ? program_test_of(program, NULL)
                                            : NULL;
    return name ? pattern_for(arena, name) : NULL;
}

/* The job's own command, for as little as --name and --filter can choose. */
static const char *by_job(struct arena *arena, const struct invocation *job,
                          const struct reproduction *request)
{
    const char *filter = str_or(filter_for(arena, request), job->filter);
    struct buffer text = buffer_new(arena);
    buffer_printf(&text, "%s" OWN_STATE "%s%s", job->program, *job->options ? " " : "",
                  job->options);
    /* One process, whose failure must not be excused for being joined. */
    if (request->choice.several)
        buffer_add(&text, " -j1 --fail-on-flaky");
    if (request->choice.ordering.kind == ORDER_SHUFFLED)
        buffer_printf(&text, " --shuffle=%u", request->choice.ordering.seed);
    if (request->run->element)
        buffer_printf(&text, " --name %s", shell_quote(arena, request->run->name));
    if (filter)
        buffer_printf(&text, " --filter %s", shell_quote(arena, filter));
    if (job->has_command)
        buffer_printf(&text, " -- %s", request->run->command);
    return checkout_command(arena, &job->checkout, job->directory,
                            shell_for_user(arena, text.data));
}

/* A time limit is part of the failure, and only the one who set it can apply it. */
static enum visibility visibility_of(const struct plan *plan, const struct program *program,
                                     const struct outcome *failure)
{
    bool has_cases = program && program->framework;
    /* Under rtest's reporter, an exit(0) can die of a signal that it would not get by hand. */
    if (has_cases && program->framework->needs_listing && failure->status == STATUS_CRASHED &&
        failure->visibility == SEEN_BY_STATUS)
        return SEEN_BY_RTEST;
    if (failure->status != STATUS_TIMEOUT)
        return failure->visibility == SEEN_BY_RTEST && !has_cases ? SEEN_BY_JOB
                                                                  : failure->visibility;
    if (plan->limiter.entries.rules.count > 0 || plan->limiter.factor != 1)
        return SEEN_BY_JOB;
    if (program && program->timeout > 0 && plan->options->limits.case_timeout == 0)
        return SEEN_BY_CTEST;
    if (plan->options->limits.case_timeout > 0)
        return has_cases ? SEEN_BY_RTEST : SEEN_BY_JOB;
    return program && launchers_have(&program->launchers, LAUNCHER_TIMEOUT) ? SEEN_BY_STATUS
                                                                            : SEEN_BY_JOB;
}

static const char *judge_for(struct arena *arena, const struct plan *plan,
                             const struct program *program, const struct outcome *failure)
{
    double option = plan->options->limits.case_timeout;
    double limit = option > 0 && program->timeout > 0 ? MIN(option, program->timeout)
                                                      : MAX(option, program->timeout);
    struct buffer words = buffer_new(arena);
    buffer_printf(&words, "%s" OWN_STATE, plan->options->invocation.program);
    if (failure->status == STATUS_TIMEOUT)
        buffer_printf(&words, " --case-timeout %g", limit);
    if (program->is_declared)
        buffer_printf(&words, " --framework %s", program->framework->key);
    buffer_add(&words, " --");
    return words.data;
}

static bool is_short(const char *command)
{
    return command && strlen(command) <= LONGEST_COMMAND;
}

static const char *store_if_long(struct arena *arena, const struct plan *plan, const char *command)
{
    struct workspace *workspace = plan->pool.workspace;
    if (is_short(command) || !workspace->logs || !has_posix_shell())
        return command;
    const char *path =
        str_format(arena, "%s/%03zu-command.sh", workspace->logs, ++workspace->log_count);
    struct error ignored; /* it then stays as long as it is */
    if (!writer_write_file(path, str_concat(arena, command, "\n", ""), &ignored))
        return command;
    const struct checkout *checkout = &plan->options->invocation.checkout;
    const char *way = checkout->top ? path_inside(path, checkout->top) : path;
    return checkout_command(arena, checkout, way == path ? NULL : checkout->top,
                            str_concat(arena, "sh ", shell_quote(arena, way), ""));
}

/* NULL unless the framework can abbreviate the names of several cases. */
static const char *abbreviated(struct arena *arena, struct reproduction request)
{
    if (!request.choice.several)
        return NULL;
    struct batch_request brief = *request.choice.several;
    brief.is_brief = true;
    request.choice.several = &brief;
    return reproduce_command(arena, &request);
}

static const char *command_for(struct arena *arena, const struct plan *plan,
                               const struct program *program, struct case_choice choice,
                               const struct outcome *failure)
{
    if (!plan->command.launch.directory)
        return NULL;
    enum visibility visibility = visibility_of(plan, program, failure);
    bool is_joined = choice.several && program->kind == PROGRAM_DISCOVERED;
    /* Only rtest can both join tests and give them what ctest would. */
    if (is_joined && (visibility == SEEN_BY_CTEST ||
                      program->test->fixtures_required.count + program->test->resources.count > 0))
        visibility = SEEN_BY_JOB;
    const struct invocation *job = &plan->options->invocation;
    struct reproduction request = {plan->spec,     &plan->command,
                                   program,        choice,
                                   &job->checkout, .needs_ctest = visibility == SEEN_BY_CTEST};
    if (visibility == SEEN_BY_RTEST)
        request.judge = judge_for(arena, plan, program, failure);
    const char *command =
        visibility == SEEN_BY_JOB || !has_posix_shell() ? NULL : reproduce_command(arena, &request);
    if (command && !is_short(command))
        command = str_or(abbreviated(arena, request), command);
    if (is_short(command))
        return command;
    /* The job's command leaves long arguments and variables in the testset and in ctest's files.
     * But it cannot repeat a seed that the program drew. */
    const char *through_job = by_job(arena, job, &request);
    bool keeps_seed = choice.ordering.seed == 0 || choice.ordering.kind == ORDER_SHUFFLED;
    return store_if_long(arena, plan,
                         !command || (keeps_seed && is_short(through_job)) ? through_job : command);
}

const char *reproduction_alone(struct arena *arena, const struct plan *plan,
                               const struct program *program, const struct test_case *test_case,
                               const struct outcome *failure)
{
    const struct case_choice choice = {.only = program && program->framework ? test_case : NULL,
                                       .ordering.kind = ORDER_OWN};
    return command_for(arena, plan, program, choice, failure);
}

const char *reproduction_of_process(struct arena *arena, struct roster *roster,
                                    const struct process_cases *process, size_t count,
                                    const struct outcome *failure)
{
    struct case_choice choice = {.ordering = process->ordering, .catalog = &roster->catalog};
    const struct experiment asked = {{process->cases.items, count, 0},
                                     .ordering = process->ordering};
    struct batch_request request;
    bool is_all = count >= process->cases.count && process->is_whole;
    bool can_choose = roster->program->framework && !roster->selection->listing.is_stand_in;
    if (count == 1 && !is_all && can_choose) {
        choice.only = &roster->catalog.cases.items[asked.cases.items[0]];
    } else if (count > 1 && !is_all && can_choose) {
        request = batch_request_for(arena, roster, &asked);
        choice.several = &request;
    }
    return command_for(arena, roster->plan, roster->program, choice, failure);
}

static const char *replay(struct arena *arena, struct roster *roster, size_t index,
                          const struct outcome *failure, struct process_cases *process)
{
    const index_list *cases = &process->cases;
    if (cases->count < 2 || (cases->items[0] == index && !process->hides_order))
        return NULL;
    size_t count = 0;
    while (process->exact_replays < MOST_EXACT_REPLAYS && count < cases->count &&
           cases->items[count] != index)
        count++;
    if (process->exact_replays++ < MOST_EXACT_REPLAYS && count < cases->count &&
        !process->hides_order && (roster_is_listed(roster) || count < MOST_UNLISTED_CASES))
        return reproduction_of_process(arena, roster, process, count + 1, failure);
    const char **shared = &process->replays[visibility_of(roster->plan, roster->program, failure)];
    if (!*shared)
        *shared = str_copy(&roster->arena,
                           reproduction_of_process(arena, roster, process, cases->count, failure));
    return *shared;
}

void reproduction_add(struct arena *arena, struct roster *roster, size_t index,
                      const struct outcome *failure, struct process_cases *process,
                      struct detail *detail)
{
    detail->seed = process->ordering.seed;
    if (index == CATALOG_NONE) {
        detail->reproduce =
            reproduction_of_process(arena, roster, process, process->cases.count, failure);
        return;
    }
    const struct process_cases alone = {.cases = {&index, 1, 1}, .ordering = process->ordering};
    detail->reproduce = reproduction_of_process(arena, roster, &alone, 1, failure);
    detail->replay = replay(arena, roster, index, failure, process);
}
