#include "run/plain.h"

#include "judge/observation.h"
#include "run/results.h"
#include "task/task.h"

enum {
    SHELL_CANNOT_EXECUTE = 126,
    SHELL_NOT_FOUND = 127,
};

struct plain {
    struct run *run;
    struct map old_files;
    struct observation *observation;
};

static void on_output(struct task *task, const char *bytes, size_t length)
{
    const struct plain *plain = task->context;
    observation_read(plain->observation, bytes, length);
}

static void on_end(struct task *task)
{
    const struct plain *plain = task->context;
    struct run *run = plain->run;
    const struct plan *plan = &run->plan;
    struct evidence evidence = observation_conclude(plain->observation, NULL);
    evidence.end = task->end;
    evidence.seconds = task->seconds;
    if (plan->command.missing &&
        (task->end.status == SHELL_NOT_FOUND || task->end.status == SHELL_CANNOT_EXECUTE))
        evidence.end = (struct process_end){
            END_NOT_STARTED, 0, command_describe_missing(task->arena, plan->spec, &plan->command)};
    if (plan->spec->results.count > 0 && evidence.end.kind != END_NOT_STARTED) {
        results_judge(run, &plain->old_files, &evidence, task->log.path);
    } else {
        const struct judgement judgement = judge(task->arena, &evidence);
        run_report_judgement(run, &judgement, task->log.path);
    }
}

void plain_run(struct run *run)
{
    static const struct task_type type = {.output = on_output, .end = on_end};
    struct plan *plan = &run->plan;
    const struct command *command = &plan->command;
    if (!command->launch.path) {
        run_fail_to_start(run, command->missing
                                   ? command_describe_missing(plan->arena, plan->spec, command)
                                   : "the command names no program");
        return;
    }
    struct plain plain = {
        run, results_find_old_files(run),
        observation_create(plan->arena, NULL, OUTPUT_LIVE, run_failure_regex(run))};
    struct task *task = task_create(&plan->pool, &type, plan->spec->name, NULL, &command->launch);
    task->context = &plain;
    task_run_as_written(task);
}
