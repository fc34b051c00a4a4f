#include "run/ctest_watched.h"

#include "framework/gtest/gtest.h"

bool watched_runs_gtest(const struct watched *test)
{
    return test->program->framework == &gtest_framework;
}

void watch_report(struct watch *watch, const struct watched *test, const outcome_list *outcomes)
{
    struct turn *turn = watch->turn;
    uint32_t index = 0;
    double at = test->began;
    VEC_EACH (outcome, outcomes) {
        struct detail detail;
        struct result result = outcome_to_result(outcome, watch->process.capture.log_path, &detail);
        result.place.index = outcome->name || outcomes->count == 1 ? index : PLACE_OUTSIDE + index;
        result.worker = test->lane;
        result.started = (float)(at - turn->session->started);
        result.cold = false; /* what the start cost is not known here */
        turn_report(turn, test->program, result);
        at += outcome->seconds;
        index++;
    }
}

void watch_report_one(struct watch *watch, const struct watched *test, struct outcome outcome)
{
    const struct program *program = test->program;
    outcome.name = program->discovered.count ? program->discovered.items[0].case_name : NULL;
    watch_report(watch, test, &(outcome_list){&outcome, 1, 1});
}

struct watched *watch_add_test(struct watch *watch, const struct program *program)
{
    struct arena *arena = watch->turn->arena;
    struct watched *test = ARENA_NEW(arena, struct watched);
    test->program = program;
    VEC_PUSH(arena, &watch->tests, test);
    struct watched *last = map_get(&watch->by_name, program->test->name);
    if (!last)
        map_put(arena, &watch->by_name, program->test->name, test);
    while (last && last->next_namesake)
        last = last->next_namesake;
    if (last) {
        last->next_namesake = test;
        last->has_namesakes = test->has_namesakes = true;
    }
    if (watched_runs_gtest(test))
        gtest_collector_expect(watch->collector, &program->launch);
    return test;
}
