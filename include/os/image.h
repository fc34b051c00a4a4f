/* Looks inside an executable without running it. */
#ifndef RTEST_OS_IMAGE_H
#define RTEST_OS_IMAGE_H

#include "base/arena.h"
#include "base/str.h"

struct image;
struct launch;

/* The variable that lists folders in which a program's shared libraries are sought. */
extern const char IMAGE_LIBRARY_VARIABLE[];

/* Whether Microsoft's compiler builds programs for this system. */
extern const bool IMAGE_MAY_BE_MSVC;

/* NULL unless `path` is a readable program or library of this system's format.
 * Valid until the arena is freed. */
struct image *image_open(struct arena *arena, const char *path);

/* Whether its `main` is in a shared library. */
bool image_imports_main(const struct image *image);

bool image_has_section(const struct image *image, const char *name);

/* The text in the character array of this name; "" if there is none, or the file is stripped. */
const char *image_string_named(const struct image *image, const char *name);

/* The files of the shared libraries that it names and that the loader would find by its
 * own place or by that variable.
 * The system's own are not sought. */
str_list image_libraries(struct arena *arena, const struct image *image);
/* The same for a process whose variable is not rtest's own. */
str_list image_libraries_along(struct arena *arena, const struct image *image,
                               const char *library_path);

/* The name of a shared library that the program needs and that would not be found, where the
 * system's loader ends the process without naming it; else NULL. */
const char *image_missing_library(struct arena *arena, const struct launch *launch);

/* Whether its constants or dynamic symbols hold `first` directly followed by `second`. The text
 * comes in two parts so that rtest, which holds both, does not recognise itself. */
bool image_contains(const struct image *image, const char *first, const char *second);

#endif
