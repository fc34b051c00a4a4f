/* One run while it is its turn. Every result passes through here on its way out. */
#ifndef RTEST_RUN_TURN_H
#define RTEST_RUN_TURN_H

#include "run/session.h"

/* Why rtest ends a process. */
enum stop {
    STOP_NONE,
    STOP_OWN_LIMIT, /* of its case, its test or its listing */
    STOP_TIME_MAX,
    STOP_CANCELLED,
};

struct turn {
    struct arena *arena;
    struct session *session;
    const struct run_options *options;
    const struct run_spec *spec;
    uint32_t position;
    struct command command;
    struct selector selector;
    const struct line_regex *failure_regex; /* that applies to this command, or NULL */
    double deadline;

    bool timed_out;
    bool stops_on_failure; /* ctest's --stop-on-failure */
    bool is_cut_short;     /* a process was stopped, or one was not started */
    size_t results;
    size_t failures;
    size_t fixture_results;   /* of programs that ran only for the sake of others */
    size_t dropped;           /* cases that were left out on purpose */
    size_t elsewhere;         /* of those, the programs that other shards have whole */
    struct division division; /* has a fingerprint once the run has been divided among shards */
    size_t outside;
    const char *regex_fault; /* about the first line that the failure-regex matched */
    const char *regex_log;
    bool regex_fault_is_apart; /* that line is known to be no part of any failure */
};

/* Why the run must stop now, or STOP_NONE. */
enum stop turn_stop(struct turn *turn);
/* The words for STOP_TIME_MAX or STOP_CANCELLED. */
const char *turn_stop_reason(const struct turn *turn, struct arena *arena);

/* The seconds until time_max, or `limit` if that is nearer and not 0. */
double turn_time_left(const struct turn *turn, double limit);

bool turn_is_sharded(const struct turn *turn);
enum split turn_split(const struct turn *turn);
bool turn_has_rules(const struct turn *turn, enum rule_kind kind);

/* Whether a <known-failure> excuses this failure. */
bool turn_excuses(const struct turn *turn, const char *program, const char *name,
                  const char *type_param, enum status status, const char *message);

/* Applies known failures and the --fail-on options, adds the reproducing command, and emits the
 * result. `program` may be NULL. Returns the result's verdict. */
enum verdict turn_report(struct turn *turn, const struct program *program, struct result result);

/* A result for the run as a whole. */
void turn_report_run(struct turn *turn, enum status status, struct detail detail, double seconds);

/* Describes a match of the failure-regex. */
const char *turn_describe_match(const struct turn *turn, struct arena *arena,
                                struct line_match match);

/* Warns if the process left something behind that held its output open. */
void turn_note_leftovers(struct turn *turn, const char *program, const struct ending *ending);

/* Counts the decisions that dropped cases, and emits the counts of exclusions. */
void turn_count_dropped(struct turn *turn, const struct decision *decisions, size_t count);

#endif
