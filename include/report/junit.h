/* JUnit XML that passes Jenkins's schema and keeps to GitLab's rules: classname and name are unique
 * together, and captured output is capped. Whatever is not green is a failure or an error. */
#ifndef RTEST_REPORT_JUNIT_H
#define RTEST_REPORT_JUNIT_H

#include "report/report.h"

void junit_write(struct writer *out, const struct report *report);

/* What to tell the user of a report of this size, or NULL. */
const char *junit_size_warning(struct arena *arena, size_t bytes);

/* Only the results that a command's own report would have held. */
void junit_write_part(struct writer *out, struct job *job, const struct report_request *request);

#endif
