#include "diagnose/examine.h"

#include <math.h>

#include "diagnose/contention.h"
#include "diagnose/gpu_fault.h"
#include "inquiry/narrow.h"

/* Parts of the time that is left: for a first look, and for tries that only add certainty. */
static const double FIRST_SHARE = 0.05;
static const double LATER_SHARE = 0.4;

/* How likely the command for an intermittent failure is to miss it. */
static const double CHANCE_TO_MISS = 1e-4;

enum {
    FIRST_RUNS = 3,
    CONFIRMING_RUNS = 5,
    CERTAIN_RUNS = 10,
    SAMPLE_RUNS = 30,
    MOST_RUNS = 100,
    CLEAR_CONTENTION = 3, /* failures */
};

struct search {
    struct examination *examination;
    struct ordering ordering;
    enum trial_end sought;
};

static bool test(void *context, const index_list *lists, size_t count, bool *shows)
{
    const struct search *search = context;
    struct examination *examination = search->examination;
    struct trial trials[NARROW_WIDEST];
    for (size_t i = 0; i < count; i++)
        trials[i] = series_after(examination, lists[i], search->ordering).trial;
    trials_run(examination->subject, trials, count);
    for (size_t i = 0; i < count; i++) {
        series_count(examination, NULL, &trials[i]);
        shows[i] = trials[i].end == search->sought;
    }
    return !examination->is_stopped;
}

static void conclude(struct examination *self, enum diagnosis_kind kind, const struct trial *shown)
{
    self->diagnosis.kind = kind;
    self->diagnosis.is_cut_short = self->is_stopped;
    self->diagnosis.reproduce = trial_command(self->subject, shown, &shown->failure);
    self->failing = shown->end == TRIAL_FAILED ? *shown : self->failing;
}

static void conclude_intermittent(struct examination *self, struct series *series)
{
    examination_tell(self, "counting how often it fails");
    series_sample(self, series, SAMPLE_RUNS, LATER_SHARE);
    conclude(self, DIAGNOSIS_INTERMITTENT, &series->trial);
    double rate = ((double)series->failures + 0.5) / ((double)series->runs + 2);
    self->diagnosis.is_cut_short = false;
    self->diagnosis.needs_place = series->trial.before.count > 0;
    self->diagnosis.reproduce = str_format(
        self->subject->arena, "(for i in $(seq %.0f); do %s || exit; done)",
        fmax(ceil(log(CHANCE_TO_MISS) / log(1 - rate)), CERTAIN_RUNS), self->diagnosis.reproduce);
}

static void name_cases(struct examination *self, const index_list *cases)
{
    struct subject *subject = self->subject;
    VEC_EACH (index, cases)
        VEC_PUSH(
            subject->arena, &self->diagnosis.with,
            str_copy(subject->arena, subject->target.program->catalog.cases.items[*index].name));
}

/* Reduces the cases of `series`, and tries what is left again. Returns whether that held. */
static bool find_fewest(struct examination *self, struct series *series)
{
    struct search search = {self, series->trial.ordering,
                            series->failures > 0 ? TRIAL_FAILED : TRIAL_PASSED};
    if (series->trial.before.count > 1)
        examination_tell(self, "seeking the fewest of the %zu cases that matter",
                         series->trial.before.count);
    for (size_t width = self->width; width > 0; width = width > 1 ? 1 : 0) {
        index_list fewest = series->trial.before;
        narrow(self->subject->arena, &(struct narrower){test, &search, width}, &fewest);
        struct series check = series_after(self, fewest, search.ordering);
        series_extend(self, &check, FIRST_RUNS, LATER_SHARE);
        if ((search.sought == TRIAL_FAILED ? check.failures : check.passes) == check.runs) {
            series->trial = check.runs > 0 ? check.trial : series->trial;
            series->trial.before = check.trial.before;
            return true;
        }
    }
    return false;
}

/* For a case that fares one way alone, and the other way after some cases. */
static void examine_order(struct examination *self, struct series *alone, struct series *after)
{
    bool is_polluted = after->failures > 0;
    bool holds = find_fewest(self, after);
    bool is_cut_short = self->is_stopped;
    self->width = 1;
    series_extend(self, alone, alone->runs + CONFIRMING_RUNS - FIRST_RUNS, LATER_SHARE);
    if (!holds || series_is_mixed(alone)) {
        conclude_intermittent(self, alone->failures > 0 ? alone : after);
        return;
    }
    name_cases(self, &after->trial.before);
    conclude(self, is_polluted ? DIAGNOSIS_POLLUTED : DIAGNOSIS_DEPENDENT,
             is_polluted ? &after->trial : &alone->trial);
    self->diagnosis.is_cut_short = is_cut_short;
}

/* A case may never have had the predecessor that it needs, as under a filter or in a process of its
 * own. Returns whether that led to a conclusion. */
static bool seek_dependency(struct examination *self, struct series *alone,
                            const struct series *place)
{
    /* Where a seed does not order the cases, it may still decide what they draw. */
    const struct ordering own = place->trial.ordering;
    bool seed_orders = !place->trial.target.program->program->framework->needs_listing;
    const struct ordering listed = {ORDER_LISTED, seed_orders ? 0 : own.seed};
    bool was_listed = seed_orders ? own.seed == 0 : own.kind == ORDER_LISTED;
    size_t tried = was_listed ? place->trial.before.count : 0;
    for (int only_selected = 1; only_selected >= 0 && !self->is_stopped; only_selected--) {
        const index_list before = subject_listed_before(self->subject, only_selected);
        if (before.count <= tried)
            continue;
        tried = before.count;
        struct series after = series_after(self, before, listed);
        examination_tell(self, "running it after the %zu case%s that its program lists before it",
                         tried, str_plural(tried));
        series_extend(self, &after, 1, LATER_SHARE);
        if (after.passes > 0) {
            examine_order(self, alone, &after);
            return true;
        }
    }
    return false;
}

