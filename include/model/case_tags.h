/* The tags of a case, as one text of the form "[gpu][large]". NULL stands for none. */
#ifndef RTEST_MODEL_CASE_TAGS_H
#define RTEST_MODEL_CASE_TAGS_H

#include "format/json.h"

/* Without their brackets. */
str_list case_tags_split(struct arena *arena, const char *tags);

/* Whether the glob matches one of them, in any letter case. */
bool case_tags_match(const char *tags, const char *glob);

/* As the array "tags". */
void case_tags_to_json(struct arena *arena, cJSON *object, const char *tags);
const char *case_tags_from_json(struct arena *arena, const cJSON *object);

#endif
