/* Turns the bytes that tests print into text that is safe to store and to show. */
#ifndef RTEST_BASE_TEXT_H
#define RTEST_BASE_TEXT_H

#include "base/buffer.h"

/* The length of the UTF-8 character at `bytes`, or 0 if it is invalid, cut short, or one that XML
 * forbids (U+FFFE and U+FFFF). */
size_t text_character_length(const char *bytes, size_t length);

/* Adds valid UTF-8 without control characters other than tab and LF. Colour codes and the CR of a
 * CRLF are dropped; anything else that does not belong becomes U+FFFD. */
void text_add_clean(struct buffer *out, const char *bytes, size_t length);

/* text_add_clean for a string. Returns `text` itself if it is clean already. */
const char *text_clean(struct arena *arena, const char *text);

/* Clean text on one line, cut to `limit` characters with an ellipsis. */
const char *text_one_line(struct arena *arena, const char *text, size_t limit);

/* The last `count` lines of `text`. */
const char *text_last_lines(const char *text, size_t count);

/* The length of the terminal escape sequence at `bytes`, or 0. */
size_t text_escape_length(const char *bytes, size_t length);

#endif
