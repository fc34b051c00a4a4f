#include "report/summary.h"

#include "base/number.h"
#include "base/text.h"
#include "os/fs.h"
#include "os/path.h"
#include "report/baseline.h"
#include "report/causes.h"
#include "report/hungriest.h"
#include "report/nowhere.h"
#include "report/pattern.h"
#include "report/reasons.h"
#include "report/trace.h"

enum {
    MOST_ROWS = 12,
    MOST_DETAILED = 25,
    MOST_NAMED = 100,
    SMALLEST_GROUP = 4, /* of failures that only read alike */
    MOST_NAMED_IN_GROUP = 10,
    MOST_MESSAGE_LINES = 8,
    LINE_LIMIT = 300,
    BRIEF_REASONS_LIMIT = 80, /* characters */
};

struct printer {
    struct screen *screen;
    struct arena *arena;
    const struct report *report;
    const struct summary_style *style;
};

static const char *one_line(const struct printer *printer, const char *text)
{
    return text_one_line(printer->arena, text, LINE_LIMIT);
}

/* One line, with as many of the commonest reasons as fit. */
static void print_tally_briefly(const struct printer *printer, const char *heading,
                                const struct tally *tally)
{
    struct arena *arena = printer->arena;
    struct buffer line = buffer_new(arena);
    size_t shown = 0;
    bool is_cut = false;
    VEC_EACH (row, &tally->rows) {
        const char *reason = one_line(printer, (*row)->key);
        is_cut = line.length + strlen(reason) > BRIEF_REASONS_LIMIT;
        if (is_cut && shown > 0)
            break;
        buffer_printf(&line, "%s%s (%zu)", shown++ > 0 ? "; " : "",
                      text_one_line(arena, reason, BRIEF_REASONS_LIMIT), (*row)->count);
    }
    size_t rest = tally->rows.count - shown;
    if (rest > 0)
        buffer_printf(&line, "; %zu more reason%s", rest, str_plural(rest));
    if (is_cut)
        buffer_printf(&line, ", see %s", str_or(printer->style->verbose_command, "-v"));
    screen_print(printer->screen, COLOUR_BOLD, "%s:", heading);
    screen_print(printer->screen, COLOUR_NONE, " %s\n", line.data);
}

static void print_tally(const struct printer *printer, const char *heading,
                        const struct tally *tally)
{
    size_t most = printer->style->is_verbose ? SIZE_MAX : MOST_ROWS;
    screen_print(printer->screen, COLOUR_BOLD, "%s:\n", heading);
    for (size_t i = 0; i < MIN(tally->rows.count, most); i++) {
        const struct tally_row *row = tally->rows.items[i];
        screen_print(printer->screen, COLOUR_NONE, "%7zu  %s", row->count,
                     one_line(printer, row->key));
        if (row->first)
            screen_print(printer->screen, COLOUR_NONE, " (%s%s)", row->count > 1 ? "such as " : "",
                         one_line(printer, result_title(printer->arena, row->first)));
        screen_print(printer->screen, COLOUR_NONE, "\n");
    }
    if (tally->rows.count > most)
        screen_print(printer->screen, COLOUR_NONE, "         and %zu more, see %s\n",
                     tally->rows.count - most, str_or(printer->style->verbose_command, "-v"));
}

static void print_reasons(const struct printer *printer)
{
    const struct reasons *reasons = reasons_count(printer->arena, printer->report);
    for (size_t i = 0; i < REASON_KINDS; i++) {
        bool is_brief = reasons[i].is_routine && !printer->style->is_verbose;
        if (reasons[i].tally.rows.count > 0)
            (is_brief ? print_tally_briefly : print_tally)(printer, reasons[i].title,
                                                           &reasons[i].tally);
    }
}

static void print_nowhere(const struct printer *printer)
{
    const struct nowhere nowhere = nowhere_find(printer->arena, printer->report);
    size_t count = nowhere.cases.count;
    if (count == 0)
        return;
    screen_print(printer->screen, COLOUR_BOLD, "Ran nowhere: %zu", count);
    screen_print(printer->screen, COLOUR_NONE, " (%s%s)\n", count > 1 ? "such as " : "",
                 one_line(printer, nowhere_title(printer->arena, nowhere.cases.items[0])));
}

