/* Tries one case many times in one arrangement, and keeps the counts over all arrangements. */
#ifndef RTEST_INQUIRY_SERIES_H
#define RTEST_INQUIRY_SERIES_H

#include "inquiry/diagnosis.h"

/* Zeroed but for its first two members, it is ready. */
struct series {
    index_list before; /* loses the cases that end the process before the target */
    struct ordering ordering;
    bool runs_no_case;         /* without any before it, it would otherwise run whole */
    const struct trial *shown; /* the last failure, or else the last try */
    size_t runs;
    size_t failures;
    size_t passes; /* the rest were unclear, as a skip is */
    double seconds;
};

struct examination {
    struct arena *arena;
    struct lab *lab;
    const struct referral *referral;
    struct diagnosis diagnosis;
    const char *purpose; /* of the next experiments */
    size_t attempts;     /* so far, so that each try is a new experiment */
    double seconds;      /* that they took */
    size_t width;        /* how many tries may run at once */
    size_t clashes;      /* failures that were seen only beside other tries, and are not counted */
    bool is_stopped;
};

static inline bool series_is_mixed(const struct series *series)
{
    return series->failures > 0 && series->failures < series->runs;
}

/* A new experiment in the series' arrangement. */
struct experiment series_experiment(struct examination *self, const struct series *series);

/* Reads a try, and adds it to the counts. Returns whether it failed. */
bool series_count(struct examination *self, struct series *series, const struct trial *trial);

/* Tries it until it has `runs` tries, or they disagree. Past the first, it also stops when they
 * would take more than `share` of the time that is left. */
void series_extend(struct examination *self, struct series *series, size_t runs, double share);

/* The same, but it goes on although they disagree. */
void series_sample(struct examination *self, struct series *series, size_t runs, double share);

#endif
