/* Text files as editors save them. */
#ifndef RTEST_FORMAT_ENCODING_H
#define RTEST_FORMAT_ENCODING_H

#include "base/buffer.h"
#include "base/error.h"

/* Drops a byte-order mark, and turns UTF-16 into UTF-8. Sets *is_utf8 if that settled the
 * encoding. Fails on broken UTF-16. */
bool encoding_normalise(struct buffer *text, bool *is_utf8, struct error *err);

/* Whether a file that starts with these bytes is UTF-16. */
bool encoding_is_utf16(const char *bytes, size_t length);

#endif
