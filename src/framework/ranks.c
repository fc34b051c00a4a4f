#include "framework/ranks.h"

#include "base/buffer.h"
#include "base/map.h"
#include "base/number.h"
#include "format/shell.h"
#include "framework/rank_labels.h"
#include "os/fs.h"
#include "os/path.h"

#include <string.h>

#define MARK_SUFFIX "-mark"

enum {
    MOST_RANKS = 4096,
    MOST_NAMED_RANKS = 8,
};

struct framework_for_ranks {
    struct framework base;
    const struct framework *inner;
};

struct rank {
    struct ranks *all;
    size_t number;
    struct observer *observer;
    struct buffer line; /* that has no line break yet */
    struct conclusion conclusion;
    struct map seen; /* a case's name -> how often it has ended */
};

/* One case on all ranks. */
struct merged_case {
    struct outcome worst;
    size_t told;
    index_list failed_on;
};

struct ranks {
    struct observer base;
    struct arena *arena;
    VEC(struct rank *) ranks; /* by number; NULL where one has not shown */
    size_t count;
    bool has_labels;
    bool knows_numbers;     /* an observer's number is that of its rank */
    size_t first_to_end;    /* the rank whose bad end the launcher has reported, or SIZE_MAX */
    size_t begun;           /* ranks, by their opening markers */
    struct map occurrences; /* of each marker, while there are no labels */
    struct map by_name;
    VEC(struct merged_case *) cases;
};

static const struct framework *inner_of(const struct ranks *self)
{
    return ((const struct framework_for_ranks *)self->base.framework)->inner;
}

static int severity(enum status status)
{
    return status_is_failure(status) ? 3 : status == STATUS_NOT_RUN ? 2 : status == STATUS_PASSED;
}

/* A case that some ranks skip and the others pass has passed: it often needs only a few of them. */
static void take_outcome(void *context, const struct outcome *outcome)
{
    struct rank *rank = context;
    struct ranks *self = rank->all;
    struct arena *arena = self->arena;
    if (outcome->provisional)
        return;
    size_t earlier = (*map_counter(arena, &rank->seen, outcome->name))++;
    const char *key = str_format(arena, "%zu %s", earlier, outcome->name);
    struct merged_case *merged = map_get(&self->by_name, key);
    if (!merged) {
        merged = ARENA_NEW(arena, struct merged_case);
        map_put(arena, &self->by_name, key, merged);
        VEC_PUSH(arena, &self->cases, merged);
    }
    double seconds = MAX(merged->worst.seconds, outcome->seconds);
    if (merged->told++ == 0 || severity(outcome->status) > severity(merged->worst.status))
        merged->worst = outcome_copy(arena, outcome);
    merged->worst.seconds = seconds;
    if (status_is_failure(outcome->status))
        VEC_PUSH(arena, &merged->failed_on, rank->number);
}

static void print(void *context, const char *lines, const char *printing_case)
{
    const struct observer_sink *sink = &((struct rank *)context)->all->base.sink;
    sink->print(sink->context, lines, printing_case);
}

static void reclaim(void *context, const char *line, size_t length)
{
    const struct observer_sink *sink = &((struct rank *)context)->all->base.sink;
    sink->reclaim(sink->context, line, length);
}

static struct rank *rank_numbered(struct ranks *self, size_t number)
{
    struct arena *arena = self->arena;
    while (self->ranks.count <= number)
        VEC_PUSH(arena, &self->ranks, NULL);
    struct rank *rank = self->ranks.items[number];
    if (!rank) {
        rank = self->ranks.items[number] = ARENA_NEW(arena, struct rank);
        *rank = (struct rank){self, number, .line = buffer_new(arena)};
        rank->observer =
            framework_observe(arena, inner_of(self), self->base.source,
                              (struct observer_sink){take_outcome, print, reclaim, rank});
        rank->observer->expected = self->base.expected;
        self->count++;
    }
    return rank;
}

