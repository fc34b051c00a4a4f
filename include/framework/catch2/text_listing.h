/* Reads what version 2 prints for --list-tests with --list-test-names-only: first each case with
 * its tags, wrapped into lines, and then each name as it is. */
#ifndef RTEST_FRAMEWORK_CATCH2_TEXT_LISTING_H
#define RTEST_FRAMEWORK_CATCH2_TEXT_LISTING_H

#include "base/error.h"
#include "framework/catalog.h"

/* Where such a list starts in the output, or NULL. */
const char *catch2_find_text_listing(const char *output);

bool catch2_read_text_listing(const char *output, struct catalog *catalog, struct error *err);

#endif
