/* Users' text in GitHub's Markdown, where it must not become markup, a link or a mention. */
#ifndef RTEST_FORMAT_MARKDOWN_H
#define RTEST_FORMAT_MARKDOWN_H

#include "base/buffer.h"

/* On one line, cut to `limit` characters. Safe in a paragraph, a table and raw HTML. */
const char *markdown_text(struct arena *arena, const char *text, size_t limit);
/* The same in code font, but not for raw HTML. */
const char *markdown_code(struct arena *arena, const char *text, size_t limit);
/* Adds a fenced block that nothing in `text` can close. */
void markdown_add_block(struct buffer *out, const char *language, const char *text);

#endif
