/* Finds cases in the runs that the state directory keeps, and the processes that ran them. */
#ifndef RTEST_JOURNAL_LOOKUP_H
#define RTEST_JOURNAL_LOOKUP_H

#include "base/error.h"
#include "model/job.h"

typedef VEC(const struct result *) result_list;

struct found_cases {
    struct job *job; /* settled */
    result_list results;
};

/* The results of a settled job that the patterns name; all if there is none. */
result_list lookup_matches(struct arena *arena, const struct job *job, const str_list *patterns,
                           bool by_substring);

/* The last job that had a case which the patterns name, with all such cases of it. */
bool lookup_cases(struct arena *arena, const char *directory, const str_list *patterns,
                  struct found_cases *out, struct error *err);

/* A result, with the job that has it. */
struct located_result {
    const struct job *job;
    const struct result *result;
};

/* Follows a result that an inner rtest handed up to the job that ran it. Any other is left alone.
 * `jobs` keeps those that have been read. */
bool lookup_inner(struct arena *arena, struct map *jobs, struct located_result *located,
                  struct error *err);

typedef VEC(const struct process_record *) process_list;

/* Those in which it failed, in their order; or else the first that ran it. For a result that
 * belongs to no case, those of its program. */
process_list lookup_processes(struct arena *arena, const struct job *job,
                              const struct result *result);

/* The results of the cases that the process ran, in that order. */
result_list lookup_cases_of(struct arena *arena, const struct job *job,
                            const struct process_record *process);

#endif
