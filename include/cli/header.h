/* Describes a job for its journal, so that later commands can tell whether two ran the same. */
#ifndef RTEST_CLI_HEADER_H
#define RTEST_CLI_HEADER_H

#include "cli/setup.h"

struct job_header header_describe(struct arena *arena, const struct arguments *arguments,
                                  const struct project *project, const struct setup *setup);

#endif
