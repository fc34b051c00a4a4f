/* An inventory as `list --json` writes it, and as --cases reads it back. */
#ifndef RTEST_SELECT_INVENTORY_JSON_H
#define RTEST_SELECT_INVENTORY_JSON_H

#include "select/inventory.h"

/* With `excluded`, it also holds the cases that do not run, and all that --cases needs. */
void inventory_write_json(struct writer *out, const struct inventory *inventory,
                          const struct testset *testset, const run_list *runs, bool excluded);

cJSON *inventory_case_to_json(struct arena *arena, cJSON *parent, const struct testset *testset,
                              const struct run_spec *run, const struct listed_program *program,
                              size_t index);

/* Of the decisions, only whether ctest's selection dropped a case is kept. NULL on failure. */
struct inventory *inventory_read_json(struct arena *arena, const char *path, struct error *err);

#endif