static void print_hungriest(const struct printer *printer)
{
    const result_refs hungriest = hungriest_find(printer->arena, printer->report);
    if (hungriest.count > 0)
        screen_print(printer->screen, COLOUR_BOLD, HUNGRIEST_TITLE ":\n");
    VEC_EACH (result, &hungriest)
        screen_print(printer->screen, COLOUR_NONE, "%11s  %s\n",
                     hungriest_amount(printer->arena, *result),
                     one_line(printer, result_title(printer->arena, *result)));
}

static void print_failure(const struct printer *printer, const struct job *job,
                          const struct result *result, bool in_detail)
{
    struct screen *screen = printer->screen;
    struct arena *arena = printer->arena;
    const struct detail *detail = result_detail(result);
    const char *job_name = report_job_name(arena, printer->report, job);
    screen_print(screen, COLOUR_RED, "  %s", report_status_word(result->status));
    screen_print(screen, COLOUR_BOLD, " %s", one_line(printer, result_title(arena, result)));
    if (result->type_param)
        screen_print(screen, COLOUR_NONE, ", where TypeParam = %s",
                     one_line(printer, result->type_param));
    if (result->value_param)
        screen_print(screen, COLOUR_NONE, "%s GetParam() = %s",
                     result->type_param ? " and" : ", where",
                     one_line(printer, result->value_param));
    if (job->header.runs.count > 1 && !str_equal(result->run, result->program))
        screen_print(screen, COLOUR_NONE, " (run '%s')", one_line(printer, result->run));
    screen_print(screen, COLOUR_NONE, "%s%s%s\n", *job_name ? " [" : "",
                 one_line(printer, job_name), *job_name ? "]" : "");
    if (!in_detail)
        return;
    if (detail->file)
        screen_print(screen, COLOUR_NONE, "    %s\n",
                     one_line(printer, trace_place(arena, job, result)));
    if (detail->rounds > 0)
        screen_print(screen, COLOUR_NONE, "    in %u of %u rounds\n", detail->failed_rounds,
                     detail->rounds);
    if (result->refused)
        screen_print(screen, COLOUR_NONE, "    a failure because of --fail-on-%s\n",
                     result->status == STATUS_FLAKY ? "flaky" : "skip");
    screen_print_indented(screen, "    ", str_or(detail->message, ""), MOST_MESSAGE_LINES);
    screen_print_indented(screen, "    ", trace_describe(arena, job, result), SIZE_MAX);
    if (detail->culprit)
        screen_print(screen, COLOUR_NONE, "    culprit: %s\n", one_line(printer, detail->culprit));
    if (detail->log)
        screen_print(screen, COLOUR_NONE, "    log: %s\n",
                     path_inside(detail->log, fs_working_directory(arena)));
    /* A command's own result follows those that its output showed, and has the same command. */
    bool is_last = result + 1 == job->results.items + job->results.count;
    bool is_repeated = !is_last && result[1].place.program == PLACE_OUTSIDE &&
                       str_equal(result_detail(result + 1)->reproduce, detail->reproduce);
    if (detail->reproduce && !is_repeated)
        screen_print(screen, COLOUR_NONE, "    reproduce: %s\n", detail->reproduce);
    if (detail->replay)
        screen_print(screen, COLOUR_NONE, "    after the same cases: %s\n", detail->replay);
}

struct failure {
    const struct job *job;
    const struct result *result;
    struct group *group;
};

/* Failures of one cause. */
struct group {
    VEC(struct failure) members;
};

typedef VEC(struct failure) failure_list;

