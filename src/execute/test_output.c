#include "execute/test_output.h"

#include "plan/batch_request.h"

static struct observation *observe(struct arena *arena, const struct program *program,
                                   struct expectation expected, struct failure_regex regex,
                                   const struct buffer *output)
{
    struct observation *observation =
        observation_create(arena, program_observer(arena, program), OUTPUT_RECORDED, regex);
    observation->is_checked = program_is_checked(program);
    if (observation->observer)
        observation->observer->expected = expected;
    observation_read(observation, output->data, output->length);
    observation_end_output(observation);
    return observation;
}

/* A shard that is drawn at random may have run other cases than its listing took. */
static void expect_any_case(struct arena *arena, struct expectation *expected)
{
    expected->cases = index_list_copy(arena, &expected->cases);
    for (size_t i = 0; i < expected->catalog->cases.count; i++)
        if (expected->catalog->cases.items[i].choice == CHOICE_LEFT_OUT)
            VEC_PUSH(arena, &expected->cases, i);
}

struct observation *test_output_observe(struct arena *arena, struct roster *roster,
                                        const struct experiment *asked, struct failure_regex regex,
                                        const struct buffer *output)
{
    const struct program *program = roster->program;
    struct expectation expected = batch_request_expect(roster, asked);
    if (program->framework && program->framework->needs_listing &&
        program->kind != PROGRAM_DISCOVERED)
        expect_any_case(arena, &expected);
    return observe(arena, program, expected, regex, output);
}

bool test_output_needs_listing(struct arena *arena, struct roster *roster,
                               const struct ctest_verdict *verdict, const struct buffer *output)
{
    const struct program *program = roster->program;
    if (program_is_judged_whole(program) && verdict->status == STATUS_PASSED)
        return false;
    struct catalog named = {.arena = arena};
    struct expectation expected = batch_request_expect(roster, &(struct experiment){0});
    expected.catalog = &named;
    VEC_EACH (entry, &program->discovered)
        VEC_PUSH(arena, &expected.cases,
                 catalog_add(&named, (struct test_case){.name = entry->case_name}));
    const struct conclusion *conclusion =
        observation_conclude(observe(arena, program, expected, (struct failure_regex){0}, output),
                             NULL)
            .conclusion;
    return conclusion->failed || ((conclusion->is_in_doubt || !conclusion->completed) &&
                                  verdict->status != STATUS_SKIPPED);
}

outcome_list test_output_earlier_failures(struct arena *arena, struct roster *roster,
                                          const struct experiment *asked, const str_list *rounds)
{
    outcome_list failures = {0};
    for (size_t round = 0; rounds && round + 1 < rounds->count; round++) {
        size_t before = failures.count;
        struct buffer output = buffer_new(arena);
        buffer_add(&output, rounds->items[round]);
        const struct evidence evidence = observation_conclude(
            test_output_observe(arena, roster, asked, (struct failure_regex){0}, &output), NULL);
        VEC_EACH (outcome, &evidence.cases)
            if (status_is_failure(outcome->status))
                VEC_PUSH(arena, &failures, *outcome);
        if (evidence.conclusion && evidence.conclusion->open.name) {
            VEC_PUSH(arena, &failures, evidence.conclusion->open);
            VEC_LAST(&failures)->message = "its process ended in the middle of this case";
        }
        if (failures.count == before)
            return (outcome_list){0};
    }
    return failures;
}
