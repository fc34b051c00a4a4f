/* Files and directories. */
#ifndef RTEST_OS_FS_H
#define RTEST_OS_FS_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/lines.h"

/* Seconds. File times move in such ticks, so a file that is written twice in one seems unchanged.
 */
#define FILE_CLOCK_TICK 0.02

bool fs_exists(const char *path);
bool fs_is_directory(const char *path);
bool fs_is_file(const char *path);
bool fs_is_executable(const char *path);
/* Whether it is a device, a pipe or anything else that exists and is no plain file. */
bool fs_is_special(const char *path);
bool fs_is_link(const char *path);
bool fs_is_writable(const char *path);

/* Whether this user can open it for reading and writing. */
bool fs_is_usable(const char *path);
/* Whether both paths lead to one file, which exists. */
bool fs_is_same(const char *path, const char *other);

/* When the file last changed, as clock_wall counts; 0 if it is absent. */
double fs_modified(const char *path);
/* In bytes; 0 if it is absent. */
size_t fs_size(const char *path);
/* Bytes that this user can still write there. */
double fs_free_space(const char *path);

/* "." if the working directory is gone. */
char *fs_working_directory(struct arena *arena);
/* Resolves links and ".." if the file exists. */
char *fs_absolute(struct arena *arena, const char *path);
/* A name of the directory under which any program can make files there, or NULL if it has none.
 * Many programs for Windows cannot take a long path, or one that is not ASCII. */
const char *fs_name_for_programs(struct arena *arena, const char *directory);
/* Finds a program as a shell in `directory` would, or returns NULL. On Windows the name may lack
 * its ending, such as ".exe", and have letters of another case than the result. */
char *fs_find_program(struct arena *arena, const char *name, const char *search_path,
                      const char *directory);

/* The names in a directory, sorted, without "." and "..". Empty if it cannot be read. */
str_list fs_list(struct arena *arena, const char *directory);
/* The files that match a shell pattern, which is relative to `directory`. */
str_list fs_glob(struct arena *arena, const char *directory, const char *pattern);
/* The pattern that matches only this path. */
char *fs_glob_literal(struct arena *arena, const char *path);

/* Hands over the file's content in pieces. */
bool fs_stream(const char *path, lines_handler *handler, void *context, struct error *err);
/* The same from *offset on, which it advances. A file that cannot be read has nothing new. */
void fs_stream_from(const char *path, size_t *offset, lines_handler *handler, void *context);
void fs_feed_lines(const char *path, size_t *offset, struct lines *lines);
/* Adds the whole file to `out`. Fails if it holds more than `limit` bytes. */
bool fs_read(const char *path, size_t limit, struct buffer *out, struct error *err);
/* Adds up to `length` bytes from `offset` on. A file that cannot be read has none. */
void fs_read_part(const char *path, size_t offset, size_t length, struct buffer *out);
/* A small text file's content, with LF for CR LF; or NULL. */
char *fs_read_or_null(struct arena *arena, const char *path);
/* Replaces `to`. A failure leaves its cause in errno. */
bool fs_rename(const char *from, const char *to);

bool fs_make_directories(const char *path, struct error *err);
/* Makes a private directory in $TMPDIR or the system's places for that, and returns its name for
 * programs; NULL if none has room. */
char *fs_make_temporary(struct arena *arena, struct error *err);
/* Removes a file or a whole tree, without following links. */
void fs_remove(const char *path);
void fs_remove_if_empty(const char *directory);

/* Marks a file as in use until the arena is freed or the process dies. */
void fs_hold(struct arena *arena, const char *path);
bool fs_is_held(const char *path);
/* Takes a file or a directory for this process alone, for as long as fs_hold would. It is false
 * only while another process has it, so a file system without locks stops nobody. */
bool fs_try_lock(struct arena *arena, const char *path);

#endif
