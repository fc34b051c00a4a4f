/* What CMakeCache.txt says of a build tree. */
#ifndef RTEST_CTEST_CACHE_H
#define RTEST_CTEST_CACHE_H

#include "base/str.h"

/* The top of the nearest build tree that holds the absolute directory, or NULL. */
const char *cache_find_top(struct arena *arena, const char *directory);

/* The value of an entry in the cache at `top`, or NULL. */
const char *cache_value(struct arena *arena, const char *top, const char *name);

/* Such as Debug and Release. Empty unless the tree's generator builds several side by side. */
str_list cache_configurations(struct arena *arena, const char *top);

#endif
