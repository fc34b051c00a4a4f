#include "diagnose/tries.h"

#include "execute/group.h"
#include "job/lifecycle.h"
#include "model/job.h"
#include "os/clock.h"
#include "plan/batch_request.h"
#include "report/causes.h"
#include "result/reproduction.h"

struct attempt_run {
    struct subject *subject;
    struct target target;
    struct lab *lab;
    struct trial *trial;
};

/* Where the job failed because a case passed or skipped, that is what is looked for. */
static enum status as_sought(const struct attempt_run *self, const struct outcome *outcome)
{
    enum status status = outcome->status;
    const struct result *result = self->subject->result;
    bool is_target = self->target.program == self->subject->target.program;
    if (is_target && result->status == STATUS_UNEXPECTED_PASS)
        return status == STATUS_PASSED ? STATUS_FAILED : STATUS_PASSED;
    if (status == STATUS_SKIPPED)
        return is_target && result->status == STATUS_SKIPPED && result->refused &&
                       excuses_refuse(&self->subject->run.plan.excuses, status, outcome->message)
                   ? STATUS_FAILED
                   : status;
    return status == STATUS_PASSED ? status : STATUS_FAILED;
}

static void record(const struct attempt_run *self, enum status status,
                   const struct outcome *outcome, double seconds)
{
    struct sighting own = {CATALOG_NONE, outcome, .status = (uint8_t)status};
    lab_record(self->lab, self->trial, &(struct trial){.own = {&own, 1, 1}, .seconds = seconds});
}

/* Only some tries are traced, so the place of a crash must not count. */
static const char *signature_of(struct arena *arena, const struct outcome *outcome)
{
    bool has_place = outcome->status == STATUS_FAILED;
    const struct detail detail = {.message = outcome->message,
                                  .file = has_place ? outcome->file : NULL,
                                  .line = has_place ? outcome->line : 0};
    return cause_signature(arena, &(struct result){.program = "",
                                                   .name = "",
                                                   .status = (uint8_t)outcome->status,
                                                   .detail = &detail});
}

/* A process can fail outside its cases in several ways at once. The job may have worded its
 * failure differently, as behind ctest, so the first time the nearest wording decides. */
static const struct outcome *find_sought(struct subject *subject, const struct trial *trial)
{
    const char *recorded = str_or(result_detail(subject->result)->message, "");
    const struct outcome *best = NULL;
    size_t longest = 0;
    VEC_EACH (own, &trial->own) {
        const struct outcome *outcome = own->outcome;
        if (!status_is_failure(outcome->status) ||
            (subject->sought && !str_equal(subject->sought, signature_of(subject->arena, outcome))))
            continue;
        size_t shared = 0;
        while (recorded[shared] && recorded[shared] == str_or(outcome->message, "")[shared])
            shared++;
        best = !best || shared > longest ? outcome : best;
        longest = MAX(longest, shared);
    }
    /* One outcome for the whole process is the same failure, whatever it says. */
    if (best && trial->reach != REACH_WHOLE)
        subject->sought = signature_of(subject->arena, best);
    return best;
}

static const struct outcome *find_failure(const sighting_list *sightings)
{
    VEC_EACH (sighting, sightings)
        if (status_is_failure(sighting->status))
            return sighting->outcome;
    return NULL;
}

/* The target's own outcome, or else a failure of the process that cost it that; or NULL. */
static const struct outcome *find_outcome(const struct attempt_run *self, const struct trial *trial)
{
    struct subject *subject = self->subject;
    const struct outcome *own = NULL;
    if (self->target.index == CATALOG_NONE && !subject->result->is_case &&
        self->target.program == subject->target.program)
        return find_sought(subject, trial);
    VEC_EACH (sighting, &trial->cases)
        own = sighting->index == self->target.index ? sighting->outcome : own;
    const struct outcome *other = find_failure(&trial->own);
    other = other || !trial->asked.is_whole ? other : find_failure(&trial->cases);
    return (own && own->status != STATUS_NOT_RUN) || !other ? own : other;
}

static void take(struct batch_run *run, const struct evidence *evidence,
                 const struct judgement *judgement)
{
    const struct attempt_run *self = run->sink.context;
    const struct trial *trial = &run->trial;
    bool is_case = self->target.index != CATALOG_NONE;
    if (self->subject->run.plan.pool.stop)
        return;
    const struct outcome *outcome = find_outcome(self, trial);
    const struct sighting *last = trial->cases.count > 0 ? VEC_LAST(&trial->cases) : NULL;
    if (is_case && !outcome && trial->reach == REACH_DIED && last &&
        (run->marks.items[last->index] & MARK_ASKED)) {
        lab_record(self->lab, self->trial, trial);
        return;
    }
    struct outcome seen =
        outcome ? *outcome
                : (struct outcome){.status = !is_case                          ? STATUS_PASSED
                                             : trial->reach == REACH_OPTED_OUT ? STATUS_SKIPPED
                                                                               : STATUS_NOT_RUN,
                                   .message = judgement->reason};
    enum status status = as_sought(self, &seen);
    /* A test of one case answers for all its process, so such a failure may well be its own. */
    if (status == STATUS_PASSED && is_case && run->roster->program->kind == PROGRAM_DISCOVERED &&
        find_failure(&trial->own))
        status = STATUS_SKIPPED;
    if (evidence->sanitizer_reports.count > 0)
        self->subject->sanitizer_report =
            str_copy(self->subject->arena, evidence->sanitizer_reports.items[0].text.data);
    self->subject->has_stacks |= status == STATUS_FAILED && seen.stacks;
    record(self, status, &seen, trial->seconds);
}

