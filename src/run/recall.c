#include "run/recall.h"

#include "os/clock.h"

static const double SHORTEST_ESTIMATE = 10e-6; /* frameworks count whole milliseconds */
/* A program that spent this much of its time on a saturated GPU is likely to saturate it again. */
static const double CONTENDED_SHARE = 0.25;

/* Negative if ctest has no record of the test. */
static double ctest_seconds(const struct program_run *program, const char *test)
{
    const double *seconds = test ? map_get(&program->run->plan.costs, test) : NULL;
    return seconds ? *seconds : -1;
}

/* Each discovered test paid for a process, so the quickest of them shows what that costs. */
static double quickest_discovered(const struct program_run *program)
{
    double quickest = HUGE_VAL;
    VEC_EACH (entry, &program->program->discovered) {
        double seconds = ctest_seconds(program, entry->test_name);
        quickest = seconds >= 0 ? MIN(quickest, seconds) : quickest;
    }
    return quickest;
}

static void recall_from_ctest(struct program_run *program, const index_list *cases)
{
    double start = quickest_discovered(program);
    VEC_EACH (index, cases) {
        struct case_record *record = &program->records.items[*index];
        const struct case_names names =
            program_names_of(program->program, &program->catalog.cases.items[*index]);
        double seconds = names.is_whole_test ? ctest_seconds(program, names.test) - start : -1;
        /* One that is much like the quickest may be all start-up, or all its own time. */
        if (record->estimate < 0 && seconds > start)
            record->estimate = (float)seconds;
    }
}

void recall_cases(struct program_run *program, const index_list *cases)
{
    double sum = 0;
    double contended = 0;
    size_t known = 0;
    VEC_EACH (index, cases) {
        struct case_record *record = &program->records.items[*index];
        const struct case_history *past =
            history_case(program->run->plan.options->history, program->program->name,
                         program->catalog.cases.items[*index].name);
        if (!past)
            continue;
        record->estimate = (float)MAX(past->seconds, SHORTEST_ESTIMATE);
        record->needs_own_gpu = past->needs_own_gpu && past->gpu_memory == 0;
        program->timing.uses_gpu |= past->gpu_memory > 0;
        record->was_contended = past->was_contended;
        sum += past->seconds;
        contended += past->was_contended ? past->seconds : 0;
        known++;
    }
    if (known > 0 && known * 2 >= cases->count)
        program->timing.past_mean = sum / (double)known;
    if (contended > sum * CONTENDED_SHARE)
        level_start_low(&program->run->runner->workspace.level, clock_now());
    if (program->run->plan.costs.count > 0 && program->program->kind == PROGRAM_DISCOVERED)
        recall_from_ctest(program, cases);
}

double recall_seconds(const struct program_run *program)
{
    const struct program *spec = program->program;
    double seconds = history_program_seconds(program->run->plan.options->history, spec->name);
    if (seconds > 0 || program->run->plan.costs.count == 0)
        return seconds;
    if (spec->kind != PROGRAM_DISCOVERED)
        return fmax(ctest_seconds(program, spec->test->name), 0);
    double start = quickest_discovered(program);
    VEC_EACH (entry, &spec->discovered)
        seconds += fmax(ctest_seconds(program, entry->test_name) - start, 0);
    return seconds;
}
