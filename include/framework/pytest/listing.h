/* Has the plugin list the cases that a pytest command collects. */
#ifndef RTEST_FRAMEWORK_PYTEST_LISTING_H
#define RTEST_FRAMEWORK_PYTEST_LISTING_H

#include "framework/framework.h"

bool pytest_prepare_listing(struct arena *arena, struct launch *launch,
                            const struct listing_request *request, struct error *err);
enum listing_step pytest_read_listing(const struct launch *launch,
                                      const struct listing_request *request, const char *output,
                                      struct error *err);

#endif
