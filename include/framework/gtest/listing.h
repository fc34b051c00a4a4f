/* Lists a program's cases, and finds out what a `main` of its own does with a filter.
 *
 * With GoogleTest's own `main`, one listing of everything is enough. Any other may read the filter,
 * add to it or replace it. So it first lists with the command's own filter, which gives what the
 * command runs. Then it lists everything but one of those cases, which shows both the other cases
 * and that a filter gets through. If none does, a last listing tries that one case by name. */
#ifndef RTEST_FRAMEWORK_GTEST_LISTING_H
#define RTEST_FRAMEWORK_GTEST_LISTING_H

#include "framework/framework.h"

bool gtest_prepare_listing(struct arena *arena, struct launch *launch,
                           const struct listing_request *request, struct error *err);
enum listing_step gtest_read_listing(const struct launch *launch,
                                     const struct listing_request *request, const char *output,
                                     struct error *err);

#endif
