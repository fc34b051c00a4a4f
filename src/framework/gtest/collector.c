#include "framework/gtest/collector.h"

#include "base/path.h"
#include "framework/gtest/gtest.h"
#include "framework/gtest/report.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/tool.h"

struct report {
    const char *path;
    uint64_t fingerprint; /* as gtest_console computes it */
    bool has_failure;
    bool is_disputed; /* its file name fits two programs */
    bool claimed;
};

typedef VEC(struct report *) report_list;

/* The tests that run programs of one file name, and the reports that may be theirs. */
struct bin {
    size_t tests;
    report_list reports;
    size_t indexed;
    struct map by_fingerprint; /* -> report_list */
};

/* A file or directory that a test's own setting names. */
struct outlet {
    const char *path;
    struct bin *bin;
    bool is_directory;
};

struct gtest_collector {
    struct arena *arena;
    const char *inbox;
    const char *setting;
    struct map bins;
    VEC(struct outlet) outlets;
    struct map seen; /* a user's file -> when it was last changed, as text */
    size_t moved;
};

struct gtest_collector *gtest_collector_open(struct arena *arena, struct launch *ctest,
                                             const char *scratch)
{
    struct gtest_collector *collector = ARENA_NEW(arena, struct gtest_collector);
    collector->arena = arena;
    collector->inbox = str_format(arena, "%s-reports", scratch);
    collector->setting = str_format(arena, "xml:%s/", collector->inbox);
    if (!gtest_output_setting(arena, &(struct launch){.env = ctest->env}))
        env_set(arena, &ctest->env, "GTEST_OUTPUT", collector->setting);
    return collector;
}

static struct bin *bin_of(struct gtest_collector *collector, const struct launch *launch)
{
    const char *name = path_base(launch->argv.items[0]);
    struct bin *bin = map_get(&collector->bins, name);
    if (!bin) {
        bin = ARENA_NEW(collector->arena, struct bin);
        map_put(collector->arena, &collector->bins, name, bin);
    }
    return bin;
}

static void add_report(struct gtest_collector *collector, struct bin *bin, struct report *report)
{
    if (bin)
        VEC_PUSH(collector->arena, &bin->reports, report);
}

static struct report *new_report(struct gtest_collector *collector, const char *path)
{
    return arena_copy(collector->arena, &(struct report){.path = path}, sizeof(struct report));
}

/* GoogleTest names a report PROGRAM.xml or PROGRAM_N.xml, and a program's name may end in _N too.
 */
static void file_by_name(struct gtest_collector *collector, const char *name, const char *path)
{
    if (!str_ends(name, ".xml"))
        return;
    struct report *report = new_report(collector, path);
    char *stem = str_slice(collector->arena, name, strlen(name) - strlen(".xml"));
    struct bin *exact = map_get(&collector->bins, stem);
    struct bin *numbered = NULL;
    char *suffix = strrchr(stem, '_');
    if (suffix && suffix[1] && !suffix[1 + strspn(suffix + 1, DIGITS)]) {
        *suffix = '\0';
        numbered = map_get(&collector->bins, stem);
    }
    /* The inbox starts empty, so a program's only test has no need of a number there. */
    if (exact && numbered && numbered->tests == 1 && str_starts(path, collector->inbox))
        numbered = NULL;
    report->is_disputed = exact && numbered;
    add_report(collector, exact, report);
    add_report(collector, numbered, report);
}

/* Whether the file has changed since the last look. */
static bool look_at(struct gtest_collector *collector, const char *path)
{
    char *stamp = str_format(collector->arena, "%.9f", fs_modified(path));
    bool changed = fs_is_file(path) && !str_equal(map_get(&collector->seen, path), stamp);
    map_put(collector->arena, &collector->seen, path, stamp);
    return changed;
}

static void visit_outlet(struct gtest_collector *collector, const struct outlet *outlet,
                         bool collect)
{
    if (!outlet->is_directory && look_at(collector, outlet->path) && collect)
        add_report(collector, outlet->bin, new_report(collector, outlet->path));
    str_list names = outlet->is_directory ? fs_list(collector->arena, outlet->path) : (str_list){0};
    VEC_EACH (name, &names) {
        const char *path = path_join(collector->arena, outlet->path, *name);
        if (look_at(collector, path) && collect)
            file_by_name(collector, *name, path);
    }
}

void gtest_collector_expect(struct gtest_collector *collector, const struct launch *launch)
{
    struct arena *arena = collector->arena;
    struct bin *bin = bin_of(collector, launch);
    bin->tests++;
    const char *setting = gtest_output_setting(arena, launch);
    if (!setting || str_equal(setting, collector->setting) || !str_starts(setting, "xml"))
        return;
    const char *name = str_or(str_after(setting, "xml:"), "test_detail.xml");
    struct outlet outlet = {path_join(arena, launch->directory, name), bin, str_ends(name, "/")};
    VEC_EACH (other, &collector->outlets) {
        if (str_equal(other->path, outlet.path)) {
            other->bin = other->bin == bin ? bin : NULL; /* programs overwrite each other there */
            return;
        }
    }
    visit_outlet(collector, &outlet, false);
    VEC_PUSH(arena, &collector->outlets, outlet);
}

