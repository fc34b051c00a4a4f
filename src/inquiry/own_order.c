#include "inquiry/own_order.h"

#include "inquiry/proof.h"

/* A declared case that is still being examined may well fail in its known way, and so harm the
 * cases after it. It has its place only if the run is to say something about that case itself. */
static bool is_left_out(const struct inquiry *inquiry, size_t index)
{
    const struct case_state *state = &inquiry->cases.items[index];
    const struct suspect *suspect = state->suspect;
    if (state->progress == CASE_UNWANTED || (suspect && (suspect->is_known || suspect->standing)))
        return true;
    if (suspect &&
        (suspect->needs_own_order || suspect->failures.items[0]->sighting->is_unexpected))
        return false;
    return state->is_declared && state->progress != CASE_SKIPPED && state->progress != CASE_PASSED;
}

/* CATALOG_NONE is one less than 0, which is how `previous` stores it. */
static size_t previous_of(const struct inquiry *inquiry, size_t index)
{
    do
        index = (size_t)inquiry->cases.items[index].previous - 1;
    while (index != CATALOG_NONE && is_left_out(inquiry, index));
    return index;
}

/* A declared case that has not run yet may still skip, and then it has its place in the order. */
static bool lacks_undecided_case(const struct inquiry *inquiry, const struct trial *trial,
                                 size_t position)
{
    size_t before = (size_t)inquiry->cases.items[trial->cases.items[position].index].previous - 1;
    return before != CATALOG_NONE && inquiry->cases.items[before].is_declared &&
           inquiry->cases.items[before].progress == CASE_AWAITED &&
           !inquiry->cases.items[before].suspect &&
           (position == 0 || trial->cases.items[position - 1].index != before);
}

size_t own_order_measure(const struct inquiry *inquiry, const struct trial *trial)
{
    const struct experiment *asked = &trial->asked;
    bool is_joined = inquiry->policy->arrangement == ARRANGEMENT_JOINED;
    if (asked->is_whole || (!is_joined && asked->cases.count == inquiry->selected))
        return SIZE_MAX;
    if (asked->is_own_order)
        return trial->cases.count + is_joined;
    size_t previous = CATALOG_NONE;
    size_t count = 0;
    for (; count < trial->cases.count; count++) {
        size_t index = trial->cases.items[count].index;
        if (inquiry->cases.items[index].progress == CASE_UNWANTED)
            continue;
        if (previous_of(inquiry, index) != previous || lacks_undecided_case(inquiry, trial, count))
            break;
        previous = is_left_out(inquiry, index) && !is_joined ? previous : index;
    }
    return count + (is_joined && asked->cases.count <= 1);
}

static size_t end_for(const struct inquiry *inquiry, const struct failure *failure)
{
    return failure->suspect->index == CATALOG_NONE ? inquiry->last_case : failure->suspect->index;
}

static bool have_same_seed(const struct trial *a, const struct trial *b)
{
    return a->asked.ordering.seed == b->asked.ordering.seed;
}

static bool has_left_out(const struct inquiry *inquiry, const struct trial *trial, size_t index)
{
    if (index == CATALOG_NONE || !inquiry->cases.items[index].is_declared ||
        is_left_out(inquiry, index))
        return false;
    VEC_EACH (asked, &trial->asked.cases)
        if (*asked == index)
            return false;
    return true;
}

const struct trial *own_order_find(const struct hearing *self, const struct failure *failure,
                                   enum company company)
{
    VEC_EACH (entry, &self->inquiry->own_orders) {
        const struct trial *trial = entry->trial;
        bool was_alone = trial->is_over ? !trial->had_company : trial->asked.company == company;
        if (have_same_seed(trial, self->trial) && (company != COMPANY_NONE || was_alone) &&
            entry->last >= end_for(self->inquiry, failure) &&
            !has_left_out(self->inquiry, trial, failure->suspect->index))
            return trial;
    }
    return NULL;
}

/* One process serves the open failures of all batches. */
static size_t find_last_open(const struct hearing *self)
{
    size_t last = 0;
    VEC_EACH (question, &self->inquiry->questions)
        VEC_EACH (failure, &(*question)->failures)
            if ((*failure)->ruling == RULING_OPEN && have_same_seed((*failure)->trial, self->trial))
                last = MAX(last, end_for(self->inquiry, *failure));
    return last;
}

static index_list cases_up_to(const struct hearing *self, size_t last)
{
    index_list cases = {0};
    size_t index = last;
    if (self->inquiry->policy->arrangement != ARRANGEMENT_JOINED &&
        is_left_out(self->inquiry, last))
        index = previous_of(self->inquiry, last);
    for (; index != CATALOG_NONE; index = previous_of(self->inquiry, index))
        VEC_PUSH(self->scratch, &cases, index);
    for (size_t i = 0; i < cases.count / 2; i++) {
        size_t early = cases.items[cases.count - 1 - i];
        cases.items[cases.count - 1 - i] = cases.items[i];
        cases.items[i] = early;
    }
    return cases;
}

const struct trial *own_order_ask(struct hearing *self, const struct failure *failure,
                                  enum company company)
{
    struct inquiry *inquiry = self->inquiry;
    enum arrangement arrangement = inquiry->policy->arrangement;
    bool is_one_process = arrangement == ARRANGEMENT_KEPT || arrangement == ARRANGEMENT_SPLIT;
    failure->suspect->needs_own_order = true;
    const struct trial *trial = own_order_find(self, failure, company);
    if (trial)
        return trial;
    struct experiment experiment = proof_up_to(self, failure, ROLE_PROOF);
    is_one_process &= !experiment.is_whole;
    size_t last = is_one_process ? find_last_open(self) : failure->suspect->index;
    if (is_one_process || (arrangement == ARRANGEMENT_JOINED && last != CATALOG_NONE))
        experiment.cases = cases_up_to(self, last);
    experiment.company = company;
    experiment.is_own_order = true;
    experiment.purpose = "in the command's own order, to see whether rtest caused a failure";
    trial = lab_ask(self->lab, experiment);
    if (is_one_process && !self->lab->is_blocked)
        VEC_PUSH(inquiry->arena, &inquiry->own_orders, (struct own_order_run){trial, last});
    return trial;
}
