#include "inquiry/inquiry.h"

#include "inquiry/causes.h"
#include "inquiry/exit_status.h"
#include "inquiry/own_order.h"
#include "inquiry/proof.h"
#include "inquiry/question.h"
#include "inquiry/steps.h"

static void free_arena(void *arena)
{
    arena_free(arena);
}

struct inquiry *inquiry_create(struct arena *arena, const struct policy *policy,
                               struct budget *budget, struct gpu_health *gpus)
{
    struct inquiry *self = ARENA_NEW(arena, struct inquiry);
    *self = (struct inquiry){arena, policy, budget, gpus, .lab.arena = arena, .start_seconds = -1};
    arena_defer(arena, free_arena, &self->step_arena);
    return self;
}

/* A process can name cases that were never added. */
static void make_room_for(struct inquiry *self, size_t index)
{
    while (self->cases.count <= index)
        VEC_PUSH(self->arena, &self->cases, (struct case_state){0});
}

bool inquiry_add_case(struct inquiry *self, size_t index, const char *name, size_t previous,
                      struct case_policy policy)
{
    make_room_for(self, index);
    if (self->cases.items[index].name)
        return false;
    self->cases.items[index] = (struct case_state){name,
                                                   .previous = (uint32_t)(previous + 1),
                                                   .progress = CASE_AWAITED,
                                                   .retries = policy.retries,
                                                   .is_declared = policy.is_declared,
                                                   .may_pass = policy.may_pass};
    self->selected++;
    self->last_case = MAX(self->last_case, index);
    return true;
}

bool inquiry_awaits(const struct inquiry *self, size_t index)
{
    return index < self->cases.count && self->cases.items[index].progress == CASE_AWAITED &&
           !self->cases.items[index].suspect;
}

void inquiry_forget_case(struct inquiry *self, size_t index)
{
    self->cases.items[index] = (struct case_state){.previous = self->cases.items[index].previous};
    self->selected--;
}

bool inquiry_take_early(struct inquiry *self, size_t index, enum status status)
{
    if (!inquiry_awaits(self, index))
        return false;
    self->cases.items[index].progress = status == STATUS_PASSED ? CASE_PASSED : CASE_SKIPPED;
    return true;
}

void inquiry_take_earlier_pass(struct inquiry *self, size_t index)
{
    struct case_state *state = &self->cases.items[index];
    state->progress = CASE_PASSED;
    state->is_vouched_for = self->has_passed = self->has_clean_process = true;
}

static struct question new_question(const struct inquiry *self, const struct trial *trial)
{
    return (struct question){trial, .first_standing = SIZE_MAX, .first_known = SIZE_MAX,
                             .own_order = own_order_measure(self, trial)};
}

bool inquiry_will_stand(struct inquiry *self, const struct trial *so_far)
{
    const struct sighting *last = VEC_LAST(&so_far->cases);
    struct question question = new_question(self, so_far);
    const struct failure failure = {&(struct suspect){.index = last->index}, so_far, last,
                                    self->failures, .position = so_far->cases.count - 1};
    return !last->is_known && !question_may_excuse(self, &question, &failure);
}

static bool needs_excuse(const struct sighting *sighting)
{
    return status_is_failure(sighting->status) || sighting->lacks_memory || sighting->is_unexpected;
}

static bool any_needs_excuse(const sighting_list *sightings)
{
    VEC_EACH (sighting, sightings)
        if (needs_excuse(sighting))
            return true;
    return false;
}

/* Takes the times of a process. A first pass that took longer than the case's failure earns the
 * difference, since a job without the failure would have spent that. Outcomes that nothing can need
 * are dropped. */
