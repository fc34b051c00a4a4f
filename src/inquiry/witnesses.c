#include "inquiry/witnesses.h"

enum {
    /* Not every case uses the GPU, so a process takes several. */
    MOST_CASES = 4,
    /* On each of the two GPUs. The more there are, the less can flaky cases do the same. */
    FEWEST_TRIES = 3,
    MOST_TRIES = 8, /* if they are quick */
    MOST_CONTROLS = 4,
    FEWEST_CONTROLS = 2, /* a program that has fewer borrows the rest */
};

static const double QUICK_SECONDS = 2;

typedef bool case_test(const struct hearing *self, const struct case_state *state);

static bool has_passed(const struct hearing *self, const struct case_state *state)
{
    (void)self;
    return state->progress == CASE_PASSED && !state->is_declared &&
           (!state->suspect || state->passed_on != GPU_UNPLACED);
}

static bool has_passed_elsewhere(const struct hearing *self, const struct case_state *state)
{
    return has_passed(self, state) && state->passed_on != self->trial->gpu;
}

static bool has_failed_here(const struct hearing *self, const struct case_state *state)
{
    if (!state->suspect || state->suspect->standing || state->is_declared)
        return false;
    VEC_EACH (failure, &state->suspect->failures)
        if ((*failure)->trial->gpu != self->trial->gpu)
            return false;
    return true;
}

static bool has_passed_here(const struct hearing *self, const struct case_state *state)
{
    return has_passed(self, state) && state->passed_on == self->trial->gpu;
}

static bool may_pass_here(const struct hearing *self, const struct case_state *state)
{
    return has_passed_elsewhere(self, state) ||
           (state->progress == CASE_AWAITED && !state->is_declared && !state->suspect);
}

/* Cases that are listed near each other are the most likely to use the GPU alike. */
static index_list find_nearest(struct arena *arena, const struct hearing *self, case_test *test,
                               size_t most)
{
    const struct inquiry *inquiry = self->inquiry;
    size_t own = self->suspects.items[0]->suspect->index;
    size_t centre = own == CATALOG_NONE ? 0 : own;
    index_list cases = {0};
    for (size_t step = 0; step < 2 * inquiry->cases.count && cases.count < most; step++) {
        size_t index = step % 2 == 0 ? centre + step / 2 : centre - (step + 1) / 2;
        if (index < inquiry->cases.count && index != own &&
            test(self, &inquiry->cases.items[index]))
            VEC_PUSH(arena, &cases, index);
    }
    return cases;
}

/* Any other case that has not run yet may be running just now, and could clash with itself. */
static index_list find_unreached(struct arena *arena, const struct hearing *self)
{
    index_list cases = {0};
    VEC_EACH (index, &self->trial->asked.cases) {
        const struct case_state *state = &self->inquiry->cases.items[*index];
        if (cases.count == 0 && !self->question->has_passed_on && !state->is_declared &&
            !state->suspect && state->progress != CASE_UNWANTED && state->progress != CASE_PASSED)
            VEC_PUSH(arena, &cases, *index);
    }
    return cases;
}

static void add(struct arena *arena, const struct hearing *self, index_list cases,
                experiment_list *witnesses)
{
    if (cases.count > 0)
        VEC_PUSH(arena, witnesses, trial_with_cases(self->trial, cases, ROLE_PROBE));
}

experiment_list witnesses_choose(struct arena *arena, const struct hearing *self, bool wants_passed)
{
    experiment_list witnesses = {0};
    if (!self->inquiry->policy->seeks_victims)
        return witnesses;
    if (!wants_passed)
        add(arena, self, find_nearest(arena, self, has_passed_elsewhere, MOST_CASES), &witnesses);
    bool has_good_ones = witnesses.count > 0;
    if (!has_good_ones)
        add(arena, self, find_nearest(arena, self, has_passed, MOST_CASES), &witnesses);
    if (wants_passed || has_good_ones)
        return witnesses;
    /* A case that has failed is sure to be affected. But it may be broken, so each goes alone. */
    const index_list failed = find_nearest(arena, self, has_failed_here, MOST_CASES);
    VEC_EACH (index, &failed)
        add(arena, self, (index_list){index, 1, 1}, &witnesses);
    if (witnesses.count == 0)
        add(arena, self, find_unreached(arena, self), &witnesses);
    return witnesses;
}

