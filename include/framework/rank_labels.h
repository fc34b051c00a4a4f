/* What mpirun and srun add to the output of their ranks. */
#ifndef RTEST_FRAMEWORK_RANK_LABELS_H
#define RTEST_FRAMEWORK_RANK_LABELS_H

#include "base/buffer.h"
#include "base/str.h"

/* Sets the variables that make Open MPI 4 and Slurm label each line with its rank. Others do that
 * only if their command says so. */
void rank_labels_ask(struct arena *arena, str_list *env);

/* The length of the label that a line starts with, or 0. Sets *number to the rank's digits. */
size_t rank_label_read(const char *text, size_t length, const char **number);

/* Open MPI's label also stands in mid-line, after text without a line break. Returns the next one,
 * or `end`. */
const char *rank_label_find_next(const char *text, const char *end);

void rank_labels_remove(struct buffer *output);

/* If the line that holds `sign` has a label: the lines of the rank that printed the most, without
 * their labels. Otherwise `output` itself. */
const char *rank_labels_take_one(struct arena *arena, const char *output, const char *sign);

/* The rank whose bad end made the launcher end the others, if this line of its own says so; else
 * SIZE_MAX. */
size_t rank_first_to_end(const char *line, size_t length);

#endif
