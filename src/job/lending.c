#include "job/lending.h"

#include "execute/batch_task.h"
#include "schedule/packing.h"
#include "task/admission.h"

enum {
    /* A program that is kept holds its memory until the run ends. */
    MOST_ALIKE = 3,
    MOST_CASES = 5000,
};

/* What passes after a hang may not use the GPU at all. */
void lending_take_trial(struct program_run *program, const struct trial *trial)
{
    struct witness *witness = &program->witness;
    const struct sighting *pass = trial_find_pass(trial);
    if (witness->exists || !pass || !trial_is_clean(trial) || !program->policy.may_borrow ||
        program->roster.plan->pool.workspace->gpus.of[trial->gpu].has_hung)
        return;
    bool is_one = program->policy.seeks_victims && pass->index != CATALOG_NONE;
    *witness = (struct witness){trial_again(trial, ROLE_PROBE), trial->gpu,
                                is_one ? pass->seconds : trial->seconds, true};
    witness->asked.is_whole &= !is_one;
    witness->asked.cases =
        index_list_copy(&program->roster.arena,
                        is_one ? &(index_list){&(size_t){pass->index}, 1, 1} : &trial->asked.cases);
}

/* Running it again must not disturb other tests, nor need what they have cleaned up. */
static bool is_independent(const struct program_run *self)
{
    const struct program *program = self->roster.program;
    return program->after.count + program->set_ups.count + program->serves.count == 0 &&
           !self->workload.has_followers && !program->takes_options;
}

bool lending_keep(struct lending *self, struct program_run *program)
{
    size_t alike = 0;
    VEC_EACH (other, &self->lenders)
        alike += (*other)->witness.gpu == program->witness.gpu &&
                 (*other)->workload.timing.uses_gpu == program->workload.timing.uses_gpu;
    if (!program->witness.exists || program->ledger.has_failed || !is_independent(program) ||
        program->roster.catalog.cases.count > MOST_CASES || alike >= MOST_ALIKE)
        return false;
    VEC_PUSH(self->arena, &self->lenders, program);
    return true;
}

void lending_update(struct lending *self, struct program_run *program)
{
    if (!program->borrowing || program->is_borrower)
        return;
    program->is_borrower = true;
    VEC_PUSH(self->arena, &self->borrowers, program);
}

static bool has_lent(const struct program_run *lender, const struct program_run *borrower)
{
    VEC_EACH (other, &borrower->lenders)
        if (*other == lender)
            return true;
    return false;
}

/* It is best if it was seen to use a GPU. A witness should have passed on another GPU than the one
 * that is tried, and a control on that one. It must not use up the time_max of another run. */
static struct program_run *choose_lender(const struct lending *self,
                                         const struct program_run *borrower, bool takes_any)
{
    struct program_run *best = NULL;
    int best_rank = -1;
    VEC_EACH (entry, &self->lenders) {
        struct program_run *lender = *entry;
        struct plan *plan = lender->roster.plan;
        bool is_elsewhere = lender->witness.gpu != borrower->borrowing->asked.gpu;
        bool is_placed_alike = (lender->witness.gpu == GPU_UNPLACED) ==
                               (borrower->borrowing->asked.gpu == GPU_UNPLACED);
        bool is_control = borrower->borrowing->asked.lender > 0;
        int rank = 2 * lender->workload.timing.uses_gpu + (is_elsewhere != is_control);
        if ((is_elsewhere || is_control || takes_any) && is_placed_alike && rank >= best_rank &&
            !has_lent(lender, borrower) &&
            (plan == borrower->roster.plan || plan->pool.time_max == 0)) {
            best = lender;
            best_rank = rank;
        }
    }
    return best;
}

static void answer(struct program_run *borrower, struct trial *seen)
{
    struct trial *asked = borrower->borrowing;
    borrower->borrowing = NULL;
    inquiry_observe(borrower->inquiry, asked, seen);
}

/* The cases are not the borrower's, so it gets them as outcomes outside its own. */
static void take(struct batch_run *run, const struct evidence *evidence,
                 const struct judgement *judgement)
{
    struct program_run *borrower = run->sink.context;
    struct trial *seen = &run->trial;
    (void)evidence, (void)judgement;
    VEC_EACH (sighting, &seen->cases) {
        sighting->index = CATALOG_NONE;
        VEC_PUSH(run->arena, &seen->own, *sighting);
    }
    seen->cases.count = 0;
    answer(borrower, seen);
}

/* Returns false if it has to wait. */
static bool serve(struct lending *self, struct program_run *borrower, bool is_last_call)
{
    struct trial *trial = borrower->borrowing;
    bool cannot_wait = is_last_call || trial->asked.is_of_hang;
    while (borrower->lenders.count <= trial->asked.lender)
        VEC_PUSH(self->arena, &borrower->lenders, NULL);
    struct program_run **chosen = &borrower->lenders.items[trial->asked.lender];
    *chosen = *chosen ? *chosen : choose_lender(self, borrower, cannot_wait);
    struct program_run *lender = borrower->lender = *chosen;
    if (!lender && !cannot_wait)
        return false;
    if (!lender || pool_is_stopped(&lender->roster.plan->pool)) {
        answer(borrower, &(struct trial){.is_refused = true, .reach = REACH_STOPPED});
        return true;
    }
    struct batch batch = {.asked = lender->witness.asked};
    batch.asked.gpu = trial->asked.gpu;
    const struct demand demand = packing_demand_of(&lender->workload, &batch);
    if (lender->workload.running > 0 || admission_obstacle(&lender->roster.plan->pool, &demand))
        return false;
    trial->estimate = lender->witness.seconds;
    if (!inquiry_admit(borrower->inquiry, trial)) {
        borrower->borrowing = NULL;
        return true;
    }
    if ((*map_counter(&lender->roster.arena, &lender->announced, trial->asked.purpose))++ == 0)
        event_rerun(lender->ledger.run->sink, "running %s again %s", lender->roster.program->name,
                    trial->asked.purpose);
    lender->lent_to = borrower;
    batch_task_start(&lender->workload, batch,
                     (struct batch_sink){.take = take, .context = borrower});
    return true;
}

/* The program that began first goes first, so that one check ends before the next takes a turn. */
struct program_run *lending_serve(struct lending *self, bool is_last_call)
{
    for (size_t at = 0; at < self->borrowers.count; at++) {
        struct program_run *borrower = self->borrowers.items[at];
        bool is_served = borrower->lender && borrower->lender->lent_to == borrower;
        if (borrower->borrowing && !is_served && !pool_is_stopped(&borrower->roster.plan->pool) &&
            serve(self, borrower, is_last_call))
            return borrower;
    }
    return NULL;
}