/* Cases with the same bug tend to be listed together, so these are spread over the program. */
static void add_controls(struct arena *arena, const struct hearing *self, case_test *test,
                         experiment_list *controls)
{
    const struct inquiry *inquiry = self->inquiry;
    index_list cases = {0};
    for (size_t index = 0; index < inquiry->cases.count; index++)
        if (test(self, &inquiry->cases.items[index]))
            VEC_PUSH(self->scratch, &cases, index);
    size_t count = MIN(cases.count, MOST_CONTROLS - controls->count);
    for (size_t i = 0; i < count; i++) {
        size_t *index = &cases.items[i * (cases.count - 1) / MAX(count - 1, 1)];
        struct experiment control = trial_with_cases(
            self->trial, index_list_copy(arena, &(index_list){index, 1, 1}), ROLE_PROBE);
        /* A case that has no result yet may be running just now, and could clash with itself. */
        if (inquiry->cases.items[*index].progress == CASE_AWAITED)
            control.company = COMPANY_OTHER_PROGRAMS;
        VEC_PUSH(arena, controls, control);
    }
}

experiment_list witnesses_choose_controls(struct arena *arena, const struct hearing *self)
{
    const struct policy *policy = self->inquiry->policy;
    experiment_list controls = {0};
    if (policy->seeks_victims) {
        add_controls(arena, self, has_passed_here, &controls);
        add_controls(arena, self, may_pass_here, &controls);
    }
    for (size_t lender = 1; policy->may_borrow && controls.count < FEWEST_CONTROLS; lender++)
        VEC_PUSH(arena, &controls,
                 (struct experiment){.role = ROLE_PROBE, .is_borrowed = true, .lender = lender});
    return controls;
}

/* Each question has tries of its own, since a GPU can go bad at any time. */
static const struct trial *try_on(struct hearing *self, struct experiment witness, size_t gpu,
                                  size_t number)
{
    witness.gpu = gpu;
    witness.attempt = self->question->failures.items[0]->number * MOST_TRIES + number;
    witness.purpose = WITNESS_PURPOSE;
    return lab_run(self->lab, witness);
}

/* A program that overrides its filter runs the suspect too, which is no witness for itself. */
static const struct sighting *find_failure(struct hearing *self, struct experiment witness,
                                           size_t number, double *seconds)
{
    const struct trial *trial = try_on(self, witness, self->trial->gpu, number);
    const sighting_list *lists[] = {&trial->cases, &trial->own};
    *seconds += trial->seconds;
    if (trial->gpu != self->trial->gpu ||
        trial_find(trial, self->suspects.items[0]->suspect->index))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        VEC_EACH (sighting, lists[i])
            if (sighting_is_bad(sighting) && !sighting->lacks_memory)
                return sighting;
    return NULL;
}

static bool passes_on(struct hearing *self, struct experiment witness, size_t gpu, size_t number)
{
    const struct trial *trial = try_on(self, witness, gpu, number);
    return trial->gpu == gpu && trial_is_clean(trial) && trial_find_pass(trial);
}

bool witnesses_fail(struct hearing *self, struct experiment witness)
{
    return find_failure(self, witness, 0, &(double){0}) != NULL;
}

/* The tries on the peer come before and after the others, so that a fault which affects all GPUs
 * for a while cannot look like that of one. */
size_t witnesses_compare(struct hearing *self, struct experiment witness, const index_list *peers)
{
    double seconds = 0;
    if (!find_failure(self, witness, 0, &seconds))
        return GPU_UNPLACED;
    witness.need = NEED_TO_FINISH;
    const size_t *peer = peers->items;
    while (!passes_on(self, witness, *peer, 0))
        if (peer++ == VEC_LAST(peers))
            return GPU_UNPLACED;

    /* Each further case that the GPU gets would cost as much as a try does. */
    witness.need = NEED_ALWAYS;
    size_t tries = 1;
    for (; tries < FEWEST_TRIES || (tries < MOST_TRIES && seconds < QUICK_SECONDS); tries++)
        if (!find_failure(self, witness, tries, &seconds))
            return GPU_UNPLACED;
    for (size_t number = 1; number < tries; number++)
        if (!passes_on(self, witness, *peer, number))
            return GPU_UNPLACED;
    return *peer;
}

bool witnesses_hang(struct hearing *self, struct experiment witness)
{
    for (size_t number = 0; number < 2; number++, witness.need = NEED_ALWAYS) {
        const struct sighting *failure = find_failure(self, witness, number, &(double){0});
        if (!failure || !sighting_hangs(failure))
            return false;
    }
    return true;
}

/* A case that lacked memory beside other workers has not shown that it would fail. */
bool witnesses_find_gpu_working(struct hearing *self, const experiment_list *controls)
{
    VEC_EACH (entry, controls) {
        struct experiment control = *entry;
        control.need = NEED_ALWAYS;
        const struct trial *trial = try_on(self, control, self->trial->gpu, 0);
        if (trial->gpu == self->trial->gpu && trial_find_pass(trial))
            return true;
        VEC_EACH (sighting, &trial->cases)
            if (sighting->lacks_memory)
                return true;
    }
    return false;
}