/* The slowest rank that shows its cases says how far the process is. */
static void update_progress(struct ranks *self)
{
    struct observer *base = &self->base;
    const struct observer *slowest = NULL;
    base->activity = 0;
    VEC_EACH (rank, &self->ranks) {
        const struct observer *own = *rank ? (*rank)->observer : NULL;
        base->activity += own ? own->activity : 0;
        base->announced = MAX(base->announced, own ? own->announced : 0);
        if (own && own->shows_cases && (!slowest || own->ended < slowest->ended))
            slowest = own;
    }
    if (!slowest)
        return;
    base->open_case = slowest->open_case;
    base->started = MAX(base->started, slowest->started);
    base->ended = MAX(base->ended, slowest->ended);
    base->shows_end = slowest->shows_end;
    base->is_live = base->shows_cases = true;
}

static struct line_parts give_line(struct ranks *self, struct rank *rank, const char *line,
                                   size_t length)
{
    struct observer *observer = rank->observer;
    size_t activity = observer->activity + observer->shows_end;
    const struct line_parts parts = observer->framework->read_line(observer, line, length);
    self->base.printing_case = observer->printing_case;
    if (observer->activity + observer->shows_end != activity)
        update_progress(self);
    return parts;
}

/* The first observer in which this case is open, or any case for NULL. */
static struct rank *find_open(const struct ranks *self, const char *name)
{
    VEC_EACH (rank, &self->ranks)
        if (*rank && (*rank)->observer->open_case &&
            (!name || str_equal((*rank)->observer->open_case, name)))
            return *rank;
    return NULL;
}

/* Text could be that of any rank which is in a case. */
static struct line_parts read_text(struct ranks *self, const char *line, size_t length)
{
    struct rank *first = find_open(self, NULL);
    VEC_EACH (rank, &self->ranks)
        if (*rank && *rank != first && (*rank)->observer->open_case)
            give_line(self, *rank, line, length);
    return give_line(self, first ? first : rank_numbered(self, 0), line, length);
}

/* The Nth occurrence of a marker goes to the Nth observer. */
static struct line_parts read_unlabelled(struct ranks *self, const char *line, size_t length)
{
    const struct framework *framework = inner_of(self);
    struct arena scratch = {0};
    const struct marker marker = framework->read_marker
                                     ? framework->read_marker(&scratch, line, length)
                                     : (struct marker){0};
    struct rank *rank = marker.ended_case ? find_open(self, marker.ended_case) : NULL;
    self->begun += marker.opens_run && self->begun < MOST_RANKS;
    if (marker.step && !rank && !marker.may_be_summary)
        rank = rank_numbered(self, (*map_counter(self->arena, &self->occurrences, marker.step))++ %
                                       MAX(self->begun, 1));
    bool is_text = !marker.step;
    arena_free(&scratch);
    return rank      ? give_line(self, rank, line, length)
           : is_text ? read_text(self, line, length)
                     : (struct line_parts){0, 0};
}

static struct line_parts read_line(struct observer *base, const char *line, size_t length)
{
    struct ranks *self = (struct ranks *)base;
    const char *end = line + length;
    const char *number;
    struct line_parts parts = {length, length};
    /* Once markers have come without labels, what looks like one is a test's own text. */
    size_t label = self->occurrences.count > 0 ? 0 : rank_label_read(line, length, &number);
    base->printing_case = NULL;
    if (label == 0 && self->first_to_end == SIZE_MAX)
        self->first_to_end = rank_first_to_end(line, length);
    if (label == 0 || (size_t)number_leading(number) >= MOST_RANKS)
        return self->has_labels && self->base.shows_cases && self->occurrences.count == 0
                   ? parts
                   : read_unlabelled(self, line, length);
    self->has_labels = true;
    for (const char *at = line, *next; at < end;
         at = next, label = rank_label_read(at, (size_t)(end - at), &number)) {
        struct rank *rank = rank_numbered(self, MIN((size_t)number_leading(number), MOST_RANKS));
        next = rank_label_find_next(at + label, end);
        size_t size = (size_t)(next - at) - label;
        buffer_add_bytes(&rank->line, at + label, size);
        if (next < end)
            continue;
        const struct line_parts own = give_line(self, rank, rank->line.data, rank->line.length);
        size_t earlier = rank->line.length - size;
        size_t start = length - size;
        parts.own = own.own > earlier ? start + own.own - earlier : at == line ? 0 : start;
        parts.names = start + (own.names > earlier ? own.names - earlier : 0);
        buffer_truncate(&rank->line, 0);
    }
    return parts;
}

