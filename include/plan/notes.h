/* Says where rtest sees or does less than it was asked to, and what narrowed a selection from
 * outside. Each kind gets one line for the whole job. */
#ifndef RTEST_PLAN_NOTES_H
#define RTEST_PLAN_NOTES_H

#include "plan/plan.h"

enum note_kind {
    NOTE_EXIT_STATUS,
    NOTE_OTHER_SCRIPT,
    NOTE_NO_FRAMEWORK,
    NOTE_JUDGED_WHOLE,
    NOTE_SCRIPT,
    NOTE_OTHER_REPORT,
    NOTE_CHECKS_SPEC,
    NOTE_OWN_FILTER,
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
    NOTE_CLASHED,
    NOTE_OUTLASTED,
    NOTE_DIVIDED,
    NOTE_UNEXAMINED,
    NOTE_UNTRACED,
    NOTE_FEW_STACKS,
    NOTE_UNLISTED,
};

enum {
    NOTE_KINDS = NOTE_UNLISTED + 1
};

/* Zeroed but for the arena, it is ready. */
struct notes {
    struct arena *arena;
    str_list programs[NOTE_KINDS];
    str_list variables; /* inherited ones, as NAME=VALUE */
    struct {
        double seconds; /* for which task/level.h left workers out */
        double worker_seconds;
        size_t workers;
    } level;
};

void notes_add(struct notes *notes, enum note_kind kind, const char *program);
/* For what turned out otherwise than the plan showed. */
/* Returns whether it was there. */
bool notes_remove(struct notes *notes, enum note_kind kind, const char *program);
/* What notes_read_plan calls the program. */
const char *notes_name_of(const struct plan *plan, const struct program *program);

void notes_add_level(struct notes *notes, size_t usable, size_t workers, double seconds);

/* Adds what the plan shows before anything runs, and warns of what cannot apply to it. */
void notes_read_plan(struct notes *notes, const struct plan *plan);

void notes_emit(const struct notes *notes, const struct event_sink *sink);

/* What can be said of a run without starting anything, or NULL. `directory` may be NULL. */
const char *notes_guess(struct arena *arena, const struct run_spec *run, const rule_list *rules,
                        const char *directory);

#endif
