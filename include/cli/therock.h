/* `--category auto`: the variables with which TheRock's workflows describe a test job. */
#ifndef RTEST_CLI_THEROCK_H
#define RTEST_CLI_THEROCK_H

#include "cli/arguments.h"

/* Replaces `--category auto` by the options that the variables stand for, so that the job can be
 * repeated without them. Options that were given win. */
bool therock_expand(struct arena *arena, struct arguments *arguments, struct error *err);

/* Lets a program with this environment find the HIP runtime in its ROCM_PATH, if it has one. */
void therock_reach_runtime(struct arena *arena, str_list *env);

#endif
