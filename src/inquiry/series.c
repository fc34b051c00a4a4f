#include "inquiry/series.h"

enum {
    /* Tries that meet each other may fail for that alone, so the first ones run in turn. */
    SERIAL_RUNS = 3
};

struct experiment series_experiment(struct examination *self, const struct series *series)
{
    const struct referral *referral = self->referral;
    struct experiment experiment = {.ordering = series->ordering,
                                    .attempt = self->attempts++,
                                    .role = ROLE_PROBE,
                                    .purpose = self->purpose};
    experiment.timing = experiment.attempt;
    if (referral->can_choose)
        experiment.cases = index_list_copy(self->arena, &series->before);
    if (referral->can_choose && referral->index != CATALOG_NONE)
        VEC_PUSH(self->arena, &experiment.cases, referral->index);
    experiment.is_whole = experiment.cases.count == 0 && !series->runs_no_case;
    return experiment;
}

/* A case that ends the process must not hide what the others do to the target. */
static const struct trial *read_past_deaths(struct examination *self, struct series *series,
                                            const struct trial *trial)
{
    while (lab_read(self->lab, trial)->own.count == 0 && trial->cases.count > 0) {
        index_list kept = {0};
        VEC_EACH (index, &series->before)
            if (*index != VEC_LAST(&trial->cases)->index)
                VEC_PUSH(self->arena, &kept, *index);
        series->before = kept;
        trial = lab_ask(self->lab, series_experiment(self, series));
    }
    self->is_stopped |= trial->own.count == 0;
    return trial;
}

bool series_count(struct examination *self, struct series *series, const struct trial *trial)
{
    trial = read_past_deaths(self, series, trial);
    if (trial->own.count == 0)
        return false;
    bool has_failed = sightings_have_bad(&trial->own);
    self->diagnosis.runs++;
    self->diagnosis.failures += has_failed;
    self->diagnosis.failing = has_failed ? trial : self->diagnosis.failing;
    self->seconds += trial->seconds / (double)self->width;
    series->runs++;
    series->failures += has_failed;
    series->passes += trial->own.items[0].status == STATUS_PASSED;
    series->seconds += trial->seconds;
    series->shown = has_failed || series->failures == 0 ? trial : series->shown;
    return has_failed;
}

static void run_wave(struct examination *self, struct series *series, size_t count)
{
    bool has_failed = series->failures > 0;
    trial_list wave = {0};
    for (size_t i = 0; i < count; i++) {
        const struct trial *trial = lab_ask(self->lab, series_experiment(self, series));
        VEC_PUSH(self->arena, &wave, trial);
    }
    VEC_EACH (trial, &wave) {
        if (count > 1 && !has_failed && sightings_have_bad(&(*trial)->own)) {
            self->clashes++;
            self->width = 1;
        } else {
            series_count(self, series, *trial);
        }
    }
}

static void run(struct examination *self, struct series *series, size_t runs, double share,
                bool ends_if_mixed)
{
    double end = self->seconds + share * (self->referral->seconds - self->seconds);
    while (series->runs < runs && !self->is_stopped &&
           !(ends_if_mixed && series_is_mixed(series))) {
        if (series->runs > 0 && self->seconds + series->seconds / (double)series->runs > end)
            break;
        run_wave(self, series,
                 series->runs < SERIAL_RUNS || !ends_if_mixed
                     ? 1
                     : MIN(self->width, runs - series->runs));
    }
}

void series_extend(struct examination *self, struct series *series, size_t runs, double share)
{
    run(self, series, runs, share, true);
}

void series_sample(struct examination *self, struct series *series, size_t runs, double share)
{
    run(self, series, runs, share, false);
}
