/* What rtest diagnose found out about one case, in words and in JSON. */
#ifndef RTEST_DIAGNOSE_EXPLANATION_H
#define RTEST_DIAGNOSE_EXPLANATION_H

#include "format/json.h"
#include "inquiry/diagnosis.h"
#include "report/screen.h"

struct explanation {
    const struct result *result;
    const char *directory; /* the test directory */
    struct diagnosis diagnosis;
    str_list with; /* the names of the diagnosis's */
    const char *reproduce;
    str_list others;               /* the titles of the results that have the same cause */
    const struct outcome *failure; /* of one of the tries, or NULL */
    const char *sanitizer;         /* compute-sanitizer's first error, or NULL */
    const char *fixture;           /* the set-up that fails in its place, or NULL */
    const char *skip;              /* why its tries skipped, if none failed; or NULL */
};

/* The cause, then the kind of failure, and then the command. */
void explanation_print(struct arena *arena, struct screen *screen, const struct explanation *self);

void explanation_to_json(struct arena *arena, cJSON *object, const struct explanation *self);

#endif
