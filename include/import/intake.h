/* Where the readers of other tools' files put what they find. It gives each result its place, and
 * starts the job only once there is something to say. */
#ifndef RTEST_IMPORT_INTAKE_H
#define RTEST_IMPORT_INTAKE_H

#include "framework/framework.h"
#include "model/event.h"

struct intake {
    struct arena *arena;
    const struct event_sink *sink;
    const char *path;
    const char *stem; /* names the run, and programs that the file does not name */
    const char *program;
    struct place place; /* of the next result */
    size_t results;
    size_t failures;
    bool has_started;
    bool has_notices;
    double seconds;
};

struct intake intake_new(struct arena *arena, const char *path, const struct event_sink *sink);

/* The results that follow belong to this program; NULL stands for the file's stem. */
void intake_program(struct intake *intake, const char *name);

/* Without a name, a result belongs to the program. */
void intake_result(struct intake *intake, struct result result);
void intake_outcome(struct intake *intake, const struct outcome *outcome);

void intake_notice(struct intake *intake, enum verdict verdict, const char *message);
/* Makes the job incomplete, with the file's name before the cause. */
void intake_damage(struct intake *intake, const char *format, ...) PRINTF_LIKE(2, 3);

void intake_finish(struct intake *intake);

#endif
