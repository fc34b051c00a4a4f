#include "select/cover.h"

#include "base/map.h"

/* Frameworks count whole milliseconds, so a case of 0 ms is not infinitely better than one of 1. */
static const double HIDDEN_SECONDS = 0.0005;

/* How much more a case is worth if all that it has on the later levels is new too. Without this,
 * noise in the times would decide. For tests it only breaks ties, since taking the quickest case of
 * each covers the most of them. */
static const double BONUS[COVER_LEVELS] = {1e-6, 0.5, 0.5, 0};

/* Gives each 64-bit hash a number, from 0 up. There may be millions, so it keeps no text. */
struct numbering {
    uint64_t *keys; /* 0 marks a free slot */
    uint32_t *numbers;
    size_t count;
    size_t capacity;
};

/* A goal is one thing to cover, such as a certain pair. A case lists its goals level by level. */
struct goals {
    uint32_t *numbers;
    uint32_t start[COVER_LEVELS + 1];
    bool was_offered;
};

struct bid {
    double worth;
    size_t index;
};

struct chooser {
    struct arena *arena;
    struct cover_case *cases;
    struct goals *goals; /* for each case */
    size_t count;
    bool (*take)(void *context, size_t index);
    void *context;

    struct numbering numbering;
    VEC(uint32_t) found; /* the goals of the case at hand */
    bool *is_covered;    /* for each goal */
    struct coverage coverage;
};

static uint64_t mix(uint64_t first, uint64_t second)
{
    uint64_t hash = (first * 0x9e3779b97f4a7c15U + second) * 0xbf58476d1ce4e5b9U;
    return hash ^ (hash >> 31);
}

static size_t slot_of(const struct numbering *self, uint64_t key)
{
    size_t at = (size_t)(key >> 32) & (self->capacity - 1);
    while (self->keys[at] != 0 && self->keys[at] != key)
        at = (at + 1) & (self->capacity - 1);
    return at;
}

static uint32_t number_of(struct arena *arena, struct numbering *self, uint64_t key)
{
    if (self->count * 4 >= self->capacity * 3) {
        const struct numbering old = *self;
        self->capacity = MAX(old.capacity * 2, 1024);
        self->keys = ARENA_ARRAY(arena, uint64_t, self->capacity);
        self->numbers = ARENA_ARRAY(arena, uint32_t, self->capacity);
        for (size_t i = 0; i < old.capacity; i++) {
            if (old.keys[i] == 0)
                continue;
            size_t at = slot_of(self, old.keys[i]);
            self->keys[at] = old.keys[i];
            self->numbers[at] = old.numbers[i];
        }
    }
    size_t at = slot_of(self, key | 1);
    if (self->keys[at] == 0) {
        self->keys[at] = key | 1;
        self->numbers[at] = (uint32_t)self->count++;
    }
    return self->numbers[at];
}

struct axis {
    const char *first_value;
    bool varies;
};

/* The axes of all suites. The test is one of them. */
struct survey {
    struct numbering numbering;
    VEC(struct axis) axes;
};

static const size_t TEST_AXIS = SIZE_MAX;

/* Notes the value, and returns whether its axis has had another one. */
static bool varies(struct arena *arena, struct survey *survey, uint64_t suite,
                   struct axis_value value)
{
    size_t number = number_of(arena, &survey->numbering, mix(suite, value.axis));
    if (number >= survey->axes.count)
        VEC_PUSH(arena, &survey->axes, (struct axis){value.text, false});
    struct axis *axis = &survey->axes.items[number];
    axis->varies = axis->varies || !str_equal(axis->first_value, value.text);
    return axis->varies;
}

static struct survey survey_axes(const struct chooser *self)
{
    struct survey survey = {0};
    for (size_t i = 0; i < self->count; i++) {
        const struct case_axes *axes = &self->cases[i].axes;
        uint64_t suite = hash_text(0, axes->suite);
        VEC_EACH (value, &axes->values)
            varies(self->arena, &survey, suite, *value);
        if (axes->values.count > 0)
            varies(self->arena, &survey, suite, (struct axis_value){TEST_AXIS, axes->test});
    }
    return survey;
}

static void add_goal(struct chooser *self, enum cover_level level, uint64_t hash)
{
    size_t known = self->numbering.count;
    uint32_t number = number_of(self->arena, &self->numbering, mix(hash, level));
    self->coverage.of[level].total += number == known;
    VEC_PUSH(self->arena, &self->found, number);
}

static void add_pairs(struct chooser *self, enum cover_level level, uint64_t scope,
                      const uint64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < i; j++)
            add_goal(self, level, mix(mix(scope, values[j]), values[i]));
}

static struct goals find_goals(struct chooser *self, struct survey *survey,
                               const struct case_axes *axes)
{
    struct goals goals = {0};
    uint64_t suite = hash_text(0, axes->suite);
    uint64_t test = hash_text(0, axes->test);
    uint64_t paired[COVER_MOST_PAIRED_AXES + 1];
    size_t count = 0;
    self->found.count = 0;
    add_goal(self, COVER_TESTS, test);

    goals.start[COVER_VALUES] = (uint32_t)self->found.count;
    VEC_EACH (value, &axes->values) {
        if (!varies(self->arena, survey, suite, *value))
            continue;
        uint64_t hash = hash_text(mix(suite, value->axis), value->text);
        add_goal(self, COVER_VALUES, hash);
        if (count < COVER_MOST_PAIRED_AXES)
            paired[count++] = hash;
    }

    goals.start[COVER_PAIRS] = (uint32_t)self->found.count;
    bool has_siblings =
        count > 0 && varies(self->arena, survey, suite, (struct axis_value){TEST_AXIS, axes->test});
    paired[count] = test;
    add_pairs(self, COVER_PAIRS, suite, paired, count + has_siblings);

    goals.start[COVER_PAIRS_IN_TEST] = (uint32_t)self->found.count;
    add_pairs(self, COVER_PAIRS_IN_TEST, test, paired, has_siblings ? count : 0);

    goals.start[COVER_LEVELS] = (uint32_t)self->found.count;
    goals.numbers =
        arena_copy(self->arena, self->found.items, self->found.count * sizeof *goals.numbers);
    return goals;
}

