/* A place in the sources, as a program prints it: "FILE:LINE", or "FILE(LINE)" if Microsoft's
 * compiler built the program. Both are read on every system, since logs travel. */
#ifndef RTEST_BASE_SOURCE_PLACE_H
#define RTEST_BASE_SOURCE_PLACE_H

#include "base/str.h"

struct source_place {
    size_t file_length;
    int line;      /* 0 if there is no place */
    size_t length; /* of all of it */
};

/* The place that is all of the first `length` bytes. A column may follow the line. */
struct source_place source_place_read(const char *text, size_t length);

/* The place at the start of a line, which ends at the line's end or at a colon. */
struct source_place source_place_read_leading(const char *line);

/* The file's name as rtest records it, with '/' for '\\'. Returns `file` itself if that changes
 * nothing, or if it is NULL. */
const char *source_place_file(struct arena *arena, const char *file);

#endif
