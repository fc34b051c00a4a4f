/* Finds the project from any of its folders.
 *
 * rtest never changes its working directory, so a path that the user types or that rtest prints
 * means what it means in the user's shell. The defaults are what moves: the testset, the search for
 * the test directory and the state directory. */
#ifndef RTEST_CLI_HOME_H
#define RTEST_CLI_HOME_H

#include "cli/arguments.h"

/* Sets `origin` and `default_state`. */
void home_find(struct arena *arena, struct arguments *arguments);

/* The way from the working directory to the call's origin, such as "." or "../..". */
const char *home_way(struct arena *arena, const struct arguments *arguments);

/* The folder of --state-dir, or else the default one. */
const char *home_state_directory(const struct arguments *arguments);

/* The file of -f, or else the origin's rtest.xml, which need not exist. */
const char *home_testset(struct arena *arena, const struct arguments *arguments);

/* Whether an option says which build to test. */
bool home_is_build_chosen(const struct arguments *arguments);

/* The build tree in which the user stands, if the tests in `directory` are those of another one
 * and no option asked for that; else NULL. */
const char *home_other_tree(struct arena *arena, const struct arguments *arguments,
                            const char *directory);

/* Respells the paths that choose the tests, so that they mean in the directory `to` what they meant
 * in `from`. Both are absolute. */
void home_move_paths(struct arena *arena, struct arguments *arguments, const char *from,
                     const char *to);

/* As arguments_repeat, for a call that is made in the origin. */
void home_repeat(struct arena *arena, const struct arguments *arguments, const enum option_id *ids,
                 size_t count, str_list *words);

#endif
