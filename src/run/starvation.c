#include "run/starvation.h"

#include "judge/out_of_memory.h"
#include "run/retry.h"

bool starvation_shows(const struct batch_run *self, const struct outcome *outcome)
{
    const struct program_run *program = self->program;
    struct outcome own = *outcome;
    own.output = outcome->name ? outcome->output : self->output_outside_cases;
    return self->has_shared_gpu && self->batch.kind != BATCH_CONFIRM &&
           out_of_memory_shows(&program->run->plan.selector.rules, &own) &&
           !run_excuses(program->run, program->program, outcome);
}

static void explain(struct program_run *program, struct failed_attempts *attempts)
{
    attempts->starved++;
    attempts->cause = CAUSE_MEMORY;
    attempts->explanation = str_format(
        &program->arena, "%s beside other workers, and passed with the GPU to itself. It was: %s",
        attempts->last.status == STATUS_SKIPPED ? "skipped" : "failed",
        str_or(attempts->last.message, "a lack of memory"));
}

void starvation_mark(struct batch_run *self, size_t index)
{
    struct case_record *record = &self->program->records.items[index];
    record->needs_own_gpu = true;
    explain(self->program, record->failures);
    VEC_PUSH(self->arena, &self->starved, index);
}

void starvation_drop_matches(const struct batch_run *self, struct evidence *evidence)
{
    struct map skipped = {0};
    VEC_EACH (outcome, &evidence->cases)
        if (evidence->matches.count > 0 && outcome->status == STATUS_SKIPPED &&
            starvation_shows(self, outcome))
            map_intern(self->arena, &skipped, outcome->name);
    size_t kept = 0;
    VEC_EACH (match, &evidence->matches)
        if (!match->printing_case || !map_get(&skipped, match->printing_case))
            evidence->matches.items[kept++] = *match;
    evidence->matches.count = kept;
}

static bool can_choose_cases(const struct batch_run *self)
{
    const struct program_run *program = self->program;
    return self->batch.kind != BATCH_WHOLE && !program->resume.is_unstable &&
           !program_is_judged_whole(program->program);
}

/* Where cases are to stay together, one may also lack the memory that those before it hold. */
static bool can_run_apart(const struct batch_run *self)
{
    enum split split = self->program->split;
    return can_choose_cases(self) && (split == SPLIT_CASE || split == SPLIT_PROCESS);
}

bool starvation_takes_batch(const struct batch_run *self, const struct judgement *judgement)
{
    bool in_case = false;
    bool outside = false;
    VEC_EACH (outcome, &judgement->outcomes)
        *(outcome->name ? &in_case : &outside) |= starvation_shows(self, outcome);
    return judgement->reach != REACH_STOPPED && (in_case ? !can_run_apart(self) : outside);
}

static void announce(const struct batch_run *self, const char *what)
{
    event_notice(self->program->run->sink, VERDICT_PASSED,
                 "%s lacked memory beside other workers, and will run again with the GPU to itself",
                 what);
}

void starvation_rerun_batch(struct batch_run *self, const outcome_list *own)
{
    struct program_run *program = self->program;
    struct batch again = self->batch;
    again.gpu_memory = GPU_TO_ITSELF;
    again.cases = (index_list){0};
    /* Any other failure of a case takes its own way. */
    VEC_EACH (index, &self->batch.cases) {
        const struct case_record *record = &program->records.items[*index];
        bool has_failed = record->failed_in == self->serial &&
                          !(record->failures && record->failures->cause == CAUSE_MEMORY);
        if (!has_failed || !can_choose_cases(self))
            VEC_PUSH(self->arena, &again.cases, *index);
    }
    VEC_EACH (failure, &self->failures)
        if (failure->is_held && !failure->is_starved)
            retry_case_or_report(self, failure->index);
    if (own->count > 0 && starvation_shows(self, own->items)) {
        again.own_failure =
            program_run_add_attempt(program, again.own_failure, own->items, &self->origin);
        explain(program, again.own_failure);
    }
    announce(self, program->program->name);
    program_run_add_batch(program, again);
}

/* They wait for the GPU to be free anyway, so they share one process where they may. */
static struct batch *find_waiting(const struct batch_run *self)
{
    VEC_EACH (batch, &self->program->batches)
        if (batch->kind == BATCH_ALONE && batch->retries == self->batch.retries &&
            self->program->split != SPLIT_PROCESS)
            return batch;
    return NULL;
}

void starvation_rerun_cases(struct batch_run *self)
{
    struct program_run *program = self->program;
    VEC_EACH (index, &self->starved) {
        struct batch *waiting = find_waiting(self);
        if (waiting) {
            VEC_PUSH(&program->arena, &waiting->cases, *index);
            continue;
        }
        announce(self, str_concat(self->arena, program->program->name, ": ",
                                  program->catalog.cases.items[*index].name));
        program_run_add_batch(program, (struct batch){BATCH_ALONE, .cases = {index, 1, 1},
                                                      .retries = self->batch.retries});
    }
}
