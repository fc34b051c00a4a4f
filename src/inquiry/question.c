#include "inquiry/question.h"

#include "inquiry/causes.h"
#include "inquiry/crash.h"
#include "inquiry/steps.h"
#include "inquiry/victims.h"

void question_add(struct question *question, struct arena *arena, struct failure *failure)
{
    VEC_PUSH(arena, &question->failures, failure);
    if (failure->ruling == RULING_KNOWN)
        question->first_known = MIN(question->first_known, failure->position);
}

bool question_may_excuse(struct inquiry *inquiry, struct question *question,
                         const struct failure *failure)
{
    struct arena scratch = {0};
    const struct hearing hearing = {inquiry, &inquiry->lab, &scratch, question,
                                    .trial = question->trial};
    bool may_excuse = false;
    VEC_EACH (cause, &causes)
        may_excuse = may_excuse || cause->applies(&hearing, failure);
    arena_free(&scratch);
    return may_excuse;
}

static unsigned bit_of(const struct cause *cause)
{
    return 1U << (cause - causes.items);
}

static void let_stand(struct hearing *self, struct failure *failure)
{
    struct inquiry *inquiry = self->inquiry;
    struct suspect *suspect = failure->suspect;
    bool has_failed = status_is_failure(failure->sighting->status);
    inquiry->has_news = true;
    /* If it ended early for lack of memory, what it did with the GPU to itself counts instead. */
    if (failure->sighting->is_unexpected ||
        (!has_failed && *VEC_LAST(&suspect->failures) != failure)) {
        failure->ruling = RULING_DROPPED;
        return;
    }
    failure->ruling = RULING_STANDS;
    self->question->first_standing = MIN(self->question->first_standing, failure->position);
    self->question->is_past_first = true;
    if (suspect->standing)
        return;
    suspect->standing = failure;
    inquiry->unexamined += failure->is_unexamined && !inquiry->budget->is_red;
    inquiry->is_red = true;
    steps_report_suspect(inquiry, suspect);
}

/* Once a failure stands, the later ones of an experiment add nothing to what their cases showed. */
static void close_the_moot(struct hearing *self)
{
    VEC_EACH (entry, &self->question->failures) {
        struct failure *failure = *entry;
        if (failure->ruling != RULING_OPEN)
            continue;
        if (failure->suspect->standing)
            let_stand(self, failure);
        else if (!failure->is_first && self->question->first_standing < failure->position)
            failure->ruling = RULING_DROPPED;
    }
}

/* The next row to try, or NULL. It sets the suspects. */
static const struct cause *choose_cause(struct hearing *self)
{
    VEC_EACH (cause, &causes) {
        VEC_EACH (entry, &self->question->failures) {
            struct failure *failure = *entry;
            if (failure->ruling != RULING_OPEN)
                continue;
            if (!(failure->tried & bit_of(cause)) && cause->applies(self, failure))
                VEC_PUSH(self->scratch, &self->suspects, failure);
            if (cause->turn != TURN_AT_ONCE && !self->question->is_past_first)
                break;
        }
        if (self->suspects.count > 0)
            return cause;
    }
    return NULL;
}

/* When no row is left to try. Returns whether there was an open failure. One may block the lab. */
static bool let_next_stand(struct hearing *self)
{
    bool takes_all = self->question->first_standing != SIZE_MAX;
    bool has_any = false;
    lab_begin(self->lab);
    VEC_EACH (failure, &self->question->failures) {
        if ((*failure)->ruling != RULING_OPEN || (has_any && !takes_all))
            continue;
        has_any = true;
        crash_seek_stacks(self, *failure);
        if (!self->lab->is_blocked)
            let_stand(self, *failure);
    }
    return has_any;
}

/* Runs the row's proof as far as its trials are over. */
static void hear(struct hearing *self, const struct cause *cause)
{
    lab_begin(self->lab);
    self->suspects = self->question->suspects;
    VEC_EACH (failure, &self->suspects) {
        (*failure)->rerun = NULL;
        (*failure)->pass = NULL;
        (*failure)->rests_on = NULL;
        (*failure)->has_failed_again = false;
    }
    cause->must_pass(self);

    failure_list passed = {0};
    VEC_EACH (failure, &self->suspects)
        if ((*failure)->pass)
            VEC_PUSH(self->scratch, &passed, *failure);
    self->suspects = passed;
    if (cause->must_fail_again && passed.count > 0 && !self->lab->is_blocked)
        cause->must_fail_again(self);
}

