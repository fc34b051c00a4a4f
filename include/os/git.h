/* Asks git about the sources. */
#ifndef RTEST_OS_GIT_H
#define RTEST_OS_GIT_H

#include "os/process.h"

/* The files that differ between the working tree and its merge base with `ref`, untracked ones too,
 * relative to `directory`. A renamed file is there under both names. */
bool git_changed_files(struct arena *arena, struct supervisor *supervisor, const char *directory,
                       const char *ref, str_list *out, struct error *err);

/* The top of the checkout that holds the absolute directory, or NULL. This does not start git. */
const char *git_checkout_of(struct arena *arena, const char *directory);

/* The commit that is checked out there, or NULL if git cannot tell. */
const char *git_commit(struct arena *arena, struct supervisor *supervisor, const char *directory);

#endif
