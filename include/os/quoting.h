/* Words on a Windows command line, which is one text that each program splits for itself. */
#ifndef RTEST_OS_QUOTING_H
#define RTEST_OS_QUOTING_H

#include "base/buffer.h"

/* Both add a word so that the program gets exactly that. The second is for a line that cmd reads
 * first, and its word must have no line break. */
void quoting_add(struct buffer *line, const char *word);
void quoting_add_for_cmd(struct buffer *line, const char *word);

bool quoting_is_cmd(const char *path);
/* Whether the file is a script of cmd's. */
bool quoting_is_batch_file(const char *path);

/* The words of a launch in which cmd gets `script` just as it stands. */
str_list quoting_call_cmd(struct arena *arena, const char *script);
/* The script of such words, or NULL for any others. */
const char *quoting_script_of(const str_list *argv);

#endif
