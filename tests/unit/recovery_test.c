/* Takes a program through its batches without a process. Its cases are letters: 'p' poisons the
 * rest of its process, 'f' always fails, 'r' fails the first time, 'x' crashes, and others pass. */
#include "unit.h"

#include "model/job.h"
#include "run/batch_run.h"
#include "run/lifecycle.h"
#include "run/queue.h"

struct simulation {
    struct arena *arena;
    const char *cases;
    bool has_raced;
    str_list processes;
};

static void simulate(struct simulation *self, struct program_run *program, struct batch batch)
{
    struct arena *arena = self->arena;
    struct conclusion conclusion = {.began = true, .completed = true, .itemised = true};
    struct evidence evidence = {.end.kind = END_SUCCESS,
                                .framework = program->program->framework,
                                .conclusion = &conclusion};
    struct buffer ran = buffer_new(arena);
    bool is_poisoned = false;
    for (size_t i = 0; i < batch.cases.count && conclusion.completed; i++) {
        char kind = self->cases[batch.cases.items[i]];
        bool fails =
            (is_poisoned |= kind == 'p') || kind == 'f' || (kind == 'r' && !self->has_raced);
        const struct outcome outcome = {.name =
                                            program->catalog.cases.items[batch.cases.items[i]].name,
                                        .status = fails ? STATUS_FAILED : STATUS_PASSED,
                                        .order = i + 1};
        buffer_add_char(&ran, kind);
        self->has_raced |= kind == 'r';
        evidence.end = fails ? (struct process_end){END_FAILURE, 1, "exited"} : evidence.end;
        if (kind == 'x') {
            conclusion = (struct conclusion){.began = true, .open = outcome};
            evidence.end = (struct process_end){END_CRASH, 0, "died"};
        } else {
            VEC_PUSH(arena, &evidence.cases, outcome);
        }
    }
    VEC_PUSH(arena, &self->processes, ran.data);
    batch_run_conclude(batch_run_begin(arena, program, batch), evidence);
}

/* Returns the cases of each process, and then each case's status or why it is flaky. */
static const char *run_program(struct arena *arena, const char *cases, size_t retries)
{
    struct simulation self = {arena, cases, false, {0}};
    struct job *job = job_create(arena);
    const struct run_options options = {.retries = retries};
    const struct run_spec spec = {.name = "run"};
    struct runner runner = {.arena = arena, .options = &options, .workspace.sink = job_sink(job)};
    struct program program = {.name = "program", .framework = framework_named("GoogleTest")};
    struct run run;
    run_init(&run, arena, &runner, &spec, 0);
    run.plan.mode = MODE_CASES;
    run.plan.programs =
        selections_create(arena, &run.plan.selector, &(program_list){&program, 1, 1});
    struct listing *listing = &run.plan.programs.items[0].listing;
    listing->state = LISTING_DONE;
    for (size_t i = 0; cases[i]; i++)
        catalog_add(&listing->catalog, (struct test_case){.name = str_format(arena, "A.%zu", i)});

    struct program_run *state = lifecycle_create_all(&run).items;
    lifecycle_begin(state, NULL);
    for (lifecycle_advance(state); state->state != PROGRAM_DONE; lifecycle_advance(state))
        simulate(&self, state,
                 state->batches.count > 0
                     ? state->batches.items[--state->batches.count]
                     : (struct batch){.cases = queue_take(&state->arena, state, 0, 1, 0)});
    struct buffer text = buffer_new(arena);
    buffer_printf(&text, "%s:", str_join(arena, &self.processes, " "));
    job_settle(job);
    VEC_EACH (result, &job->results)
        buffer_printf(
            &text, " %s",
            str_or(flaky_cause_name(result_detail(result)->cause), status_name(result->status)));
    return text.data;
}

static void victims_run_again_in_one_fresh_process(void **state)
{
    assert_string_equal(run_program(*state, "apbc", 0), "apbc bc: passed failed victim victim");
}

static void a_broken_suite_runs_twice_and_one_case(void **state)
{
    assert_string_equal(run_program(*state, "ffff", 0), "ffff fff f: failed failed failed failed");
}

static void a_crash_costs_only_its_case(void **state)
{
    assert_string_equal(run_program(*state, "axb", 0), "ax b: passed crashed passed");
}

static void a_retry_is_followed_by_a_check_of_the_others(void **state)
{
    assert_string_equal(run_program(*state, "arb", 1), "arb r ab: passed retry passed");
    assert_string_equal(run_program(*state, "arb", 0), "arb: passed failed passed");
    assert_string_equal(run_program(*state, "afb", 2), "afb f f: passed failed passed");
}

int run_recovery_tests(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(victims_run_again_in_one_fresh_process),
        UNIT_TEST(a_broken_suite_runs_twice_and_one_case),
        UNIT_TEST(a_crash_costs_only_its_case),
        UNIT_TEST(a_retry_is_followed_by_a_check_of_the_others),
    };
    return cmocka_run_group_tests_name("recovery", tests, NULL, NULL);
}
