/* Lists all of a program's cases, and then, unless that shows it, which of them its command takes.
 */
#ifndef RTEST_FRAMEWORK_DOCTEST_LISTING_H
#define RTEST_FRAMEWORK_DOCTEST_LISTING_H

#include "framework/framework.h"

bool doctest_prepare_listing(struct arena *arena, struct launch *launch,
                             const struct listing_request *request, struct error *err);
enum listing_step doctest_read_listing(const struct launch *launch,
                                       const struct listing_request *request, const char *output,
                                       struct error *err);

#endif
