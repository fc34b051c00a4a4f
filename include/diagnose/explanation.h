/* What rtest diagnose found out about one case, in words and in JSON. */
#ifndef RTEST_DIAGNOSE_EXPLANATION_H
#define RTEST_DIAGNOSE_EXPLANATION_H

#include "format/json.h"
#include "inquiry/diagnosis.h"

struct explanation {
    const struct result *result;
    struct diagnosis diagnosis;
    str_list with; /* the names of the diagnosis's */
    const char *reproduce;
    const char *message;   /* of a failure that was seen, or NULL */
    const char *sanitizer; /* compute-sanitizer's first error, or NULL */
    const char *fixture;   /* the set-up that fails in its place, or NULL */
};

/* One sentence. */
const char *explanation_describe(struct arena *arena, const struct explanation *self);

void explanation_to_json(struct arena *arena, cJSON *object, const struct explanation *self);

#endif