static failure_list find_failures(const struct printer *printer)
{
    struct arena *arena = printer->arena;
    struct map groups = {0};
    failure_list failures = {0};
    VEC_EACH (job, &printer->report->jobs) {
        VEC_EACH (result, &(*job)->results) {
            /* Victims have their one line among the flaky. */
            if (result_verdict(result) != VERDICT_FAILED ||
                result_detail(result)->cause == CAUSE_VICTIM)
                continue;
            const char *signature = cause_signature(arena, result);
            if (!map_get(&groups, signature))
                map_put(arena, &groups, signature, ARENA_NEW(arena, struct group));
            const struct failure failure = {*job, result, map_get(&groups, signature)};
            VEC_PUSH(arena, &failure.group->members, failure);
            VEC_PUSH(arena, &failures, failure);
        }
    }
    return failures;
}

static void print_rest_of_group(const struct printer *printer, const struct group *group)
{
    size_t count = group->members.count;
    screen_print(printer->screen, COLOUR_BOLD, "    %zu tests fail in this way. The others:\n",
                 count);
    for (size_t i = 1; i < MIN(count, MOST_NAMED_IN_GROUP); i++) {
        screen_print(printer->screen, COLOUR_NONE, "    ");
        print_failure(printer, group->members.items[i].job, group->members.items[i].result, false);
    }
    if (count > MOST_NAMED_IN_GROUP)
        screen_print(printer->screen, COLOUR_NONE, "      and %zu more\n",
                     count - MOST_NAMED_IN_GROUP);
}

/* Failures that were not the first in their process, and that no other process has tried. */
static size_t count_followers(const struct printer *printer)
{
    size_t count = 0;
    VEC_EACH (job, &printer->report->jobs) {
        size_t limit = job_index_limit(*job);
        VEC_EACH (process, &(*job)->processes) {
            const index_list failed = indices_parse(printer->arena, process->failed, limit);
            size_t standing = 0;
            VEC_EACH (index, &failed) {
                const struct result *result =
                    job_result_at(*job, (struct place){process->place.run, process->place.program,
                                                       (uint32_t)*index});
                count += result && status_is_failure(result->status) && standing++ > 0 &&
                         result_detail(result)->attempts.count == 0;
            }
        }
    }
    return count;
}

static void print_failures(const struct printer *printer)
{
    const char *diagnosis = printer->style->diagnosis;
    const failure_list failures = find_failures(printer);
    size_t entries = 0;
    if (failures.count == 0)
        return;
    screen_print(printer->screen, COLOUR_BOLD, "Failures:\n");
    VEC_EACH (failure, &failures) {
        const struct group *group = failure->group;
        bool is_grouped =
            group->members.count >= SMALLEST_GROUP ||
            (group->members.count > 1 && cause_is_a_place(printer->arena, failure->result));
        if ((is_grouped && failure->result != group->members.items[0].result) ||
            ++entries > MOST_NAMED)
            continue;
        if (entries > 1 && entries <= MOST_DETAILED + 1)
            screen_print(printer->screen, COLOUR_NONE, "\n");
        print_failure(printer, failure->job, failure->result, entries <= MOST_DETAILED);
        if (is_grouped)
            print_rest_of_group(printer, group);
    }
    screen_print(printer->screen, COLOUR_NONE, "\n");
    if (failures.count > MIN(entries, MOST_DETAILED))
        screen_print(printer->screen, COLOUR_NONE,
                     "%zu failures in all; `rtest report --json FILE` has the details of each\n",
                     failures.count);
    size_t followers = count_followers(printer);
    if (followers > 1)
        screen_print(printer->screen, COLOUR_NONE,
                     "%zu of these failed after other cases had failed in the same process. To "
                     "see whether they are victims, run with -j1.\n",
                     followers);
    if (failures.count > 0 && result_detail(failures.items[0].result)->reproduce)
        screen_print(printer->screen, COLOUR_NONE,
                     "Run these commands from the top of the checkout.\n");
    if (diagnosis)
        screen_print(printer->screen, COLOUR_NONE, "To find the cause: %s\n", diagnosis);
}

