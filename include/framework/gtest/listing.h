/* Lists a program's cases, and finds out what a `main` of its own does with a filter.
 *
 * With GoogleTest's own `main`, one listing of everything is enough. Any other may read the filter,
 * add to it or replace it. Most do not, and a cheap second listing shows that. For the others, a
 * listing with the command's own filter gives what the command runs, and further ones show which
 * filters get through. */
#ifndef RTEST_FRAMEWORK_GTEST_LISTING_H
#define RTEST_FRAMEWORK_GTEST_LISTING_H

#include "framework/framework.h"

bool gtest_prepare_listing(struct arena *arena, struct launch *launch,
                           const struct listing_request *request, struct error *err);
enum listing_step gtest_read_listing(const struct launch *launch,
                                     const struct listing_request *request, const char *output,
                                     struct error *err);

/* Not with a long filter, which rtest can apply to a listing much faster than GoogleTest does. */
bool gtest_can_run_unlisted(const struct launch *launch, struct catalog *catalog);

/* Whether it names the shared library that holds GoogleTest's or GoogleMock's own `main`. */
bool gtest_links_stock_main(const struct image *image);

#endif