static void take_times(struct inquiry *self, struct trial *seen, bool is_first_run)
{
    double rest = seen->seconds;
    VEC_EACH (sighting, &seen->cases) {
        make_room_for(self, sighting->index);
        struct case_state *state = &self->cases.items[sighting->index];
        bool has_passed = sighting->status == STATUS_PASSED;
        rest -= sighting->seconds;
        if (has_passed && !state->has_passed && !is_first_run)
            self->budget->earned += MAX(sighting->seconds - state->seconds, 0);
        self->has_passed |= has_passed;
        state->has_passed |= has_passed;
        state->passed_on = has_passed ? (uint8_t)seen->gpu : state->passed_on;
        state->seconds = MAX(state->seconds, sighting->seconds);
        if (has_passed && state->progress == CASE_PASSED && !state->suspect &&
            !sighting->lacks_memory)
            sighting->outcome = NULL;
    }
    if (is_first_run) {
        self->budget->earned += seen->seconds;
        if (self->start_seconds < 0 || rest < self->start_seconds)
            self->start_seconds = MAX(rest, 0);
    }
}

static struct suspect *find_suspect(struct inquiry *self, const struct trial *trial,
                                    const struct sighting *sighting)
{
    size_t index = sighting->index;
    const char *key = index == CATALOG_NONE ? steps_key(trial, sighting) : NULL;
    struct suspect *suspect = index == CATALOG_NONE
                                  ? map_get(&self->own_suspects, str_or(key, "\n"))
                                  : self->cases.items[index].suspect;
    if (suspect)
        return suspect;
    suspect = ARENA_NEW(self->arena, struct suspect);
    *suspect = (struct suspect){index, key, .culprit = CATALOG_NONE};
    if (index == CATALOG_NONE)
        map_put(self->arena, &self->own_suspects, str_or(key, "\n"), suspect);
    else
        self->cases.items[index].suspect = suspect;
    return suspect;
}

static void add_failure(struct inquiry *self, struct question *question, struct sighting *sighting,
                        size_t position)
{
    const struct trial *trial = question->trial;
    bool is_first = sighting->index == CATALOG_NONE || trial->asked.role == ROLE_FIRST ||
                    inquiry_awaits(self, sighting->index);
    struct suspect *suspect = find_suspect(self, trial, sighting);
    bool has_only_lacked_memory = suspect->failures.count > 0;
    VEC_EACH (earlier, &suspect->failures)
        has_only_lacked_memory &= !status_is_failure((*earlier)->sighting->status);
    struct failure *failure = ARENA_NEW(self->arena, struct failure);
    *failure = (struct failure){suspect,
                                trial,
                                sighting,
                                self->failures++,
                                position,
                                .is_first = is_first || has_only_lacked_memory,
                                .ruling = sighting->is_known ? RULING_KNOWN : RULING_OPEN};
    VEC_PUSH(self->arena, &suspect->failures, failure);
    suspect->open++;
    sighting->failure = failure;
    suspect->is_known |= sighting->is_known;
    question_add(question, self->arena, failure);
    if (is_first && !suspect->is_reported && (sighting->index != CATALOG_NONE || !suspect->key))
        steps_report_provisional(self, failure);
}

/* A framework's own fail-fast skips what follows a failure, so a later pass replaces a skip. */
static bool is_news(const struct case_state *state, const struct sighting *sighting)
{
    return !state->suspect && sighting->outcome && sighting->status != STATUS_NOT_RUN &&
           (state->progress == CASE_AWAITED ||
            (state->progress == CASE_SKIPPED && sighting->status == STATUS_PASSED));
}

/* An outcome outside the cases that is no failure is a result only if cases depend on it. */
static bool stands_for_cases(const struct inquiry *self, const struct trial *trial,
                             const struct sighting *own)
{
    bool has_awaited = false;
    VEC_EACH (index, &trial->asked.cases)
        has_awaited |= inquiry_awaits(self, *index);
    bool is_skip_of_each = own->status == STATUS_SKIPPED && trial->reach == REACH_WHOLE &&
                           has_awaited && !self->policy->keeps_together;
    return !is_skip_of_each &&
           (trial->asked.role == ROLE_FIRST || (trial->asked.role == ROLE_SECOND && has_awaited));
}