static const char *name_ranks(const struct ranks *self, const index_list *numbers,
                              const char *message)
{
    struct buffer text = buffer_new(self->arena);
    if (numbers->count == 0 || (self->count < 2 && numbers->items[0] == 0))
        return message;
    if (numbers->count == self->count && self->count > 1)
        buffer_printf(&text, "on all %zu ranks", self->count);
    else if (!self->knows_numbers)
        buffer_printf(&text, "on %zu of %zu ranks", numbers->count, self->count);
    else
        for (size_t i = 0; i < MIN(numbers->count, MOST_NAMED_RANKS); i++)
            buffer_printf(&text, "%s rank %zu", i == 0 ? "on" : ",", numbers->items[i]);
    /* It comes last, so that a known failure's regex and the first line stay as they are. */
    return message ? str_concat(self->arena, message, "\n", text.data) : text.data;
}

static const char *name_rank(const struct rank *rank, const char *message)
{
    return name_ranks(rank->all, &(index_list){&(size_t){rank->number}, 1, 1}, message);
}

/* The files PREFIX.N, each of which one rank wrote. */
static str_list files_of_ranks(struct arena *arena, const char *prefix)
{
    return fs_glob(arena, path_parent(arena, prefix),
                   str_concat(arena, path_base(prefix), ".[0-9]*", ""));
}

static size_t number_of_file(const char *path)
{
    return MIN((size_t)number_leading(strrchr(path, '.') + 1), MOST_RANKS);
}

/* A rank whose printer is off shows only by its report. Without labels, an observer has the lines
 * of any rank, so reports can be used only where they stand in for all of them. */
static void conclude_each(struct ranks *self, const char *report)
{
    struct arena *arena = self->arena;
    const str_list paths = report ? files_of_ranks(arena, report) : (str_list){0};
    bool uses_reports = report && (self->occurrences.count == 0 || paths.count >= self->count);
    VEC_EACH (path, &paths)
        if (uses_reports)
            rank_numbered(self, number_of_file(*path));
    self->knows_numbers = uses_reports || self->occurrences.count == 0;
    rank_numbered(self, 0);
    VEC_EACH (entry, &self->ranks) {
        struct rank *rank = *entry;
        if (!rank)
            continue;
        if (rank->line.length > 0)
            give_line(self, rank, rank->line.data, rank->line.length);
        rank->conclusion = inner_of(self)->conclude(
            rank->observer,
            uses_reports ? str_format(arena, "%s.%zu", report, rank->number) : NULL);
    }
    VEC_EACH (path, &paths)
        fs_remove(*path);
}

/* A rank that is stuck in a case is likelier to have died than one between cases, and so is one
 * that the others have passed. */
static bool is_likelier_dead(const struct rank *rank, const struct rank *other)
{
    bool is_open = rank->conclusion.open.name;
    if (!other || is_open != (other->conclusion.open.name != NULL))
        return !other || is_open;
    return rank->observer->ended < other->observer->ended;
}

/* When one rank ends badly, the launcher ends the others, which are then not to blame. */
static const struct rank *find_decisive_rank(const struct ranks *self)
{
    const struct rank *finished = NULL;
    const struct rank *unfinished = NULL;
    VEC_EACH (entry, &self->ranks) {
        const struct rank *rank = *entry;
        if (!rank || !rank->conclusion.began)
            continue;
        if (rank->number == self->first_to_end && self->knows_numbers)
            return rank;
        if (rank->conclusion.completed)
            finished = finished && !rank->conclusion.failed ? finished : rank;
        else if (is_likelier_dead(rank, unfinished))
            unfinished = rank;
    }
    if (unfinished && !(finished && finished->conclusion.failed))
        return unfinished;
    return finished ? finished : self->ranks.items[0];
}

