/* Everything that one job's events said, whether they came from a runner or from a file. */
#ifndef RTEST_MODEL_JOB_H
#define RTEST_MODEL_JOB_H

#include "base/map.h"
#include "model/event.h"

struct job {
    struct arena *arena;
    const char *source; /* the file that it was read from, or NULL */
    struct job_header header;
    struct job_footer footer;
    bool finished;        /* EVENT_JOB_FINISHED came */
    bool is_missing;      /* it was expected, but left no file */
    size_t merged_shards; /* how many it was merged from, or 0 */
    VEC(struct result) results;
    VEC(struct annotation) annotations; /* that job_settle has yet to add to their results */
    VEC(struct notice) notices;
    VEC(struct exclusion) exclusions;
    VEC(struct executable) executables;
    VEC(struct start_cost) start_costs;
    VEC(struct division) divisions;
    VEC(struct process_record) processes;
    struct map names; /* strings that many results share */
    size_t settled;   /* the number of results after the last job_settle */
};

typedef VEC(struct job *) job_list;

struct summary {
    size_t total;
    size_t counts[STATUS_COUNT];
    size_t reused; /* of those that passed */
    size_t flaky_causes[CAUSE_COUNT];
    enum verdict verdict;
};

/* The job lives in `arena`. */
struct job *job_create(struct arena *arena);

/* A sink that copies events into the job. */
struct event_sink job_sink(struct job *job);
void job_record(struct job *job, const struct event *event);

/* Emits what the job holds between its first event and its last. */
void job_replay(const struct job *job, const struct event_sink *sink);

/* Puts the results in the order of their places, drops those that were replaced, and numbers the
 * occurrences. Call it before reading `results`. */
void job_settle(struct job *job);

/* In a settled job. NULL if the place is empty. */
struct result *job_result_at(const struct job *job, struct place place);

/* More than the index of any case's place. */
size_t job_index_limit(const struct job *job);

/* `groups` maps keys, which it borrows, to lists of jobs. */
void job_groups_add(struct arena *arena, struct map *groups, const char *key, struct job *job);

struct summary job_summary(const struct job *job);
void summary_add(struct summary *summary, const struct summary *more);

#endif
