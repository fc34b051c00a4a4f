#include "report/trends.h"

#include "base/number.h"
#include "base/text.h"
#include "journal/reader.h"
#include "os/clock.h"
#include "report/baseline.h"
#include "report/report.h"

enum {
    MOST_ROWS = 10,
    LINE_LIMIT = 200,
    CONVINCING_PASSES = 10, /* in a row, to say that a case has stopped failing */
};

struct reader {
    struct trends *trends;
    struct job *job;
};

static void add_sample(struct trends *self, const char *program, const char *name,
                       struct sample sample)
{
    struct arena scratch = {0};
    if (self->patterns->count > 0 &&
        !case_patterns_match(self->patterns, program, name, self->by_substring))
        return;
    const char *title = str_concat(&scratch, program, "\n", name);
    struct trend *trend = map_get(&self->by_title, title);
    if (!trend) {
        title = str_copy(self->arena, title);
        trend = ARENA_NEW(self->arena, struct trend);
        trend->program = map_intern(self->arena, &self->programs, program);
        trend->name = title + strlen(program) + 1;
        map_put(self->arena, &self->by_title, title, trend);
        VEC_PUSH(self->arena, &self->cases, trend);
    }
    sample.message = self->patterns->count > 0 ? str_copy(self->arena, sample.message) : NULL;
    VEC_PUSH(self->arena, &trend->samples, sample);
    arena_free(&scratch);
}

static void read_event(void *context, const struct event *event)
{
    const struct reader *reader = context;
    job_record(reader->job, event);
    for (size_t i = 0; event->kind == EVENT_TIMES && i < event->times.cases.count; i++) {
        const struct named_history *entry = &event->times.cases.items[i];
        add_sample(reader->trends, event->times.program, entry->name,
                   (struct sample){.seconds = entry->known.seconds, .is_history = true});
    }
}

/* A script's result belongs to its run, whose one program it is. */
static const char *program_key(struct arena *arena, struct place place)
{
    return str_format(arena, "%u %u", place.run, place.program < PLACE_OUTSIDE ? place.program : 0);
}

/* A program's place -> the build that its processes ran. */
static struct map find_builds(struct arena *arena, const struct job *job)
{
    struct map builds = {0};
    VEC_EACH (process, &job->processes)
        if (process->build)
            map_put(arena, &builds, program_key(arena, process->place), (void *)process->build);
    return builds;
}

/* A case may fail for good on another GPU, or in a run that gives its program other arguments. */
static uint64_t setting_of(const struct job *job, const struct map *builds,
                           const struct result *result)
{
    struct arena scratch = {0};
    const char *build = map_get(builds, program_key(&scratch, result->place));
    arena_free(&scratch);
    if (!build)
        return 0;
    uint64_t hash = hash_text(hash_text(result->occurrence, build), result->run);
    VEC_EACH (tag, &job->header.tags)
        if (str_equal(tag->key, "os") || str_equal(tag->key, "arch"))
            hash = hash_text(hash, tag->value);
    return hash | 1;
}

bool trends_add(struct trends *trends, const char *path, struct error *err)
{
    struct arena arena = {0};
    struct reader reader = {trends, job_create(&arena)};
    bool ok = journal_read(path, &(struct event_sink){read_event, &reader}, err);
    job_settle(reader.job);
    const struct map builds = find_builds(&arena, reader.job);
    VEC_EACH (result, &reader.job->results) {
        const struct detail *detail = result_detail(result);
        /* The other causes of a flaky result are another case's fault, or rtest's. */
        bool is_flaky = (result->status == STATUS_FLAKY && detail->cause <= CAUSE_RETRY) ||
                        (detail->failed_rounds > 0 && detail->failed_rounds < detail->rounds);
        add_sample(trends, result->program, result->name,
                   (struct sample){.started = reader.job->header.started,
                                   .message = detail->message,
                                   .setting = setting_of(reader.job, &builds, result),
                                   .seconds = result->is_untimed ? -1 : (float)result->seconds,
                                   .rounds = detail->rounds,
                                   .failed_rounds = detail->failed_rounds,
                                   .status = result->status,
                                   .is_flaky = is_flaky,
                                   .is_quarantined = result->quarantined});
    }
    trends->jobs += ok;
    arena_free(&arena);
    return ok;
}

struct row {
    const struct trend *trend;
    double weight;
    size_t runs;           /* each round counts */
    size_t failures;       /* flaky ones too */
    double seconds;        /* the last time that it passed; negative if it has none */
    double seconds_before; /* the median of the times before that; negative if it has none */
    size_t unrest; /* runs in which it was flaky, and changes between passing and failing in one
                      setting */
    size_t streak; /* of passes since its last failure */
    bool is_quarantined; /* when it last ran */
};

typedef VEC(struct row) row_list;

static int compare_seconds(const void *a, const void *b)
{
    return COMPARE(*(const double *)a, *(const double *)b);
}

