/* A result as JSON, in the one form that the journal and the JSON report share. */
#ifndef RTEST_MODEL_RESULT_JSON_H
#define RTEST_MODEL_RESULT_JSON_H

#include "format/json.h"
#include "model/result.h"

/* Adds the members that say what happened. Those without a value are left out. */
void result_to_json(struct arena *arena, cJSON *object, const struct result *result);

/* Fails if a needed member is missing. It takes members out of `object`, and the result borrows
 * from them and from `arena`. */
bool result_from_json(struct arena *arena, cJSON *object, struct result *out);

#endif
