#include "inquiry/device.h"

#include "inquiry/proof.h"
#include "inquiry/witnesses.h"

enum {
    MOST_SECOND_CASES = 3
};

/* What a question's proof rests on. It is chosen once, since the proof is run again and again. */
struct gpu_check {
    experiment_list witnesses;
    experiment_list controls;
    bool has_controls; /* they are chosen late, when more cases have passed */
    index_list peers;
    size_t failures; /* how many the inquiry had when the check began */
    size_t target;   /* the GPU on which the suspects run again, once that is chosen */
    bool is_moving;  /* they do so in this row */
};

static struct gpu_state *gpu_of(const struct hearing *self)
{
    return &self->inquiry->gpus->of[self->trial->gpu];
}

/* Of the peers that are known to work, the one with the fewest reruns; or else any; or none. */
static size_t choose_peer(const struct hearing *self)
{
    const struct gpu_health *gpus = self->inquiry->gpus;
    size_t best = GPU_UNPLACED;
    for (size_t gpu = 1; gpu < GPU_NUMBERS && self->trial->gpu != GPU_UNPLACED; gpu++) {
        const struct gpu_state *a = &gpus->of[gpu];
        const struct gpu_state *b = &gpus->of[best];
        if (gpu_health_is_peer(gpus, self->trial->gpu, gpu) &&
            (best == GPU_UNPLACED ||
             (a->has_passed == b->has_passed ? a->reruns < b->reruns : a->has_passed)))
            best = gpu;
    }
    return best;
}

/* A peer that has not passed anything may be bad too, so then all are tried. */
static index_list choose_peers(struct arena *arena, const struct hearing *self)
{
    const struct gpu_health *gpus = self->inquiry->gpus;
    size_t best = choose_peer(self);
    index_list peers = {0};
    for (size_t gpu = 1; gpu < GPU_NUMBERS; gpu++)
        if (gpu_health_is_peer(gpus, self->trial->gpu, gpu) &&
            (gpu == best || !gpus->of[best].has_passed))
            VEC_PUSH(arena, &peers, gpu);
    return peers;
}

static bool is_after_hang(const struct hearing *self, const struct failure *failure)
{
    return gpu_of(self)->has_hung &&
           self->trial->started + failure->sighting->started > gpu_of(self)->hang_from;
}

/* A case that has now hung a second GPU, and a working one, must not go on to a third. */
static bool hangs_every_gpu(const struct hearing *self, const struct failure *failure)
{
    return self->trial->asked.is_moved && sighting_hangs(failure->sighting) &&
           gpu_of(self)->has_passed;
}

/* Witnesses that started after a failure, and found the GPU sound, speak for that failure too. */
bool device_may_be_bad(const struct hearing *self, const struct failure *failure)
{
    const index_list *cleared = &self->inquiry->cleared;
    size_t gpu = self->trial->gpu;
    if (!status_is_failure(failure->sighting->status) ||
        failure->sighting->outcome->sanitizer_report || hangs_every_gpu(self, failure) ||
        (gpu < cleared->count && failure->number < cleared->items[gpu]))
        return false;
    return choose_peer(self) != GPU_UNPLACED ||
           (self->inquiry->policy->may_borrow && !gpu_of(self)->retirement &&
            sighting_hangs(failure->sighting) && is_after_hang(self, failure));
}

/* One check at a time is enough, since a GPU that is retired needs no other. The cases that are
 * still to run will give a witness. But what follows a known failure cannot wait for those, since
 * the command's own order depends on whether it is known too. */
bool device_must_wait(struct hearing *self, bool has_first_runs)
{
    struct question *question = self->question;
    bool is_checking = self->inquiry->checking != NULL;
    question->lacks_witness = !gpu_of(self)->retirement && !is_checking && has_first_runs &&
                              self->inquiry->policy->seeks_victims &&
                              question->first_known == SIZE_MAX &&
                              choose_peer(self) != GPU_UNPLACED &&
                              witnesses_choose(self->scratch, self, false).count == 0;
    return question->lacks_witness || (is_checking && !gpu_of(self)->retirement);
}

