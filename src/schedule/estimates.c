#include "schedule/estimates.h"

#include "os/clock.h"

static const double SHORTEST_ESTIMATE = 10e-6; /* frameworks count whole milliseconds */
/* A program that spent this much of its time on a saturated GPU is likely to saturate it again. */
static const double CONTENDED_SHARE = 0.25;

/* Negative if ctest has no record of the test. */
static double ctest_seconds(const struct workload *program, const char *test)
{
    const double *seconds = test ? map_get(&program->roster->plan->costs, test) : NULL;
    return seconds ? *seconds : -1;
}

/* Each discovered test paid for a process, so the quickest of them shows what that costs. */
static double quickest_discovered(const struct workload *program)
{
    double quickest = HUGE_VAL;
    VEC_EACH (entry, &program->roster->program->discovered) {
        double seconds = ctest_seconds(program, entry->test_name);
        quickest = seconds >= 0 ? MIN(quickest, seconds) : quickest;
    }
    return quickest;
}

static void load_from_ctest(struct workload *program, const index_list *cases)
{
    double start = quickest_discovered(program);
    VEC_EACH (index, cases) {
        struct case_load *load = &program->cases.items[*index];
        const struct case_names names = program_names_of(
            program->roster->program, &program->roster->catalog.cases.items[*index]);
        double seconds = names.is_whole_test ? ctest_seconds(program, names.test) - start : -1;
        /* One that is much like the quickest may be all start-up, or all its own time. */
        if (load->estimate < 0 && seconds > start)
            load->estimate = (float)seconds;
    }
}

void estimates_load_cases(struct workload *program, const index_list *cases)
{
    workload_catch_up(program);
    double sum = 0;
    double contended = 0;
    size_t known = 0;
    VEC_EACH (index, cases) {
        struct case_load *load = &program->cases.items[*index];
        const struct case_history *past =
            history_case(program->roster->plan->options->history, program->roster->program->name,
                         program->roster->catalog.cases.items[*index].name);
        if (!past)
            continue;
        load->estimate = (float)MAX(past->seconds, SHORTEST_ESTIMATE);
        load->needs_own_gpu = past->needs_own_gpu && past->gpu_memory == 0;
        program->timing.uses_gpu |= past->gpu_memory > 0;
        load->was_contended = past->was_contended;
        sum += past->seconds;
        contended += past->was_contended ? past->seconds : 0;
        known++;
    }
    if (known > 0 && known * 2 >= cases->count)
        program->timing.past_mean = sum / (double)known;
    if (contended > sum * CONTENDED_SHARE)
        level_start_low(&program->roster->plan->pool.workspace->level, clock_now());
    if (program->roster->plan->costs.count > 0 &&
        program->roster->program->kind == PROGRAM_DISCOVERED)
        load_from_ctest(program, cases);
}

void estimates_load_program(struct workload *program)
{
    const struct plan *plan = program->roster->plan;
    const struct case_history most =
        history_hungriest(plan->options->history, program->roster->program->name);
    program->timing.uses_gpu |= most.gpu_memory > 0;
    program->recalled_cases =
        history_case_count(plan->options->history, program->roster->program->name);
}

double estimates_of_program(const struct workload *program)
{
    const struct program *spec = program->roster->program;
    double seconds = history_program_seconds(program->roster->plan->options->history, spec->name);
    if (seconds > 0 || program->roster->plan->costs.count == 0)
        return seconds;
    if (spec->kind != PROGRAM_DISCOVERED)
        return fmax(ctest_seconds(program, spec->test->name), 0);
    double start = quickest_discovered(program);
    VEC_EACH (entry, &spec->discovered)
        seconds += fmax(ctest_seconds(program, entry->test_name) - start, 0);
    return seconds;
}
