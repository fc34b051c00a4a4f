/* Finds what one case printed, in the logs of its job. */
#ifndef RTEST_DIAGNOSE_CASE_OUTPUT_H
#define RTEST_DIAGNOSE_CASE_OUTPUT_H

#include "journal/lookup.h"

struct case_output {
    struct buffer text;
    const char *remark; /* on what the text holds besides, or lacks; or NULL */
};

/* Of each attempt that failed, or else of the first. Fails if nothing was kept. */
bool case_output_read(struct arena *arena, const struct job *job, const struct result *result,
                      struct case_output *out, struct error *err);

#endif