static struct gpu_check *begin_check(struct hearing *self)
{
    struct inquiry *inquiry = self->inquiry;
    struct gpu_check *check = ARENA_NEW(inquiry->arena, struct gpu_check);
    if (gpu_of(self)->retirement)
        return check;
    inquiry->checking = self->question;
    check->failures = inquiry->failures;
    check->peers = choose_peers(inquiry->arena, self);
    check->witnesses = witnesses_choose(inquiry->arena, self, check->peers.count == 0);
    if (check->witnesses.count == 0 && inquiry->policy->may_borrow)
        VEC_PUSH(inquiry->arena, &check->witnesses,
                 (struct experiment){.role = ROLE_PROBE, .is_borrowed = true});
    return check;
}

static void end_check(struct hearing *self)
{
    if (self->inquiry->checking != self->question)
        return;
    self->inquiry->checking = NULL;
    self->inquiry->has_news = true;
}

static void clear_gpu(struct hearing *self)
{
    index_list *cleared = &self->inquiry->cleared;
    while (cleared->count <= self->trial->gpu)
        VEC_PUSH(self->inquiry->arena, cleared, 0);
    cleared->items[self->trial->gpu] = self->question->check->failures;
}

static bool passes_a_control(struct hearing *self, struct gpu_check *check)
{
    if (!check->has_controls)
        check->controls = witnesses_choose_controls(self->inquiry->arena, self);
    check->has_controls = true;
    return witnesses_find_gpu_working(self, &check->controls);
}

/* Returns the witness that speaks against the GPU, or NULL. `has_doubt` is set unless the GPU was
 * seen to work: there were witnesses and none failed on it, or a control passed. */
static const struct experiment *hear_witnesses(struct hearing *self, struct gpu_check *check,
                                               bool *has_doubt)
{
    *has_doubt = check->witnesses.count == 0;
    VEC_EACH (witness, &check->witnesses) {
        witness->is_of_hang = check->peers.count == 0;
        if (!witnesses_fail(self, *witness))
            continue;
        *has_doubt = true;
        if (witness->is_of_hang) {
            if (witnesses_hang(self, *witness))
                return witness;
            continue;
        }
        check->target = witnesses_compare(self, *witness, &check->peers);
        if (check->target == GPU_UNPLACED)
            continue;
        *has_doubt = !passes_a_control(self, check);
        return *has_doubt ? witness : NULL;
    }
    return NULL;
}

/* The rest of a process whose cases had not all run when it died, or an experiment with no case. */
static struct experiment what_is_left(const struct hearing *self, const struct trial *rerun)
{
    struct experiment rest = rerun->asked;
    const struct failure *last = *VEC_LAST(&self->suspects);
    rest.cases = (index_list){0};
    rest.is_whole = rest.is_own_order = false;
    if (rerun->reach != REACH_DIED || rerun->cases.count == 0 ||
        proof_needs_whole_process(self, last))
        return rest;
    const struct sighting *fatal = trial_find(self->trial, VEC_LAST(&rerun->cases)->index);
    for (const struct sighting *at = fatal; at && at < last->sighting; at++)
        if (!trial_find(rerun, at[1].index))
            VEC_PUSH(self->scratch, &rest.cases, at[1].index);
    return rest;
}

/* Sets `rerun` for the suspects, unless no other GPU is left. */
static void run_elsewhere(struct hearing *self)
{
    struct gpu_check *check = self->question->check;
    struct gpu_health *gpus = self->inquiry->gpus;
    if (check->target == GPU_UNPLACED) {
        check->target = choose_peer(self);
        gpus->of[check->target].reruns++;
    }
    /* All of an experiment has to be repeated, since another question is waiting to read it. */
    struct experiment experiment =
        self->trial->asked.role == ROLE_PROOF ? self->trial->asked : proof_in_its_place(self);
    experiment.need = NEED_ALWAYS;
    experiment.gpu = check->target;
    experiment.is_moved = true;
    experiment.purpose = "on another GPU";
    for (bool has_more = check->target != GPU_UNPLACED; has_more;) {
        const struct trial *rerun = lab_run(self->lab, experiment);
        /* It has run on any GPU at all, if its own was retired before it started. */
        if (rerun->gpu == self->trial->gpu || rerun->gpu == GPU_UNPLACED ||
            gpus->of[rerun->gpu].model != gpu_of(self)->model)
            return;
        VEC_EACH (failure, &self->suspects)
            if (!(*failure)->rerun || !trial_find((*failure)->rerun, (*failure)->suspect->index))
                (*failure)->rerun = rerun;
        experiment = what_is_left(self, rerun);
        has_more = experiment.cases.count > 0;
        self->inquiry->has_resumed |= has_more;
    }
}

