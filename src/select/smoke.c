#include "select/smoke.h"
#include "base/text.h"
#include "format/glob.h"
#include "format/pattern_quote.h"

/* A test, a type or parameter, or a suite. */
struct group {
    const char *name;
    size_t size;
    size_t kept;
    size_t ranked;
    size_t timed;
    double timed_seconds;
};

/* All cases of one name, since a pattern cannot tell programs apart. */
struct item {
    const char *name;
    struct group *test;
    struct group *variant;
    struct group *suite;
    double seconds;
    size_t cases;
    size_t untimed;
    size_t rank[2]; /* earlier ones are chosen first */
    bool has_failed;
    bool is_fixed; /* no exclusion can or may drop it */
    bool is_kept;
};

struct chooser {
    struct arena *arena;
    VEC(struct item *) items;
    struct map by_name;
    struct map groups[3];
    double left;
};

/* A case's name without its type and parameter. */
static char *test_of(struct arena *arena, const char *name, struct name_parts parts)
{
    return str_format(arena, "%.*s%.*s", (int)parts.type_index, name,
                      (int)(parts.parameter - parts.type_end), name + parts.type_end);
}

static struct group *join(struct chooser *chooser, size_t kind, const char *name)
{
    struct group *group = map_get(&chooser->groups[kind], name);
    if (!group) {
        group = arena_copy(chooser->arena, &(struct group){.name = name}, sizeof *group);
        map_put(chooser->arena, &chooser->groups[kind], name, group);
    }
    group->size++;
    return group;
}

static struct item *item_for(struct chooser *chooser, const struct framework *framework,
                             const struct test_case *test_case)
{
    struct arena *arena = chooser->arena;
    const char *name = test_case->name;
    struct item *item = map_get(&chooser->by_name, name);
    if (item)
        return item;
    const struct name_parts parts = framework_split_name(framework, test_case);
    const char *parameter = name + parts.parameter;
    item = ARENA_NEW(arena, struct item);
    *item = (struct item){
        .name = name,
        .test = join(chooser, 0, test_of(arena, name, parts)),
        .variant =
            join(chooser, 1, str_concat(arena, str_or(test_case->type_param, ""), parameter, "")),
        .suite = join(chooser, 2, parts.suite ? str_slice(arena, name, parts.suite) : name),
        .is_fixed = strpbrk(name, "\r\n") || text_clean(arena, name) != name,
    };
    map_put(arena, &chooser->by_name, name, item);
    VEC_PUSH(arena, &chooser->items, item);
    return item;
}

/* A case without a measured time takes the mean of its test. A test without any stays, since
 * nothing shows that dropping it would gain time. Returns how many cases have a time. */
static size_t gather(struct chooser *chooser, const struct inventory *inventory,
                     const struct history *history)
{
    size_t timed = 0;
    VEC_EACH (program, &inventory->programs) {
        for (size_t i = 0; i < program->catalog.cases.count; i++) {
            if (!decision_runs(&program->decisions[i]))
                continue;
            struct item *item =
                item_for(chooser, program->framework, &program->catalog.cases.items[i]);
            const struct case_history *past = history_case(history, program->name, item->name);
            item->is_fixed |= program->is_fixture || (!program->framework && !program->tests);
            item->cases++;
            item->untimed += !past;
            if (!past)
                continue;
            item->has_failed |= past->failed;
            item->seconds += past->seconds;
            item->test->timed_seconds += past->seconds;
            item->test->timed++;
            timed++;
        }
    }
    VEC_EACH (entry, &chooser->items) {
        const struct group *like = (*entry)->test;
        (*entry)->is_fixed |= like->timed == 0;
        (*entry)->seconds +=
            (double)(*entry)->untimed * like->timed_seconds / (double)MAX(like->timed, 1);
    }
    return timed;
}

static int compare_items(const void *left, const void *right)
{
    const struct item *a = *(const struct item *const *)left;
    const struct item *b = *(const struct item *const *)right;
    for (size_t i = 0; i < COUNT_OF(a->rank); i++)
        if (a->rank[i] != b->rank[i])
            return COMPARE(a->rank[i], b->rank[i]);
    if (a->seconds != b->seconds)
        return COMPARE(a->seconds, b->seconds);
    return a->has_failed != b->has_failed ? COMPARE(b->has_failed, a->has_failed)
                                          : strcmp(a->name, b->name);
}

