/* Reads the stacks that the sanitizers, valgrind and compute-sanitizer print. */
#ifndef RTEST_JUDGE_PRINTED_STACK_H
#define RTEST_JUDGE_PRINTED_STACK_H

#include "model/stacks.h"

/* The first stack in these lines, with the project's frames marked; or NULL. */
const struct stacks *printed_stack_read(struct arena *arena, const str_list *lines);

/* Gives the frame the place that `text` spells as "FILE:LINE" or "FILE:LINE:COLUMN". Returns false,
 * and leaves the frame alone, for any other text. */
bool printed_stack_read_place(struct arena *arena, const char *text, struct frame *frame);

#endif
