#include "job/rounds.h"

#include "model/job.h"
#include "os/clock.h"
#include "os/fs.h"
#include "os/signals.h"
#include "shard/divide.h"

enum {
    /* Beyond those that the first round gave to failures outside the cases. */
    LATER_PLACES = PLACE_OUTSIDE + PLACE_OUTSIDE / 2
};

struct tally {
    struct result worst;
    uint32_t rounds;
    uint32_t failed_rounds;
};

struct rounds {
    struct arena *arena;
    struct event_sink sink; /* the job's */
    size_t number;          /* of the round at hand, from 1 */
    struct job *round;
    struct job *kept; /* holds the worst results' texts */
    struct map by_key;
    VEC(struct tally *) tallies;
    struct map notices;
    VEC(struct report_request) requests;
};

static void defer_request(struct rounds *self, struct report_request request)
{
    request.path = str_copy(self->arena, request.path);
    request.programs = index_list_copy(self->arena, &request.programs);
    VEC_PUSH(self->arena, &self->requests, request);
}

static void handle(void *context, const struct event *event)
{
    struct rounds *self = context;
    struct event passed = *event;
    bool is_first = self->number == 1;
    job_record(self->round, event);
    switch (event->kind) {
    case EVENT_NOTICE:
        if ((*map_counter(self->arena, &self->notices, event->notice.message))++ > 0)
            return;
        break;
    case EVENT_REPORT_WANTED:
        if (is_first)
            defer_request(self, event->report);
        return;
    case EVENT_PROGRESS:
        passed.progress.round = self->number;
        break;
    case EVENT_OUTPUT:
    case EVENT_IDLE:
        break;
    default:
        if (!is_first)
            return;
    }
    event_emit(&self->sink, &passed);
}

static int badness(const struct result *result)
{
    return 2 * (int)result_verdict(result) +
           (result->status == STATUS_FLAKY || result->status == STATUS_KNOWN_FAILURE);
}

/* Failures outside the cases are numbered as they come, so their places differ between rounds. */
static const char *key_of(struct arena *arena, const struct result *result)
{
    const struct place *place = &result->place;
    struct buffer key = buffer_new(arena);
    buffer_printf(&key, "%u %u %u ", place->run, place->program,
                  MIN(place->index, (uint32_t)PLACE_OUTSIDE));
    for (const char *at = result_detail(result)->message;
         place->index >= PLACE_OUTSIDE && at && *at && *at != '\n'; at++)
        if (!str_is_digit(*at))
            buffer_add_char(&key, *at);
    return key.data;
}

/* Returns the result as it is kept, if it is the worst so far. */
static const struct result *count(struct rounds *self, struct result result)
{
    const char *key = key_of(self->round->arena, &result);
    struct tally *tally = map_get(&self->by_key, key);
    bool is_worst = !tally || badness(&result) > badness(&tally->worst);
    if (tally)
        result.place = tally->worst.place;
    else if (self->number > 1 && result.place.index >= PLACE_OUTSIDE)
        result.place.index = LATER_PLACES + (uint32_t)self->tallies.count;
    if (!tally) {
        map_put(self->arena, &self->by_key, str_copy(self->arena, key),
                tally = ARENA_NEW(self->arena, struct tally));
        VEC_PUSH(self->arena, &self->tallies, tally);
    }
    tally->rounds++;
    tally->failed_rounds += result_verdict(&result) == VERDICT_FAILED ||
                            (result.quarantined && result.status == STATUS_KNOWN_FAILURE);
    if (!is_worst)
        return NULL;
    job_record(self->kept, &(struct event){EVENT_RESULT, .result = result});
    tally->worst = *VEC_LAST(&self->kept->results);
    return &tally->worst;
}

static void take_round(struct rounds *self, bool was_stopped)
{
    bool has_news = false;
    VEC_EACH (result, &self->round->results) {
        if (self->number > 1 && was_stopped && result->status == STATUS_NOT_RUN)
            continue;
        const struct result *worst = count(self, *result);
        if (worst && self->number > 1) {
            has_news = true;
            event_emit(&self->sink, &(struct event){EVENT_RESULT, .result = *worst});
        }
    }
    for (size_t i = 0; self->number > 1 && i < self->round->processes.count; i++) {
        const struct process_record *process = &self->round->processes.items[i];
        if (has_news)
            event_emit(&self->sink, &(struct event){EVENT_PROCESS, .process = *process});
        if (!has_news && process->log)
            fs_remove(process->log);
        if (!has_news && process->captured)
            fs_remove(process->captured);
    }
}

/* Returns whether another round may follow. */
static bool run_round(struct rounds *self, struct runner *runner, const run_list *runs)
{
    struct arena arena = {0};
    struct run_options options = *runner->options;
    if (options.seed > 0)
        options.seed = (uint32_t)((options.seed - 1 + self->number - 1) % LARGEST_SEED + 1);
    /* A divider remembers what it has dealt out, and each round must be divided alike. */
    if (options.divider) {
        options.divider = arena_copy(&arena, options.divider, sizeof *options.divider);
        options.divider->partition = partition_new(&arena, options.divider->shard.count);
    }
    struct runner own = {&arena, &options, .workspace = runner->workspace,
                         .is_later_round = self->number > 1};
    own.workspace.sink = (struct event_sink){handle, self};
    self->round = job_create(&arena);
    runner_run(&own, runs);
    runner->workspace = own.workspace;
    runner->workspace.sink = self->sink;
    runner->totals.has_refused = own.totals.has_refused;

    job_record(self->round, &(struct event){.kind = EVENT_JOB_FINISHED});
    job_settle(self->round);
    bool was_stopped = own.workspace.stop_reason || signals_stop_requested();
    take_round(self, was_stopped);
    bool has_passed = job_summary(self->round).verdict == VERDICT_PASSED;
    arena_free(&arena);
    return !was_stopped && !own.totals.has_refused && own.totals.count.executed > 0 &&
           (has_passed || !options.repetition.until_failure);
}

static void conclude(const struct rounds *self)
{
    VEC_EACH (entry, &self->tallies) {
        struct result result = (*entry)->worst;
        struct detail detail = *result_detail(&result);
        /* A failure outside the cases has no result in the rounds that lack it. */
        detail.rounds = result.is_case ? (*entry)->rounds : (uint32_t)self->number;
        detail.failed_rounds = MIN((*entry)->failed_rounds, detail.rounds);
        result.detail = &detail;
        event_emit(&self->sink, &(struct event){EVENT_RESULT, .result = result});
    }
    VEC_EACH (request, &self->requests)
        event_emit(&self->sink, &(struct event){EVENT_REPORT_WANTED, .report = *request});
    event_note(&self->sink, "ran %zu round%s; each result is that of its worst one", self->number,
               str_plural(self->number));
}

void rounds_run(struct runner *runner, const run_list *runs)
{
    const struct repetition *limit = &runner->options->repetition;
    struct rounds self = {runner->arena, runner->workspace.sink, 1,
                          .kept = job_create(runner->arena)};
    double deadline = clock_deadline(clock_now(), limit->seconds);
    while (run_round(&self, runner, runs) && self.number != limit->rounds &&
           clock_now() < deadline) {
        self.number++;
        event_emit(&self.sink,
                   &(struct event){EVENT_PROGRESS, .progress = {.total = self.tallies.count,
                                                                .seconds_left = -1,
                                                                .round = self.number}});
    }
    conclude(&self);
}