static bool is_failure(const struct sample *sample)
{
    return status_is_failure(sample->status) ||
           (sample->is_quarantined && sample->status == STATUS_KNOWN_FAILURE);
}

static bool is_pass(const struct sample *sample)
{
    return sample->status == STATUS_PASSED || sample->status == STATUS_FLAKY;
}

/* Whether the case went the other way the next time that it ran in the same setting. */
static bool was_reversed(const struct trend *trend, const struct sample *sample)
{
    for (const struct sample *later = sample; sample->setting && later > trend->samples.items;) {
        later--;
        if (later->setting == sample->setting && (is_pass(later) || is_failure(later)))
            return is_failure(later) != is_failure(sample);
    }
    return false;
}

static struct row sum_up(struct arena *scratch, const struct trend *trend)
{
    struct row row = {trend, .seconds = -1, .seconds_before = -1};
    VEC(double) times = {0};
    VEC_EACH (sample, &trend->samples) {
        bool has_failed = is_failure(sample);
        if (!has_failed && !is_pass(sample))
            continue;
        if (!has_failed && sample->seconds >= 0)
            VEC_PUSH(scratch, &times, sample->seconds);
        row.seconds = row.seconds > 0 ? row.seconds : MAX(row.seconds, sample->seconds);
        if (sample->is_history)
            continue;
        row.is_quarantined |= row.runs == 0 && sample->is_quarantined;
        row.runs += MAX(sample->rounds, 1);
        row.failures += MAX(sample->failed_rounds, has_failed || sample->is_flaky);
        row.unrest += sample->is_flaky || was_reversed(trend, sample);
        row.streak = row.failures == 0 ? row.runs : row.streak;
    }
    if (times.count > 1) {
        row.seconds = times.items[0];
        vec_sort(times.items + 1, times.count - 1, sizeof *times.items, compare_seconds);
        row.seconds_before = times.items[1 + (times.count - 2) / 2];
    }
    return row;
}

/* Keeps the heaviest, in their order. */
static void offer(struct arena *arena, row_list *rows, struct row row, double weight)
{
    row.weight = weight;
    if (weight <= 0 || (rows->count == MOST_ROWS && weight <= VEC_LAST(rows)->weight))
        return;
    if (rows->count < MOST_ROWS)
        VEC_PUSH(arena, rows, row);
    size_t at = rows->count - 1;
    for (; at > 0 && rows->items[at - 1].weight < weight; at--)
        rows->items[at] = rows->items[at - 1];
    rows->items[at] = row;
}

enum ranking {
    FLAKIEST,
    SLOWEST,
    SLOWER,
    QUARANTINED,
    RANKINGS,
};

static double failure_rate(const struct row *row)
{
    return (double)row->failures / (double)row->runs;
}

static int compare_rates(const void *left, const void *right)
{
    const struct row *a = left;
    const struct row *b = right;
    int order = COMPARE(failure_rate(b), failure_rate(a));
    order = order ? order : strcmp(a->trend->program, b->trend->program);
    return order ? order : strcmp(a->trend->name, b->trend->name);
}

/* Every case in quarantine is listed, and leaves its place among the flakiest to another. */
static void rank(const struct trends *trends, row_list rankings[RANKINGS])
{
    struct arena scratch = {0};
    VEC_EACH (trend, &trends->cases) {
        arena_reset(&scratch);
        const struct row row = sum_up(&scratch, *trend);
        if (row.is_quarantined)
            VEC_PUSH(trends->arena, &rankings[QUARANTINED], row);
        else
            offer(trends->arena, &rankings[FLAKIEST], row, (double)row.unrest);
        offer(trends->arena, &rankings[SLOWEST], row, row.seconds);
        if (row.seconds_before >= 0 && baseline_is_much_slower(row.seconds_before, row.seconds))
            offer(trends->arena, &rankings[SLOWER], row, row.seconds - row.seconds_before);
    }
    VEC_SORT(&rankings[QUARANTINED], compare_rates);
    arena_free(&scratch);
}

static const char *title_of(struct arena *arena, const struct trend *trend)
{
    return text_one_line(
        arena,
        result_title(arena, &(struct result){.program = trend->program, .name = trend->name}),
        LINE_LIMIT);
}

static const char *figure_of(struct arena *arena, enum ranking ranking, const struct row *row)
{
    if (ranking == FLAKIEST || ranking == QUARANTINED)
        return str_format(arena, "failed in %zu of %zu", row->failures, row->runs);
    const char *now = number_format_duration(arena, row->seconds);
    return ranking == SLOWEST
               ? now
               : str_concat(arena, number_format_duration(arena, row->seconds_before), " to ", now);
}

static bool has_stopped_failing(const struct row *row)
{
    return row->streak >= CONVINCING_PASSES;
}

