/* Streams a text file as UTF-8, however it was saved. */
#ifndef RTEST_IMPORT_TEXT_FILE_H
#define RTEST_IMPORT_TEXT_FILE_H

#include "base/error.h"
#include "base/lines.h"

/* Hands over the text in pieces. A UTF-16 file is converted whole, in memory. */
bool text_file_stream(const char *path, lines_handler *handler, void *context, struct error *err);

/* Enough of the start to tell its kind, or NULL if it cannot be read. */
const char *text_file_head(struct arena *arena, const char *path, struct error *err);

#endif