/* `question` is NULL if nothing needs an excuse. */
static void take_sightings(struct inquiry *self, const struct trial *trial,
                           struct question *question)
{
    VEC_EACH (sighting, &trial->cases) {
        const struct case_state *state = &self->cases.items[sighting->index];
        if (question && state->progress != CASE_UNWANTED && needs_excuse(sighting))
            add_failure(self, question, sighting, (size_t)(sighting - trial->cases.items));
        else if (is_news(state, sighting))
            steps_report(self, sighting->index, NULL, sighting->outcome,
                         sighting->outcome->order > 0 ? trial->origin : NULL);
    }
    VEC_EACH (own, &trial->own) {
        if (question && needs_excuse(own))
            add_failure(self, question, own, trial->cases.count);
        else if (stands_for_cases(self, trial, own))
            steps_report(self, CATALOG_NONE, steps_key(trial, own), own->outcome, trial->origin);
    }
}

/* The cases after a crash need not wait until the crash has been examined. */
static bool resumes_at_once(const struct inquiry *self, const struct trial *trial)
{
    return trial->asked.role <= ROLE_SECOND && trial->reach == REACH_DIED && !trial->hit_limit &&
           !trial->is_to_stay_stopped && trial->own.count == 0 && self->policy->resumes;
}

static void take(struct inquiry *self, struct trial *trial)
{
    struct question *question = NULL;
    if (!trial->asked.is_borrowed)
        exit_status_take(self, trial);
    if (trial->asked.role == ROLE_PROBE)
        return;
    if (any_needs_excuse(&trial->cases) || any_needs_excuse(&trial->own)) {
        question = ARENA_NEW(self->arena, struct question);
        *question = new_question(self, trial);
        VEC_PUSH(self->arena, &self->questions, question);
    }
    take_sightings(self, trial, question);
    if (trial->is_void) {
        lab_begin(&self->lab);
        proof_in_halves(&self->lab, &self->step_arena, trial, &trial->asked.cases, NEED_ALWAYS);
    } else if (question && (trial->was_interrupted ||
                            (resumes_at_once(self, trial) && steps_resume(self, trial)))) {
        question->has_passed_on = true;
    } else if (!question && trial->asked.role <= ROLE_SECOND && !trial->was_interrupted) {
        steps_report_unreached(self, trial);
    }
}

/* A process that died early was asked for many cases that nothing will need to know of. */
static void take_first_run(struct inquiry *self, struct trial *seen)
{
    const index_list asked = seen->asked.cases;
    enum arrangement arrangement = self->policy->arrangement;
    seen->is_over = true;
    VEC_EACH (sighting, &seen->cases)
        sighting->is_unexpected =
            (arrangement == ARRANGEMENT_SPLIT || arrangement == ARRANGEMENT_JOINED) &&
            sighting->status == STATUS_PASSED && !sighting->lacks_memory &&
            self->cases.items[sighting->index].is_declared &&
            !self->cases.items[sighting->index].may_pass && inquiry_awaits(self, sighting->index);
    if (trial_is_clean(seen) && !any_needs_excuse(&seen->cases) && !any_needs_excuse(&seen->own)) {
        take(self, seen);
        return;
    }
    struct trial *kept = ARENA_NEW(self->arena, struct trial);
    seen->asked.cases.count = 0;
    *kept = trial_copy(self->arena, seen);
    kept->asked.cases = asked;
    size_t questions = self->questions.count;
    take(self, kept);
    bool has_passed_on = self->questions.count > questions && !kept->was_interrupted &&
                         (*VEC_LAST(&self->questions))->has_passed_on;
    kept->asked.cases = has_passed_on ? trial_cases(self->arena, kept, kept->cases.count)
                                      : index_list_copy(self->arena, &asked);
}

void inquiry_observe(struct inquiry *self, struct trial *trial, struct trial *seen)
{
    self->has_news = true;
    take_times(self, seen, !trial);
    if (!trial) {
        take_first_run(self, seen);
        return;
    }
    budget_charge(self->budget, &trial->asked, seen->seconds - trial->estimate);
    lab_record(&self->lab, trial, seen);
    take(self, trial);
}

