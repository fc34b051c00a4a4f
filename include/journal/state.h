/* The state directory: a folder per job, with its journal and logs. Jobs may share it. */
#ifndef RTEST_JOURNAL_STATE_H
#define RTEST_JOURNAL_STATE_H

#include "base/error.h"

#define STATE_DEFAULT_DIRECTORY ".rtest"
/* For a job's temporary files, inside its folder. If the job is killed, the next one removes it. */
#define STATE_SCRATCH_NAME "tmp"

struct state {
    const char *folder;  /* absolute */
    const char *journal; /* exists, and is empty */
};

/* Makes this job's folder and removes those of all but the last jobs, among which one whose build
 * failed does not count. The folder is safe from other jobs until the arena is freed. */
bool state_open(struct arena *arena, const char *directory, bool build_failed, struct state *out,
                struct error *err);

/* Makes a folder for files that the commands in reports refer to, and which must therefore outlive
 * the job's own folder. Jobs with equal keys share it. Returns its absolute path. */
const char *state_lasting_folder(struct arena *arena, const char *directory, const char *key,
                                 struct error *err);

/* Records, if the directory is in use, that a job ended before it had a journal. */
void state_note_unrecorded(struct arena *arena, const char *directory);

/* The journal of the last job that is over. NULL if there is none, or if a later job may have left
 * none. */
const char *state_last_journal(struct arena *arena, const char *directory, struct error *err);

/* The journals of the jobs that are over, newest first. */
str_list state_journals(struct arena *arena, const char *directory);

/* Whether the absolute path lies in the folder of one of its jobs. */
bool state_holds(struct arena *arena, const char *directory, const char *path);

#endif