/* A result of the run itself has the run's name, which may have changed. */
static bool is_same_name(const struct subject *subject, const char *name, const char *recorded)
{
    return str_equal(name, recorded) || (str_equal(recorded, subject->result->run) &&
                                         str_equal(name, subject->run.plan.spec->name));
}

/* For a script, and for what belongs to no program. */
static void try_whole_run(const struct attempt_run *self)
{
    struct subject *subject = self->subject;
    struct arena arena = {0};
    struct job *job = job_create(&arena);
    struct run_spec spec = *subject->run.plan.spec;
    struct runner runner = {&arena, subject->job_options, .workspace = subject->workspace};
    struct outcome seen = {.status = STATUS_PASSED};
    double started = clock_now();
    runner.workspace.sink = job_sink(job);
    /* The runner multiplies time_max by the factor, which must not stretch the budget. */
    double factor = subject->job_options->timeout_factor;
    if (subject->deadline != NEVER)
        spec.time_max = pool_time_left(&subject->run.plan.pool, spec.time_max * factor) / factor;
    runner_run(&runner, &(run_list){&spec, 1, 1});
    VEC_EACH (result, &job->results) {
        const struct detail *detail = result_detail(result);
        if (result->provisional || !is_same_name(subject, result->name, subject->result->name) ||
            !is_same_name(subject, result->program, subject->result->program) ||
            (result_verdict(result) == VERDICT_PASSED && result->status != STATUS_KNOWN_FAILURE))
            continue;
        seen = (struct outcome){.status = result->status,
                                .message = detail->message,
                                .file = detail->file,
                                .line = detail->line,
                                .stacks = detail->stacks};
        subject->whole_run_command = str_copy(subject->arena, detail->reproduce);
    }
    if (!pool_is_stopped(&subject->run.plan.pool))
        record(self, seen.status == STATUS_PASSED ? STATUS_PASSED : STATUS_FAILED, &seen,
               clock_now() - started);
    arena_free(&arena);
}

static void describe(void *context, struct progress *progress)
{
    const struct lab *lab = context;
    progress->total = lab->trials.count;
    progress->done = lab->trials.count - lab->open;
}

void tries_run(struct subject *subject, struct target target, struct lab *lab,
               const neighbour_list *neighbours)
{
    struct pool *pool = &subject->run.plan.pool;
    const struct task_source outer = {.describe = describe, .context = lab};
    const char *obstacle = target.program ? lifecycle_obstacle(target.program, NULL) : NULL;
    entrant_list wave = {0};
    for (struct trial *trial; !pool_is_stopped(pool) && (trial = lab_take(lab));) {
        struct attempt_run *self = ARENA_NEW(subject->arena, struct attempt_run);
        *self = (struct attempt_run){subject, target, lab, trial};
        if (trial->asked.purpose && !str_equal(trial->asked.purpose, subject->purpose))
            event_status(&subject->workspace.sink, "%s: %s", subject->result->name,
                         subject->purpose = trial->asked.purpose);
        if (!target.program) {
            try_whole_run(self);
            continue;
        }
        struct entrant entrant = {
            &target.program->workload, {.asked = trial->asked}, {.take = take, .context = self}};
        if (!batch_request_fits(&target.program->roster, &trial->asked))
            entrant.batch.asked =
                (struct experiment){.is_whole = true, .ordering = trial->asked.ordering};
        entrant.batch.asked.is_traced =
            trial->asked.is_traced ||
            (target.program == subject->target.program && !subject->has_stacks &&
             roster_bears_tracing(&target.program->roster));
        if (obstacle)
            record(self, STATUS_FAILED,
                   &(struct outcome){
                       .status = STATUS_FAILED, .message = obstacle, .visibility = SEEN_BY_CTEST},
                   0);
        else if (trial->asked.company == COMPANY_NEIGHBOURS)
            group_run_beside(entrant, neighbours, &outer);
        else
            VEC_PUSH(subject->arena, &wave, entrant);
    }
    group_run(&wave, subject->jobs, &outer);
    if (lab->open > 0)
        lab_close(lab, "stopped");
}

const struct outcome *tries_run_one(struct subject *subject, struct target target,
                                    struct experiment experiment)
{
    struct lab lab = {.arena = subject->arena};
    const struct trial *trial = lab_ask(&lab, experiment);
    tries_run(subject, target, &lab, NULL);
    return sightings_have_bad(&trial->own) ? trial->own.items[0].outcome : NULL;
}

const char *tries_command(struct subject *subject, struct program_run *program,
                          const struct experiment *asked, const struct outcome *failure)
{
    bool is_by_testset = subject->result->status == STATUS_UNEXPECTED_PASS ||
                         subject->result->status == STATUS_SKIPPED;
    if (!program && subject->whole_run_command)
        return subject->whole_run_command;
    const struct outcome by_job = {.status = subject->result->status, .visibility = SEEN_BY_JOB};
    if (is_by_testset && program == subject->target.program && asked->cases.count <= 1)
        failure = &by_job;
    if (!program)
        return reproduction_alone(subject->arena, &subject->run.plan, NULL, NULL, failure);
    const struct process_cases process = {asked->cases, asked->ordering,
                                          .is_whole = asked->is_whole};
    return reproduction_of_process(subject->arena, &program->roster, &process, process.cases.count,
                                   failure);
}
