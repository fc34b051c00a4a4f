/* The options --reuse and --reuse-for. */
#ifndef RTEST_CLI_REUSE_H
#define RTEST_CLI_REUSE_H

#include "cli/setup.h"

/* Sets the setup's `reuse` if the options ask for it, or its `reuse_refusal`. */
bool reuse_read_options(struct arena *arena, const struct arguments *arguments,
                        const struct project *project, struct setup *setup, struct error *err);

/* Adds the words that give the same store to an rtest which starts elsewhere. */
void reuse_repeat_options(struct arena *arena, const struct arguments *arguments, str_list *words);

#endif