static void keep_if_it_fits(struct chooser *chooser, struct item *item)
{
    if (item->is_kept ||
        (item->seconds > chooser->left + 1e-6 && item->seconds > 0 && !item->is_fixed))
        return;
    item->is_kept = true;
    item->test->kept++;
    item->variant->kept++;
    item->suite->kept++;
    chooser->left -= item->seconds;
}

/* First what brings a new type or parameter, then the tests in turn, each with its rarest one. */
static void rank_by_spread(struct chooser *chooser)
{
    VEC_EACH (item, &chooser->items)
        if (!(*item)->is_kept)
            (*item)->rank[1] = (*item)->variant->kept + (*item)->variant->ranked++;
    VEC_SORT(&chooser->items, compare_items);
    VEC_EACH (item, &chooser->items)
        if (!(*item)->is_kept && (*item)->rank[1] > 0)
            (*item)->rank[0] = 1 + (*item)->test->kept + (*item)->test->ranked++;
    VEC_SORT(&chooser->items, compare_items);
}

/* Whether this is the first time that the group is met; `ranked` is free for that by now. */
static bool count_once(struct group *group, struct smoke_count *count)
{
    if (group->ranked == SIZE_MAX)
        return false;
    group->ranked = SIZE_MAX;
    count->total++;
    count->kept += group->kept > 0;
    return true;
}

/* A pattern for a whole suite must not catch a kept test whose name only starts as its cases do. */
static void protect_lookalikes(struct chooser *chooser)
{
    VEC_EACH (entry, &chooser->items) {
        const struct item *item = *entry;
        for (size_t length = 1;
             item->is_kept && item->suite->name == item->name && item->name[length]; length++) {
            struct group *suite =
                map_get(&chooser->groups[2], str_slice(chooser->arena, item->name, length));
            if (suite)
                suite->kept++;
        }
    }
}

static void describe(struct chooser *chooser, struct smoke *smoke)
{
    struct arena *arena = chooser->arena;
    struct smoke_count suites = {0};
    VEC_EACH (entry, &chooser->items) {
        const struct item *item = *entry;
        smoke->all_seconds += item->seconds;
        smoke->seconds += item->is_kept ? item->seconds : 0;
        smoke->cases.total += item->cases;
        smoke->cases.kept += item->is_kept ? item->cases : 0;
        smoke->failed.total += item->has_failed;
        smoke->failed.kept += item->has_failed && item->is_kept;
        if (*item->variant->name)
            count_once(item->variant, &smoke->variants);
        if (count_once(item->test, &smoke->tests) && item->test->kept == 0)
            VEC_PUSH(arena, &smoke->lost_tests, item->test->name);
        bool is_whole_suite = item->suite->kept == 0 && item->suite->size > 1;
        if (is_whole_suite && count_once(item->suite, &suites))
            VEC_PUSH(arena, &smoke->exclusions,
                     pattern_quote(arena, str_concat(arena, glob_for_text(arena, item->suite->name),
                                                     "*", "")));
        else if (!is_whole_suite && !item->is_kept)
            VEC_PUSH(arena, &smoke->exclusions,
                     pattern_quote(arena, glob_for_text(arena, item->name)));
    }
    str_list_sort_natural(&smoke->exclusions);
    str_list_sort_natural(&smoke->lost_tests);
}

struct smoke smoke_choose(struct arena *arena, const struct inventory *inventory,
                          const struct history *history, double budget)
{
    struct chooser chooser = {.arena = arena, .left = budget};
    struct smoke smoke = {.timed = gather(&chooser, inventory, history)};
    VEC_SORT(&chooser.items, compare_items);
    VEC_EACH (item, &chooser.items)
        if ((*item)->is_fixed)
            keep_if_it_fits(&chooser, *item);
    /* Cheapest first, which covers the most tests. */
    VEC_EACH (item, &chooser.items)
        if ((*item)->test->kept == 0)
            keep_if_it_fits(&chooser, *item);
    VEC_EACH (item, &chooser.items)
        if ((*item)->has_failed)
            keep_if_it_fits(&chooser, *item);
    rank_by_spread(&chooser);
    VEC_EACH (item, &chooser.items)
        keep_if_it_fits(&chooser, *item);
    protect_lookalikes(&chooser);
    describe(&chooser, &smoke);
    return smoke;
}
