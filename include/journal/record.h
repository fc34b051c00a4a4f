/* Events as lines of a journal. docs/journal.md describes the format. */
#ifndef RTEST_JOURNAL_RECORD_H
#define RTEST_JOURNAL_RECORD_H

#include "model/event.h"

enum {
    JOURNAL_VERSION = 1
};

/* One line without its LF, or NULL for an event that is not stored. The closing record states
 * `records_before`, so that a reader can tell if lines were lost. */
char *record_encode(struct arena *arena, const struct event *event, size_t records_before);

enum record_reading {
    RECORD_EVENT,
    RECORD_UNKNOWN, /* a kind from a later release, which can be skipped */
    RECORD_DAMAGED,
};

/* The event borrows from `arena`. */
enum record_reading record_decode(struct arena *arena, cJSON *record, struct event *out);

#endif
