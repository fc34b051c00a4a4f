/* Lists the cases that a program's command takes, and then, if they are needed, all the others. */
#ifndef RTEST_FRAMEWORK_CATCH2_LISTING_H
#define RTEST_FRAMEWORK_CATCH2_LISTING_H

#include "framework/framework.h"

/* For a catalog's `dialect`. */
enum catch2_version {
    CATCH2_UNKNOWN_VERSION,
    CATCH2_VERSION_2,
    CATCH2_VERSION_3,
};

/* It takes NULL. */
enum catch2_version catch2_version_of(const struct image *image);

bool catch2_prepare_listing(struct arena *arena, struct launch *launch,
                            const struct listing_request *request, struct error *err);
enum listing_step catch2_read_listing(const struct launch *launch,
                                      const struct listing_request *request, const char *output,
                                      struct error *err);

#endif