/* A failure outside the cases, such as a leak, may come from a few of them. */
static void seek_culprits(struct examination *self, struct series *whole)
{
    struct series none = series_after(self, (index_list){0}, whole->trial.ordering);
    none.trial.runs_whole = false;
    if (whole->trial.before.count < 2 ||
        !self->subject->target.program->program->framework->can_run_nothing)
        return;
    trials_run(self->subject, &none.trial, 1);
    const struct diagnosis counts = self->diagnosis;
    if (none.trial.end == TRIAL_PASSED && find_fewest(self, whole))
        name_cases(self, &whole->trial.before);
    self->diagnosis.runs = counts.runs;
    self->diagnosis.failures = counts.failures;
}

static void examine_failing(struct examination *self, struct series *alone, struct series *place)
{
    examination_tell(self, "it fails each time; trying it more often");
    series_extend(self, alone, CERTAIN_RUNS, LATER_SHARE);
    series_extend(self, place, series_is_mixed(alone) ? 0 : CERTAIN_RUNS, LATER_SHARE);
    if (series_is_mixed(alone) || series_is_mixed(place)) {
        conclude_intermittent(self, alone);
        return;
    }
    if (self->subject->target.index == CATALOG_NONE)
        seek_culprits(self, alone);
    else if (seek_dependency(self, alone, place))
        return;
    conclude(self, DIAGNOSIS_ALWAYS, &alone->trial);
}

static bool has_failed(const struct result *result)
{
    return result_verdict(result) == VERDICT_FAILED || result->status == STATUS_FLAKY;
}

static void examine_passing(struct examination *self, struct series *alone, struct series *place)
{
    examination_tell(self, "it has not failed yet; trying it more often");
    series_extend(self, alone, CERTAIN_RUNS, FIRST_SHARE * 2);
    series_extend(self, place, alone->failures > 0 ? 0 : CERTAIN_RUNS, FIRST_SHARE * 2);
    size_t beside =
        alone->failures + place->failures > 0 ? 0 : contention_examine(self, &alone->trial);
    /* A rare failure may have come beside other workers by chance. */
    size_t runs = beside >= CLEAR_CONTENTION                        ? SAMPLE_RUNS
                  : beside > 0 || has_failed(self->subject->result) ? MOST_RUNS
                                                                    : 0;
    self->width = beside > 0 ? 1 : self->width;
    series_extend(self, alone, place->failures > 0 ? 0 : runs, LATER_SHARE);
    series_extend(self, place, alone->failures > 0 || beside >= CLEAR_CONTENTION ? 0 : runs,
                  LATER_SHARE);
    if (alone->failures + place->failures > 0 || (beside == 0 && self->clashes > 0)) {
        self->diagnosis.with = (str_list){0};
        self->diagnosis.runs += self->clashes;
        self->diagnosis.failures += self->clashes;
        conclude_intermittent(self, place->failures > 0 ? place : alone);
    } else if (beside > 0) {
        self->diagnosis.kind = DIAGNOSIS_CONTENTION;
        self->diagnosis.is_cut_short = self->is_stopped;
    } else {
        conclude(self, DIAGNOSIS_UNREPRODUCED, &place->trial);
    }
}

struct diagnosis examine(struct subject *subject)
{
    struct examination self = {subject,
                               {.result = subject->result, .fixture = subject->failed_fixture},
                               .width = subject->target.program ? subject->jobs : 1};
    const index_list before = subject_predecessors(subject);
    bool is_case = subject->target.index != CATALOG_NONE;
    struct series alone =
        series_after(&self, is_case ? (index_list){0} : before, subject_ordering(subject));
    struct series after = series_after(&self, before, subject_ordering(subject));
    struct series *place = is_case && before.count > 0 ? &after : &alone;
    examination_tell(&self,
                     is_case && !alone.trial.runs_whole ? "running it alone" : "running it again");
    series_extend(&self, &alone, FIRST_RUNS, FIRST_SHARE);
    if (alone.runs == 0)
        return self.diagnosis;
    if (place != &alone && !series_is_mixed(&alone)) {
        examination_tell(&self, "running it after the %zu case%s before it", before.count,
                         str_plural(before.count));
        series_extend(&self, place, FIRST_RUNS, FIRST_SHARE);
    }
    if (place->runs + alone.failures == 0)
        return (struct diagnosis){.result = subject->result};
    if (series_is_mixed(&alone) || series_is_mixed(place))
        conclude_intermittent(&self, alone.failures > 0 ? &alone : place);
    else if (alone.failures > 0 ? place->passes > 0 : place->failures > 0)
        examine_order(&self, &alone, place);
    else if (alone.failures > 0)
        examine_failing(&self, &alone, place);
    else
        examine_passing(&self, &alone, place);
    if (self.diagnosis.failures > 0) {
        self.diagnosis.message = self.failing.failure.message;
        self.diagnosis.sanitizer = gpu_fault_examine(&self);
    }
    return self.diagnosis;
}
