/* A program while it runs, and the cases that it is known to have. Each later stage keeps its own
 * facts about a case under the case's position in this catalog. */
#ifndef RTEST_PLAN_ROSTER_H
#define RTEST_PLAN_ROSTER_H

#include "plan/plan.h"

/* It must not move. */
struct roster {
    struct arena arena; /* for all that is kept of the program until it is done */
    struct plan *plan;
    struct selection *selection;
    const struct program *program;
    struct catalog catalog; /* the listing's cases, and any others that a process reported */
    /* For a program that ran before it was listed, and so has the cases in another order: where
     * each stands in the listing, or CATALOG_NONE. */
    index_list listed_at;
    struct passes *passes; /* NULL unless --reuse applies to it */
    size_t selected;
    size_t dropped;            /* cases that the selection left out on purpose */
    uint32_t processes;        /* that have been started */
    uint32_t seed;             /* as `common_seed` in struct batch_request */
    double began;              /* by clock_now */
    const bool *bears_tracing; /* NULL until it is asked */
    bool has_written_report;   /* the one that its command asks for */
    bool keeps_listing;        /* after it is done, to say why a run is empty */
};

/* It may be called again. */
static inline void roster_free(struct roster *self)
{
    if (!self->keeps_listing)
        selection_free_cases(self->selection);
    arena_free(&self->arena);
}

/* Fills in `listed_at` once the listing is done, and gives the cases what only that knows of them.
 */
void roster_match_listing(struct roster *self);

/* Whether its results can be trusted although it is traced. LeakSanitizer fails a traced process,
 * and a script may start anything. */
bool roster_bears_tracing(struct roster *self);

static inline bool roster_is_listed(const struct roster *self)
{
    return self->selection->listing.state == LISTING_DONE;
}

static inline bool roster_has_refused_listing(const struct roster *self)
{
    return self->selection->listing.state > LISTING_DONE;
}

static inline const char *roster_name(const struct roster *self, size_t index)
{
    return self->catalog.cases.items[index].name;
}

#endif
