#include "select/smoke.h"
#include "base/text.h"
#include "format/glob.h"
#include "format/pattern_quote.h"
#include "select/timetable.h"

static const double ROUNDING_SECONDS = 1e-6;

/* The times that were measured of one test's cases. */
struct test_times {
    size_t count;
    double seconds;
};

/* All cases of one name, since a pattern cannot tell programs apart. */
struct item {
    const char *name;
    const char *suite; /* what the names in its suite start with, or NULL */
    struct cover_case cover;
    VEC(struct chore) chores; /* one for each program that has it */
    size_t cases;
};

struct chooser {
    struct arena *arena;
    const struct smoke_request *request;
    struct map by_name;
    struct map tests; /* name -> struct test_times */
    VEC(struct item *) items;
    struct smoke smoke;
};

/* How a program uses the workers of its run. */
struct usage {
    const struct listed_program *program;
    struct run_time *run;
    struct overhead overhead;
    enum split split;
    double share;
    double *unpaid;
    struct map stretches;
};

static struct item *item_for(struct chooser *self, const struct framework *framework,
                             const struct test_case *test_case)
{
    struct arena *arena = self->arena;
    const char *name = test_case->name;
    struct item *item = map_get(&self->by_name, name);
    if (item)
        return item;
    size_t suite = framework_split_name(framework, test_case).suite;
    item = ARENA_NEW(arena, struct item);
    *item = (struct item){.name = name,
                          .suite = suite ? str_slice(arena, name, suite) : NULL,
                          .cover.axes = axes_read(arena, framework, test_case)};
    /* No pattern can spell such a name. */
    item->cover.is_kept = strpbrk(name, "\r\n") || text_clean(arena, name) != name;
    map_put(arena, &self->by_name, name, item);
    VEC_PUSH(arena, &self->items, item);
    if (!map_get(&self->tests, item->cover.axes.test))
        map_put(arena, &self->tests, item->cover.axes.test, ARENA_NEW(arena, struct test_times));
    return item;
}

static void gather_items(struct chooser *self, const struct listed_program *program)
{
    for (size_t i = 0; i < program->catalog.cases.count; i++) {
        if (!decision_runs(&program->decisions[i]))
            continue;
        struct item *item = item_for(self, program->framework, &program->catalog.cases.items[i]);
        const struct case_history *past =
            history_case(self->request->history, program->name, item->name);
        item->cover.is_kept |= program->is_fixture || (!program->framework && !program->tests);
        item->cover.was_skipped =
            past && past->was_skipped && (item->cases == 0 || item->cover.was_skipped);
        item->cases++;
        if (!past)
            continue;
        struct test_times *times = map_get(&self->tests, item->cover.axes.test);
        item->cover.has_failed |= past->failed;
        times->seconds += past->seconds;
        times->count++;
    }
}

static struct usage usage_of(const struct chooser *self, const struct listed_program *program,
                             struct run_time *run)
{
    const struct history *history = self->request->history;
    const struct start_cost *cost = history_start_cost(history, program->name);
    struct usage usage = {.program = program,
                          .run = run,
                          .overhead = history_overhead(history, program->name),
                          .split = cost && cost->clashes ? SPLIT_NONE : program->split,
                          .share = (double)MIN(MAX(program->slots, 1), run->workers) /
                                   (double)run->workers,
                          .unpaid = ARENA_NEW(self->arena, double)};
    /* Only -j joins the tests that ctest starts one by one. */
    if (program->split == SPLIT_PROCESS || (program->is_discovered && !self->request->jobs)) {
        usage.split = SPLIT_PROCESS;
        usage.overhead.each_case += usage.overhead.start;
        usage.overhead.start = 0;
    }
    *usage.unpaid =
        MAX(usage.overhead.start * usage.share, cost ? MIN(cost->queue, usage.overhead.start) : 0);
    return usage;
}

static struct stretch *stretch_for(struct arena *arena, struct usage *usage,
                                   const struct item *item)
{
    const char *key = usage->split == SPLIT_NONE    ? ""
                      : usage->split == SPLIT_SUITE ? str_or(item->suite, item->name)
                                                    : item->name;
    struct stretch *stretch = map_get(&usage->stretches, key);
    if (!stretch) {
        stretch = ARENA_NEW(arena, struct stretch);
        stretch->seconds = usage->overhead.listing + usage->overhead.start;
        map_put(arena, &usage->stretches, key, stretch);
    }
    return stretch;
}

/* A case without a time takes the mean of its test. If that has none either, the case stays, since
 * nothing shows that dropping it would gain time. */
static double seconds_of(struct chooser *self, struct item *item, const struct case_history *past)
{
    const struct test_times *times = map_get(&self->tests, item->cover.axes.test);
    self->smoke.measured += past != NULL;
    self->smoke.estimated += !past && times->count > 0;
    self->smoke.unknown += times->count == 0;
    item->cover.is_kept |= times->count == 0;
    return past ? past->seconds : times->seconds / (double)MAX(times->count, 1);
}

/* Adds what the program costs whichever cases stay. */
static void add_fixed_cost(struct chooser *self, const struct usage *usage, double seconds)
{
    const struct chore chore = {usage->run, ARENA_NEW(self->arena, struct stretch), seconds,
                                usage->share, ARENA_NEW(self->arena, double)};
    if (seconds > 0)
        self->smoke.seconds += timetable_add(self->arena, &chore);
}

