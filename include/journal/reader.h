/* Replays a journal. */
#ifndef RTEST_JOURNAL_READER_H
#define RTEST_JOURNAL_READER_H

#include "model/event.h"

/* Emits every whole record. A cut or damaged journal also gives a notice that makes its job
 * incomplete. Fails only for a file that is unreadable, no journal, or of a later version. */
bool journal_read(const char *path, const struct event_sink *sink, struct error *err);

/* The same for its first record alone. */
bool journal_read_header(const char *path, const struct event_sink *sink, struct error *err);

/* Whether a file that starts with this text is a journal, or the stump of one. */
bool journal_recognise(const char *start);

#endif
