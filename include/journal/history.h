/* What earlier journals say about cases and programs: how long they take, and what failed. */
#ifndef RTEST_JOURNAL_HISTORY_H
#define RTEST_JOURNAL_HISTORY_H

#include "model/event.h"

struct history;

/* What a program takes besides the times of its cases, in seconds. */
struct overhead {
    double listing;
    double start;     /* of one process, with its exit */
    double each_case; /* what the framework does between cases, and loses by rounding their times */
};

/* Names take most of the memory, and only history_names needs them. */
struct history *history_create(struct arena *arena, bool keeps_names);

/* Add the newest journal first. Sets *damage to a message if it lacks records, or else to NULL. */
bool history_add(struct history *history, const char *path, const char **damage, struct error *err);

/* Whether the journals so far hold a finished job that timed all of exactly these sets. */
bool history_covers(const struct history *history, const str_list *sets);

/* Each takes NULL for `history`, and gives NULL if no time was measured. */
const struct case_history *history_case(const struct history *history, const char *program,
                                        const char *name);
const struct start_cost *history_start_cost(const struct history *history, const char *program);
/* Zeroed if nothing is known. */
struct overhead history_overhead(const struct history *history, const char *program);
/* The least time that a job took to start its first process, as for asking ctest for its tests. */
double history_lead_in(const struct history *history);
/* The seconds of all the program's results together, or 0. */
double history_program_seconds(const struct history *history, const char *program);
size_t history_case_count(const struct history *history, const char *program);
double history_longest_case(const struct history *history, const char *program);
/* Has only the GPU memory that its largest case needs. */
struct case_history history_hungriest(const struct history *history, const char *program);
/* Whether it knows of any case's GPU memory. */
bool history_has_memory(const struct history *history);
bool history_is_empty(const struct history *history);

str_list history_programs(const struct history *history);
/* The cases of one of those. */
str_list history_names(const struct history *history, const char *program);

#endif