bool gtest_collector_is_sure(struct gtest_collector *collector, const struct launch *launch)
{
    const struct bin *bin = bin_of(collector, launch);
    return bin->tests == 1 && bin->reports.count == 0 &&
           !gtest_output_setting(collector->arena, launch);
}

bool gtest_collector_lacks_a_round(struct gtest_collector *collector, const struct launch *launch,
                                   size_t rounds)
{
    const struct bin *bin = bin_of(collector, launch);
    return bin->tests == 1 && bin->reports.count > 0 && bin->reports.count < rounds &&
           !gtest_output_setting(collector->arena, launch);
}

/* A listing goes to the same file as a report does. */
bool gtest_collector_is_obeyed(struct gtest_collector *collector, struct supervisor *supervisor,
                               struct launch launch, double time_limit)
{
    struct arena *arena = collector->arena;
    const char *directory = str_format(arena, "%s-probe-%zu", collector->inbox, ++collector->moved);
    launch.argv = env_copy(arena, &launch.argv);
    launch.env = env_copy(arena, &launch.env);
    VEC_PUSH(arena, &launch.argv, "--gtest_list_tests");
    env_set(arena, &launch.env, "GTEST_OUTPUT", str_format(arena, "xml:%s/", directory));
    struct buffer output = buffer_new(arena);
    struct error ignored;
    tool_run(supervisor, &launch, time_limit, &output, &ignored);
    return fs_exists(str_format(arena, "%s/%s.xml", directory, path_base(launch.argv.items[0])));
}

void gtest_collector_sweep(struct gtest_collector *collector)
{
    struct arena scratch = {0};
    str_list names = fs_list(&scratch, collector->inbox);
    VEC_EACH (name, &names) {
        const char *path =
            str_format(collector->arena, "%s-%zu.xml", collector->inbox, ++collector->moved);
        if (fs_rename(path_join(&scratch, collector->inbox, *name), path))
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

static report_list *with_fingerprint(struct arena *arena, struct bin *bin, uint64_t fingerprint)
{
    const char *key = str_format(arena, "%llx", (unsigned long long)fingerprint);
    report_list *list = map_get(&bin->by_fingerprint, key);
    if (!list) {
        list = ARENA_NEW(arena, report_list);
        map_put(arena, &bin->by_fingerprint, key, list);
    }
    return list;
}

/* Among tests that share a program, a report belongs to the one that shows the same cases. */
static struct report *match(struct arena *arena, struct bin *bin,
                            const struct gtest_console *console, const char *only_case)
{
    for (; bin->indexed < bin->reports.count; bin->indexed++) {
        struct report *report = bin->reports.items[bin->indexed];
        struct error ignored;
        report->fingerprint = 0;
        if (gtest_report_read(report->path, add_to_fingerprint, report, &ignored)) {
            report_list *list = with_fingerprint(arena, bin, report->fingerprint);
            VEC_PUSH(arena, list, report);
        }
    }
    if (!only_case && console->started == 0)
        return NULL;
    bool has_failure = false;
    VEC_EACH (outcome, &console->closed)
        has_failure = has_failure || (*outcome)->status == STATUS_FAILED;
    const report_list *list =
        with_fingerprint(arena, bin, only_case ? hash_text(0, only_case) : console->fingerprint);
    VEC_EACH (report, list)
        if (!(*report)->claimed &&
            ((only_case && list->count == 1) || (*report)->has_failure == has_failure))
            return *report;
    return NULL;
}

struct roll_call {
    const char *first_name;
    bool has_first;
    size_t cases;
};

static void call_roll(void *context, const struct gtest_entry *entry)
{
    struct roll_call *roll = context;
    roll->has_first |= str_equal(entry->outcome.name, roll->first_name);
    roll->cases += entry->outcome.name && !entry->disabled;
}

/* A case that seems to stay open either printed markers, or ended the process after it ran its own
 * program again. The output from before the first case tells which process wrote the report. */
static bool could_be_its_own(const struct report *report, const struct gtest_console *console)
{
    struct roll_call roll = {.first_name = console->first_name};
    struct error ignored;
    return !console->in_case || console->finished ||
           (gtest_report_read(report->path, call_roll, &roll, &ignored) && roll.has_first &&
            roll.cases == console->announced);
}

const char *gtest_collector_claim(struct gtest_collector *collector, const struct launch *launch,
                                  const struct gtest_console *console, const char *only_case)
{
    /* Users' files are not moved, so they are safe to read only when ctest is over. */
    for (; console && collector->outlets.count > 0; collector->outlets.count--)
        visit_outlet(collector, VEC_LAST(&collector->outlets), true);
    /* It ended early, so any report is another process's, such as one that it started. */
    if (console && console->began && !console->saw_closing_banner)
        return NULL;
    struct bin *bin = bin_of(collector, launch);
    struct report *report = NULL;
    if (bin->tests == 1 && bin->reports.count == 1 && !bin->reports.items[0]->is_disputed &&
        (!console || could_be_its_own(bin->reports.items[0], console)))
        report = bin->reports.items[0];
    else if (console)
        report = match(collector->arena, bin, console, only_case);
    if (report && console)
        report->claimed = true;
    return report ? report->path : NULL;
}
