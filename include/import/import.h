/* Reads results from a file of any known kind, which is told by its content. */
#ifndef RTEST_IMPORT_IMPORT_H
#define RTEST_IMPORT_IMPORT_H

#include "model/event.h"

/* Emits a whole job, from EVENT_JOB_STARTED on. A damaged file gives what it holds, and a notice
 * that makes the job incomplete. Fails, having emitted nothing, if the file is unreadable or of no
 * known kind; the error names the file and the cause. */
bool import_read(const char *path, const struct event_sink *sink, struct error *err);

#endif
