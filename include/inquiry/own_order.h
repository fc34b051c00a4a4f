/* The command's own order: the processes that the command would start without rtest, with the
 * selected cases. Cases whose failure is known or stands are left out of it, since they would only
 * keep the others from being seen. */
#ifndef RTEST_INQUIRY_OWN_ORDER_H
#define RTEST_INQUIRY_OWN_ORDER_H

#include "inquiry/state.h"

/* How many of the trial's cases, from its first on, came after just the cases that the command runs
 * before them. It is more than their number if all of the process was the command's own. */
size_t own_order_measure(const struct inquiry *inquiry, const struct trial *trial);

/* The run in the own order that has the failure's case, if one has been asked for; else NULL. */
const struct trial *own_order_find(const struct hearing *self, const struct failure *failure,
                                   enum company company);

/* The same, but asks for one if need be. */
const struct trial *own_order_ask(struct hearing *self, const struct failure *failure,
                                  enum company company);

#endif
