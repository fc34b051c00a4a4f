/* Reports the results that an rtest inside a script or a ctest test has handed up.
 *
 * They stand as that rtest judged them, and this job's known failures and --fail-on options apply
 * on top. The process around it is then judged as any tool is, whose failures must explain its
 * status.
 */
#ifndef RTEST_RESULT_NESTED_H
#define RTEST_RESULT_NESTED_H

#include "result/run.h"

struct result_files;

/* A process that is over. */
struct nested {
    str_list journals; /* by journal/handover.h; oldest first */
    struct evidence evidence;
    const struct result_files *files; /* that a test wrote, if it has no journals; or NULL */
    bool has_own_report;              /* of a sanitizer, which those results say nothing of */
};

struct nested_report {
    struct judgement judgement; /* whose outcomes without a name are left to the caller */
    struct map names;           /* of the results */
    bool is_red;
};

/* A copy with the evidence of how it ended, for when a retry may yet replace the process. */
const struct nested *nested_keep(struct arena *arena, const str_list *journals,
                                 const struct result_files *files, const struct evidence *evidence);

/* The head of a report that no retry of the process may excuse, or NULL. That is one for which an
 * inner job has failed a result, or one of those `printed` if a job was cut short. */
const char *nested_find_sanitizer_report(struct arena *arena, const str_list *journals,
                                         const sanitizer_reports *printed);

/* The results of a ctest test get its name as their program, so that they lead back to it. `log`
 * may be NULL. */
struct nested_report nested_report(struct arena *arena, struct run *run,
                                   const struct program *program, const struct nested *nested,
                                   const char *log);

#endif