bool inquiry_admit(struct inquiry *self, struct trial *trial)
{
    double estimate = trial->asked.is_borrowed ? trial->estimate : MAX(self->start_seconds, 0);
    VEC_EACH (index, &trial->asked.cases) {
        const struct case_state *state = &self->cases.items[*index];
        estimate += trial->asked.expects_failures && state->suspect
                        ? state->suspect->failures.items[0]->sighting->seconds
                        : state->seconds;
    }
    if (!budget_allows(self->budget, &trial->asked, estimate)) {
        lab_refuse(&self->lab, trial, "there was no time for it");
        trial->is_unaffordable = true;
        take(self, trial);
        self->has_news = true;
        return false;
    }
    trial->estimate = estimate;
    budget_charge(self->budget, &trial->asked, estimate);
    return true;
}

static void advance_questions(struct inquiry *self, bool has_first_runs)
{
    for (; !has_first_runs && self->postponed.count > 0; self->postponed.count = 0)
        VEC_EACH (question, &self->postponed)
            VEC_PUSH(self->arena, &self->questions, *question);

    self->has_news = false;
    question_list open = {0};
    VEC_EACH (question, &self->questions) {
        enum question_state state = question_advance(self, *question, has_first_runs);
        if (state == QUESTION_WAITS)
            VEC_PUSH(&self->step_arena, &open, *question);
        else if (state == QUESTION_POSTPONED)
            VEC_PUSH(self->arena, &self->postponed, *question);
    }
    self->questions.count = 0;
    VEC_EACH (question, &open)
        self->questions.items[self->questions.count++] = *question;
    self->budget->is_red |= self->is_red;
}

static bool has_steps(const struct inquiry *self)
{
    return self->next_step < self->steps.count;
}

static bool is_settled(const struct inquiry *self, bool has_first_runs)
{
    return !has_first_runs && self->questions.count + self->postponed.count + self->lab.open == 0;
}

struct inquiry_step inquiry_next(struct inquiry *self, bool has_first_runs, bool has_room)
{
    has_first_runs &= !self->lab.closed;
    self->has_news |= self->had_first_runs && !has_first_runs;
    self->had_first_runs = has_first_runs;
    while (!has_steps(self) && (self->has_news || (!has_first_runs && self->postponed.count > 0)))
        advance_questions(self, has_first_runs);
    if (self->is_red)
        steps_resume_interrupted(self);
    if (has_steps(self))
        return self->steps.items[self->next_step++];
    arena_free(&self->step_arena);
    self->steps.items = NULL;
    self->next_step = self->steps.count = self->steps.capacity = 0;

    if (is_settled(self, has_first_runs) && !self->is_red && !self->lab.closed)
        exit_status_check(self);
    struct trial *trial = has_room ? lab_take(&self->lab) : NULL;
    return (struct inquiry_step){trial                              ? INQUIRY_RUN
                                 : is_settled(self, has_first_runs) ? INQUIRY_DONE
                                                                    : INQUIRY_WAIT,
                                 .trial = trial};
}

size_t inquiry_open_failures(const struct inquiry *self)
{
    size_t count = 0;
    VEC_EACH (question, &self->questions)
        if ((*question)->cause ? (*question)->cause->name != CAUSE_MEMORY
                               : !(*question)->lacks_witness)
            count += MAX((*question)->failures.count, 1);
    return count;
}

void inquiry_stop(struct inquiry *self, const char *reason)
{
    const struct outcome not_run = {.status = STATUS_NOT_RUN,
                                    .message = str_copy(self->arena, reason)};
    const struct outcome *kept = arena_copy(self->arena, &not_run, sizeof not_run);
    lab_close(&self->lab, reason);
    do
        advance_questions(self, false);
    while (self->has_news);
    steps_resume_interrupted(self);
    for (size_t index = 0; index < self->cases.count; index++)
        if (inquiry_awaits(self, index))
            steps_report(self, index, NULL, kept, NULL);
}

struct inquiry_summary inquiry_summarise(const struct inquiry *self)
{
    return (struct inquiry_summary){exit_status_doubt(self), self->unexamined, self->lacks_stacks,
                                    self->clashes.count > 0};
}