static const char *describe_streak(struct arena *arena, const struct row *row)
{
    if (has_stopped_failing(row))
        return str_format(arena, " (has stopped failing: passed the last %zu)", row->streak);
    return row->streak > 1 && row->failures > 0
               ? str_format(arena, " (passed the last %zu)", row->streak)
               : "";
}

static void print_rankings(struct screen *screen, const struct trends *trends)
{
    static const char *const titles[RANKINGS] = {"Flakiest", "Slowest", "Got slower",
                                                 "In quarantine"};
    struct arena *arena = trends->arena;
    row_list rankings[RANKINGS] = {{0}};
    rank(trends, rankings);
    screen_print(screen, COLOUR_NONE, "%zu case%s in %zu run%s\n", trends->cases.count,
                 str_plural(trends->cases.count), trends->jobs, str_plural(trends->jobs));
    for (enum ranking ranking = FLAKIEST; ranking < RANKINGS; ranking++) {
        if (ranking == QUARANTINED && rankings[ranking].count == 0)
            continue;
        screen_print(screen, COLOUR_BOLD, "%s:%s\n", titles[ranking],
                     rankings[ranking].count > 0 ? "" : " none");
        VEC_EACH (row, &rankings[ranking])
            screen_print(screen, COLOUR_NONE, "%20s  %s%s\n", figure_of(arena, ranking, row),
                         title_of(arena, row->trend),
                         ranking == QUARANTINED ? describe_streak(arena, row) : "");
    }
}

static void print_case(struct screen *screen, struct arena *arena, const struct trend *trend)
{
    const struct row row = sum_up(arena, trend);
    screen_print(screen, COLOUR_BOLD, "%s", title_of(arena, trend));
    screen_print(screen, COLOUR_NONE, row.runs > 0 ? ": %s%s%s\n" : "\n",
                 row.is_quarantined ? "in quarantine, " : "", figure_of(arena, FLAKIEST, &row),
                 row.is_quarantined ? describe_streak(arena, &row) : "");
    VEC_EACH (sample, &trend->samples) {
        const char *message = str_or(sample->message, "");
        screen_print(screen, COLOUR_NONE, "  %-23s  %-15s %9s%s%s\n",
                     sample->started > 0
                         ? str_concat(arena, clock_format(arena, sample->started), " UTC", "")
                         : "",
                     sample->is_history ? "(only its time)" : report_status_word(sample->status),
                     sample->seconds < 0 ? "" : number_format_duration(arena, sample->seconds),
                     *message ? "  " : "", text_one_line(arena, message, LINE_LIMIT / 2));
    }
}

void trends_print(struct screen *screen, const struct trends *trends)
{
    if (trends->patterns->count == 0)
        print_rankings(screen, trends);
    for (size_t i = 0; trends->patterns->count > 0 && i < trends->cases.count; i++)
        print_case(screen, trends->arena, trends->cases.items[i]);
}

static void add_row(struct arena *arena, cJSON *array, const struct row *row)
{
    cJSON *object = json_add_object(arena, array, NULL);
    json_add_string(arena, object, "program", row->trend->program);
    json_add_string(arena, object, "name", row->trend->name);
    json_add_count(arena, object, "runs", row->runs);
    json_add_count(arena, object, "failures", row->failures);
    if (row->is_quarantined) {
        json_add_bool(arena, object, "quarantined", true);
        json_add_count(arena, object, "passes_in_a_row", row->streak);
        json_add_bool(arena, object, "stopped_failing", has_stopped_failing(row));
    }
    if (row->seconds >= 0)
        json_add_number(arena, object, "seconds", row->seconds);
    if (row->seconds_before >= 0)
        json_add_number(arena, object, "seconds_before", row->seconds_before);
    cJSON *results = json_add_array(arena, object, "results");
    VEC_EACH (sample, &row->trend->samples) {
        cJSON *item = json_add_object(arena, results, NULL);
        json_add_number(arena, item, "started", sample->started);
        json_add_string(arena, item, "status",
                        sample->is_history ? NULL : status_name(sample->status));
        if (sample->seconds >= 0)
            json_add_number(arena, item, "seconds", sample->seconds);
    }
}

cJSON *trends_to_json(const struct trends *trends)
{
    static const char *const keys[RANKINGS] = {"flakiest", "slowest", "slower", "quarantined"};
    struct arena *arena = trends->arena;
    cJSON *root = json_add_object(arena, NULL, NULL);
    if (trends->patterns->count > 0) {
        cJSON *cases = json_add_array(arena, root, "cases");
        VEC_EACH (trend, &trends->cases) {
            const struct row row = sum_up(arena, *trend);
            add_row(arena, cases, &row);
        }
        return root;
    }
    row_list rankings[RANKINGS] = {{0}};
    rank(trends, rankings);
    for (enum ranking ranking = FLAKIEST; ranking < RANKINGS; ranking++) {
        cJSON *array = json_add_array(arena, root, keys[ranking]);
        VEC_EACH (row, &rankings[ranking])
            add_row(arena, array, row);
    }
    return root;
}
