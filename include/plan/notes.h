/* Says where rtest sees or does less than it was asked to, and what narrowed a selection from
 * outside. Each kind gets one short line for the whole job, which names only programs that ran. */
#ifndef RTEST_PLAN_NOTES_H
#define RTEST_PLAN_NOTES_H

#include "plan/idleness.h"
#include "plan/plan.h"

enum note_kind {
    NOTE_EXIT_STATUS,
    NOTE_PLAIN_COMMAND,
    NOTE_OTHER_SCRIPT,
    NOTE_NO_FRAMEWORK,
    NOTE_JUDGED_WHOLE,
    NOTE_SCRIPT,
    NOTE_OTHER_REPORT,
    NOTE_CHECKS_SPEC,
    NOTE_OWN_WORKERS,
    NOTE_OUT_OF_REACH,
    NOTE_OWN_FILTER,
    NOTE_UNSTABLE,
    NOTE_UNFILTERED,
    NOTE_OWN_REPORTER,
    NOTE_UNNAMED_PASSES,
    NOTE_HIDDEN_PASSES,
    NOTE_ONLY_FILES,
    NOTE_UNREAD_FILES,
    NOTE_UNSEEN_END,
    NOTE_UNSEEN_RANKS,
    NOTE_NO_LIST,
    NOTE_NO_SHUFFLE,
    NOTE_NESTED,
    NOTE_INNER_LIMITS,
    NOTE_UNSCALED,
    NOTE_CLASHED,
    NOTE_OUTLASTED,
    NOTE_DIVIDED,
    NOTE_EVERY_SHARD,
    NOTE_ONE_SHARD,
    NOTE_NOT_KEPT,
    NOTE_UNEXAMINED,
    NOTE_UNTRACED,
    NOTE_FEW_STACKS,
    NOTE_UNLISTED,
};

enum {
    NOTE_KINDS = NOTE_UNLISTED + 1
};

/* Zeroed but for the two arenas, it is ready. */
struct notes {
    struct arena *arena;
    str_list programs[NOTE_KINDS];
    str_list variables;         /* inherited ones, as NAME=VALUE */
    const char *need_for_ctest; /* what keeps a run from case mode, or NULL */
    struct idleness idleness;
    struct {
        double seconds; /* for which task/level.h left workers out */
        double worker_seconds;
        size_t workers;
    } level;
};

/* Only for a program that has run. */
void notes_add(struct notes *notes, enum note_kind kind, const char *program);

/* Adds what the plan shows of a program. Call it once that has run, unless nothing is to run,
 * as in lint. `has_inner_rtest` says that an rtest inside it gave results. */
void notes_read_program(struct notes *notes, const struct plan *plan, const struct program *program,
                        bool has_inner_rtest);

/* Adds what holds for a run as a whole, and warns of what cannot apply to it. */
void notes_read_plan(struct notes *notes, const struct plan *plan);

/* After a run behind real ctest. If a note offers -j1, finds out what would be in the way. */
void notes_check_ways_out(struct notes *notes, struct plan *plan);

void notes_add_level(struct notes *notes, size_t usable, size_t workers, double seconds);

void notes_emit(const struct notes *notes, const struct event_sink *sink);
/* Says what kept workers idle, where that mattered in a job of this length. */
void notes_emit_idleness(const struct notes *notes, double job_seconds,
                         const struct event_sink *sink);

/* What can be said of a run without starting anything, or NULL. `directory` may be NULL. */
const char *notes_guess(struct arena *arena, const struct run_spec *run, const rule_list *rules,
                        const char *directory);

#endif
