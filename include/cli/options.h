/* Every option of every command, in the one table that parsing and help read. */
#ifndef RTEST_CLI_OPTIONS_H
#define RTEST_CLI_OPTIONS_H

#include "base/error.h"

enum command_bit {
    FOR_RUN = 1 << 0,
    FOR_PLAN = 1 << 1,
    FOR_LIST = 1 << 2,
    FOR_EXPLAIN = 1 << 3,
    FOR_LINT = 1 << 4,
    FOR_TIDY = 1 << 5,
    FOR_SMOKE = 1 << 6,
    FOR_REPORT = 1 << 7,
    FOR_HISTORY = 1 << 8,
    FOR_DIAGNOSE = 1 << 9,
    FOR_DEBUG = 1 << 10,
    FOR_LOG = 1 << 11,
    FOR_INIT = 1 << 12,
};

enum option_id {
    OPTION_TEST,
    OPTION_EMULATION,
    OPTION_CATEGORY,
    OPTION_NAME,
    OPTION_FILE,
    OPTION_ARGUMENT,
    OPTION_DEBUG,
    OPTION_INSTALL_DIR,
    OPTION_TEST_DIR,
    OPTION_CI_LABELS,
    OPTION_CI_GFX,
    OPTION_TAG,
    OPTION_FILTER,
    OPTION_RERUN_FAILED,
    OPTION_CHANGED_SINCE,
    OPTION_SHARD,
    OPTION_CASES,
    OPTION_NO_BUILD,
    OPTION_FROM,
    OPTION_BUDGET,

    OPTION_JOBS,
    OPTION_BUILD,
    OPTION_DEVICES,
    OPTION_SPLIT,
    OPTION_OVERLAP_RUNS,
    OPTION_LAUNCHER,
    OPTION_FRAMEWORK,
    OPTION_REUSE,
    OPTION_REUSE_FOR,
    OPTION_RETRIES,
    OPTION_REPEAT,
    OPTION_UNTIL_FAIL,
    OPTION_SHUFFLE,
    OPTION_CASE_TIMEOUT,
    OPTION_LIST_TIMEOUT,
    OPTION_TIMEOUT_FACTOR,
    OPTION_ON_TIMEOUT,
    OPTION_NO_STACKS,
    OPTION_HISTORY,
    OPTION_SLURM,
    OPTION_SBATCH,
    OPTION_DEBUGGER,

    OPTION_FAIL_FAST,
    OPTION_MAX_FAIL,
    OPTION_FAIL_ON_FLAKY,
    OPTION_FAIL_ON_SKIP,
    OPTION_ALLOW_EMPTY,
    OPTION_FAIL_TEST,
    OPTION_STRICT,

    OPTION_JSON,
    OPTION_JUNIT,
    OPTION_MARKDOWN,
    OPTION_HTML,
    OPTION_EXCLUDED,
    OPTION_DIFF,
    OPTION_FORMAT,
    OPTION_BASELINE,
    OPTION_EXPECT_JOBS,
    OPTION_SCCACHE_STATS,
    OPTION_EXPORT,
    OPTION_RESULTS,
    OPTION_OUTPUT,
    OPTION_STATE_DIR,
    OPTION_VERBOSE,
    OPTION_COLOR,
    OPTION_HELP,
    OPTION_COUNT,
};

enum arity {
    ARITY_NONE,
    ARITY_ONE,
    ARITY_OPTIONAL,
    ARITY_ATTACHED, /* optional, and only after '=', since an operand may follow */
    ARITY_TWO,
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the order suits the table */
struct option {
    const char *name;
    char letter; /* or 0 */
    enum arity arity;
    const char *placeholder;
    unsigned commands;
    const char *help;
    bool from_rtest_py;  /* so it may be shortened, as argparse allows */
    const char *heading; /* of the part of the help that starts here, or NULL */
};

extern const struct option option_table[OPTION_COUNT];

#endif
