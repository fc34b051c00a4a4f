#include "reuse/passes.h"

#include "base/number.h"
#include "os/clock.h"

/* The fields of a record, after which each case has its own. */
enum {
    FIELD_IS_WHOLE,
    FIELD_HAS_WRITTEN,
    FIELD_SCOPE,
    FIELD_CASES,
};

enum {
    CASE_MARK,
    CASE_NAME,
    CASE_TYPE,
    CASE_VALUE,
    CASE_TAGS,
    CASE_SUITE,
    CASE_FIELDS,
};

enum {
    MOST_STALE_ENTRIES = 16, /* after which older ones are not tried */
    MOST_ENTRIES = 256,
};

/* The scope of a job that selected all that the command does. */
#define SCOPE_ALL "all"

#define SKIP_OBSTACLE "it skipped or failed as expected last time, which is no pass"

/* A record whose inputs have not changed. */
struct valid_record {
    const field_list *fields;
    double time;
};

struct passes {
    struct arena *arena;
    struct reuse_subject subject;
    VEC(struct valid_record) valid; /* newest first */
    const char *scope;              /* which cases this job selects, before it is sharded */
    struct entry fresh;
    struct map withdrawn;
    struct map obstacles;       /* a case's name -> why its newest record does not stand */
    const char *other_obstacle; /* for the cases that have none; NULL until it is asked */
};

static size_t count_cases(const field_list *fields)
{
    return fields->count > FIELD_CASES ? (fields->count - FIELD_CASES) / CASE_FIELDS : 0;
}

static const char *text_or_null(struct field field)
{
    return field.length > 0 ? field.bytes : NULL;
}

static struct kept_case case_at(const field_list *fields, size_t position)
{
    const struct field *own = fields->items + FIELD_CASES + position * CASE_FIELDS;
    return (struct kept_case){{.name = text_or_null(own[CASE_NAME]),
                               .type_param = text_or_null(own[CASE_TYPE]),
                               .value_param = text_or_null(own[CASE_VALUE]),
                               .tags = text_or_null(own[CASE_TAGS]),
                               .suite = (uint16_t)number_leading(own[CASE_SUITE].bytes)},
                              (enum case_mark) * own[CASE_MARK].bytes};
}

static bool has_mark(const field_list *fields, enum case_mark mark)
{
    for (size_t i = 0; i < count_cases(fields); i++)
        if (case_at(fields, i).mark == mark)
            return true;
    return false;
}

static bool ran_alone(const field_list *fields)
{
    size_t ran = 0;
    for (size_t i = 0; i < count_cases(fields); i++)
        ran += case_at(fields, i).mark != CASE_MARK_DISABLED;
    return ran == 1;
}

/* Whether it can stand for anything in this job, as far as the record alone tells. */
static bool fits(const struct reuse_subject *subject, const field_list *fields)
{
    return has_mark(fields, CASE_MARK_PASSED) &&
           !(subject->is_needed && fields->items[FIELD_HAS_WRITTEN].length > 0) &&
           (subject->company != RUNS_ALONE || ran_alone(fields)) &&
           (subject->company != RUNS_WHOLE || !has_mark(fields, CASE_MARK_SKIPPED));
}

struct passes *passes_open(struct arena *arena, const struct reuse_subject *subject)
{
    struct passes *self = ARENA_NEW(arena, struct passes);
    *self = (struct passes){arena, *subject, .scope = subject->runs_all ? SCOPE_ALL : "",
                            .fresh = key_entry(&subject->key)};
    const stored_list shelf = store_list(arena, &subject->reuse->store, &subject->key.shelf);
    size_t stale = 0;
    size_t read = 0;
    VEC_EACH (stored, &shelf) {
        struct entry entry;
        size_t before = self->valid.count;
        if (stored->has_expired || !str_equal(stored->key.hex, subject->key.digest.hex) ||
            stale == MOST_STALE_ENTRIES || read++ >= MOST_ENTRIES ||
            !store_read(arena, stored, &entry))
            continue;
        VEC_EACH (record, &entry.records)
            if (fits(subject, &record->fields) &&
                !entry_find_change(arena, &entry, record, reuse_caches))
                VEC_PUSH(arena, &self->valid, (struct valid_record){&record->fields, stored->time});
        stale += self->valid.count == before && entry.records.count > 0;
    }
    return self;
}

bool passes_exist(const struct passes *self)
{
    return self->valid.count > 0;
}

static bool is_declared(const struct passes *self, const struct test_case *test_case)
{
    if (self->subject.excuses->known.rules.count == 0)
        return false;
    const struct case_names names = program_names_of(self->subject.selection->program, test_case);
    return excuses_declare(self->subject.excuses, &names) ||
           excuses_quarantine(self->subject.excuses, &names);
}

/* Where cases share processes, the others of a case that failed may have had a part in that. */
static bool has_failed_since(const struct passes *self, const char *name)
{
    const struct reuse_subject *subject = &self->subject;
    return reuse_has_failed(subject->reuse, subject->run, subject->selection->program->name,
                            subject->company == RUNS_ALONE ? name : NULL);
}

