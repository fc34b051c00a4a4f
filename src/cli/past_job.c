#include "cli/past_job.h"

#include "cli/foreign_job.h"
#include "cli/home.h"
#include "cli/kept_call.h"
#include "cli/recorder.h"
#include "os/clock.h"

/* Takes the job's own arguments. */
static bool recall(struct past_job *self, const struct arguments *arguments, struct error *err)
{
    static const enum option_id todays[] = {OPTION_JOBS, OPTION_DEVICES, OPTION_CASE_TIMEOUT,
                                            OPTION_TIMEOUT_FACTOR};
    if (!kept_call_read(self->arena, arguments, self->job, &self->arguments, err))
        return false;
    for (size_t i = 0; i < COUNT_OF(todays); i++)
        if (argument_given(arguments, todays[i]))
            self->arguments.values[todays[i]] = arguments->values[todays[i]];
    /* A run may leave stacks out to save time, but here they are what is asked for. */
    self->arguments.values[OPTION_NO_STACKS] = arguments->values[OPTION_NO_STACKS];
    return true;
}

/* NULL unless --fail-on-skip failed a case. An older journal shows only what the option did, and
 * there any reason has to count. */
static const char *skip_regex_of(const struct job *job)
{
    VEC_EACH (result, &job->results)
        if (result->refused && result->status == STATUS_SKIPPED)
            return str_or(job->header.fail_on_skip, "^");
    return NULL;
}

bool past_job_open(struct past_job *self, struct arena *arena, const struct arguments *arguments,
                   const struct job *job, struct screen *screen, struct error *err)
{
    *self = (struct past_job){arena, job, .live = live_new(arena, screen, false)};
    if (argument_given(arguments, OPTION_FROM)
            ? !foreign_job_arguments(arena, arguments, job, &self->arguments, err)
            : !recall(self, arguments, err))
        return false;
    const char *skip_regex = skip_regex_of(job);
    if (skip_regex && !argument_given(&self->arguments, OPTION_FAIL_ON_SKIP))
        VEC_PUSH(arena, &self->arguments.values[OPTION_FAIL_ON_SKIP], skip_regex);
    if (!project_load(arena, &self->arguments, &self->project, err) ||
        !setup_read(arena, &self->arguments, &self->project, &self->setup, err))
        return false;
    self->jobs = argument_given(arguments, OPTION_JOBS) ? self->setup.options.jobs
                 : argument_given(arguments, OPTION_DEVICES)
                     ? self->setup.options.devices.entries.count
                     : 1;
    if (!self->project.directory)
        return FAIL(err, "%s", self->project.no_directory);
    return (self->scratch = recorder_make_scratch(arena, err)) != NULL;
}

static void show(void *live, const struct event *event)
{
    if (event->kind == EVENT_STATUS || event->kind == EVENT_PROGRESS || event->kind == EVENT_IDLE)
        live_show(live, event);
}

struct subject past_job_subject(struct past_job *self, struct arena *arena,
                                const struct result *result, double deadline)
{
    return (struct subject){arena,
                            self->job,
                            result,
                            &self->setup.options,
                            &self->project.runs,
                            .workspace = {self->setup.supervisor,
                                          {show, &self->live},
                                          &self->setup.options.devices,
                                          self->project.directory,
                                          .scratch = self->scratch,
                                          .omits_stacks = self->setup.options.omits_stacks,
                                          .started = clock_now()},
                            .jobs = MAX(self->jobs, 1),
                            .deadline = deadline};
}

bool past_job_find(struct arena *arena, const struct arguments *arguments, struct found_cases *out,
                   struct error *err)
{
    if (arguments->has_words)
        return FAIL(err, "this command works on an earlier run, and takes no -- COMMAND");
    if (arguments->operands.count == 0)
        return FAIL(err, "name a CASE of an earlier run, such as 'Suite.Case'");
    return lookup_cases(arena, home_state_directory(arguments), &arguments->operands, out, err);
}

result_list past_job_failures(struct arena *arena, const result_list *results)
{
    result_list failed = {0};
    result_list flaky = {0};
    VEC_EACH (result, results) {
        if (result_verdict(*result) == VERDICT_FAILED)
            VEC_PUSH(arena, &failed, *result);
        else if ((*result)->status == STATUS_FLAKY)
            VEC_PUSH(arena, &flaky, *result);
    }
    return failed.count > 0 ? failed : flaky;
}