static void keep(struct chooser *self, size_t index)
{
    struct goals *goals = &self->goals[index];
    self->cases[index].is_kept = goals->was_offered = true;
    for (size_t level = 0; level < COVER_LEVELS; level++) {
        for (size_t i = goals->start[level]; i < goals->start[level + 1]; i++) {
            self->coverage.of[level].kept += !self->is_covered[goals->numbers[i]];
            self->is_covered[goals->numbers[i]] = true;
        }
    }
}

static size_t count_new(const struct chooser *self, const struct goals *goals, size_t from,
                        size_t to)
{
    size_t count = 0;
    for (size_t i = from; i < to; i++)
        count += !self->is_covered[goals->numbers[i]];
    return count;
}

/* What the case adds on this level for each second. It never grows as cases are kept. */
static double worth_by_coverage(const struct chooser *self, size_t index, size_t level)
{
    const struct cover_case *test_case = &self->cases[index];
    const struct goals *goals = &self->goals[index];
    size_t later = goals->start[level + 1];
    size_t end = goals->start[COVER_LEVELS];
    size_t added = count_new(self, goals, goals->start[level], later);
    if (added == 0)
        return 0;
    double share = (double)count_new(self, goals, later, end) / (double)MAX(end - later, 1);
    if (level == COVER_TESTS)
        share += test_case->has_failed ? 2 : 0;
    /* After the tests, the programs have been started. */
    double start = level == COVER_TESTS ? test_case->start_seconds : 0;
    return (double)added * (1 + BONUS[level] * share) /
           (test_case->seconds + start + HIDDEN_SECONDS);
}

static double worth_by_time(const struct chooser *self, size_t index, size_t only_failed)
{
    const struct cover_case *test_case = &self->cases[index];
    return only_failed && !test_case->has_failed ? 0 : 1 / (test_case->seconds + HIDDEN_SECONDS);
}

static bool outbids(struct bid a, struct bid b)
{
    return a.worth != b.worth ? a.worth > b.worth : a.index < b.index;
}

static void sift_down(struct bid *heap, size_t count, size_t at)
{
    const struct bid moved = heap[at];
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && outbids(heap[child + 1], heap[child]);
        if (!outbids(heap[child], moved))
            break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
}

/* Offers the case that is worth most, again and again, until none is worth anything. Worths only
 * fall, so it is enough to work out anew that of the case which seems to be the best. */
static void offer_cases(struct chooser *self,
                        double (*worth_of)(const struct chooser *, size_t index, size_t argument),
                        size_t argument)
{
    struct bid *heap = ARENA_ARRAY(self->arena, struct bid, self->count);
    size_t count = 0;
    for (size_t i = 0; i < self->count; i++) {
        heap[count] = (struct bid){self->goals[i].was_offered ? 0 : worth_of(self, i, argument), i};
        count += heap[count].worth > 0;
    }
    for (size_t at = count / 2; at-- > 0;)
        sift_down(heap, count, at);
    while (count > 0) {
        const struct bid best = heap[0];
        heap[0].worth = worth_of(self, best.index, argument);
        bool is_best = heap[0].worth >= best.worth;
        if (is_best) {
            self->goals[best.index].was_offered = true;
            if (self->take(self->context, best.index))
                keep(self, best.index);
        }
        if (is_best || heap[0].worth == 0)
            heap[0] = heap[--count];
        sift_down(heap, count, 0);
    }
}

struct coverage cover_choose(struct arena *arena, struct cover_case *cases, size_t count,
                             bool (*take)(void *context, size_t index), void *context)
{
    struct arena scratch = {0};
    struct chooser self = {.arena = &scratch,
                           .cases = cases,
                           .goals = ARENA_ARRAY(&scratch, struct goals, count),
                           .count = count,
                           .take = take,
                           .context = context};
    struct survey survey = survey_axes(&self);
    for (size_t i = 0; i < count; i++)
        if (!cases[i].was_skipped)
            self.goals[i] = find_goals(&self, &survey, &cases[i].axes);
    self.is_covered = ARENA_ARRAY(&scratch, bool, self.numbering.count);
    for (size_t i = 0; i < count; i++)
        if (cases[i].is_kept)
            keep(&self, i);

    offer_cases(&self, worth_by_coverage, COVER_TESTS);
    offer_cases(&self, worth_by_time, true);
    for (size_t level = COVER_VALUES; level < COVER_LEVELS; level++)
        offer_cases(&self, worth_by_coverage, level);
    offer_cases(&self, worth_by_time, false);

    for (size_t i = 0; i < count; i++) {
        if (cases[i].was_skipped)
            continue;
        bool *is_listed = &self.is_covered[self.goals[i].numbers[0]];
        if (!*is_listed)
            VEC_PUSH(arena, &self.coverage.lost_tests, cases[i].axes.test);
        *is_listed = true;
    }
    arena_free(&scratch);
    return self.coverage;
}
