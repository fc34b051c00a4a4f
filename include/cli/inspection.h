/* Finds a project's cases, from its build or from --cases, for the commands that only look. */
#ifndef RTEST_CLI_INSPECTION_H
#define RTEST_CLI_INSPECTION_H

#include "cli/command.h"
#include "cli/setup.h"
#include "report/screen.h"
#include "select/inventory.h"

struct inspection {
    struct arena *arena;
    const struct arguments *arguments;
    struct screen *screen; /* standard error */
    struct project project;
    struct setup setup;
    const struct inventory *saved; /* of --cases, or NULL */
    bool wants_deselected;         /* list the tests that ctest's selection leaves out, too */
    bool wants_notes;              /* on what rtest cannot see or do in the runs */
    bool is_quiet;                 /* about runs that cannot be listed */
    bool has_failed;               /* some could not */
};

/* Reads the options and --cases. The caller has filled `project`, and the inspection must not move.
 */
bool inspection_open(struct inspection *inspection, struct arena *arena,
                     const struct arguments *arguments, struct error *err);

/* Lists the runs, which need not be the project's, under these rules. NULL if it cannot even try.
 */
struct inventory *inspection_list(struct inspection *inspection, const run_list *runs,
                                  const rule_list *rules, struct error *err);

/* Closes `out`, and gives the exit code. */
int inspection_finish(const struct inspection *inspection, struct writer *out, struct error *err);

#endif
