/* What a job is asked to do. */
#ifndef RTEST_PLAN_OPTIONS_H
#define RTEST_PLAN_OPTIONS_H

#include "command/checkout.h"
#include "journal/history.h"
#include "select/rerun.h"
#include "shard/divide.h"
#include "task/gpu_choice.h"
#include "testset/rules.h"

enum {
    LARGEST_SEED = 99999, /* that every framework takes */
    DEFAULT_LIST_TIMEOUT = 600,
};

/* Zeroed, the job has one round. */
struct repetition {
    size_t rounds;  /* 0 for no such limit */
    double seconds; /* after which no round starts; likewise */
    bool until_failure;
};

static inline bool repetition_is_asked(const struct repetition *repetition)
{
    return repetition->rounds > 0 || repetition->seconds > 0 || repetition->until_failure;
}

/* How the job was called, for commands that call rtest again. */
struct invocation {
    const char *directory;
    const char *program; /* a shell word */
    const char *options; /* shell words, of those that choose the commands and judge them */
    const char *filter;  /* of --filter, or NULL */
    bool has_command;    /* after `--` */
    struct checkout checkout;
};

struct run_options {
    size_t jobs; /* 0 without -j */
    struct devices devices;
    const enum split *split; /* overrides the testset's, if not NULL */
    struct limits limits;    /* as given; plan_limits says which apply */
    double timeout_factor;
    bool wants_case_mode;  /* an option asks for it */
    bool wants_properties; /* also those of instant cases, where that slows the run */
    bool overlaps_runs;
    bool is_verbose;
    bool omits_stacks;
    const char *on_timeout; /* a shell command, or NULL */
    struct repetition repetition;
    uint32_t seed;       /* of --shuffle, or 0 */
    size_t max_failures; /* at which the job stops: 1 under --fail-fast; 0 for no limit */
    bool fail_on_flaky;
    const struct regex *fail_on_skip;
    bool allow_empty;

    const struct filter *filter;
    struct rerun *rerun;
    rule_list rules;
    struct conditions conditions;
    struct gpu_choice gpus;  /* zeroed if nothing asked for it */
    struct divider *divider; /* NULL without --shard */
    size_t unaffected_runs;  /* that --changed-since left out */

    const struct history *history;
    struct reuse *reuse; /* or NULL */
    struct invocation invocation;
    str_list for_inner_rtest; /* the options that a ctest test gets if it is an rtest too */
};

#endif
