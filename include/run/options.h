/* What a job is asked to do. */
#ifndef RTEST_RUN_OPTIONS_H
#define RTEST_RUN_OPTIONS_H

#include "journal/history.h"
#include "select/rerun.h"
#include "shard/divide.h"
#include "task/devices.h"
#include "testset/rules.h"

struct run_options {
    size_t jobs; /* 0 without -j */
    struct devices devices;
    const enum split *split; /* overrides the testset's, if not NULL */
    size_t retries;
    double case_timeout;
    double list_timeout;
    bool wants_case_mode;  /* an option asks for it */
    bool wants_properties; /* also those of instant cases, where that slows the run */
    bool overlaps_runs;
    bool fail_fast;
    bool fail_on_flaky;
    const struct regex *fail_on_skip;
    bool allow_empty;

    const struct filter *filter;
    struct rerun *rerun;
    rule_list rules;
    struct conditions conditions;
    double vram;             /* GiB; 0 if unknown */
    struct divider *divider; /* NULL without --shard */
    size_t unaffected_runs;  /* that --changed-since left out */

    const struct history *history;
    const char *replay; /* an rtest command that runs the chosen sets again */
};

#endif
