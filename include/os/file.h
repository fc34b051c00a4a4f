/* Open files, for os/fs.h and os/writer.h. A call that fails leaves its cause in errno. */
#ifndef RTEST_OS_FILE_H
#define RTEST_OS_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* No program that rtest starts inherits one. */
typedef intptr_t file_handle;

enum {
    NO_FILE = -1
};

enum file_purpose {
    TO_READ,
    TO_PEEK, /* reading that does not wait for the writer of a pipe */
    TO_OVERWRITE,
    TO_APPEND,
};

file_handle file_open(const char *path, enum file_purpose purpose);
file_handle file_standard_output(void);
file_handle file_standard_error(void);
bool file_close(file_handle file);

bool file_seek(file_handle file, size_t offset);
/* The number of bytes, which is 0 at the end and negative on failure. */
ptrdiff_t file_read(file_handle file, char *bytes, size_t size);
/* Writes all of them. Once rtest is asked to stop, a reader that has stalled makes this fail, since
 * it must not hold up the reports. */
bool file_write(file_handle file, const char *bytes, size_t length);

/* The width of the terminal, or 0 if it is none that can redraw a line. */
size_t file_columns(file_handle file);

/* Makes one directory. */
bool file_make_directory(const char *path);

#endif
