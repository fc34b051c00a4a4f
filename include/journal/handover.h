/* How an rtest that runs inside another hands its results up.
 *
 * The outer one names a folder in the environment of a script, and each `rtest run` below that
 * script writes a copy of its journal there. All the tests of a real ctest get one folder, so there
 * the inner one also prints a line that names its journal.
 *
 * Both may see the same report of a sanitizer, which is then the inner one's to judge. So it marks
 * those that it prints, as judge/sanitizer.h says, and claims the logs that it reads. */
#ifndef RTEST_JOURNAL_HANDOVER_H
#define RTEST_JOURNAL_HANDOVER_H

#include "base/error.h"

/* For the outer rtest. Returns the folder, whose name starts with `prefix`. It is not made yet. */
const char *handover_offer(struct arena *arena, const char *prefix, bool is_shared, str_list *env);

/* Oldest first. */
str_list handover_journals(struct arena *arena, const char *folder);

/* The journals that a test's output names, each once. */
str_list handover_journals_named(struct arena *arena, const char *folder, const char *output,
                                 size_t length);

/* Whether an inner rtest has read this log, as it is now. `folder` may be NULL. */
bool handover_has_log(const char *folder, const char *path);

/* For the inner rtest. Takes the folder out of its environment, so that its own tests do not see
 * it. NULL if there is no outer rtest, or if that one's files are out of reach. */
const char *handover_take_folder(struct arena *arena);

/* Notes this call for any rtest that it starts. Fails if an outer one has had the very same words
 * in the same directory, since they would then start each other without end. */
bool handover_enter(struct arena *arena, const str_list *argv, struct error *err);

/* The path for a new journal in the folder. */
const char *handover_new_journal(struct arena *arena, const char *folder);

/* `name` is the path that the log will have when the inner job is over. */
void handover_claim_log(const char *folder, const char *path, const char *name);

/* The line to print for that journal, or NULL if none is needed. */
const char *handover_line(struct arena *arena, const char *journal);

#endif
