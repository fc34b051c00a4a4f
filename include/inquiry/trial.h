/* The data that passes between the inquiry and the processes. An experiment says what one process
 * is to run, and a trial says what one process showed. */
#ifndef RTEST_INQUIRY_TRIAL_H
#define RTEST_INQUIRY_TRIAL_H

#include "framework/catalog.h"
#include "framework/outcome.h"
#include "judge/gpu_health.h"
#include "judge/judge.h"
#include "model/process_record.h"

/* Where a process ran, and its log. The inquiry only hands it back with each finding. */
struct origin;

/* What may run at the same time as a process. */
enum company {
    COMPANY_ANY,
    COMPANY_OTHER_PROGRAMS, /* but no other process of its own program */
    COMPANY_OTHER_GPUS,     /* it has its GPU to itself */
    COMPANY_NONE,
    COMPANY_NEIGHBOURS, /* nothing but the cases that ran beside an earlier failure */
};

/* What the outcomes of a process count for. */
enum role {
    ROLE_FIRST,  /* the scheduler chose its cases, which have not run yet */
    ROLE_SECOND, /* it takes the place of a process that left something open */
    ROLE_PROOF,  /* an excuse may rest on it, so its failures need excuses of their own */
    ROLE_PROBE,  /* it only answers a question, and its failures count for nothing else */
};

/* Whether the budget may refuse an experiment. */
enum need {
    NEED_BUDGET,
    NEED_TO_FINISH, /* it is the second half of a proof, which may overdraw a little */
    NEED_ALWAYS,
};

/* A span of time in one process, by clock_now. */
struct moment {
    const struct origin *origin;
    double from;
    double to;
};

struct experiment {
    index_list cases; /* they run in the order that `ordering` gives them */
    bool is_whole;    /* it runs whatever the command selects, which includes `cases` */
    struct ordering ordering;
    enum company company;
    struct moment moment;  /* of the failure whose neighbours are meant */
    index_list neighbours; /* the positions of some of those; empty for all */
    size_t gpu;            /* the number of the one to run on unless it is retired; 0 for any */
    bool is_borrowed;      /* it runs no case of its own, but one of a program that has passed */
    size_t lender;         /* which of those programs; the witness's is 0 */
    size_t attempt;        /* tells apart experiments that are otherwise the same */

    size_t timing; /* beside neighbours: tries with the same number start in the same way */
    enum role role;
    enum need need;
    bool expects_failures; /* so the budget reckons with the time that its cases took to fail */
    bool is_traced;        /* so that a crash has its stacks */
    bool lets_crash;       /* as in struct batch_request */
    double time_limit;     /* for the whole process, besides the usual ones; 0 for none */
    bool is_own_order;     /* it runs its cases as the command would have */
    bool is_moved;         /* off a bad GPU */
    bool is_of_hang;       /* it asks whether a GPU has recovered, so a later pass is no witness */
    const char *without;   /* the name of an excused case that it leaves out, or NULL */
    const char *purpose;   /* words for the user, such as "with the GPU to itself"; or NULL */
};

typedef VEC(struct experiment) experiment_list;

/* How one case, or the program outside its cases, fared in one process. */
struct sighting {
    size_t index;                  /* CATALOG_NONE for the program */
    const struct outcome *outcome; /* may be NULL for a pass or a skip */
    uint32_t order;                /* as in struct outcome */
    float started;                 /* seconds into its process */
    float seconds;
    uint8_t status;     /* enum status */
    bool is_known;      /* a <known-failure> describes this failure */
    bool is_unexpected; /* it passed in a batch although one names it; the inquiry sets this */
    bool lacks_memory;  /* it ran out of GPU memory while other workers were on its GPU */
    bool has_gpu_fault; /* such as an illegal memory access */
    bool has_gpu_hang;  /* by the driver's word */
    const struct failure *failure; /* the inquiry's own */
};

typedef VEC(struct sighting) sighting_list;

struct trial {
    struct experiment asked;
    bool is_over;
    bool is_refused;      /* it never started, for `reason` */
    bool is_unaffordable; /* which is that the budget refused it */

    sighting_list cases; /* each once, in the order in which they ran */
    sighting_list own;
    enum reach reach;
    const char *reason; /* why the other cases have no sighting */
    const struct origin *origin;
    size_t gpu;       /* its number, as in judge/gpu_health.h */
    double started;   /* by clock_now */
    double seconds;   /* with those of the neighbours that were started for it */
    bool has_crashed; /* it may have died of a signal that a traced rerun would catch */
    bool was_watched; /* by --reuse, and a rerun would find the inputs that it found */
    bool was_held;    /* it was traced, and that stopped it on its way */
    bool had_company; /* rtest ran another process at the same time */
    bool hit_limit;   /* ctest's TIMEOUT, which is for all its cases together */
    bool is_void;     /* it hides how its joined tests fare alone: one skipped it, or it was slow */
    bool is_to_stay_stopped; /* its command asked for that after a failure */
    bool was_interrupted;    /* rtest ended it, to examine a failure sooner */

    /* For trial_find and for the budget. */
    const struct sighting **by_index;
    double estimate;
};

typedef VEC(const struct trial *) trial_list;

/* A copy that lasts as long as `arena`, and that trial_find can search. */
struct trial trial_copy(struct arena *arena, const struct trial *trial);

/* NULL if the case has no sighting. */
const struct sighting *trial_find(const struct trial *trial, size_t index);

/* The first case that failed, in a known way or not; or NULL. */
const struct sighting *trial_find_failed_case(const struct trial *trial);

/* The last case that passed, or else the program's own pass; or NULL. */
const struct sighting *trial_find_pass(const struct trial *trial);

/* The cases of the first `count` sightings. */
index_list trial_cases(struct arena *arena, const struct trial *trial, size_t count);

/* An experiment that runs these cases with the order and the seed that the trial had. */
struct experiment trial_with_cases(const struct trial *trial, index_list cases, enum role role);

/* An experiment that asks for the same as the trial did. */
struct experiment trial_again(const struct trial *trial, enum role role);

/* Whether the process got to the end of its cases and exited. */
bool trial_is_complete(const struct trial *trial);

/* Whether it did so, and named its failed cases but not the others. */
bool trial_hides_passes(const struct trial *trial);

/* Whether it is complete, with no failure that could hide another. */
bool trial_is_clean(const struct trial *trial);

/* Whether it is a failure that no <known-failure> describes. It takes NULL. */
bool sighting_is_bad(const struct sighting *sighting);

/* Whether it timed out, or the driver says that the GPU hung. */
bool sighting_hangs(const struct sighting *sighting);

bool sightings_have_bad(const sighting_list *sightings);

#endif