/* Another node may lack the directory, and a framework aborts if it cannot write the file. */
const char *ranks_mark_command(struct arena *arena, const char *report)
{
    struct buffer code = buffer_new(arena);
    buffer_printf(&code,
                  "mark=%s" MARK_SUFFIX RANKS_REPORT_SUFFIX "; echo 2> /dev/null > \"$mark\"",
                  shell_quote(arena, report));
    VEC_EACH (framework, &frameworks)
        if ((*framework)->start_variable)
            buffer_printf(&code, " && export %s=\"$mark\"", (*framework)->start_variable);
    return str_concat(arena, code.data, "; ", "");
}

/* Many programs silence all ranks but one, so silence alone shows nothing. A rank has left early if
 * its framework neither emptied its mark nor opened its report, as that of another rank did.
 * Returns the first such rank, or SIZE_MAX. */
static size_t find_absent_rank(struct arena *arena, const char *report)
{
    const str_list marks = files_of_ranks(arena, str_concat(arena, report, MARK_SUFFIX, ""));
    size_t absent = SIZE_MAX;
    bool any_began = false;
    VEC_EACH (mark, &marks) {
        bool began = str_is_empty(fs_read_or_null(arena, *mark)) ||
                     fs_exists(str_concat(arena, report, strrchr(*mark, '.'), ""));
        absent = began ? absent : MIN(absent, number_of_file(*mark));
        any_began |= began;
        fs_remove(*mark);
    }
    return any_began ? absent : SIZE_MAX;
}

static struct conclusion conclude(struct observer *base, const char *report)
{
    struct ranks *self = (struct ranks *)base;
    size_t absent = report ? find_absent_rank(self->arena, report) : SIZE_MAX;
    conclude_each(self, report);
    const struct rank *decisive = find_decisive_rank(self);
    struct conclusion conclusion = decisive->conclusion;
    index_list stuck = {0};
    size_t showing = 0;
    conclusion.outside = (outcome_list){0};
    VEC_EACH (entry, &self->ranks) {
        const struct rank *rank = *entry;
        if (!rank)
            continue;
        showing += rank->conclusion.began;
        conclusion.failed |= rank->conclusion.failed;
        if (conclusion.open.name && str_equal(rank->conclusion.open.name, conclusion.open.name))
            VEC_PUSH(self->arena, &stuck, rank->number);
        VEC_EACH (outcome, &rank->conclusion.outside) {
            VEC_PUSH(self->arena, &conclusion.outside, *outcome);
            VEC_LAST(&conclusion.outside)->message = name_rank(rank, outcome->message);
        }
    }
    /* After a failure, the launcher may have ended a rank before it got that far. */
    if (absent != SIZE_MAX && conclusion.completed && !conclusion.failed)
        VEC_PUSH(self->arena, &conclusion.outside,
                 (struct outcome){
                     .status = STATUS_FAILED,
                     .message = str_format(
                         self->arena,
                         "rank %zu ended before %s started, while another rank ran the cases",
                         absent, inner_of(self)->name)});
    VEC_EACH (entry, &self->cases) {
        struct outcome outcome = (*entry)->worst;
        bool is_over =
            conclusion.completed || (*entry)->told >= showing || status_is_failure(outcome.status);
        outcome.message = name_ranks(self, &(*entry)->failed_on, outcome.message);
        if (is_over && !str_equal(outcome.name, conclusion.open.name))
            base->sink.tell(base->sink.context, &outcome);
    }
    if (self->first_to_end < MOST_RANKS && stuck.count > 0) {
        self->knows_numbers = true;
        stuck = (index_list){&self->first_to_end, 1, 1};
    }
    conclusion.open.message = name_ranks(self, &stuck, conclusion.open.message);
    return conclusion;
}

static struct observer *observe(struct arena *arena)
{
    struct ranks *self = ARENA_NEW(arena, struct ranks);
    self->arena = arena;
    self->first_to_end = SIZE_MAX;
    return &self->base;
}

const struct framework *ranks_framework(struct arena *arena, const struct framework *framework)
{
    struct framework_for_ranks *copy = ARENA_NEW(arena, struct framework_for_ranks);
    *copy = (struct framework_for_ranks){*framework, framework};
    copy->base.observe = observe;
    copy->base.read_line = read_line;
    copy->base.conclude = conclude;
    /* A connection does not say which rank it is, and another node cannot make one. */
    copy->base.read_port = NULL;
    copy->base.catch_up = NULL;
    return &copy->base;
}