static bool must_run(const struct passes *self, const struct test_case *test_case)
{
    bool is_case = !self->subject.selection->listing.is_stand_in && test_case->name;
    return is_declared(self, is_case ? test_case : NULL) || has_failed_since(self, test_case->name);
}

double passes_find_whole(struct passes *self, kept_case_list *out)
{
    VEC_EACH (record, &self->valid) {
        const field_list *fields = record->fields;
        bool stands = self->subject.runs_all && fields->items[FIELD_IS_WHOLE].length > 0;
        *out = (kept_case_list){0};
        for (size_t i = 0; stands && i < count_cases(fields); i++) {
            const struct kept_case kept = case_at(fields, i);
            stands = kept.mark != CASE_MARK_SKIPPED && !must_run(self, &kept.test_case);
            VEC_PUSH(self->arena, out, kept);
        }
        if (stands)
            return record->time;
    }
    return 0;
}

static const char *describe_scope(struct arena *arena, const struct selection *selection)
{
    struct digest names = {""};
    bool is_narrowed = false;
    for (size_t i = 0; i < selection->listing.catalog.cases.count; i++) {
        enum step step = selection->decisions[i].step;
        is_narrowed |= step >= STEP_EXCLUDE && step < STEP_SHARD;
        if (step == STEP_NONE || step == STEP_SHARD)
            digest_add_text(&names, selection->listing.catalog.cases.items[i].name);
    }
    return is_narrowed ? str_copy(arena, names.hex) : SCOPE_ALL;
}

/* Sets `times` for the selected cases that passed in the record, and returns how many selected ones
 * it has. Twins cannot be told apart, so a skip of one is a skip of all. */
static size_t mark_cases(struct passes *self, const struct valid_record *record, double *times)
{
    struct selection *selection = self->subject.selection;
    struct catalog *catalog = &selection->listing.catalog;
    struct arena scratch = {0};
    struct map seen = {0};
    size_t count = 0;
    for (size_t i = 0; i < count_cases(record->fields); i++) {
        const struct kept_case kept = case_at(record->fields, i);
        if (!kept.test_case.name || kept.mark == CASE_MARK_DISABLED)
            continue;
        bool is_first = (*map_counter(&scratch, &seen, kept.test_case.name))++ == 0;
        for (size_t at = catalog_find(catalog, kept.test_case.name); at != CATALOG_NONE;
             at = catalog_next_twin(catalog, at)) {
            if (selection->decisions[at].step != STEP_NONE)
                continue;
            count += is_first;
            if (times && kept.mark == CASE_MARK_SKIPPED)
                times[at] = 0;
            else if (times && is_first)
                times[at] = record->time;
        }
    }
    arena_free(&scratch);
    return count;
}

/* Whether the job that made the record was free to put any of this job's cases beside its own. */
static bool had_this_scope(const struct passes *self, const struct valid_record *record)
{
    const char *scope = record->fields->items[FIELD_SCOPE].bytes;
    return self->subject.company == RUNS_ALONE ||
           (self->subject.company == RUNS_IN_BATCHES &&
            (self->subject.selection->program->kind == PROGRAM_DISCOVERED ||
             str_equal(scope, SCOPE_ALL) || str_equal(scope, self->scope)));
}

const double *passes_find_cases(struct passes *self)
{
    const struct selection *selection = self->subject.selection;
    const struct catalog *catalog = &selection->listing.catalog;
    double *times = ARENA_ARRAY(self->arena, double, catalog->cases.count + 1);
    size_t selected = 0;
    for (size_t i = 0; i < catalog->cases.count; i++)
        selected += selection->decisions[i].step == STEP_NONE;
    self->scope = describe_scope(self->arena, selection);
    for (size_t i = self->valid.count; i-- > 0;) {
        const struct valid_record *record = &self->valid.items[i];
        if (had_this_scope(self, record) || mark_cases(self, record, NULL) == selected)
            mark_cases(self, record, times);
    }
    bool is_one_process =
        self->subject.company == RUNS_TOGETHER || self->subject.company == RUNS_WHOLE;
    for (size_t i = 0; i < catalog->cases.count; i++) {
        if (times[i] == 0 || !must_run(self, &catalog->cases.items[i]))
            continue;
        times[i] = 0;
        if (is_one_process)
            memset(times, 0, catalog->cases.count * sizeof *times);
    }
    return times;
}

static const char *explain_record(struct passes *self, const struct stored *stored,
                                  struct entry *entry, const struct record *record)
{
    struct arena *arena = self->arena;
    if (!str_equal(entry->key.hex, self->subject.key.digest.hex))
        return str_concat(arena,
                          str_or(key_find_change(&self->subject.key, entry), "its environment"),
                          " has changed", "");
    const struct input *change = entry_find_change(arena, entry, record, reuse_caches);
    if (change)
        return str_concat(arena, change->path,
                          change->is_output ? " is no longer as it left it" : " has changed", "");
    if (stored->has_expired)
        return str_format(arena, "its pass of %s UTC is older than --reuse-for allows",
                          clock_format(arena, stored->time));
    if (self->subject.is_needed && record->fields.items[FIELD_HAS_WRITTEN].length > 0)
        return "it writes files, and another test depends on it";
    if (self->subject.company == RUNS_WHOLE && has_mark(&record->fields, CASE_MARK_SKIPPED))
        return "its program can only run whole, and a case skipped or failed as expected";
    return "it passed among other cases than it would run with now";
}

