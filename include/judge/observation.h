/* Gathers the evidence in what one process prints and reports, live or afterwards. */
#ifndef RTEST_JUDGE_OBSERVATION_H
#define RTEST_JUDGE_OBSERVATION_H

#include "base/excerpt.h"
#include "base/map.h"
#include "judge/scanner.h"

struct output_sink {
    lines_handler *write;
    void *context;
};

struct observation {
    struct arena *arena;
    struct observer *observer; /* NULL for a process without cases */
    struct lines lines;
    struct scanner scanner;
    struct excerpt output;
    struct excerpt output_outside_cases;
    bool seeks_reports; /* of sanitizers, although it has no cases */
    struct sanitizer_reader sanitizer;
    const struct memory_signs *memory_signs; /* to seek in the output, or NULL */
    struct map printed_memory_sign;          /* as in struct evidence */
    VEC(struct outcome *) cases;
    struct map by_name;
    size_t reported_cases;
    bool has_skipped_case;

    /* Optional. Is offered each pass, skip and provisional failure as it comes, and returns whether
     * that has its result now. */
    bool (*report_early)(void *context, const struct outcome *outcome);
    void *context;
    /* Optional. Takes what the process wrote into its report in place of printing it. */
    struct output_sink diverted;
};

/* `framework` may be NULL. */
struct observation *observation_create(struct arena *arena, const struct framework *framework,
                                       enum output_source source,
                                       struct failure_regex failure_regex);

/* For a process whose inner rtest's results count. Call it before any output is read. */
void observation_set_inner_reports_apart(struct observation *observation);

/* Takes output in pieces of any size. */
void observation_read(struct observation *observation, const char *bytes, size_t length);
/* Takes a last line that has no line break. */
void observation_end_output(struct observation *observation);

/* The evidence as far as the process itself gave it. `report` may be NULL, or a missing file. */
struct evidence observation_conclude(struct observation *observation, const char *report);
/* The same from a conclusion that the framework has drawn already. */
struct evidence observation_evidence(struct observation *observation,
                                     const struct conclusion *conclusion);

#endif