static void rule(struct hearing *self, const struct cause *cause)
{
    struct question *question = self->question;
    bool has_new_known = false;
    VEC_EACH (entry, &question->suspects) {
        struct failure *failure = *entry;
        bool is_shown = failure->pass && (failure->has_failed_again || !cause->must_fail_again);
        failure->tried |= bit_of(cause);
        failure->went_away |=
            failure->pass && cause->turn != TURN_AT_ONCE && !is_shown && !self->lab->met_refusal;
        failure->is_unexamined |= self->lab->met_budget;
        if (!is_shown)
            continue;
        failure->ruling = cause->name == CAUSE_NONE ? RULING_DROPPED : RULING_EXCUSED;
        /* A case that ran out of order may have needed no retry, but only the cases before it. */
        failure->cause = failure->rests_on && cause->name == CAUSE_RETRY &&
                                 failure->position >= question->own_order
                             ? failure->rests_on->cause
                             : cause->name;
        question->is_past_first |= cause->turn != TURN_AT_ONCE;
        has_new_known |= failure->pass->is_known;
        failure->suspect->is_known |= failure->pass->is_known;
    }
    /* A crash that has only now turned out to be a known one may have kept the others from running.
     */
    VEC_EACH (failure, &question->suspects)
        if (has_new_known && cause->name == CAUSE_VICTIM && cause->must_fail_again)
            (*failure)->tried &= ~bit_of(cause);
    if (cause->turn == TURN_ALONE) {
        self->inquiry->clashing = NULL;
        self->inquiry->fruitless_clashes += question->suspects.items[0]->ruling == RULING_OPEN;
    }
    self->inquiry->has_news = true;
    question->cause = NULL;
}

static void take_up(struct hearing *self, const struct cause *cause)
{
    struct question *question = self->question;
    question->cause = cause;
    question->suspects.count = 0;
    VEC_EACH (failure, &self->suspects)
        VEC_PUSH(self->inquiry->arena, &question->suspects, *failure);
    if (cause->turn == TURN_ALONE)
        self->inquiry->clashing = question;
}

static enum question_state wait_for_trials(struct hearing *self)
{
    VEC_EACH (trial, &self->lab->awaited)
        VEC_PUSH(self->inquiry->arena, &self->question->awaited, *trial);
    return QUESTION_WAITS;
}

static void close_question(struct hearing *self)
{
    struct inquiry *inquiry = self->inquiry;
    VEC_EACH (failure, &self->question->failures) {
        struct suspect *suspect = (*failure)->suspect;
        /* A case in quarantine may fail in its known way after it has been reported to pass. */
        bool has_passed = suspect->index != CATALOG_NONE &&
                          inquiry->cases.items[suspect->index].progress == CASE_PASSED;
        bool has_news = suspect->standing
                            ? suspect->culprit != CATALOG_NONE
                            : !suspect->is_reported || !suspect->is_known || has_passed;
        if (--suspect->open == 0 && has_news)
            steps_report_suspect(inquiry, suspect);
    }
    if (self->trial->asked.role <= ROLE_SECOND && !self->question->has_passed_on)
        steps_report_unreached(inquiry, self->trial);
}

static enum question_state settle(struct hearing *self, bool has_first_runs)
{
    struct inquiry *inquiry = self->inquiry;
    struct question *question = self->question;
    for (;;) {
        if (!question->cause) {
            close_the_moot(self);
            question->lacks_witness = false;
            self->suspects = (failure_list){0};
            const struct cause *cause = choose_cause(self);
            if (!cause && !let_next_stand(self))
                break;
            if (!cause && self->lab->is_blocked)
                return wait_for_trials(self);
            if (!cause)
                continue;
            if (cause->turn >= TURN_LATE && has_first_runs && !inquiry->policy->is_urgent)
                return QUESTION_POSTPONED;
            if (cause->turn == TURN_ALONE && inquiry->clashing)
                return QUESTION_WAITS;
            if (cause->must_wait && cause->must_wait(self, has_first_runs))
                return QUESTION_WAITS;
            take_up(self, cause);
        }
        hear(self, question->cause);
        if (self->lab->is_blocked)
            return wait_for_trials(self);
        rule(self, question->cause);
    }
    lab_begin(self->lab);
    victims_name_culprits(self);
    if (self->lab->is_blocked)
        return wait_for_trials(self);
    close_question(self);
    return QUESTION_CLOSED;
}

enum question_state question_advance(struct inquiry *inquiry, struct question *question,
                                     bool has_first_runs)
{
    while (question->awaited.count > 0 && (*VEC_LAST(&question->awaited))->is_over)
        question->awaited.count--;
    if (question->awaited.count > 0)
        return QUESTION_WAITS;

    struct arena scratch = {0};
    struct hearing hearing = {inquiry, &inquiry->lab, &scratch, question, .trial = question->trial};
    enum question_state state = settle(&hearing, has_first_runs);
    arena_free(&scratch);
    return state;
}
