/* What a job keeps of one process, besides its results: when it ran, and which cases in what order.
 */
#ifndef RTEST_MODEL_PROCESS_RECORD_H
#define RTEST_MODEL_PROCESS_RECORD_H

#include "model/result.h"

enum process_kind {
    PROCESS_TESTS,
    PROCESS_LISTING,
    PROCESS_EXPERIMENT, /* it only examines a failure, and gives no result */
};

enum order_kind {
    ORDER_LISTED,   /* that of the listing, unless the command asks for another */
    ORDER_OWN,      /* whatever the program does by itself, as behind real ctest */
    ORDER_SHUFFLED, /* by --shuffle */
};

/* With the same ordering, any two cases run in the same order in each process that has both. */
struct ordering {
    enum order_kind kind;
    uint32_t seed; /* of the framework's random numbers, or 0 */
};

struct process_record {
    enum process_kind kind;
    struct place place; /* of its program; `index` is 0 */
    const char *program;
    const char *framework; /* its name, or NULL */
    const char *build;     /* as in command/build_stamp.h; NULL if it is unknown */
    uint16_t worker;       /* from 1 */
    double started;        /* seconds into the job */
    double seconds;
    double start_up;      /* until its first case began; 0 if unknown */
    double case_seconds;  /* the sum of its cases' own times */
    const char *log;      /* or NULL */
    const char *captured; /* a file with what its framework captured of each case, or NULL */
    /* The `index` of each case's place, by indices_format. Either may be NULL for none. */
    const char *cases; /* in the order in which they ran */
    const char *failed;
    struct ordering ordering;
    bool is_clean;   /* it ended with no failure, so its passes hide none at exit */
    bool is_recheck; /* its cases had run before; an experiment is not marked so */
};

void process_record_to_json(struct arena *arena, cJSON *object,
                            const struct process_record *record);
/* It borrows from the object. Fails if a required field is absent. */
bool process_record_from_json(const cJSON *object, struct process_record *out);
struct process_record process_record_copy(struct arena *arena, const struct process_record *record);

/* Numbers in their order, as "0-17,40,22". NULL for none. */
const char *indices_format(struct arena *arena, const index_list *indices);
/* Leaves out what is not below `limit`, and stops at anything that is no number. */
index_list indices_parse(struct arena *arena, const char *text, size_t limit);

#endif
