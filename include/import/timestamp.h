/* What CI systems put before each line of a log. */
#ifndef RTEST_IMPORT_TIMESTAMP_H
#define RTEST_IMPORT_TIMESTAMP_H

#include <stdbool.h>

/* The line without it. Sets *continues if GitLab marks the line as the rest of the one before. */
const char *timestamp_skip(const char *line, bool *continues);

#endif
