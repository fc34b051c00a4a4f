#include "unit.h"

#include "base/map.h"
#include "select/cover.h"
#include "select/timetable.h"

enum {
    MOST_AXES = 5,
    MOST_WORKERS = 6,
    MOST_CHORES = 40,
};

static const char *describe_axes(struct arena *arena, const char *framework,
                                 struct test_case test_case)
{
    const struct case_axes axes = axes_read(arena, framework_named(framework), &test_case);
    const char *text = axes.test;
    VEC_EACH (value, &axes.values)
        text = str_concat(arena, text, "|", value->text);
    return text;
}

static void axes_come_from_types_tuples_and_names(void **state)
{
    static const struct {
        const char *framework, *name, *type, *value, *axes;
    } rows[] = {
        {"GoogleTest", "A.b_c", NULL, NULL, "A.b_c"},
        {"GoogleTest", "A/1.b", "Params<unsigned int, plus<a, b>, 4u>", NULL,
         "A.b|Params|unsigned int|plus<a, b>|4u"},
        {"GoogleTest", "A/1.b", "(anonymous namespace)::W<std::tuple<int, 2> >", NULL,
         "A.b|(anonymous namespace)::W|std::tuple|int|2"},
        {"GoogleTest", "A/1.b", NULL, NULL, "A.b|1"},
        {"GoogleTest", "I/A.b/7", NULL, "(\"x, \\\"(\", ',' (44, 0x2C), (1, 2), -3)",
         "I/A.b|\"x, \\\"(\"|',' (44, 0x2C)|(1, 2)|-3"},
        {"GoogleTest", "I/A.b/row_major_4", NULL, "(row, 4)", "I/A.b|row|4"},
        {"GoogleTest", "I/A.b/f16_64", NULL, "16-byte object <01-00 00-00>", "I/A.b|f16|64"},
        {"GoogleTest", "I/A.b/7", NULL, "0x55d0 pointing to \"a, b\"", "I/A.b|7"},
        {"GoogleTest", "I/A.b/7", NULL, "'a' (97, 0x61)", "I/A.b|7"},
        {"GoogleTest", "I/A.b/7", NULL, "(1, 2, \"cut sho...", "I/A.b|7"},
        {"Catch2", "sorts - unsigned int", NULL, NULL, "sorts|unsigned int"},
        {"Catch2", "a - b - std::array<std::uint8_t, 3>", NULL, NULL,
         "a - b|std::array|std::uint8_t|3"},
        {"Catch2", "sorts - Types - 2", NULL, NULL, "sorts - Types|2"},
        {"Catch2", "parser - rejects a tab", NULL, NULL, "parser - rejects a tab"},
        {"doctest", "sorts<pair<int, my_type>>", NULL, NULL, "sorts|pair|int|my_type"},
        {"Boost.Test", "s/sorts<int>", NULL, NULL, "s/sorts|int"},
        {"Boost.Test", "s/sorts/_3", NULL, NULL, "s/sorts|_3"},
        {"pytest", "d/t.py::C::test_x[f16--1-row_major]", NULL, NULL,
         "d/t.py::C::test_x|f16|-1|row_major"},
        {"pytest", "t.py::test_x[a::b]", NULL, NULL, "t.py::test_x|a::b"},
        {"doctest", "a -> b>", NULL, NULL, "a -> b>"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_string_equal(describe_axes(*state, rows[i].framework,
                                          (struct test_case){.name = rows[i].name,
                                                             .type_param = rows[i].type,
                                                             .value_param = rows[i].value}),
                            rows[i].axes);
}

static void any_text_has_axes(void **state)
{
    static const char *const names[] = {"GoogleTest", "Catch2", "doctest", "Boost.Test", "pytest"};
    static const char alphabet[] = "a1 ,-_/.::<>()[]'\"\\";
    uint64_t seed = 1;
    for (size_t i = 0; i < 20000; i++) {
        const struct test_case test_case = {
            .name = unit_random_text(*state, &seed, alphabet, 12),
            .type_param = i % 2 ? unit_random_text(*state, &seed, alphabet, 12) : NULL,
            .value_param = i % 3 ? unit_random_text(*state, &seed, alphabet, 12) : NULL};
        const struct case_axes axes =
            axes_read(*state, framework_named(names[i % COUNT_OF(names)]), &test_case);
        assert_true(strlen(axes.test) <= strlen(test_case.name));
    }
}

/* One suite, in which each test has every combination of the axes' values. */
struct suite {
    VEC(struct cover_case) cases;
    size_t tests;
    double left;
    index_list offered;
};

static struct suite make_suite(struct arena *arena, size_t tests, const size_t *sizes, size_t axes)
{
    struct suite suite = {.tests = tests};
    size_t count = tests;
    for (size_t axis = 0; axis < axes; axis++)
        count *= sizes[axis];
    for (size_t i = 0; i < count; i++) {
        struct cover_case made = {
            .axes = {.test = str_format(arena, "t%zu", i % tests), .suite = "s"}, .seconds = 1};
        for (size_t axis = 0, rest = i / tests; axis < axes; rest /= sizes[axis++])
            VEC_PUSH(arena, &made.axes.values,
                     (struct axis_value){axis, str_format(arena, "%zu", rest % sizes[axis])});
        VEC_PUSH(arena, &suite.cases, made);
    }
    suite.offered = (index_list){ARENA_ARRAY(arena, size_t, count), 0, count};
    return suite;
}

static struct suite random_suite(struct arena *arena, uint64_t *seed)
{
    size_t sizes[MOST_AXES];
    size_t axes = unit_random(seed, MOST_AXES);
    for (size_t axis = 0; axis < axes; axis++)
        sizes[axis] = 2 + unit_random(seed, 3);
    struct suite suite = make_suite(arena, 1 + unit_random(seed, 3), sizes, axes);
    VEC_EACH (made, &suite.cases)
        made->seconds = (double)(1 + unit_random(seed, (size_t)1 << unit_random(seed, 8)));
    return suite;
}

static bool take(void *context, size_t index)
{
    struct suite *suite = context;
    double seconds = suite->cases.items[index].seconds;
    assert_true(suite->offered.count < suite->cases.count);
    suite->offered.items[suite->offered.count++] = index;
    if (seconds > suite->left)
        return false;
    suite->left -= seconds;
    return true;
}

static struct coverage choose(struct arena *arena, struct suite *suite, double budget)
{
    suite->left = budget;
    suite->offered.count = 0;
    VEC_EACH (made, &suite->cases)
        made->is_kept = false;
    return cover_choose(arena, suite->cases.items, suite->cases.count, take, suite);
}

/* Notes the values or the pairs of a case, and returns how many of them are new. */
static size_t note_goals(struct arena *arena, const struct suite *suite, size_t index,
                         enum cover_level level, struct map *seen)
{
    const struct case_axes *axes = &suite->cases.items[index].axes;
    str_list words = {0};
    size_t before = seen->count;
    VEC_EACH (value, &axes->values)
        VEC_PUSH(arena, &words, str_format(arena, "%zu=%s ", value->axis, value->text));
    if (level == COVER_PAIRS && suite->tests > 1)
        VEC_PUSH(arena, &words, axes->test);
    for (size_t i = 0; i < words.count; i++)
        for (size_t j = 0; j < (level == COVER_PAIRS ? i : 1); j++)
            map_intern(
                arena, seen,
                str_concat(arena, words.items[i], level == COVER_PAIRS ? words.items[j] : "", ""));
    return seen->count - before;
}

static void the_share_that_is_told_is_the_share_that_is_kept(void **state)
{
    uint64_t seed = 2;
    for (int round = 0; round < 100; round++) {
        struct suite suite = random_suite(*state, &seed);
        const struct coverage coverage = choose(*state, &suite, (double)unit_random(&seed, 60));
        assert_int_equal(suite.offered.count, suite.cases.count);
        for (enum cover_level level = COVER_VALUES; level <= COVER_PAIRS; level++) {
            struct map all = {0};
            struct map kept = {0};
            for (size_t i = 0; i < suite.cases.count; i++) {
                note_goals(*state, &suite, i, level, &all);
                if (suite.cases.items[i].is_kept)
                    note_goals(*state, &suite, i, level, &kept);
            }
            assert_int_equal(coverage.of[level].total, all.count);
            assert_int_equal(coverage.of[level].kept, kept.count);
        }
        assert_int_equal(coverage.of[COVER_TESTS].kept + coverage.lost_tests.count, suite.tests);
    }
}

static void room_for_each_tests_quickest_case_covers_every_test(void **state)
{
    uint64_t seed = 3;
    for (int round = 0; round < 200; round++) {
        struct suite suite = random_suite(*state, &seed);
        double budget = 0;
        for (size_t test = 0; test < suite.tests; test++) {
            double quickest = suite.cases.items[test].seconds;
            for (size_t i = test; i < suite.cases.count; i += suite.tests)
                quickest = MIN(quickest, suite.cases.items[i].seconds);
            budget += quickest;
        }
        assert_int_equal(choose(*state, &suite, budget).of[COVER_TESTS].kept, suite.tests);
    }
}

static void no_case_is_spent_on_less_while_a_value_or_a_pair_is_open(void **state)
{
    uint64_t seed = 4;
    for (int round = 0; round < 100; round++) {
        struct suite suite = random_suite(*state, &seed);
        const struct coverage coverage = choose(*state, &suite, 1e9);
        struct map values = {0};
        struct map pairs = {0};
        for (size_t i = 0; i < suite.offered.count; i++) {
            bool lacks_value = values.count < coverage.of[COVER_VALUES].total;
            bool lacks_pair = pairs.count < coverage.of[COVER_PAIRS].total;
            size_t index = suite.offered.items[i];
            size_t new_values = note_goals(*state, &suite, index, COVER_VALUES, &values);
            size_t new_pairs = note_goals(*state, &suite, index, COVER_PAIRS, &pairs);
            if (i >= suite.tests)
                assert_true(lacks_value ? new_values > 0 : !lacks_pair || new_pairs > 0);
        }
    }
}

/* No fewer than 20 cases have all pairs of these axes. */
static void noise_in_the_times_costs_few_cases(void **state)
{
    static const size_t sizes[] = {5, 4, 3, 3, 4};
    uint64_t seed = 5;
    struct suite suite = make_suite(*state, 1, sizes, COUNT_OF(sizes));
    for (int round = 0; round < 30; round++) {
        VEC_EACH (made, &suite.cases)
            made->seconds = 1 + (double)unit_random(&seed, 3) / 10;
        const struct cover_count pairs = choose(*state, &suite, 24).of[COVER_PAIRS];
        assert_true(pairs.kept * 100 >= pairs.total * 97);
    }
}

static void a_slow_value_is_run_no_more_often_than_its_pairs_need(void **state)
{
    static const size_t sizes[] = {4, 3, 3, 3};
    struct suite suite = make_suite(*state, 1, sizes, COUNT_OF(sizes));
    for (size_t i = 0; i < suite.cases.count; i += sizes[0])
        suite.cases.items[i].seconds = 100;
    const struct cover_count pairs = choose(*state, &suite, 320).of[COVER_PAIRS];
    assert_int_equal(pairs.kept, pairs.total);
}

static int compare_stretches(const void *a, const void *b)
{
    return COMPARE(((const struct stretch *)b)->seconds, ((const struct stretch *)a)->seconds);
}

/* How long the workers take if they start the longest first. */
static double play(struct stretch *stretches, size_t count, size_t workers)
{
    double busy[MOST_WORKERS] = {0};
    double end = 0;
    vec_sort(stretches, count, sizeof *stretches, compare_stretches);
    for (size_t i = 0; i < count; i++) {
        size_t first = 0;
        for (size_t worker = 0; worker < workers; worker++)
            first = busy[worker] < busy[first] ? worker : first;
        busy[first] += stretches[i].seconds;
        end = MAX(end, busy[first]);
    }
    return end;
}

static void the_timetable_is_never_short_and_at_most_half_too_long(void **state)
{
    uint64_t seed = 6;
    for (int round = 0; round < 3000; round++) {
        struct run_time run = {.workers = 1 + unit_random(&seed, MOST_WORKERS)};
        struct stretch stretches[MOST_CHORES] = {{0}};
        size_t count = 2 + unit_random(&seed, MOST_CHORES - 1);
        double unpaid = 0;
        double told = 0;
        double work = 0;
        for (size_t left = unit_random(&seed, MOST_CHORES); left > 0; left--) {
            struct chore chores[2];
            size_t first = unit_random(&seed, count);
            size_t size = 1 + unit_random(&seed, 2);
            for (size_t i = 0; i < size; i++)
                chores[i] = (struct chore){
                    &run, &stretches[(first + i) % count],
                    (double)(1 + unit_random(&seed, (size_t)1 << unit_random(&seed, 10))),
                    1 / (double)run.workers, &unpaid};
            double most = told + timetable_cost(chores, size);
            for (size_t i = 0; i < size; i++) {
                told += timetable_add(*state, &chores[i]);
                work += chores[i].seconds;
            }
            assert_true(told <= most + 1e-6);
        }
        double played = run.workers == 1 ? work : play(stretches, count, run.workers);
        assert_true(told >= played - 1e-6 && told <= played * 1.5 + 1e-6);
    }
}

int run_smoke_tests(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(axes_come_from_types_tuples_and_names),
        UNIT_TEST(any_text_has_axes),
        UNIT_TEST(the_share_that_is_told_is_the_share_that_is_kept),
        UNIT_TEST(room_for_each_tests_quickest_case_covers_every_test),
        UNIT_TEST(no_case_is_spent_on_less_while_a_value_or_a_pair_is_open),
        UNIT_TEST(noise_in_the_times_costs_few_cases),
        UNIT_TEST(a_slow_value_is_run_no_more_often_than_its_pairs_need),
        UNIT_TEST(the_timetable_is_never_short_and_at_most_half_too_long),
    };
    return cmocka_run_group_tests_name("smoke", tests, NULL, NULL);
}
