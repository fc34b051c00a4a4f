#include "execute/test_output.h"

#include "journal/handover.h"
#include "plan/batch_request.h"
#include "result/nested.h"

static struct observation *observe(struct arena *arena, const struct roster *roster,
                                   struct expectation expected, struct failure_regex regex,
                                   const struct buffer *output, bool has_inner_results)
{
    struct observation *observation =
        observation_create(arena, program_observer(arena, roster->program), OUTPUT_RECORDED, regex);
    observation->seeks_reports = plan_believes_output(roster->plan, roster->program);
    if (has_inner_results)
        observation_set_inner_reports_apart(observation);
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
                                        const struct buffer *output, bool has_inner_results)
{
    const struct program *program = roster->program;
    struct expectation expected = batch_request_expect(roster, asked);
    if (program->framework && program->framework->needs_listing &&
        program->kind != PROGRAM_DISCOVERED)
        expect_any_case(arena, &expected);
    return observe(arena, roster, expected, regex, output, has_inner_results);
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
        observation_conclude(
            observe(arena, roster, expected, (struct failure_regex){0}, output, false), NULL)
            .conclusion;
    return conclusion->failed || ((conclusion->is_in_doubt || !conclusion->completed) &&
                                  verdict->status != STATUS_SKIPPED);
}

/* Returns whether the round names a case that failed. */
static bool add_failures(struct arena *arena, outcome_list *failures, const struct evidence *round)
{
    size_t before = failures->count;
    VEC_EACH (outcome, &round->cases)
        if (status_is_failure(outcome->status))
            VEC_PUSH(arena, failures, *outcome);
    if (round->conclusion && round->conclusion->open.name) {
        VEC_PUSH(arena, failures, round->conclusion->open);
        VEC_LAST(failures)->message = "its process ended in the middle of this case";
    }
    return failures->count > before;
}

/* Only the last round's inner results are reported, but a sanitizer's report counts in any. */
static void add_inner_report(struct arena *arena, const str_list *journals,
                             const struct evidence *round, sanitizer_reports *reports)
{
    const char *head = nested_find_sanitizer_report(arena, journals, &round->inner_reports);
    if (!head)
        return;
    struct sanitizer_report report = {str_slice(arena, head, strcspn(head, "\n")),
                                      .text = buffer_new(arena)};
    buffer_printf(&report.text, "%s\n", report.line);
    VEC_PUSH(arena, reports, report);
}

/* ctest repeats a test either while it fails or while it passes, so all these rounds went one way.
 */
void test_output_add_rounds(struct arena *arena, struct roster *roster,
                            const struct experiment *asked, const str_list *rounds,
                            const char *handover, struct evidence *evidence)
{
    const struct program *program = roster->program;
    bool shows_end = evidence->conclusion && evidence->conclusion->completed &&
                     program->framework->needs_listing && !program_is_judged_whole(program);
    bool are_all_named = evidence->failed_before;
    outcome_list failures = {0};
    for (size_t i = 0; rounds && i + 1 < rounds->count; i++) {
        struct buffer output = buffer_new(arena);
        buffer_add(&output, rounds->items[i]);
        const str_list journals =
            plan_takes_inner_results(roster->plan, program)
                ? handover_journals_named(arena, handover, output.data, output.length)
                : (str_list){0};
        const struct evidence round = observation_conclude(
            test_output_observe(arena, roster, asked, (struct failure_regex){0}, &output,
                                journals.count > 0),
            NULL);
        add_inner_report(arena, &journals, &round, &evidence->sanitizer_reports);
        VEC_EACH (report, &round.sanitizer_reports)
            VEC_PUSH(arena, &evidence->sanitizer_reports, *report);
        are_all_named &= add_failures(arena, &failures, &round);
        evidence->lacks_a_round |= shows_end && !evidence->failed_before &&
                                   (!round.conclusion->completed ||
                                    round.conclusion->is_opaque > evidence->conclusion->is_opaque);
    }
    if (are_all_named)
        evidence->earlier_failures = failures;
}
