/* Where the readers of other tools' files put what they find. It gives each result its place, and
 * starts the job only once there is something to say. */
#ifndef RTEST_IMPORT_IMPORTER_H
#define RTEST_IMPORT_IMPORTER_H

#include "framework/framework.h"
#include "model/event.h"

struct importer {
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

struct importer importer_new(struct arena *arena, const char *path, const struct event_sink *sink);

/* The results that follow belong to this program; NULL stands for the file's stem. */
void importer_program(struct importer *importer, const char *name);

/* Without a name, a result belongs to the program. */
void importer_result(struct importer *importer, struct result result);
void importer_outcome(struct importer *importer, const struct outcome *outcome);

void importer_notice(struct importer *importer, enum verdict verdict, const char *message);
/* Makes the job incomplete, with the file's name before the cause. */
void importer_damage(struct importer *importer, const char *format, ...) PRINTF_LIKE(2, 3);

void importer_finish(struct importer *importer);

#endif
