/* The checks of `rtest lint`. A finding is made only where it is sure. */
#ifndef RTEST_LINT_LINT_H
#define RTEST_LINT_LINT_H

#include "lint/findings.h"
#include "select/inventory.h"

/* A run that could be read, as a member of one of its sets. */
struct lint_run {
    struct run_spec spec; /* `sets` holds that one set */
    rule_list rules;      /* with `when` untested */
};

struct linter {
    const struct testset *testset;
    struct findings findings;
    VEC(struct lint_run) runs;
    rule_list rules;
    bool has_unreadable_rule;
    bool has_unreadable_run;
};

/* Reads the runs and rules of `sets`, and checks the elements, variables and sets. */
void lint_structure(struct linter *linter, const str_list *sets, const variable_list *arguments,
                    const char *directory);
/* In place of that, for the run of `-- COMMAND`. */
void lint_take_command(struct linter *linter, struct run_spec run);

/* For the commands that run or list a set: adds a warning for each unknown attribute of the runs,
 * of the elements around them and of the entries that apply, and for an entry whose name is
 * mistyped. */
void lint_chosen(struct arena *arena, const struct testset *testset, const run_list *runs,
                 const rule_list *rules, const struct conditions *conditions, str_list *warnings);

/* Checks the commands of linter->runs, and their filters. */
void lint_commands(struct linter *linter, const char *directory);
void lint_filters(struct linter *linter);

/* Checks the patterns against real cases. Run N of the inventory is linter->runs[N], decided with
 * no `when` holding. `has_all_sets` says that no other set could run a case. */
void lint_cases(struct linter *linter, const struct inventory *inventory, bool has_all_sets);

/* Checks the whole ctest tree behind the inventory's one run, whatever that selects: the filters of
 * its tests, and its tiers. File names are given as seen from `directory`. */
void lint_tree(struct linter *linter, const struct inventory *inventory, const char *directory);

struct source_line lint_source(const struct linter *linter, int line);

#endif
