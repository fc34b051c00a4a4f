/* What rtest diagnose found out about one case, in words and in JSON. */
#ifndef RTEST_DIAGNOSE_DIAGNOSIS_H
#define RTEST_DIAGNOSE_DIAGNOSIS_H

#include "format/json.h"
#include "model/result.h"

enum diagnosis_kind {
    DIAGNOSIS_ALWAYS,
    DIAGNOSIS_INTERMITTENT,
    DIAGNOSIS_POLLUTED,
    DIAGNOSIS_DEPENDENT,
    DIAGNOSIS_CONTENTION,
    DIAGNOSIS_UNREPRODUCED,
};

struct diagnosis {
    const struct result *result;
    enum diagnosis_kind kind;
    str_list with;
    size_t runs; /* of the case, in all arrangements; 0 if it was never tried */
    size_t failures;
    const char *reproduce;
    const char *message;   /* of a failure that was seen, or NULL */
    const char *sanitizer; /* compute-sanitizer's first error, or NULL */
    const char *fixture;   /* the set-up that fails in its place, or NULL */
    bool needs_place;      /* an intermittent failure was seen only after other cases */
    bool is_cut_short; /* so `with` may hold more than it needs to, or another kind may be right */
};

/* One sentence. */
const char *diagnosis_describe(struct arena *arena, const struct diagnosis *self);

void diagnosis_to_json(struct arena *arena, cJSON *object, const struct diagnosis *self);

#endif
