/* The output of `sccache --show-stats --stats-format=json`. */
#ifndef RTEST_IMPORT_SCCACHE_H
#define RTEST_IMPORT_SCCACHE_H

#include "model/event.h"

bool sccache_read(const char *path, struct cache_counts *out, struct error *err);

#endif
