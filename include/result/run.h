/* One run of a job. Every result passes through here on its way out. */
#ifndef RTEST_RESULT_RUN_H
#define RTEST_RESULT_RUN_H

#include "inquiry/budget.h"
#include "judge/emptiness.h"
#include "judge/judge.h"
#include "judge/scanner.h"
#include "plan/notes.h"
#include "result/gpu_skips.h"

#define RUN_WATCH_EXCUSE "failed while --reuse watched its files, and passed unwatched. It was: "

/* What the runs of a job add up to. Zeroed but for the arena of its notes, it is ready. */
struct totals {
    struct notes notes;
    struct budget budget;
    struct gpu_skips skips;
    struct selection_count count;
    size_t selected;         /* cases of any shard, but not fixtures that served none */
    const char *filter_hint; /* why --filter left a run nothing, or NULL */
    /* The patterns of --filter with "::", which may be two with an empty one between them. */
    str_list joined_patterns;
    struct map matched_patterns;
    bool has_refused; /* a run could not honour the options */
};

/* It must not move. */
struct run {
    struct totals *totals;
    const struct event_sink *sink;
    uint32_t position;
    bool overlaps; /* with its neighbours */
    struct plan plan;

    struct selection_count count;
    size_t results;
    size_t failures;
    size_t own_results;       /* that belong to no program */
    size_t fixture_results;   /* of programs that ran only for the sake of others */
    size_t dropped;           /* cases and programs that the selection left out on purpose */
    size_t elsewhere;         /* of those, the programs that other shards have whole */
    uint64_t inner_divisions; /* a hash of how the rtests inside it divided their cases */
    bool has_regex_failure;
    struct map named_programs; /* whose executables have been told */
};

void run_init(struct run *run, struct arena *arena, const struct run_options *options,
              struct workspace *workspace, struct totals *totals, const struct run_spec *spec,
              uint32_t position);

/* Applies known failures and the --fail-on options, adds the reproducing command, and emits the
 * result. Returns it as emitted, without its detail. */
struct result run_report(struct run *run, const struct program *program, struct result result);
/* The same for a case of the catalog, which names the result; NULL for none. `remark` is added to
 * the message after the known failures have been matched, and may be NULL. */
struct result run_report_case(struct run *run, const struct program *program,
                              const struct test_case *test_case, struct result result,
                              const char *remark);

/* Reports the outcomes that belong to no case as the run's own, and a match of the failure-regex.
 * `log` may be NULL. */
void run_report_judgement(struct run *run, const struct judgement *judgement, const char *log);

/* Only the first counts. `message` may be NULL for none. */
void run_report_regex_failure(struct run *run, const char *message, const char *log);

/* Each gives the whole run one result, without a process. */
void run_skip(struct run *run, const char *reason);
void run_give_up(struct run *run, const char *reason);
void run_fail_to_start(struct run *run, const char *message);

/* Counts a failure that is sure to stand, but has no result until its process is over. This may
 * stop the job. The caller takes it off the workspace's `foreseen_failures` before it reports it.
 */
void run_foresee_failure(struct run *run);

/* Counts a program that does not run here. */
void run_leave_out(struct run *run, const struct selection *selection);

/* Counts the cases that the decisions drop, emits the exclusions, and returns the first.
 */
size_t run_count_dropped(struct run *run, const struct selection *selection);

/* Says that the exit status of a process with excused failures may hide another cause. */
void run_note_unchecked(struct run *run, const char *program, const char *reason);

/* Makes sure that a run which was cut short is not green. */
void run_conclude(struct run *run);

#endif
