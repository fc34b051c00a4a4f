/* All that is known of one process when it is over, however it was run. */
#ifndef RTEST_JUDGE_EVIDENCE_H
#define RTEST_JUDGE_EVIDENCE_H

#include "base/map.h"
#include "ctest/test.h"
#include "framework/framework.h"
#include "judge/gpu_signs.h"
#include "judge/sanitizer.h"

enum end_kind {
    END_UNKNOWN, /* as in a log */
    END_SUCCESS,
    END_FAILURE, /* an exit status other than 0 */
    END_CRASH,
    END_TIMEOUT,
    END_CANCELLED,
    END_NOT_STARTED,
};

struct process_end {
    enum end_kind kind;
    int status;              /* of END_FAILURE, or the signal of END_CRASH; 0 if it is unknown */
    const char *description; /* "exited with status 3", or why it was stopped or did not start */
};

/* A line of output that the failure-regex matched. */
struct regex_match {
    const char *description;
    const char *printing_case; /* or NULL */
    bool is_frameworks;        /* the framework wrote it, outside any case */
};

typedef VEC(struct regex_match) match_list;

/* What was taken from a process as it crashed, or just before it was stopped. */
struct last_moment {
    const struct stacks *stacks; /* or NULL */
    const char *output;          /* that it had not flushed, and the --on-timeout command's */
};

struct evidence {
    struct process_end end;
    const struct ctest_verdict *ctest; /* NULL unless it is a ctest test */
    double seconds;
    double open_seconds; /* for which the case that never ended had run */
    const char *output;
    const char *output_outside_cases; /* all of it, where it does not show them */
    struct last_moment last_moment;
    match_list matches;
    sanitizer_reports sanitizer_reports;
    sanitizer_reports inner_reports; /* that an inner rtest printed, if they were set apart */
    const struct memory_signs *memory_signs; /* NULL unless other workers were on its GPU */
    struct map printed_memory_sign;          /* the names of the cases that did, and "" for none */

    /* What it said of its cases. `conclusion` is NULL if it has none. `framework` is NULL too if
     * they come from the files of another tool, with their known failures marked already. */
    const struct conclusion *conclusion;
    const struct framework *framework;
    outcome_list cases;
    uint32_t seed;         /* as in struct observer */
    size_t reported_cases; /* passes and skips that have their results, and are not in `cases` */
    bool has_skipped_case; /* among all of those */
    bool shows_cases;      /* matches can be traced to the cases that printed them */

    bool fails_outside_cases; /* ctest's FAIL_REGULAR_EXPRESSION matches what no case printed */
    bool has_commentary;      /* its launcher says something of its own about a failing status */

    /* What it was asked for. */
    size_t asked;          /* the number of cases; 0 if the command chose them */
    const char *only_case; /* if that is 1 */
    bool is_one_case_test; /* ctest's test is that case */

    bool has_test_per_case; /* each case has a ctest test of its own, if not a process */

    bool may_lack_its_case; /* which is then no fault */
    bool fails_by_skipping; /* as in struct program */

    /* What could not be seen. */
    bool hides_start;    /* it may have begun although nothing shows that */
    bool hides_cases;    /* nothing shows which case was running */
    bool output_is_cut;  /* so it may not show the program's end */
    bool is_garbled;     /* it reached its end, but its lines were filtered or mixed with others */
    bool report_was_due; /* only an early end would explain a missing report */
    bool lacks_a_round;  /* it ended early in one round of ctest's --repeat */
    bool failed_before;  /* ctest failed an earlier round */
    outcome_list
        earlier_failures; /* the cases that account for all such rounds, if they are known */
    bool sums_up_passes;  /* passes that only its output shows are to be one result */
};

/* For a process whose cases come from another tool's files. */
extern const struct conclusion CONCLUSION_OF_A_TOOL;

/* Whether a case, or the process outside its cases, lacked GPU memory beside other workers. */
bool evidence_lacks_memory(const struct evidence *evidence, const struct outcome *outcome);

/* Gives the last moment to the outcome that tells how the process ended. */
void evidence_add_last_moment(struct arena *arena, const struct evidence *evidence,
                              outcome_list *outcomes);

/* Adds to the words for a silent crash which shared library the program lacks, if any. */
void evidence_name_missing_library(struct arena *arena, struct evidence *evidence,
                                   const struct launch *launch);

/* For a process that rtest did not stop. */
struct process_end process_end_of(struct arena *arena, const struct ending *ending);
/* As far as ctest's verdict tells it. */
struct process_end process_end_by_ctest(const struct ctest_verdict *verdict);

#endif
