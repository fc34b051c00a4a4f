/* Tries of one case in one arrangement, and the counts over all arrangements. */
#ifndef RTEST_DIAGNOSE_SERIES_H
#define RTEST_DIAGNOSE_SERIES_H

#include "diagnose/diagnosis.h"
#include "diagnose/trial.h"

/* Zeroed but for the trial, it is ready. */
struct series {
    struct trial trial; /* holds the last failure */
    size_t runs;
    size_t failures;
    size_t passes; /* the rest were unclear */
    double seconds;
};

struct examination {
    struct subject *subject;
    struct diagnosis diagnosis;
    struct trial failing; /* the last that failed, if `diagnosis.failures` > 0 */
    size_t width;         /* how many tries may run at once */
    size_t clashes;       /* failures that were seen only beside other tries, and are not counted */
    bool is_stopped;
};

/* Of the target after these cases. */
struct series series_after(const struct examination *examination, index_list before,
                           struct ordering ordering);

static inline bool series_is_mixed(const struct series *series)
{
    return series->failures > 0 && series->failures < series->runs;
}

/* Adds a finished trial to the counts. `series` may be NULL. */
void series_count(struct examination *examination, struct series *series,
                  const struct trial *trial);

/* Tries it until it has `runs` tries, or they disagree. Past the first, it also stops when they
 * would take more than `share` of the time that is left. */
void series_extend(struct examination *examination, struct series *series, size_t runs,
                   double share);

/* The same, but it goes on although they disagree. */
void series_sample(struct examination *examination, struct series *series, size_t runs,
                   double share);

/* Says what is being tried. */
void examination_tell(const struct examination *examination, const char *format, ...)
    PRINTF_LIKE(2, 3);

#endif
