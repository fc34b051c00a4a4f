#include "framework/gtest/collector.h"

#include "framework/gtest/flags.h"
#include "framework/gtest/observer.h"
#include "framework/gtest/probe.h"
#include "framework/gtest/report.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/path.h"

struct report {
    const char *path;
    uint64_t fingerprint; /* as gtest_console computes it */
    bool has_failure;
    bool is_ambiguous; /* its file name fits two programs */
    bool claimed;
};

typedef VEC(struct report *) report_list;

/* The tests that run programs of one file name, and the reports that may be theirs. */
struct executable {
    size_t tests;
    bool has_ended; /* one of those */
    report_list reports;
    size_t indexed;
    struct map by_fingerprint;           /* -> report_list */
    const struct gtest_probe *probes[2]; /* by whether they listed; NULL until needed */
};

/* A file or directory that a test's own setting names. */
struct destination {
    const char *path;
    struct executable *executable;
    bool is_directory;
};

struct collector {
    struct arena *arena;
    const char *directory;
    const char *setting;
    struct map executables;
    VEC(struct destination) destinations;
    struct map seen; /* a user's file -> when it was last changed, as text */
    size_t moved;
};

static struct collector *open_collector(struct arena *arena, struct launch *ctest,
                                        const char *scratch)
{
    struct collector *collector = ARENA_NEW(arena, struct collector);
    collector->arena = arena;
    collector->directory = str_format(arena, "%s-reports", scratch);
    collector->setting = str_format(arena, "xml:%s/", collector->directory);
    if (!gtest_output_setting(arena, &(struct launch){.env = ctest->env}))
        env_set(arena, &ctest->env, "GTEST_OUTPUT", collector->setting);
    return collector;
}

static struct executable *executable_of(struct collector *collector, const struct launch *launch)
{
    const char *name = path_program_name(collector->arena, launch->argv.items[0]);
    struct executable *executable = map_get(&collector->executables, name);
    if (!executable) {
        executable = ARENA_NEW(collector->arena, struct executable);
        map_put(collector->arena, &collector->executables, name, executable);
    }
    return executable;
}

static void add_report(struct collector *collector, struct executable *executable,
                       struct report *report)
{
    if (executable)
        VEC_PUSH(collector->arena, &executable->reports, report);
}

static struct report *new_report(struct collector *collector, const char *path)
{
    return arena_copy(collector->arena, &(struct report){.path = path}, sizeof(struct report));
}

static char *stem_of(struct arena *arena, const char *name)
{
    return str_slice(arena, name, strlen(name) - strlen(".xml"));
}

/* GoogleTest names a report PROGRAM.xml or PROGRAM_N.xml, and a program's name may end in _N too.
 */
static void file_by_name(struct collector *collector, const char *name, const char *path)
{
    if (!str_ends(name, ".xml"))
        return;
    struct report *report = new_report(collector, path);
    char *stem = stem_of(collector->arena, name);
    struct executable *exact = map_get(&collector->executables, stem);
    struct executable *numbered = NULL;
    char *suffix = strrchr(stem, '_');
    if (suffix && suffix[1] && !suffix[1 + strspn(suffix + 1, DIGITS)]) {
        *suffix = '\0';
        numbered = map_get(&collector->executables, stem);
    }
    /* rtest's directory starts empty, so a program's only test has no need of a number there. */
    if (exact && numbered && numbered->tests == 1 && str_starts(path, collector->directory))
        numbered = NULL;
    report->is_ambiguous = exact && numbered;
    add_report(collector, exact, report);
    add_report(collector, numbered, report);
}

/* Whether the file has changed since the last look. */
static bool look_at(struct collector *collector, const char *path)
{
    char *stamp = str_format(collector->arena, "%.9f", fs_modified(path));
    bool changed = fs_is_file(path) && !str_equal(map_get(&collector->seen, path), stamp);
    map_put(collector->arena, &collector->seen, path, stamp);
    return changed;
}

static void visit_destination(struct collector *collector, const struct destination *destination,
                              bool collect)
{
    if (!destination->is_directory && look_at(collector, destination->path) && collect)
        add_report(collector, destination->executable, new_report(collector, destination->path));
    str_list names =
        destination->is_directory ? fs_list(collector->arena, destination->path) : (str_list){0};
    VEC_EACH (name, &names) {
        const char *path = path_join(collector->arena, destination->path, *name);
        if (look_at(collector, path) && collect)
            file_by_name(collector, *name, path);
    }
}

static void expect(struct collector *collector, const struct launch *launch)
{
    struct arena *arena = collector->arena;
    struct executable *executable = executable_of(collector, launch);
    executable->tests++;
    const char *setting = gtest_output_setting(arena, launch);
    if (!setting || str_equal(setting, collector->setting) || !str_starts(setting, "xml"))
        return;
    const char *name = str_or(str_after(setting, "xml:"), "test_detail.xml");
    struct destination destination = {path_join(arena, launch->directory, name), executable,
                                      !*path_base(name)};
    VEC_EACH (other, &collector->destinations) {
        if (str_equal(other->path, destination.path)) {
            other->executable = other->executable == executable
                                    ? executable
                                    : NULL; /* programs overwrite each other there */
            return;
        }
    }
    visit_destination(collector, &destination, false);
    VEC_PUSH(arena, &collector->destinations, destination);
}

static void end(struct collector *collector, const struct launch *launch)
{
    executable_of(collector, launch)->has_ended = true;
}

/* A forked child that returns into GoogleTest writes the report too, and its parent must get to
 * overwrite that. So a program's reports stay where they are until one of its tests has ended. */
