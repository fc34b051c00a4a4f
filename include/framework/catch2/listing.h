/* Lists all of a program's cases, and then, unless that shows it, which of them its command takes.
 */
#ifndef RTEST_FRAMEWORK_CATCH2_LISTING_H
#define RTEST_FRAMEWORK_CATCH2_LISTING_H

#include "framework/framework.h"

/* For a catalog's `dialect`. */
enum catch2_version {
    CATCH2_UNKNOWN_VERSION,
    CATCH2_VERSION_2,
    CATCH2_VERSION_3,
};

/* Only version 2 holds this text. */
bool catch2_is_version_2(const struct image *image);

bool catch2_prepare_listing(struct arena *arena, struct launch *launch,
                            const struct listing_request *request, struct error *err);
enum listing_step catch2_read_listing(const struct launch *launch,
                                      const struct listing_request *request, const char *output,
                                      struct error *err);

#endif
