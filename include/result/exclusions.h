/* Tells which cases <exclude> entries dropped, since those get no results. */
#ifndef RTEST_RESULT_EXCLUSIONS_H
#define RTEST_RESULT_EXCLUSIONS_H

#include "model/event.h"
#include "select/select.h"

/* Returns whether there were any. */
bool exclusions_emit(const struct event_sink *sink, const struct selector *selector,
                     const struct selection *selection);

#endif
