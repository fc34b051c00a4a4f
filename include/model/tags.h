/* KEY=VALUE facts about a job: what `when` tests, and the axes of a roll-up. A case's properties
 * have the same form. */
#ifndef RTEST_MODEL_TAGS_H
#define RTEST_MODEL_TAGS_H

#include "base/error.h"
#include "format/json.h"

struct tag {
    const char *key;
    const char *value;
};

typedef VEC(struct tag) tag_list;

/* Reads KEY=VALUE. A key is letters, digits and "_-."; a value is not empty. */
bool tag_parse(struct arena *arena, const char *text, struct tag *out, struct error *err);

const char *tags_get(const tag_list *tags, const char *key);
/* Replaces any value that the key has. Copies both. */
void tags_set(struct arena *arena, tag_list *tags, const char *key, const char *value);
tag_list tags_copy(struct arena *arena, const tag_list *tags);

/* "a=1 b=2". */
char *tags_format(struct arena *arena, const tag_list *tags);

/* Equal for jobs that fill the same cell of a matrix: their tags agree, apart from where they ran.
 */
const char *tags_cell(struct arena *arena, const tag_list *tags);

void tags_to_json(struct arena *arena, cJSON *parent, const char *key, const tag_list *tags);
/* Keeps empty values, and borrows from the object. */
tag_list tags_from_json_strings(struct arena *arena, const cJSON *object);

/* Numbers and booleans become text, as a CI matrix has them. */
tag_list tags_from_json(struct arena *arena, const cJSON *object);

#endif
