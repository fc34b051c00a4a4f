/* How cases have fared over several jobs. */
#ifndef RTEST_REPORT_TRENDS_H
#define RTEST_REPORT_TRENDS_H

#include "format/case_pattern.h"
#include "format/json.h"
#include "model/job.h"
#include "report/screen.h"

/* One job's result for a case. */
struct sample {
    double started;      /* of the job; 0 if unknown */
    const char *message; /* kept only for cases that were asked for */
    uint64_t setting;    /* equal for samples of one build, run, system and GPU; 0 if unknown */
    float seconds;       /* negative if it was not measured */
    uint32_t rounds;     /* as in struct detail */
    uint32_t failed_rounds;
    uint8_t status; /* enum status */
    bool is_flaky;  /* it both failed and passed in this job */
    bool is_quarantined;
    bool is_history; /* an export gave only its time */
};

struct trend {
    const char *program;
    const char *name;
    VEC(struct sample) samples; /* newest first */
};

/* Zeroed but for the first three, it is ready. */
struct trends {
    struct arena *arena;
    const str_list *patterns; /* of the cases to keep; all if it is empty */
    bool by_substring;
    VEC(struct trend *) cases;
    struct map by_title;
    struct map programs;
    size_t jobs;
};

/* Add the newest journal first. */
bool trends_add(struct trends *trends, const char *path, struct error *err);

/* With patterns, every sample of their cases. Without, the flakiest, the slowest, those that got
 * slower and those in quarantine. */
void trends_print(struct screen *screen, const struct trends *trends);
cJSON *trends_to_json(const struct trends *trends);

#endif