static void print_stopped(const struct printer *printer)
{
    const cause_list causes = causes_find_stopped(printer->arena, printer->report);
    if (causes.count > 0)
        screen_print(printer->screen, COLOUR_BOLD, STOPPED_TITLE ":\n");
    for (size_t i = 0; i < MIN(causes.count, MOST_DETAILED); i++) {
        const struct cause *cause = causes.items[i];
        print_failure(printer, cause_first_job(printer->report, cause), cause->example, true);
        if (cause->results > 1)
            screen_print(printer->screen, COLOUR_BOLD, "    %zu tests were at this place\n",
                         cause->results);
    }
    if (causes.count > MOST_DETAILED)
        screen_print(printer->screen, COLOUR_NONE, "  and %zu more\n",
                     causes.count - MOST_DETAILED);
}

static void print_baseline(const struct printer *printer)
{
    const struct report *report = printer->report;
    for (enum change_kind kind = CHANGE_KIND_COUNT; report->baseline && kind-- > 0;) {
        const change_list *changes = &report->baseline->changes[kind];
        if (changes->count > 0 || kind == CHANGE_NEW_FAILURE)
            screen_print(printer->screen, COLOUR_BOLD, "%s: %zu\n", change_kind_title(kind),
                         changes->count);
        for (size_t i = 0; i < MIN(changes->count, MOST_ROWS); i++)
            screen_print(printer->screen, COLOUR_NONE, "  %s\n",
                         one_line(printer, change_describe(printer->arena, report, kind,
                                                           &changes->items[i])));
    }
}

static void print_notices(const struct printer *printer, bool deciding)
{
    notice_list notices = report_notices(printer->arena, printer->report);
    size_t count = 0;
    VEC_EACH (notice, &notices) {
        if (deciding ? notice->verdict == VERDICT_PASSED : !notice->warning && !notice->in_summary)
            continue;
        bool has_more = printer->style->is_verbose && notice->details;
        if (!deciding && !has_more &&
            str_list_has(&printer->style->warnings_in_sight, notice->message))
            continue;
        if (count++ == MOST_NAMED)
            break;
        screen_print(printer->screen,
                     deciding          ? COLOUR_RED
                     : notice->warning ? COLOUR_YELLOW
                                       : COLOUR_BOLD,
                     "%s", notice_kind(notice));
        screen_print(printer->screen, COLOUR_NONE, ": %s\n", notice->message);
        if (printer->style->is_verbose)
            screen_print_indented(printer->screen, "    ", str_or(notice->details, ""), SIZE_MAX);
    }
}

void summary_print(struct screen *screen, const struct report *report,
                   const struct summary_style *style)
{
    struct arena arena = {0};
    const struct printer printer = {screen, &arena, report, style};
    const struct summary *summary = &report->summary;
    screen_start_line(screen);
    screen_print(screen, COLOUR_NONE, "\n");
    if (style->is_verbose)
        print_hungriest(&printer);
    print_reasons(&printer);
    print_nowhere(&printer);
    print_notices(&printer, false);
    print_failures(&printer);
    print_stopped(&printer);
    print_baseline(&printer);
    print_notices(&printer, true);
    const char *pattern = pattern_describe(&arena, report);
    if (pattern)
        screen_print(screen, COLOUR_BOLD, "%s.\n", one_line(&printer, pattern));

    double seconds = report_seconds(report);
    screen_print(screen, COLOUR_NONE, "rtest: ");
    screen_print(screen, summary->verdict == VERDICT_PASSED ? COLOUR_GREEN : COLOUR_RED, "%s",
                 verdict_name(summary->verdict));
    screen_print(screen, COLOUR_NONE, ": %zu test%s", summary->total, str_plural(summary->total));
    if (report->jobs.count > 1)
        screen_print(screen, COLOUR_NONE, " of %zu jobs", report->jobs.count);
    if (seconds > 0)
        screen_print(screen, COLOUR_NONE, " in %s", number_format_duration(&arena, seconds));
    screen_print(screen, COLOUR_NONE, " (%s)\n", report_counts(&arena, summary));
    arena_free(&arena);
}
