#include "unit.h"

#include "os/path.h"
#include "os/writer.h"
#include "shard/divide.h"

enum {
    MOST_PROGRAMS = 5,
    MOST_CASES = 40,
    SUITE_SIZE = 4,
};

static piece_list random_pieces(struct arena *arena, uint64_t *seed)
{
    piece_list pieces = {0};
    for (uint32_t program = (uint32_t)unit_random(seed, 6); program > 0; program--) {
        uint64_t start = unit_random(seed, 2) * unit_random(seed, 1000);
        for (size_t left = unit_random(seed, 300); left > 0; left--)
            VEC_PUSH(arena, &pieces,
                     (struct piece){unit_random(seed, (size_t)1 << unit_random(seed, 20)), start,
                                    program, UINT32_MAX});
    }
    return pieces;
}

static void dealing_keeps_counts_within_one_across_runs(void **state)
{
    uint64_t seed = 1;
    for (size_t count = 1; count < 100; count++) {
        struct partition partition = partition_new(*state, count);
        size_t *sizes = ARENA_ARRAY(*state, size_t, count);
        size_t total = 0;
        for (int run = 0; run < 3; run++) {
            piece_list pieces = random_pieces(*state, &seed);
            partition_deal(&partition, &pieces);
            VEC_EACH (piece, &pieces) {
                assert_true(piece->shard < count);
                sizes[piece->shard]++;
            }
            total += pieces.count;
        }
        for (size_t shard = 0; shard < count; shard++)
            assert_in_range(sizes[shard], total / count, (total + count - 1) / count);
    }
}

static void balancing_accounts_for_every_piece_and_start(void **state)
{
    uint64_t seed = 2;
    for (size_t count = 1; count < 100; count++) {
        struct partition partition = partition_new(*state, count);
        piece_list pieces = random_pieces(*state, &seed);
        partition_balance(&partition, &pieces);
        uint64_t *loads = ARENA_ARRAY(*state, uint64_t, count);
        uint32_t *started = ARENA_ARRAY(*state, uint32_t, count);
        uint64_t total = 0;
        uint64_t largest = 0;
        VEC_EACH (piece, &pieces) {
            assert_true(piece->shard < count);
            loads[piece->shard] +=
                piece->cost + (started[piece->shard] == piece->program ? 0 : piece->start);
            started[piece->shard] = piece->program;
            total += piece->cost + piece->start;
            largest = MAX(largest, piece->cost + piece->start);
        }
        for (size_t shard = 0; shard < count; shard++) {
            assert_int_equal(partition.loads[shard], loads[shard]);
            assert_true(loads[shard] <= (total / count + largest) * 1002 / 1000 + 2);
        }
    }
}

static void programs_that_are_slow_to_start_are_not_spread(void **state)
{
    struct partition partition = partition_new(*state, 4);
    piece_list pieces = {0};
    for (uint32_t i = 0; i < 400; i++)
        VEC_PUSH(*state, &pieces, (struct piece){.cost = 10, .start = 5000, .program = i / 100});
    partition_balance(&partition, &pieces);
    for (size_t shard = 0; shard < 4; shard++)
        assert_int_equal(partition.loads[shard], 6000);
}

static const char *case_name(struct arena *arena, size_t position)
{
    return str_format(arena, "S%zu.c%zu", position / SUITE_SIZE, position);
}

/* A stale history lacks some cases, and has others that are gone. */
static const struct history *random_history(struct arena *arena, uint64_t *seed, bool is_stale)
{
    struct buffer text = buffer_new(arena);
    buffer_add(&text, "{\"version\":1,\"type\":\"rtest-journal\"}\n");
    for (size_t program = 0; program < MOST_PROGRAMS; program++)
        for (size_t i = 0; i < MOST_CASES; i++)
            buffer_printf(&text,
                          "{\"type\":\"result\",\"run_index\":0,\"program_index\":0,\"index\":0,"
                          "\"run\":\"r\",\"program\":\"p%zu\",\"name\":\"%s%s\","
                          "\"status\":\"passed\",\"seconds\":%zue-3}\n",
                          program, case_name(arena, i), is_stale && unit_random(seed, 2) ? "x" : "",
                          unit_random(seed, (size_t)1 << unit_random(seed, 16)));
    const char *path = path_join(arena, unit_directory(arena), "history");
    struct history *history = history_create(arena, false);
    struct error err;
    assert_true(writer_write_file(path, text.data, &err) &&
                history_add(history, path, &(const char *){NULL}, &err));
    assert_false(history_is_empty(history));
    return history;
}