static bool may_be_overwritten(struct arena *arena, const struct collector *collector,
                               const char *name)
{
    const struct executable *executable =
        str_ends(name, ".xml") ? map_get(&collector->executables, stem_of(arena, name)) : NULL;
    return executable && !executable->has_ended;
}

static void sweep(struct collector *collector)
{
    struct arena scratch = {0};
    str_list names = fs_list(&scratch, collector->directory);
    VEC_EACH (name, &names) {
        if (may_be_overwritten(&scratch, collector, *name))
            continue;
        const char *path =
            str_format(collector->arena, "%s-%zu.xml", collector->directory, ++collector->moved);
        if (fs_rename(path_join(&scratch, collector->directory, *name), path))
            file_by_name(collector, *name, path);
    }
    arena_free(&scratch);
}

static void add_to_fingerprint(void *context, const struct gtest_entry *entry)
{
    struct report *report = context;
    const struct outcome *outcome = &entry->outcome;
    bool ran = !entry->never_started || outcome->status == STATUS_SKIPPED;
    if (!outcome->name || entry->disabled || !ran)
        return;
    report->fingerprint += hash_text(0, outcome->name);
    report->has_failure = report->has_failure || outcome->status == STATUS_FAILED;
}

static report_list *with_fingerprint(struct arena *arena, struct executable *executable,
                                     uint64_t fingerprint)
{
    const char *key = str_format(arena, "%llx", (unsigned long long)fingerprint);
    report_list *list = map_get(&executable->by_fingerprint, key);
    if (!list) {
        list = ARENA_NEW(arena, report_list);
        map_put(arena, &executable->by_fingerprint, key, list);
    }
    return list;
}

/* Among tests that share a program, a report belongs to the one that shows the same cases. */
static struct report *match(struct arena *arena, struct executable *executable,
                            const struct gtest_console *console, const char *only_case)
{
    for (; executable->indexed < executable->reports.count; executable->indexed++) {
        struct report *report = executable->reports.items[executable->indexed];
        struct error ignored;
        report->fingerprint = 0;
        if (gtest_report_read(report->path, add_to_fingerprint, report, &ignored)) {
            report_list *list = with_fingerprint(arena, executable, report->fingerprint);
            VEC_PUSH(arena, list, report);
        }
    }
    if (!only_case && console->started == 0)
        return NULL;
    bool has_failure = false;
    VEC_EACH (outcome, &console->closed)
        has_failure = has_failure || (*outcome)->status == STATUS_FAILED;
    const report_list *list = with_fingerprint(
        arena, executable, only_case ? hash_text(0, only_case) : console->fingerprint);
    VEC_EACH (report, list)
        if (!(*report)->claimed &&
            ((only_case && list->count == 1) || (*report)->has_failure == has_failure))
            return *report;
    return NULL;
}

/* The report of a program that only one test runs. */
static struct report *only_report(const struct executable *executable)
{
    bool is_certain = executable->tests == 1 && executable->reports.count == 1 &&
                      !executable->reports.items[0]->is_ambiguous;
    return is_certain ? executable->reports.items[0] : NULL;
}

static const char *peek(struct collector *collector, const struct launch *launch)
{
    const struct report *report = only_report(executable_of(collector, launch));
    return report ? report->path : NULL;
}

static const char *claim(struct collector *collector, struct executable *executable,
                         const struct gtest_console *console, const char *only_case)
{
    /* Users' files are not moved, so they are safe to read only when ctest is over. */
    for (; collector->destinations.count > 0; collector->destinations.count--)
        visit_destination(collector, VEC_LAST(&collector->destinations), true);
    /* It ended early, so any report is another process's, such as one that it started. */
    if (console->began && !console->saw_closing_banner)
        return NULL;
    struct report *report = only_report(executable);
    if (!report || !gtest_console_fits_report(console, report->path))
        report = match(collector->arena, executable, console, only_case);
    if (report)
        report->claimed = true;
    return report ? report->path : NULL;
}

static struct gtest_probe probe(struct collector *collector, struct executable *executable,
                                const struct finished_test *test, bool by_listing)
{
    struct arena *arena = collector->arena;
    if (!test->passed)
        return (struct gtest_probe){0};
    if (!executable->probes[by_listing]) {
        const struct gtest_probe found = gtest_probe(
            arena, &test->starter, *test->launch, by_listing,
            str_format(arena, "%s-probe-%zu", collector->directory, ++collector->moved));
        executable->probes[by_listing] = arena_copy(arena, &found, sizeof found);
    }
    return *executable->probes[by_listing];
}

static struct collected collect(struct collector *collector, const struct finished_test *test)
{
    static const struct gtest_console unseen;
    const struct gtest_console *console = gtest_console_of(test->observer);
    struct executable *executable = executable_of(collector, test->launch);
    struct collected found = {
        .report =
            claim(collector, executable, test->output_is_cut ? &unseen : console, test->only_case)};
    size_t reports = executable->reports.count;
    bool reports_alone =
        executable->tests == 1 && !gtest_output_setting(collector->arena, test->launch);
    /* A good end without a report may be a case's imitation of one, or `main` may choose its own
     * report. */
    found.report_was_due =
        reports_alone && reports == 0 &&
        (!console->finished || probe(collector, executable, test, true).obeys_output);
    found.lacks_a_round = reports_alone && reports > 0 && reports < test->passed_rounds;
    /* Silence may come from a listener that hides the markers. */
    bool is_silent = !found.report && !console->began && !console->finished &&
                     !console->printed_usage && !test->output_is_cut;
    found.never_begins = is_silent && probe(collector, executable, test, false).never_begins;
    return found;
}

const struct collector_type gtest_collector = {.open = open_collector,
                                               .expect = expect,
                                               .end = end,
                                               .sweep = sweep,
                                               .peek = peek,
                                               .collect = collect};
