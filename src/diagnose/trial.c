#include "diagnose/trial.h"

#include "os/clock.h"
#include "report/causes.h"
#include "run/batch_request.h"
#include "run/batch_task.h"
#include "run/packing.h"
#include "run/reproduction.h"
#include "task/admission.h"
#include "task/task.h"

static const double POLL_SECONDS = 0.005;

struct entry {
    struct subject *subject;
    struct trial *trial;
    struct trial_sink sink;
    bool is_due;
    bool is_running;
};

struct group {
    struct subject *subject;
    struct entry *entries;
    size_t count;
    size_t others; /* how many of the first entries only run beside the last */
    bool waits;
};

index_list trial_cases(struct arena *arena, const struct trial *trial)
{
    index_list cases = index_list_copy(arena, &trial->before);
    if (trial->target.index != CATALOG_NONE)
        VEC_PUSH(arena, &cases, trial->target.index);
    return trial->runs_whole ? (index_list){0} : cases;
}

static bool is_about(const struct outcome *outcome, struct member member)
{
    if (member.index == CATALOG_NONE || !outcome->name)
        return member.index == CATALOG_NONE && !outcome->name;
    return outcome->position > 0
               ? outcome->position - 1 == member.index
               : str_equal(outcome->name, member.program->catalog.cases.items[member.index].name);
}

/* Where the job failed because a case passed or skipped, that is what is looked for. */
static enum trial_end end_of(const struct subject *subject, const struct trial *trial,
                             enum status status)
{
    const struct result *result = subject->result;
    bool is_target = trial->target.program == subject->target.program;
    if (is_target && result->status == STATUS_UNEXPECTED_PASS)
        return status == STATUS_PASSED ? TRIAL_FAILED : TRIAL_PASSED;
    if (status == STATUS_SKIPPED)
        return is_target && result->status == STATUS_SKIPPED && result->refused ? TRIAL_FAILED
                                                                                : TRIAL_UNCLEAR;
    return status == STATUS_PASSED ? TRIAL_PASSED : TRIAL_FAILED;
}

/* Returns whether the trial has lost a case that ended its process. */
static bool drop_fatal_case(struct arena *arena, struct trial *trial,
                            const struct judgement *judgement)
{
    const struct outcome *fatal = NULL;
    index_list kept = {0};
    VEC_EACH (outcome, &judgement->outcomes)
        if (outcome->name &&
            (outcome->status == STATUS_CRASHED || outcome->status == STATUS_TIMEOUT))
            fatal = outcome;
    VEC_EACH (index, &trial->before)
        if (!fatal || !is_about(fatal, (struct member){trial->target.program, *index}))
            VEC_PUSH(arena, &kept, *index);
    bool has_lost = kept.count < trial->before.count;
    trial->before = kept;
    return has_lost;
}

static const char *signature_of(struct arena *arena, const struct outcome *outcome)
{
    const struct detail detail = {
        .message = outcome->message, .file = outcome->file, .line = outcome->line};
    return cause_signature(arena, &(struct result){.program = "",
                                                   .name = "",
                                                   .status = (uint8_t)outcome->status,
                                                   .detail = &detail});
}

/* A process can fail outside its cases in several ways at once. The job may have worded its
 * failure differently, as behind ctest, so the first time the nearest wording decides. */
static const struct outcome *find_sought(struct subject *subject, const struct judgement *judgement)
{
    const char *recorded = str_or(result_detail(subject->result)->message, "");
    const struct outcome *best = NULL;
    size_t longest = 0;
    VEC_EACH (outcome, &judgement->outcomes) {
        if (outcome->name || !status_is_failure(outcome->status) ||
            (subject->sought && !str_equal(subject->sought, signature_of(subject->arena, outcome))))
            continue;
        size_t shared = 0;
        while (recorded[shared] && recorded[shared] == str_or(outcome->message, "")[shared])
            shared++;
        best = !best || shared > longest ? outcome : best;
        longest = MAX(longest, shared);
    }
    /* One outcome for the whole process is the same failure, whatever it says. */
    if (best && judgement->reach != REACH_WHOLE)
        subject->sought = signature_of(subject->arena, best);
    return best;
}

static bool fails_outside_cases(const struct judgement *judgement)
{
    VEC_EACH (outcome, &judgement->outcomes)
        if (!outcome->name && status_is_failure(outcome->status))
            return true;
    return false;
}

