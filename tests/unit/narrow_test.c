#include "inquiry/narrow.h"

#include "unit.h"

enum {
    ITEMS = 300,
    ROUNDS = 500,
};

/* The effect shows if a list has all that are `needed`, unless it has `cure` without `spoiler`. */
struct plant {
    bool needed[ITEMS];
    size_t count;
    size_t cure;
    size_t spoiler;
    size_t tests;
    size_t most_tests;
};

static bool shows_effect(const struct plant *plant, const index_list *list)
{
    size_t found = 0;
    bool is_cured = false;
    VEC_EACH (item, list) {
        assert_true(item == list->items || item[-1] < *item);
        found += plant->needed[*item];
        is_cured = *item == plant->cure || (is_cured && *item != plant->spoiler);
    }
    return found == plant->count && !is_cured;
}

static bool test(void *context, const index_list *lists, size_t count, bool *shows)
{
    struct plant *plant = context;
    for (size_t i = 0; i < count; i++)
        shows[i] = shows_effect(plant, &lists[i]);
    plant->tests += count;
    return plant->tests <= plant->most_tests;
}

static index_list plant_items(struct arena *arena, uint64_t *seed, struct plant *plant,
                              size_t count)
{
    index_list items = {0};
    *plant = (struct plant){.cure = ITEMS, .most_tests = SIZE_MAX};
    for (size_t i = 0; i < ITEMS; i++)
        VEC_PUSH(arena, &items, i);
    while (plant->count < count) {
        size_t item = unit_random(seed, ITEMS);
        plant->count += !plant->needed[item];
        plant->needed[item] = true;
    }
    return items;
}

static void it_finds_just_the_planted_items(void **state)
{
    uint64_t seed = 1;
    for (size_t round = 0; round < ROUNDS; round++) {
        struct plant plant;
        index_list items = plant_items(*state, &seed, &plant, 1 + round % 3);
        size_t cure = unit_random(&seed, ITEMS - 1);
        if (round % 2 == 1 && !plant.needed[cure]) {
            plant.cure = cure;
            plant.spoiler = cure + 1 + unit_random(&seed, ITEMS - 1 - cure);
        }
        size_t width = 1 + unit_random(&seed, 8);
        assert_true(narrow(*state, &(struct narrower){test, &plant, width}, &items));
        assert_int_equal(items.count, plant.count);
        assert_true(shows_effect(&plant, &items));
        if (plant.count == 1 && plant.cure == ITEMS)
            assert_in_range(plant.tests, 1, width == 1 ? 10 : 17);
    }
}

static void what_it_has_when_stopped_still_shows_the_effect(void **state)
{
    uint64_t seed = 2;
    for (size_t most = 0; most < 15; most++) {
        struct plant plant;
        index_list items = plant_items(*state, &seed, &plant, 3);
        plant.most_tests = most;
        assert_false(narrow(*state, &(struct narrower){test, &plant, 1}, &items));
        assert_true(shows_effect(&plant, &items));
    }
}

int run_narrow_tests(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(it_finds_just_the_planted_items),
        UNIT_TEST(what_it_has_when_stopped_still_shows_the_effect),
    };
    return cmocka_run_group_tests_name("narrow", tests, NULL, NULL);
}
