/* The earlier passes of one program, and its new ones. This is the one place that decides whether a
 * pass stands for a case that is to run; `run` and `explain` both ask here. */
#ifndef RTEST_REUSE_PASSES_H
#define RTEST_REUSE_PASSES_H

#include "judge/excuse.h"
#include "reuse/key.h"
#include "select/select.h"

/* A case can break or help the later ones of its process, so a pass stands only for a run that
 * would give the case no other company than it had. */
enum company_rule {
    RUNS_ALONE,    /* each case has a process of its own */
    RUNS_TOGETHER, /* one process has all the selected cases */
    RUNS_WHOLE,    /* the same, and it cannot be asked for fewer */
    RUNS_IN_BATCHES,
};

struct reuse_subject {
    struct reuse *reuse;
    struct selection *selection;
    const struct excuses *excuses;
    const char *run;
    struct key key;
    enum company_rule company;
    bool runs_all;  /* that its command selects, as can be told without a listing */
    bool is_needed; /* another test comes after it, and may need what it writes */
};

enum case_mark {
    CASE_MARK_PASSED = 'p',
    /* Also for a failure that its source expects. Neither is a pass, so it runs again. */
    CASE_MARK_SKIPPED = 's',
    CASE_MARK_DISABLED = 'd',
};

struct kept_case {
    struct test_case test_case; /* without a name, it is the program's own result */
    enum case_mark mark;
};

typedef VEC(struct kept_case) kept_case_list;

struct passes;

/* Reads the store, and compares the inputs with how they are now. */
struct passes *passes_open(struct arena *arena, const struct reuse_subject *subject);

/* Whether a listing could lead to any reuse. */
bool passes_exist(const struct passes *self);

/* For a program that has not been listed: the results of one process that ran all of it, and when
 * that was. Returns 0 if there is none. */
double passes_find_whole(struct passes *self, kept_case_list *out);

/* For a program whose cases have been selected: for each case of its listing, the time of the pass
 * that stands for it, or 0. */
const double *passes_find_cases(struct passes *self);

/* Why nothing stands for a selected case, in words. */
const char *passes_explain(struct passes *self, const struct test_case *test_case);

/* Takes a process in which nothing failed. */
void passes_add(struct passes *self, const struct footprint *footprint,
                const kept_case_list *cases);

/* For a case that turned out to be more than a plain pass. */
void passes_withdraw(struct passes *self, const char *name);

/* Stores the new passes. `is_whole` says that the program had one process, with all its results.
 * Returns why some could not be kept, as in struct footprint; or NULL. */
const char *passes_keep(struct passes *self, bool is_red, bool is_whole);

#endif
