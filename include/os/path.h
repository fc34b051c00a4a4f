/* File names as text. Nothing here touches the file system.
 *
 * A path that comes from outside may be spelt in any way that the system takes. One that rtest has
 * made has only '/' between its parts, as in "C:/src/scan", so that it means the same in a report,
 * a pattern and a CMake script. */
#ifndef RTEST_OS_PATH_H
#define RTEST_OS_PATH_H

#include "base/str.h"

/* The characters that can end a folder's name, and the one between the entries of PATH. */
extern const char PATH_SEPARATORS[];
extern const char PATH_LIST_SEPARATOR[];
/* The file that takes anything and keeps nothing. */
extern const char PATH_NULL_DEVICE[];

/* The length of "/", "C:/" or "//server/share/" at its start; 0 if it is relative. */
size_t path_root_length(const char *path);
/* Whether the first `length` bytes of both spell the same path. */
bool path_starts_alike(const char *path, const char *other, size_t length);
/* The length of a file's name without the ending that the system gives to programs. */
size_t path_program_length(const char *name);

bool path_is_absolute(const char *path);
bool path_is_root(const char *path);
/* NULL is none. */
bool path_is_null_device(const char *path);
/* Whether it is more than a file's name. */
bool path_has_folder(const char *path);

/* `name` as seen from `directory`; an absolute name stays as it is. Drops "." and doubled slashes
 * but keeps "..", whose meaning depends on symbolic links. */
char *path_join(struct arena *arena, const char *directory, const char *name);
const char *path_base(const char *path);
/* A root is its own parent. */
char *path_parent(struct arena *arena, const char *path);

/* What a program is called on every system: its file's name, without ".exe". */
const char *path_program_name(struct arena *arena, const char *path);
/* Whether both paths, or names, have the same one. */
bool path_is_program(const char *path, const char *other);

/* `path` relative to `directory` if it lies inside, else unchanged. */
const char *path_inside(const char *path, const char *directory);
bool path_is_inside(const char *path, const char *directory);

/* The way to `file` from the directory `prefix`, which is empty or ends in '/'. Both start at the
 * same place. */
const char *path_from(struct arena *arena, const char *prefix, const char *file);

/* The way from one absolute directory to an absolute path, such as "." or "../lib". If they
 * are on different drives, it is `to`. */
const char *path_between(struct arena *arena, const char *from, const char *to);

/* A short file name that resembles `text` and needs no quoting. */
char *path_safe_name(struct arena *arena, const char *text);

#endif
