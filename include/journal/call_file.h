/* How a job was called, for the commands that take it up again. It is a file beside the journal,
 * since journals travel and arguments may hold secrets. */
#ifndef RTEST_JOURNAL_CALL_FILE_H
#define RTEST_JOURNAL_CALL_FILE_H

#include "base/error.h"

struct job_call {
    const char *directory;          /* in which the arguments hold; absolute */
    const char *relative_directory; /* the same from the state directory's parent; may be NULL */
    str_list arguments;
};

bool call_file_write(const char *journal, const struct job_call *call, struct error *err);

/* Its directory is NULL if the file is absent or damaged. */
struct job_call call_file_read(struct arena *arena, const char *journal);

#endif
