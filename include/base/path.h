/* File names as text. Nothing here touches the file system. */
#ifndef RTEST_BASE_PATH_H
#define RTEST_BASE_PATH_H

#include "base/str.h"

/* `name` as seen from `directory`; an absolute name stays as it is. Drops "." and doubled slashes
 * but keeps "..", whose meaning depends on symbolic links. */
char *path_join(struct arena *arena, const char *directory, const char *name);
const char *path_base(const char *path);
char *path_parent(struct arena *arena, const char *path);

/* `path` relative to `directory` if it lies inside, else unchanged. */
const char *path_inside(const char *path, const char *directory);

/* The way to `file` from the directory `prefix`, which is empty or ends in '/'. Both start at the
 * same place. */
const char *path_from(struct arena *arena, const char *prefix, const char *file);

/* The way from one absolute directory to an absolute path, such as "." or "../lib". */
const char *path_between(struct arena *arena, const char *from, const char *to);

/* A short file name that resembles `text` and needs no quoting. */
char *path_safe_name(struct arena *arena, const char *text);

#endif
