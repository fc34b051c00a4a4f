/* Appends a job's events to a journal as they come. */
#ifndef RTEST_JOURNAL_WRITER_H
#define RTEST_JOURNAL_WRITER_H

#include "model/event.h"
#include "os/writer.h"

struct journal_writer;

/* Takes over the file, which is empty. NULL gives NULL. */
struct journal_writer *journal_open(struct writer *file);

void journal_write(struct journal_writer *journal, const struct event *event);
bool journal_close(struct journal_writer *journal, struct error *err);

#endif
