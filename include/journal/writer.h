/* Appends a job's events to a journal as they come. */
#ifndef RTEST_JOURNAL_WRITER_H
#define RTEST_JOURNAL_WRITER_H

#include "model/event.h"

struct journal_writer;

/* NULL on failure. */
struct journal_writer *journal_create(const char *path, struct error *err);
void journal_write(struct journal_writer *journal, const struct event *event);
bool journal_close(struct journal_writer *journal, struct error *err);

#endif
