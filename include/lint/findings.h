/* What `rtest lint` found. The codes are part of its interface. */
#ifndef RTEST_LINT_FINDINGS_H
#define RTEST_LINT_FINDINGS_H

#include "base/map.h"
#include "os/writer.h"
#include "testset/rules.h"

enum severity {
    SEVERITY_WARNING,
    SEVERITY_ERROR,
};

struct finding {
    const char *code;
    enum severity severity;
    struct source_line source;
    const char *message;
    size_t order;
};

/* The size of one run's selection in one set. */
struct filter_size {
    const char *set;
    const char *run;
    struct source_line source;
    size_t patterns;
    size_t distinct;
    size_t minimal;
};

struct findings {
    struct arena *arena;
    VEC(struct finding) all;
    VEC(struct filter_size) filters;
    size_t counts[2]; /* by severity */
    struct map seen;
};

/* The same finding is kept once, though several sets may lead to it. */
void findings_add(struct findings *findings, enum severity severity, const char *code,
                  struct source_line source, const char *format, ...) PRINTF_LIKE(5, 6);

/* By file and line. */
void findings_sort(struct findings *findings);

/* Only the first few of each kind, with a count of the rest. */
void findings_write_text(struct writer *out, const struct findings *findings);
void findings_write_json(struct writer *out, const struct findings *findings);

#endif