/* The target's failure; or else a failure of the whole process that cost it its outcome; or else
 * that outcome. */
static const struct outcome *find_outcome(const struct trial *trial,
                                          const struct judgement *judgement)
{
    const struct outcome *own = NULL;
    const struct outcome *whole = NULL;
    VEC_EACH (outcome, &judgement->outcomes) {
        if (is_about(outcome, trial->target) && (!own || status_is_failure(outcome->status)))
            own = outcome;
        if (!whole && (!outcome->name || trial->runs_whole) && status_is_failure(outcome->status))
            whole = outcome;
    }
    return (own && own->status != STATUS_NOT_RUN) || !whole ? own : whole;
}

static void conclude(void *context, const struct judgement *judgement,
                     const struct evidence *evidence)
{
    struct entry *entry = context;
    struct trial *trial = entry->trial;
    struct arena *arena = entry->subject->arena;
    entry->is_running = false;
    if (entry->subject->run.plan.pool.stop)
        return;
    bool is_case = trial->target.index != CATALOG_NONE;
    bool seeks_outside = !is_case && !entry->subject->result->is_case &&
                         trial->target.program == entry->subject->target.program;
    const struct outcome *outcome =
        seeks_outside ? find_sought(entry->subject, judgement) : find_outcome(trial, judgement);
    entry->is_due = is_case && (!outcome || outcome->status == STATUS_NOT_RUN) &&
                    drop_fatal_case(arena, trial, judgement);
    if (entry->is_due)
        return;
    const struct outcome missing = {.status = !is_case ? STATUS_PASSED
                                              : judgement->reach == REACH_OPTED_OUT
                                                  ? STATUS_SKIPPED
                                                  : STATUS_NOT_RUN,
                                    .message = judgement->reason};
    trial->end = end_of(entry->subject, trial, (outcome ? outcome : &missing)->status);
    /* A test of one case answers for all its process, so such a failure may well be its own. */
    if (trial->end == TRIAL_PASSED && is_case &&
        trial->target.program->program->kind == PROGRAM_DISCOVERED &&
        fails_outside_cases(judgement))
        trial->end = TRIAL_UNCLEAR;
    trial->seconds = evidence->seconds;
    if (trial->end == TRIAL_FAILED)
        trial->failure = outcome_copy(arena, outcome ? outcome : &missing);
    if (evidence->sanitizer_reports.count > 0)
        trial->sanitizer_report = str_copy(arena, evidence->sanitizer_reports.items[0].text.data);
}

static void start(struct entry *entry)
{
    struct trial *trial = entry->trial;
    struct program_run *program = trial->target.program;
    const char *obstacle = lifecycle_obstacle(program, NULL);
    entry->is_due = false;
    if (obstacle) {
        trial->end = TRIAL_FAILED;
        trial->failure = (struct outcome){.status = STATUS_FAILED,
                                          .message = str_copy(entry->subject->arena, obstacle),
                                          .visibility = SEEN_BY_CTEST};
        return;
    }
    struct batch batch = {BATCH_TRIAL, trial_cases(entry->subject->arena, trial),
                          .ordering = &trial->ordering, .trial = &entry->sink};
    entry->sink = (struct trial_sink){conclude, entry,
                                      trial->runs_whole || !batch_request_fits(program, &batch)};
    batch.cases.count = entry->sink.runs_whole ? 0 : batch.cases.count;
    entry->is_running = true;
    batch_task_start(program, batch);
}

static bool others_are_ready(const struct group *self)
{
    const struct pool *pool = &self->subject->run.plan.pool;
    size_t unready = 0;
    for (size_t i = 0; i < self->others; i++)
        unready += self->entries[i].is_running &&
                   self->entries[i].trial->target.program->program->framework;
    for (size_t worker = 0; worker < pool->workers && unready > 0; worker++)
        unready -= pool->tasks[worker] &&
                   (pool->tasks[worker]->activity || pool->tasks[worker]->cases_ended > 0);
    return unready == 0;
}

