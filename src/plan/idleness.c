#include "plan/idleness.h"

#include "base/number.h"

/* A cause matters if it wastes this share of all the workers' time. */
static const double NOTABLE_SHARE = 0.2;
static const double NOTABLE_SECONDS = 0.5;
/* Every job ends with some case that runs alone, so that must last longer to be worth a line. */
static const double LONG_PIECE_SECONDS = 5;

enum idle_kind {
    IDLE_SERIAL,
    IDLE_PROCESSORS,
    IDLE_LOCK,
    IDLE_RESOURCES,
    IDLE_LONG_PIECE, /* one for each worker */
};

struct loss {
    double seconds;
    double idle_seconds; /* summed over the workers */
};

struct idle_cause {
    enum idle_kind kind;
    const char *name; /* of the lock, of the longest piece, or of the program that took longest */
    size_t workers;
    double counted_until;
    struct loss total;
    struct loss piece; /* since `piece_began` */
    double piece_began;
    double named_piece_began;
    struct loss longest_piece;
    struct map milliseconds; /* of each program */
};

static void add_loss(struct loss *loss, const struct idle_span *span)
{
    loss->seconds += span->seconds;
    loss->idle_seconds += (double)span->idle * span->seconds;
}

/* Counts the span once for each cause, however many workers show it. */
static struct idle_cause *blame(struct idleness *self, enum idle_kind kind, const char *which,
                                const struct idle_span *span, const struct busy_worker *worker)
{
    struct arena scratch = {0};
    const char *key = str_format(&scratch, "%d %s", kind, which);
    struct idle_cause *cause = map_get(&self->by_key, key);
    if (!cause) {
        cause = ARENA_NEW(self->arena, struct idle_cause);
        *cause = (struct idle_cause){.kind = kind, .name = str_copy(self->arena, which)};
        map_put(self->arena, &self->by_key, str_copy(self->arena, key), cause);
        VEC_PUSH(self->arena, &self->causes, cause);
    }
    arena_free(&scratch);
    if (cause->counted_until == span->end)
        return cause;
    if (cause->piece_began != worker->piece_began)
        cause->piece = (struct loss){0};
    cause->counted_until = span->end;
    cause->piece_began = worker->piece_began;
    cause->workers = MAX(cause->workers, span->workers);
    add_loss(&cause->total, span);
    add_loss(&cause->piece, span);
    if (cause->piece.idle_seconds > cause->longest_piece.idle_seconds)
        cause->longest_piece = cause->piece;
    return cause;
}

static void blame_program(struct idleness *self, enum idle_kind kind, const struct idle_span *span,
                          const struct busy_worker *worker)
{
    struct idle_cause *cause = blame(self, kind, "", span, worker);
    size_t most = *cause->name ? *map_counter(self->arena, &cause->milliseconds, cause->name) : 0;
    size_t *own = map_counter(self->arena, &cause->milliseconds, worker->program);
    *own += (size_t)(span->seconds * 1000) + 1;
    if (*own > most && !str_equal(cause->name, worker->program))
        cause->name = str_copy(self->arena, worker->program);
}

static void blame_piece(struct idleness *self, const struct idle_span *span,
                        const struct busy_worker *worker)
{
    struct arena scratch = {0};
    struct idle_cause *cause =
        blame(self, IDLE_LONG_PIECE, str_format(&scratch, "%zu", worker->number), span, worker);
    arena_free(&scratch);
    if (cause->piece.idle_seconds < cause->longest_piece.idle_seconds ||
        cause->named_piece_began == worker->piece_began)
        return;
    cause->named_piece_began = worker->piece_began;
    cause->name = worker->open_case
                      ? str_concat(self->arena, worker->program, ": ", worker->open_case)
                      : str_copy(self->arena, worker->program);
}

void idleness_add(struct idleness *self, const struct idle_span *span,
                  const struct busy_worker *worker)
{
    const struct ctest_test *test = worker->test;
    if (test && test->serial) {
        blame_program(self, IDLE_SERIAL, span, worker);
        return;
    }
    if (test && test->processors > 1)
        blame_program(self, IDLE_PROCESSORS, span, worker);
    else
        blame_piece(self, span, worker);
    if (test && test->resources.count > 0 && span->lacks_resources)
        blame(self, IDLE_RESOURCES, "", span, worker);
    if (test)
        VEC_EACH (lock, &test->locks)
            blame(self, IDLE_LOCK, *lock, span, worker);
}

/* What would be gained without the cause. The longest piece that held a lock, say, would have left
 * the others idle anyway. Nothing at all may run beside RUN_SERIAL, so all of its time counts. */
static struct loss avoidable_loss(const struct idle_cause *cause)
{
    const struct loss total = cause->total;
    const struct loss longest = cause->longest_piece;
    if (cause->kind == IDLE_LONG_PIECE)
        return longest.seconds >= LONG_PIECE_SECONDS ? longest : (struct loss){0};
    if (cause->kind == IDLE_SERIAL)
        return total;
    return (struct loss){total.seconds - longest.seconds,
                         total.idle_seconds - longest.idle_seconds};
}

static const char *describe(struct arena *arena, const struct idle_cause *cause)
{
    static const char *const wordings[][2] = {
        [IDLE_SERIAL] = {"RUN_SERIAL on ",
                         "a RESOURCE_LOCK holds back only the tests that share it"},
        [IDLE_PROCESSORS] = {"PROCESSORS on ", "lower it if the test needs fewer, or raise -j"},
        [IDLE_LOCK] = {"RESOURCE_LOCK ", "take it off the tests that can run side by side"},
        [IDLE_RESOURCES] = {"the resource spec", "more \"slots\" let more tests run at once"},
        [IDLE_LONG_PIECE] = {"", "shorter cases would spread better"},
    };
    const struct loss loss = cause->kind == IDLE_LONG_PIECE ? cause->longest_piece : cause->total;
    size_t programs = cause->milliseconds.count;
    return str_format(arena, "%s%s%s kept %.0f of the %zu workers idle for %s; %s",
                      wordings[cause->kind][0], cause->name,
                      programs > 1 ? str_format(arena, " and %zu more", programs - 1) : "",
                      loss.idle_seconds / loss.seconds, cause->workers,
                      number_format_duration(arena, loss.seconds), wordings[cause->kind][1]);
}

const char *idleness_describe(struct arena *arena, const struct idleness *self, double job_seconds)
{
    const struct idle_cause *worst = NULL;
    double most = NOTABLE_SHARE * job_seconds;
    VEC_EACH (cause, &self->causes) {
        const struct loss loss = avoidable_loss(*cause);
        double wasted = loss.idle_seconds / (double)(*cause)->workers;
        /* No job is shorter than its longest piece. */
        if ((*cause)->kind != IDLE_LONG_PIECE)
            wasted = MIN(wasted, job_seconds - (*cause)->longest_piece.seconds);
        if (loss.seconds >= NOTABLE_SECONDS && wasted > most) {
            worst = *cause;
            most = wasted;
        }
    }
    return worst ? describe(arena, worst) : NULL;
}
