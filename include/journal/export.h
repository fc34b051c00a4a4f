/* Writes what history knows as a small journal, which a CI system can cache. */
#ifndef RTEST_JOURNAL_EXPORT_H
#define RTEST_JOURNAL_EXPORT_H

#include "journal/history.h"
#include "os/writer.h"

/* `history` must keep names. Closes `out`. */
bool export_history(const struct history *history, struct writer *out, struct error *err);

#endif
