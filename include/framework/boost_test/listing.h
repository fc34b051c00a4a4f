/* Lists a program's cases, each by its path, as in "suite/case". Labels become tags. */
#ifndef RTEST_FRAMEWORK_BOOST_TEST_LISTING_H
#define RTEST_FRAMEWORK_BOOST_TEST_LISTING_H

#include "framework/framework.h"

bool boost_prepare_listing(struct arena *arena, struct launch *launch,
                           const struct listing_request *request, struct error *err);
enum listing_step boost_read_listing(const struct launch *launch,
                                     const struct listing_request *request, const char *output,
                                     struct error *err);

/* How many checks of the case may fail, by its source; 0 if it was not listed. */
size_t boost_expected_failures(const struct catalog *catalog, size_t position);

#endif
