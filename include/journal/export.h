/* Writes what history knows as a small journal, which a CI system can cache. */
#ifndef RTEST_JOURNAL_EXPORT_H
#define RTEST_JOURNAL_EXPORT_H

#include "journal/history.h"
#include "os/writer.h"

/* `paths` are the journals that were added to `history`, which keeps no names. Closes `out`. */
bool export_history(const struct history *history, const str_list *paths, struct writer *out,
                    struct error *err);

#endif