static double fill(void *context)
{
    struct group *self = context;
    struct pool *pool = &self->subject->run.plan.pool;
    size_t most = self->others > 0 ? pool->workers : self->subject->jobs;
    for (size_t i = 0; i < self->count && pool->running < most && !pool_is_stopped(pool); i++) {
        struct entry *entry = &self->entries[i];
        const struct demand demand = packing_demand(entry->trial->target.program, 0);
        bool comes_again =
            i < self->others && !entry->is_running && self->entries[self->others].is_running;
        if (i == self->others && entry->is_due && self->waits && !others_are_ready(self))
            return clock_now() + POLL_SECONDS;
        if ((entry->is_due || comes_again) && !admission_obstacle(pool, &demand))
            start(entry);
    }
    return NEVER;
}

static void describe(void *context, struct progress *progress)
{
    const struct group *self = context;
    progress->total = self->count - self->others;
    for (size_t i = self->others; i < self->count; i++)
        progress->done += self->entries[i].trial->end != TRIAL_UNFINISHED;
}

static void add_entry(struct group *self, struct trial *trial)
{
    trial->end = TRIAL_UNFINISHED;
    self->entries[self->count++] = (struct entry){self->subject, trial, .is_due = true};
}

/* For a script, and for what belongs to no program. */
static void try_whole_run(struct subject *subject, struct trial *trial)
{
    struct arena arena = {0};
    struct job *job = job_create(&arena);
    struct run_spec spec = *subject->run.plan.spec;
    struct runner runner = {&arena, subject->job_options, .workspace = subject->workspace};
    double started = clock_now();
    runner.workspace.sink = job_sink(job);
    if (subject->deadline != NEVER)
        spec.time_max = pool_time_left(&subject->run.plan.pool, spec.time_max);
    runner_run(&runner, &(run_list){&spec, 1, 1});
    trial->seconds = clock_now() - started;
    trial->end = TRIAL_PASSED;
    VEC_EACH (result, &job->results) {
        if (result->provisional || !str_equal(result->name, subject->result->name) ||
            !str_equal(result->program, subject->result->program) ||
            (result_verdict(result) == VERDICT_PASSED && result->status != STATUS_KNOWN_FAILURE))
            continue;
        trial->end = TRIAL_FAILED;
        trial->failure =
            (struct outcome){.status = result->status,
                             .message = str_copy(subject->arena, result_detail(result)->message)};
    }
    trial->end = pool_is_stopped(&subject->run.plan.pool) ? TRIAL_UNFINISHED : trial->end;
    arena_free(&arena);
}

bool trials_run(struct subject *subject, struct trial *trials, size_t count)
{
    struct pool *pool = &subject->run.plan.pool;
    struct group self = {subject, .entries = ARENA_ARRAY(subject->arena, struct entry, count)};
    for (size_t i = 0; i < count; i++) {
        if (trials[i].target.program)
            add_entry(&self, &trials[i]);
        else if (!pool_is_stopped(pool))
            try_whole_run(subject, &trials[i]);
    }
    pool_run(pool, &(struct task_source){fill, describe, &self});
    bool are_finished = true;
    for (size_t i = 0; i < count; i++)
        are_finished &= trials[i].end != TRIAL_UNFINISHED;
    return are_finished;
}

bool trial_run_beside(struct subject *subject, struct trial *trial, struct trial *others,
                      size_t count, bool waits)
{
    struct group self = {subject, ARENA_ARRAY(subject->arena, struct entry, count + 1),
                         .others = count, .waits = waits};
    for (size_t i = 0; i < count; i++)
        add_entry(&self, &others[i]);
    add_entry(&self, trial);
    pool_run(&subject->run.plan.pool, &(struct task_source){fill, describe, &self});
    return trial->end != TRIAL_UNFINISHED;
}

const char *trial_command(struct subject *subject, const struct trial *trial,
                          const struct outcome *failure)
{
    const char *recorded = result_detail(subject->result)->reproduce;
    bool is_by_testset = subject->result->status == STATUS_UNEXPECTED_PASS ||
                         subject->result->status == STATUS_SKIPPED;
    if (recorded && (!trial->target.program || (is_by_testset && trial->before.count == 0)))
        return recorded;
    if (!trial->target.program)
        return reproduction_alone(subject->arena, &subject->run, NULL, NULL, failure);
    const struct process_cases process = {trial_cases(subject->arena, trial), trial->ordering,
                                          .is_whole = trial->runs_whole};
    return reproduction_of_process(subject->arena, trial->target.program, &process,
                                   process.cases.count, failure);
}
