/* Buffered output. After a failed write the rest is dropped, and closing reports the cause. */
#ifndef RTEST_OS_WRITER_H
#define RTEST_OS_WRITER_H

#include "base/error.h"

struct writer;

/* Each creates missing parent directories, and returns NULL on failure. */
struct writer *writer_create(const char *path, struct error *err);
struct writer *writer_append(const char *path, struct error *err);
/* Writes beside `path` and renames on closing, so that `path` is never half a file. */
struct writer *writer_replace(const char *path, struct error *err);

/* Closing these leaves the descriptor open. */
struct writer *writer_stdout(void);
struct writer *writer_stderr(void);

void writer_add(struct writer *writer, const char *text);
void writer_add_bytes(struct writer *writer, const char *bytes, size_t length);
void writer_printf(struct writer *writer, const char *format, ...) PRINTF_LIKE(2, 3);
/* How many bytes have been added. */
size_t writer_size(const struct writer *writer);

void writer_flush(struct writer *writer);
/* Flushes, and fails if any write has. */
bool writer_is_whole(struct writer *writer, struct error *err);
bool writer_close(struct writer *writer, struct error *err);

/* Whole files. The copy replaces `to` only if all of `from` could be read. */
bool writer_write_file(const char *path, const char *text, struct error *err);
bool writer_copy_file(const char *from, const char *to, struct error *err);

/* The width of the terminal behind the writer, or 0 if it is none that can redraw a line. */
size_t writer_columns(const struct writer *writer);

#endif
