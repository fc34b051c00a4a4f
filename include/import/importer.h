/* Where the readers of other tools' files put what they find. It gives each result its place, and
 * starts the job only once there is something to say. */
#ifndef RTEST_IMPORT_IMPORTER_H
#define RTEST_IMPORT_IMPORTER_H

#include "judge/emptiness.h"
#include "judge/evidence.h"

struct importer {
    struct arena *arena;
    const struct event_sink *sink;
    const char *path;
    const char *stem; /* names the run, and programs that the file does not name */
    const char *program;
    struct place place; /* of the next result */
    struct selection_count count;
    size_t failures;
    bool has_started;
    bool has_notices;
    bool is_from_rtest; /* so the file would say itself if its job was empty */
    double seconds;
};

struct importer importer_new(struct arena *arena, const char *path, const struct event_sink *sink);

/* The results that follow belong to this program; NULL stands for the file's stem. */
void importer_program(struct importer *importer, const char *name);

/* Emits the result, which belongs to the program if it has no name, and returns it as emitted. */
struct result importer_result(struct importer *importer, struct result result);
/* Has the judge decide about a process, and emits its results. */
void importer_process(struct importer *importer, const struct evidence *evidence);

void importer_notice(struct importer *importer, struct notice notice);
/* Makes the job incomplete, with the file's name before the cause. */
void importer_damage(struct importer *importer, const char *format, ...) PRINTF_LIKE(2, 3);

void importer_finish(struct importer *importer);

#endif
