/* Searches in bytes that need not end with a NUL. */
#ifndef RTEST_BASE_BYTES_H
#define RTEST_BASE_BYTES_H

#include <stddef.h>

/* The first place where `text`, which is not empty, stands; or NULL. */
const char *bytes_find(const char *bytes, size_t length, const char *text);
/* The last place where `c` stands, or NULL. */
const char *bytes_find_last(const char *bytes, size_t length, char c);

#endif