/* Each case gets the reason of the newest record that has it. */
static void find_obstacles(struct passes *self)
{
    struct arena *arena = self->arena;
    const stored_list shelf =
        store_list(arena, &self->subject.reuse->store, &self->subject.key.shelf);
    for (size_t i = 0; i < MIN(shelf.count, MOST_STALE_ENTRIES) && !self->other_obstacle; i++) {
        struct entry entry;
        if (!store_read(arena, &shelf.items[i], &entry))
            continue;
        VEC_EACH (record, &entry.records) {
            size_t count = count_cases(&record->fields);
            const char *reason =
                count > 0 ? explain_record(self, &shelf.items[i], &entry, record) : NULL;
            for (size_t at = 0; at < count; at++) {
                const struct kept_case kept = case_at(&record->fields, at);
                const char *name = str_or(kept.test_case.name, "");
                if (!map_get(&self->obstacles, name))
                    map_put(arena, &self->obstacles, name,
                            (void *)(kept.mark == CASE_MARK_SKIPPED ? SKIP_OBSTACLE : reason));
            }
        }
        if (entry.doubt)
            self->other_obstacle =
                str_concat(arena, "its pass was not kept, since its process ", entry.doubt, "");
    }
    self->other_obstacle =
        str_or(self->other_obstacle,
               str_or(map_get(&self->obstacles, ""), "the store has no clean pass of it"));
}

const char *passes_explain(struct passes *self, const struct test_case *test_case)
{
    if (must_run(self, test_case))
        return has_failed_since(self, test_case->name)
                   ? "it or a case beside it has failed, and has not passed since"
                   : "a <known-failure> names it";
    if (!self->other_obstacle)
        find_obstacles(self);
    return str_or(map_get(&self->obstacles, test_case->name), self->other_obstacle);
}

static struct field flag(bool value)
{
    return field_of(value ? "yes" : NULL);
}

void passes_add(struct passes *self, const struct footprint *footprint, const kept_case_list *cases)
{
    struct arena *arena = self->arena;
    if (footprint->doubt) {
        self->fresh.doubt = str_copy(arena, footprint->doubt);
        return;
    }
    field_list *fields = &entry_add_record(arena, &self->fresh, &footprint->inputs)->fields;
    VEC_PUSH(arena, fields, flag(false));
    VEC_PUSH(arena, fields, flag(footprint->has_written));
    VEC_PUSH(arena, fields, field_of(self->subject.company == RUNS_ALONE ? NULL : self->scope));
    VEC_EACH (kept, cases) {
        const struct test_case *test_case = &kept->test_case;
        const char *const texts[CASE_FIELDS] = {
            [CASE_MARK] = (const char[]){(char)kept->mark, '\0'},
            [CASE_NAME] = test_case->name,
            [CASE_TYPE] = test_case->type_param,
            [CASE_VALUE] = test_case->value_param,
            [CASE_TAGS] = test_case->tags,
            [CASE_SUITE] = test_case->suite > 0 ? str_format(arena, "%d", test_case->suite) : NULL};
        for (size_t i = 0; i < CASE_FIELDS; i++)
            VEC_PUSH(arena, fields, field_of(str_copy(arena, texts[i])));
    }
}

void passes_withdraw(struct passes *self, const char *name)
{
    map_intern(self->arena, &self->withdrawn, str_or(name, ""));
}

static bool has_withdrawn_case(const struct passes *self, const field_list *fields)
{
    for (size_t i = 0; self->withdrawn.count > 0 && i < count_cases(fields); i++)
        if (map_get(&self->withdrawn, str_or(case_at(fields, i).test_case.name, "")))
            return true;
    return false;
}

/* The passes of a program that failed would leave the failed case with other company next time, in
 * which it might pass. */
const char *passes_keep(struct passes *self, bool is_red, bool is_whole)
{
    struct entry *entry = &self->fresh;
    size_t kept = 0;
    if (is_red && self->subject.company != RUNS_ALONE)
        return NULL;
    VEC_EACH (record, &entry->records) {
        record->fields.items[FIELD_IS_WHOLE] = flag(is_whole && !is_red && self->subject.runs_all);
        if (has_mark(&record->fields, CASE_MARK_PASSED) &&
            !has_withdrawn_case(self, &record->fields))
            entry->records.items[kept++] = *record;
    }
    entry->records.count = kept;
    if (kept > 0 || entry->doubt)
        store_add(&self->subject.reuse->store, &self->subject.key.shelf, entry);
    return entry->doubt;
}
