#include "inquiry/diagnosis.h"

#include "inquiry/narrow.h"
#include "inquiry/series.h"

/* Parts of the time that is left: for a first look, and for tries that only add certainty. */
static const double FIRST_SHARE = 0.05;
static const double LATER_SHARE = 0.4;

enum {
    FIRST_RUNS = 3,
    CONFIRMING_RUNS = 5,
    CERTAIN_RUNS = 10,
    SAMPLE_RUNS = 30,
    MOST_RUNS = 100,
    CLEAR_CONTENTION = 3, /* failures */
    TRIES_TO_NARROW = 2,  /* beside each list of neighbours */
};

/* The target by itself, and after the cases that came before it. Both may be the same series. */
struct tries {
    struct examination *examination;
    struct series *alone;
    struct series *place;
};

struct search {
    struct examination *examination;
    const struct series *series;
};

static bool fares_the_same(void *context, const index_list *lists, size_t count, bool *shows)
{
    const struct search *search = context;
    struct examination *self = search->examination;
    struct series series[NARROW_WIDEST];
    const struct trial *trials[NARROW_WIDEST];
    for (size_t i = 0; i < count; i++) {
        series[i] = (struct series){lists[i], .ordering = search->series->ordering};
        trials[i] = lab_ask(self->lab, series_experiment(self, &series[i]));
    }
    for (size_t i = 0; i < count; i++) {
        bool has_failed = series_count(self, &series[i], trials[i]);
        shows[i] = search->series->failures > 0 ? has_failed : series[i].passes > 0;
    }
    return !self->is_stopped;
}

/* Narrows the cases of the series down, and tries what is left again. Returns whether that held. */
static bool find_fewest(struct examination *self, struct series *series)
{
    struct search search = {self, series};
    self->purpose = series->before.count > 1
                        ? str_format(self->arena, "seeking the fewest of the %zu cases that matter",
                                     series->before.count)
                        : self->purpose;
    for (size_t width = self->width; width > 0; width = width > 1 ? 1 : 0) {
        struct series check = {series->before, .ordering = series->ordering};
        narrow(self->arena, &(struct narrower){fares_the_same, &search, width}, &check.before);
        series_extend(self, &check, FIRST_RUNS, LATER_SHARE);
        if ((series->failures > 0 ? check.failures : check.passes) == check.runs) {
            series->shown = check.runs > 0 ? check.shown : series->shown;
            series->before = check.before;
            return true;
        }
    }
    return false;
}

static bool conclude(struct examination *self, enum diagnosis_kind kind,
                     const struct series *series)
{
    self->diagnosis.kind = kind;
    self->diagnosis.is_cut_short = self->is_stopped && kind != DIAGNOSIS_INTERMITTENT;
    self->diagnosis.shown = series->shown;
    self->diagnosis.failing = series->failures > 0 ? series->shown : self->diagnosis.failing;
    return true;
}

static bool conclude_intermittent(struct examination *self, struct series *series)
{
    self->purpose = "counting how often it fails";
    series_sample(self, series, SAMPLE_RUNS, LATER_SHARE);
    self->diagnosis.with = (index_list){0};
    self->diagnosis.rate = ((double)series->failures + 0.5) / ((double)series->runs + 2);
    return conclude(self, DIAGNOSIS_INTERMITTENT, series);
}

static bool is_intermittent(const struct tries *tries)
{
    return (series_is_mixed(tries->alone) || series_is_mixed(tries->place)) &&
           conclude_intermittent(tries->examination,
                                 tries->alone->failures > 0 ? tries->alone : tries->place);
}

/* It fares one way alone, and the other way after some cases. */
static bool depends_on_order(const struct tries *tries)
{
    struct examination *self = tries->examination;
    struct series *alone = tries->alone;
    struct series *after = tries->place;
    if (alone->failures > 0 ? after->passes == 0 : after->failures == 0)
        return false;
    bool is_polluted = after->failures > 0;
    bool holds = find_fewest(self, after);
    bool is_cut_short = self->is_stopped;
    self->width = 1;
    series_extend(self, alone, alone->runs + CONFIRMING_RUNS - FIRST_RUNS, LATER_SHARE);
    if (!holds || series_is_mixed(alone))
        return conclude_intermittent(self, alone->failures > 0 ? alone : after);
    conclude(self, is_polluted ? DIAGNOSIS_POLLUTED : DIAGNOSIS_DEPENDENT,
             is_polluted ? after : alone);
    self->diagnosis.with = after->before;
    self->diagnosis.is_cut_short = is_cut_short;
    return true;
}

static bool is_intermittent_at_length(const struct tries *tries)
{
    struct examination *self = tries->examination;
    bool fails = tries->alone->failures > 0;
    double share = fails ? LATER_SHARE : 2 * FIRST_SHARE;
    self->purpose = fails ? "it fails each time; trying it more often"
                          : "it has not failed yet; trying it more often";
    series_extend(self, tries->alone, CERTAIN_RUNS, share);
    series_extend(self, tries->place, series_is_mixed(tries->alone) ? 0 : CERTAIN_RUNS, share);
    return is_intermittent(tries);
}

/* A case may never have had the case that it needs before it, as under a filter. */
static bool depends_on_listed_cases(const struct tries *tries)
{
    struct examination *self = tries->examination;
    const struct referral *referral = self->referral;
    for (size_t i = 0; i < COUNT_OF(referral->listed) && tries->alone->failures > 0; i++) {
        struct series after = {referral->listed[i], .ordering = referral->listed_ordering};
        size_t count = after.before.count;
        self->purpose = str_format(
            self->arena, "running it after the %zu case%s that its program lists before it", count,
            str_plural(count));
        series_extend(self, &after, count > 0, LATER_SHARE);
        if (after.passes > 0)
            return depends_on_order(&(struct tries){self, tries->alone, &after});
    }
    return false;
}

