/* What one run would start: its command, the programs behind it, and the selection of each. Running
 * and listing both begin here, so they cannot disagree. */
#ifndef RTEST_PLAN_PLAN_H
#define RTEST_PLAN_PLAN_H

#include "command/intent.h"
#include "discover/tests.h"
#include "judge/excuse.h"
#include "judge/gpu_signs.h"
#include "judge/scanner.h"
#include "plan/options.h"
#include "task/pool.h"
#include "testset/limits.h"

enum run_mode {
    MODE_AS_WRITTEN,
    MODE_CASES,     /* rtest chooses the cases and starts the programs */
    MODE_DELEGATED, /* it would, but the command needs real ctest */
};

/* It must not move. */
struct plan {
    struct arena *arena;
    const struct run_options *options;
    const struct run_spec *spec;
    struct selector selector;
    struct excuses excuses;
    struct limiter limiter;
    struct memory_signs memory_signs;
    struct pool pool;

    struct recogniser recogniser;
    struct command command;
    bool is_recognised;
    enum run_mode mode;
    struct ctest_suite suite;
    struct map costs;           /* by ctest_tree_costs, where workers run side by side */
    const char *need_for_ctest; /* why it is delegated */
    const char *stand_in;       /* a tree that real ctest runs in place of the command's, or NULL */
    selection_list programs;
    bool *needed;             /* for plan/reuse.h */
    struct division division; /* has a fingerprint once the run is divided among shards */
};

struct selector plan_selector(struct arena *arena, const struct run_options *options,
                              const struct run_spec *spec);

/* `rules` are those that hold for the run. */
struct limiter plan_limiter(struct arena *arena, const struct run_options *options,
                            const rule_list *rules);

/* Two reasons to leave out a whole run: vram_min, and --rerun-failed. */
bool plan_lacks_vram(const struct run_options *options, const struct run_spec *spec);
bool plan_is_wanted(const struct run_options *options, const struct run_spec *spec);

/* Starts nothing. The run's time begins now; `time_max` is 0 for no limit. */
void plan_init(struct plan *plan, struct arena *arena, const struct run_options *options,
               struct workspace *workspace, const struct run_spec *spec, double time_max);

/* Fills `command`. */
bool plan_recognise(struct plan *plan, struct error *err);

/* Does that if need be, asks ctest for its tests, and chooses the mode and the workers. */
bool plan_read_command(struct plan *plan, struct error *err);

/* The programs of some of ctest's tests. `joins` is as in struct program_settings. */
program_list plan_ctest_programs(struct plan *plan, const ctest_test_list *tests, bool joins);

/* Fills `programs`. Under --shard, lists those that can be divided, and keeps this shard's part. */
void plan_find_programs(struct plan *plan, bool joins);

/* Lists and selects the cases of all programs that may run. */
void plan_list_cases(struct plan *plan, selection_list *programs);

/* Whether a failure that the program prints counts, whatever its exit status. It does not if the
 * program has no cases and its author expects failures, as with `! PROGRAM` or framework="none". */
bool plan_believes_output(const struct plan *plan, const struct program *program);

/* Whether the results of an rtest inside the ctest test count. They do not if it has cases of its
 * own, or if its author or the testset has said what its verdict is. */
bool plan_takes_inner_results(const struct plan *plan, const struct program *program);

/* The failure-regex that applies to the command. The default is for a command without cases. */
struct failure_regex plan_failure_regex(const struct plan *plan);

/* What a result of the whole run is called. */
const char *plan_name(const struct plan *plan);

bool plan_is_sharded(const struct plan *plan);

/* How many more failures stop the job; at least 1. It is 0 if the job has no such limit. */
size_t plan_failures_left(const struct plan *plan);
/* The same for a ctest or an rtest inside the run. Neither knows the known failures, so it is 0 if
 * there are any. */
size_t plan_failures_left_inside(const struct plan *plan);

/* Of a run's or a ctest test's command. */
enum intent plan_intent_of(const struct plan *plan, const struct program *program);

/* The failure-regex for what one program prints: none where ctest would hide that. */
struct failure_regex plan_failure_regex_for(const struct plan *plan, const struct program *program);

/* Whether a <known-failure> describes the failure. */
bool plan_excuses(const struct plan *plan, const struct program *program,
                  const struct outcome *failure);

/* Whether one says that the case fails. */
bool plan_declares(const struct plan *plan, const struct program *program,
                   const struct test_case *test_case);

/* The limits that rtest applies to a case. `test_case` is NULL for the program as a whole, and
 * `program` is NULL too for the run. ctest's own limit is the program's `timeout`. */
struct limits plan_limits(const struct plan *plan, const struct program *program,
                          const struct test_case *test_case);

/* The seconds that a tool may take to answer a question about the run; 0 for no limit. */
double plan_tool_time(const struct plan *plan);

/* ctest's limit for a test that has no TIMEOUT, without --timeout-factor; 0 for none. */
double plan_ctests_default_limit(const struct plan *plan);

/* The directory in which real ctest keeps its logs. */
const char *plan_ctests_home(const struct plan *plan);

/* Whether real ctest starts the programs. */
bool plan_is_behind_ctest(const struct plan *plan);
/* Why rtest cannot start the tests in ctest's place, or NULL. */
const char *plan_find_need_for_ctest(struct plan *plan);

/* How many processes may run at once, as far as the options and the testset say. */
size_t plan_workers(const struct plan *plan);

/* How the program is really cut, of which its `split` is the wish. It `runs_in_turn` if its
 * processes must not overlap. */
enum split plan_split_of(const struct plan *plan, const struct program *program, bool runs_in_turn);

/* Whether it takes a listing to tell which of the cases that its command selects are to run. */
bool plan_selects_by_listing(const struct plan *plan, const struct program *program);

/* Whether programs are cut into batches that run side by side. */
bool plan_splits(const struct plan *plan);
/* As shard/scripts.h does. */
bool plan_divides_scripts(const struct plan *plan);

#endif