/* Some are not listed, and some of those depend on the one before. Every seventh case is filtered.
 */
static selection_list random_programs(struct arena *arena, uint64_t seed, enum split split)
{
    program_list programs = {0};
    for (uint32_t at = 0; at < MOST_PROGRAMS; at++) {
        struct program program = {
            .position = at, .name = str_format(arena, "p%u", at), .split = split};
        if (unit_random(&seed, 3) > 0)
            program.framework = framework_named("GoogleTest");
        else if (at > 0 && !VEC_LAST(&programs)->framework)
            VEC_PUSH(arena, &program.after, at - 1);
        VEC_PUSH(arena, &programs, program);
    }
    selection_list all = selections_create(arena, &(struct selector){0}, &programs);
    VEC_EACH (selection, &all) {
        size_t cases = unit_random(&seed, MOST_CASES);
        if (!selection->program->framework)
            continue;
        selection->listing.state = LISTING_DONE;
        selection->decisions = ARENA_ARRAY(arena, struct decision, cases + 1);
        for (size_t i = 0; i < cases; i++) {
            catalog_add(&selection->listing.catalog,
                        (struct test_case){.name = case_name(arena, i)});
            selection->decisions[i].step = i % 7 == 6 ? STEP_FILTER : STEP_NONE;
        }
    }
    return all;
}

static bool has_case(const struct selection *selection, size_t position)
{
    return !selection->is_elsewhere &&
           (!selection->decisions || selection->decisions[position].step == STEP_NONE);
}

static size_t case_count(const struct selection *selection)
{
    return selection->decisions ? selection->listing.catalog.cases.count : 1;
}

static void count_owned(const selection_list *programs, enum split split,
                        size_t owners[][MOST_CASES])
{
    VEC_EACH (program, programs) {
        VEC_EACH (other, &program->program->after)
            assert_int_equal(program->is_elsewhere, programs->items[*other].is_elsewhere);
        for (size_t i = 0; i < case_count(program); i++) {
            size_t leader = split == SPLIT_NONE ? 0 : split == SPLIT_SUITE ? i - i % SUITE_SIZE : i;
            owners[program->program->position][i] += has_case(program, i);
            if (i % 7 != 6 && leader % 7 != 6)
                assert_int_equal(has_case(program, i), has_case(program, leader));
        }
    }
}

static void check_division(uint64_t seed, size_t count, const struct history *history,
                           enum split split)
{
    struct arena arena = {0};
    size_t owners[MOST_PROGRAMS][MOST_CASES] = {0};
    struct division first = {0};
    size_t owned = 0;
    for (size_t index = 0; index < count; index++) {
        struct divider divider = {{index, count}, history, partition_new(&arena, count)};
        selection_list programs = random_programs(&arena, seed, split);
        struct division division =
            divide_programs(&arena, &divider, &programs, divide_find_divisible(&arena, &programs),
                            &(struct selector){0});
        first = index == 0 ? division : first;
        assert_string_equal(division.fingerprint, first.fingerprint);
        owned += division.own;
        count_owned(&programs, split, owners);
    }
    assert_int_equal(owned, first.total);
    const selection_list programs = random_programs(&arena, seed, split);
    VEC_EACH (program, &programs)
        for (size_t i = 0; i < case_count(program); i++)
            assert_int_equal(owners[program->program->position][i], has_case(program, i));
    arena_free(&arena);
}

static void every_case_is_in_exactly_one_shard(void **state)
{
    static const enum split splits[] = {SPLIT_CASE, SPLIT_SUITE, SPLIT_NONE, SPLIT_PROCESS};
    uint64_t seed = 3;
    const struct history *histories[] = {NULL, random_history(*state, &seed, false),
                                         random_history(*state, &seed, true)};
    for (size_t count = 1; count < 300; count += 1 + count / 12 * count / 2)
        for (size_t history = 0; history < COUNT_OF(histories); history++)
            for (size_t split = 0; split < COUNT_OF(splits); split++)
                check_division(unit_random(&seed, 1000000), count, histories[history],
                               splits[split]);
}

int run_partition_tests(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(dealing_keeps_counts_within_one_across_runs),
        UNIT_TEST(balancing_accounts_for_every_piece_and_start),
        UNIT_TEST(programs_that_are_slow_to_start_are_not_spread),
        UNIT_TEST(every_case_is_in_exactly_one_shard),
    };
    return cmocka_run_group_tests_name("partition", tests, NULL, NULL);
}