/* A failure outside the cases, such as a leak, may come from a few of them. */
static bool always_fails(const struct tries *tries)
{
    struct examination *self = tries->examination;
    struct series *alone = tries->alone;
    const struct diagnosis counted = self->diagnosis;
    if (alone->failures == 0)
        return false;
    struct series none = {.ordering = alone->ordering, .runs_no_case = true};
    series_extend(self, &none, self->referral->can_run_nothing && alone->before.count > 1,
                  LATER_SHARE);
    bool has_culprits = none.passes > 0 && find_fewest(self, alone);
    self->diagnosis = counted;
    self->diagnosis.with = has_culprits ? alone->before : (index_list){0};
    return conclude(self, DIAGNOSIS_ALWAYS, alone);
}

static size_t count_failures_beside(struct search *search, const index_list *neighbours,
                                    size_t runs, size_t enough)
{
    struct examination *self = search->examination;
    struct series beside = {search->series->before, .ordering = search->series->ordering};
    while (beside.runs < runs && beside.failures < enough && !self->is_stopped) {
        struct experiment experiment = series_experiment(self, &beside);
        experiment.company = COMPANY_NEIGHBOURS;
        experiment.neighbours = *neighbours;
        series_count(self, &beside, lab_ask(self->lab, experiment));
    }
    return beside.failures;
}

static bool fails_beside(void *context, const index_list *lists, size_t count, bool *shows)
{
    struct search *search = context;
    for (size_t i = 0; i < count; i++)
        shows[i] = count_failures_beside(search, &lists[i], TRIES_TO_NARROW, 1) > 0;
    return !search->examination->is_stopped;
}

/* Returns how often it failed, and leaves the neighbours that it takes in `with`. */
static size_t try_beside_neighbours(const struct tries *tries)
{
    struct examination *self = tries->examination;
    struct search search = {self, tries->alone};
    index_list all = {0};
    for (size_t i = 0; i < MAX(self->referral->neighbours, (size_t)(self->clashes > 0)); i++)
        VEC_PUSH(self->arena, &all, i);
    if (all.count == 0 || !self->referral->has_workers)
        return 0;
    self->purpose = "running it beside other workers";
    size_t failures = count_failures_beside(&search, &all, CERTAIN_RUNS, CLEAR_CONTENTION);
    self->diagnosis.with = all;
    /* Timing can hide the failure from any of the tries, and mislead the search. */
    if (failures == CLEAR_CONTENTION && all.count > 1 &&
        narrow(self->arena, &(struct narrower){fails_beside, &search, 1}, &self->diagnosis.with) &&
        count_failures_beside(&search, &self->diagnosis.with, CERTAIN_RUNS, 1) == 0)
        self->diagnosis.with = all;
    return failures;
}

/* A rare failure may have come beside other workers by chance, so it gets many more tries alone. */
static bool clashes_or_is_rare(const struct tries *tries)
{
    struct examination *self = tries->examination;
    struct series *alone = tries->alone;
    struct series *place = tries->place;
    size_t beside = try_beside_neighbours(tries);
    bool is_clear = beside >= CLEAR_CONTENTION;
    size_t runs = is_clear ? SAMPLE_RUNS : beside > 0 || self->referral->has_failed ? MOST_RUNS : 0;
    self->width = beside > 0 ? 1 : self->width;
    series_extend(self, alone, runs, LATER_SHARE);
    series_extend(self, place, alone->failures > 0 || is_clear ? 0 : runs, LATER_SHARE);
    if (alone->failures + place->failures > 0 || (beside == 0 && self->clashes > 0)) {
        self->diagnosis.runs += self->clashes;
        self->diagnosis.failures += self->clashes;
        return conclude_intermittent(self, place->failures > 0 ? place : alone);
    }
    return beside > 0 &&
           conclude(self, DIAGNOSIS_CONTENTION, &(struct series){.shown = self->diagnosis.failing});
}

static bool is_unreproduced(const struct tries *tries)
{
    tries->examination->diagnosis.with = (index_list){0};
    return conclude(tries->examination, DIAGNOSIS_UNREPRODUCED, tries->place);
}

/* Each row runs the experiments that it needs, and returns whether it has concluded. */
static bool (*const rows[])(const struct tries *) = {
    is_intermittent,         depends_on_order, is_intermittent_at_length,
    depends_on_listed_cases, always_fails,     clashes_or_is_rare,
    is_unreproduced};

struct diagnosis diagnose(struct arena *arena, struct lab *lab, const struct referral *referral)
{
    struct examination self = {arena, lab, referral, .width = referral->width};
    bool is_case = referral->index != CATALOG_NONE;
    size_t count = referral->before.count;
    struct series alone = {is_case ? (index_list){0} : referral->before,
                           .ordering = referral->ordering};
    struct series after = {referral->before, .ordering = referral->ordering};
    const struct tries tries = {&self, &alone, is_case && count > 0 ? &after : &alone};

    lab_begin(lab);
    self.purpose = is_case && referral->can_choose ? "running it alone" : "running it again";
    series_extend(&self, &alone, FIRST_RUNS, FIRST_SHARE);
    self.purpose =
        str_format(arena, "running it after the %zu case%s before it", count, str_plural(count));
    series_extend(&self, &after, tries.place == &after && !series_is_mixed(&alone) ? FIRST_RUNS : 0,
                  FIRST_SHARE);
    if (tries.place->runs + alone.failures == 0)
        return (struct diagnosis){0};
    for (size_t row = 0; !rows[row](&tries); row++)
        continue;
    return self.diagnosis;
}
