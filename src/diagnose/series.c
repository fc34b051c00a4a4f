#include "diagnose/series.h"

#include <stdarg.h>

#include "os/clock.h"

enum {
    /* Tries that meet each other may fail for that alone, so the first ones run in turn. */
    SERIAL_RUNS = 3
};

struct series series_after(const struct examination *examination, index_list before,
                           struct ordering ordering)
{
    const struct member target = examination->subject->target;
    bool has_cases = before.count > 0 || target.index != CATALOG_NONE;
    return (struct series){.trial = {target, before, ordering,
                                     .runs_whole = !target.program || !has_cases ||
                                                   !subject_can_choose(target.program)}};
}

void series_count(struct examination *examination, struct series *series, const struct trial *trial)
{
    examination->is_stopped |= trial->end == TRIAL_UNFINISHED;
    if (trial->end == TRIAL_UNFINISHED)
        return;
    examination->diagnosis.runs++;
    examination->diagnosis.failures += trial->end == TRIAL_FAILED;
    if (trial->end == TRIAL_FAILED)
        examination->failing = *trial;
    if (!series)
        return;
    series->runs++;
    series->failures += trial->end == TRIAL_FAILED;
    series->passes += trial->end == TRIAL_PASSED;
    series->seconds += trial->seconds;
    if (trial->end == TRIAL_FAILED || series->failures == 0)
        series->trial = *trial;
}

static void run_wave(struct examination *self, struct series *series, size_t count)
{
    struct trial *trials = ARENA_ARRAY(self->subject->arena, struct trial, count);
    bool has_failed = series->failures > 0;
    for (size_t i = 0; i < count; i++) {
        trials[i] = series->trial;
        trials[i].end = TRIAL_UNFINISHED;
    }
    trials_run(self->subject, trials, count);
    for (size_t i = 0; i < count; i++) {
        if (count > 1 && !has_failed && trials[i].end == TRIAL_FAILED) {
            self->clashes++;
            self->width = 1;
        } else {
            series_count(self, series, &trials[i]);
        }
    }
}

static void run(struct examination *self, struct series *series, size_t runs, double share,
                bool ends_if_mixed)
{
    double now = clock_now();
    double deadline = now + share * (self->subject->deadline - now);
    while (series->runs < runs && !self->is_stopped &&
           !(ends_if_mixed && series_is_mixed(series))) {
        if (series->runs > 0 && clock_now() + series->seconds / (double)series->runs > deadline)
            break;
        run_wave(self, series,
                 series->runs < SERIAL_RUNS || !ends_if_mixed
                     ? 1
                     : MIN(self->width, runs - series->runs));
    }
}

void series_extend(struct examination *examination, struct series *series, size_t runs,
                   double share)
{
    run(examination, series, runs, share, true);
}

void series_sample(struct examination *examination, struct series *series, size_t runs,
                   double share)
{
    run(examination, series, runs, share, false);
}

void examination_tell(const struct examination *examination, const char *format, ...)
{
    struct subject *subject = examination->subject;
    va_list arguments;
    va_start(arguments, format);
    const char *text = str_vformat(subject->arena, format, arguments);
    va_end(arguments);
    if (!examination->is_stopped)
        event_status(&subject->workspace.sink, "%s: %s", subject->result->name, text);
}