static void gather_chores(struct chooser *self, struct usage usage)
{
    struct arena *arena = self->arena;
    const struct listed_program *program = usage.program;
    const struct history *history = self->request->history;
    size_t measured = self->smoke.measured;
    struct map tests = {0};
    VEC(struct item *) items = {0};
    for (size_t i = 0; i < program->catalog.cases.count; i++) {
        if (!decision_runs(&program->decisions[i]))
            continue;
        struct item *item = map_get(&self->by_name, program->catalog.cases.items[i].name);
        const struct case_history *past = history_case(history, program->name, item->name);
        double seconds = seconds_of(self, item, past) + usage.overhead.each_case;
        if (item->chores.count == 0 || VEC_LAST(&item->chores)->unpaid != usage.unpaid) {
            /* More workers gain nothing on a GPU that is saturated. */
            VEC_PUSH(arena, &item->chores,
                     (struct chore){usage.run, stretch_for(arena, &usage, item), 0,
                                    past && past->was_contended ? 1 : usage.share, usage.unpaid});
            VEC_PUSH(arena, &items, item);
            map_put(arena, &tests, item->cover.axes.test, item);
        }
        VEC_LAST(&item->chores)->seconds += seconds;
        item->cover.seconds += seconds * VEC_LAST(&item->chores)->share;
    }
    VEC_EACH (item, &items)
        (*item)->cover.start_seconds += *usage.unpaid / (double)tests.count;
    /* Exclusions make rtest list a program, even if they leave none of its cases. */
    add_fixed_cost(self, &usage, program->framework ? usage.overhead.listing : 0);
    if (items.count > 0 && self->smoke.measured == measured)
        add_fixed_cost(self, &usage, history_program_seconds(history, program->name));
}

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(const struct item *const *)a)->name, (*(const struct item *const *)b)->name);
}

static struct chooser gather(struct arena *arena, const struct smoke_request *request)
{
    struct chooser self = {
        .arena = arena, .request = request, .smoke.seconds = history_lead_in(request->history)};
    struct run_time *runs = ARENA_ARRAY(arena, struct run_time, request->runs->count);
    for (size_t i = 0; i < request->runs->count; i++)
        runs[i].workers = run_spec_workers(&request->runs->items[i], MAX(request->jobs, 1));
    VEC_EACH (program, &request->inventory->programs)
        gather_items(&self, program);
    VEC_EACH (program, &request->inventory->programs)
        gather_chores(&self, usage_of(&self, program, &runs[program->run]));
    VEC_SORT(&self.items, compare_names);
    return self;
}

static void add_item(struct chooser *self, const struct item *item)
{
    VEC_EACH (chore, &item->chores)
        self->smoke.seconds += timetable_add(self->arena, chore);
}

static bool take_if_it_fits(void *context, size_t index)
{
    struct chooser *self = context;
    const struct item *item = self->items.items[index];
    if (self->smoke.seconds + timetable_cost(item->chores.items, item->chores.count) >
        self->request->budget + ROUNDING_SECONDS)
        return false;
    add_item(self, item);
    return true;
}

/* The end of the run of cases from `first` that one pattern for its suite can drop, if that drops
 * no kept case. The items are sorted, so all names that start alike stand together. */
static size_t end_of_dropped_suite(const struct chooser *self, const struct cover_case *cases,
                                   size_t first)
{
    struct item *const *items = self->items.items;
    const char *suite = items[first]->suite;
    if (!suite || (first > 0 && str_starts(items[first - 1]->name, suite)))
        return first;
    size_t end = first;
    for (; end < self->items.count && str_starts(items[end]->name, suite); end++)
        if (cases[end].is_kept)
            return first;
    return end;
}

static str_list find_exclusions(const struct chooser *self, const struct cover_case *cases)
{
    struct arena *arena = self->arena;
    str_list patterns = {0};
    for (size_t i = 0; i < self->items.count; i++) {
        if (cases[i].is_kept)
            continue;
        const struct item *item = self->items.items[i];
        size_t end = end_of_dropped_suite(self, cases, i);
        const char *glob = end > i + 1
                               ? str_concat(arena, glob_for_text(arena, item->suite), "*", "")
                               : glob_for_text(arena, item->name);
        VEC_PUSH(arena, &patterns, pattern_quote(arena, glob));
        i = MAX(end, i + 1) - 1;
    }
    str_list_sort_natural(&patterns);
    return patterns;
}

struct smoke smoke_choose(struct arena *arena, const struct smoke_request *request)
{
    struct chooser self = gather(arena, request);
    struct cover_case *cases = ARENA_ARRAY(arena, struct cover_case, self.items.count);
    for (size_t i = 0; i < self.items.count; i++) {
        cases[i] = self.items.items[i]->cover;
        if (cases[i].is_kept)
            add_item(&self, self.items.items[i]);
    }
    self.smoke.fixed_seconds = self.smoke.seconds;
    self.smoke.coverage = cover_choose(arena, cases, self.items.count, take_if_it_fits, &self);

    struct smoke smoke = self.smoke;
    smoke.exclusions = find_exclusions(&self, cases);
    str_list_sort_natural(&smoke.coverage.lost_tests);
    for (size_t i = 0; i < self.items.count; i++) {
        const struct item *item = self.items.items[i];
        smoke.cases.total += item->cases;
        smoke.cases.kept += cases[i].is_kept ? item->cases : 0;
        smoke.failed.total += cases[i].has_failed;
        smoke.failed.kept += cases[i].has_failed && cases[i].is_kept;
        if (!cases[i].is_kept)
            add_item(&self, item);
    }
    smoke.all_seconds = self.smoke.seconds;
    return smoke;
}