static void read_reruns(struct hearing *self)
{
    VEC_EACH (failure, &self->suspects)
        if ((*failure)->rerun)
            proof_read_rerun(self, *failure);
}

/* For a suspect that has passed its rerun. By itself, it owes nothing to the cases before it. */
static bool fails_only_here(struct hearing *self, const struct failure *failure)
{
    const struct trial *rerun = failure->rerun;
    bool is_whole = proof_needs_whole_process(self, failure);
    const index_list only = {&failure->suspect->index, 1, 1};
    struct experiment alone = is_whole ? trial_again(self->trial, ROLE_PROBE)
                                       : trial_with_cases(self->trial, only, ROLE_PROBE);
    alone.gpu = self->question->check->target;
    alone.company = rerun->asked.company;
    alone.need = NEED_ALWAYS;
    alone.purpose = WITNESS_PURPOSE;
    if (!is_whole && rerun->cases.count > 1 &&
        !proof_find_pass(self, lab_run(self->lab, alone), failure))
        return false;
    alone.gpu = self->trial->gpu;
    return proof_find_failure(self, lab_run(self->lab, alone), failure) != NULL;
}

/* The witness may have a bug that only this GPU brings out, and the suspect may be flaky. */
static void retire_with_second_case(struct hearing *self, const struct experiment *witness)
{
    size_t tried = 0;
    if (!witness || gpu_of(self)->retirement)
        return;
    VEC_EACH (entry, &self->suspects) {
        const struct failure *failure = *entry;
        bool is_witness = false;
        VEC_EACH (index, &witness->cases)
            is_witness |= *index == failure->suspect->index;
        if (is_witness || !failure->rerun || !proof_find_pass(self, failure->rerun, failure))
            continue;
        bool is_shown = fails_only_here(self, failure);
        if (is_shown)
            gpu_health_retire(self->inquiry->gpus, self->trial->gpu, GPU_FAILS_CASES);
        if (is_shown || self->lab->is_blocked || ++tried == MOST_SECOND_CASES)
            return;
    }
}

/* It may do the same to the next GPU, so the program's other cases go first. */
static bool may_have_hung_it(const struct hearing *self, const struct failure *failure)
{
    return gpu_of(self)->has_passed && self->question->failures.count == 1 &&
           failure->sighting->has_gpu_hang && !is_after_hang(self, failure);
}

bool device_was_bad(const struct hearing *self, const struct failure *failure)
{
    const struct gpu_check *check = self->question->check;
    return gpu_of(self)->retirement && check && !check->is_moving &&
           device_may_be_bad(self, failure);
}

void device_pass_elsewhere(struct hearing *self)
{
    struct question *question = self->question;
    struct gpu_health *gpus = self->inquiry->gpus;
    question->check = question->check ? question->check : begin_check(self);
    bool has_doubt = false;
    const struct experiment *witness =
        gpu_of(self)->retirement ? NULL : hear_witnesses(self, question->check, &has_doubt);
    if (self->lab->is_blocked)
        return;
    /* The driver's word takes the place of a second case. */
    if (witness && gpu_of(self)->has_hung)
        gpu_health_retire(gpus, self->trial->gpu,
                          question->check->peers.count > 0 ? GPU_FAILS_CASES : GPU_STAYS_HUNG);
    if (!has_doubt && !gpu_of(self)->retirement && !self->lab->met_refusal)
        clear_gpu(self);
    if (gpu_of(self)->retirement)
        end_check(self);

    question->check->is_moving |=
        (witness || gpu_of(self)->retirement) && !may_have_hung_it(self, self->suspects.items[0]);
    if (question->check->is_moving)
        run_elsewhere(self);
    retire_with_second_case(self, witness);
    if (self->lab->is_blocked)
        return;
    /* What follows may wait for another question, which may be waiting for this check. */
    end_check(self);
    read_reruns(self);
    /* A suspect may have passed only now, with an excuse for what it did on the other GPU. */
    retire_with_second_case(self, witness);
}

void device_move(struct hearing *self)
{
    run_elsewhere(self);
    read_reruns(self);
}

void device_is_retired(struct hearing *self)
{
    VEC_EACH (failure, &self->suspects)
        (*failure)->has_failed_again = gpu_of(self)->retirement != GPU_IN_USE;
}
