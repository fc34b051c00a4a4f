#include "report/rollup.h"

#include "base/text.h"
#include "format/markdown.h"
#include "report/tally.h"

enum {
    NAME_LIMIT = 100
};

const char *rollup_mark(const struct matrix_totals *totals)
{
    return totals->passed == 0 ? "🟥" : totals->passed < totals->jobs ? "🟨" : "🟩";
}

static const char *two_units(struct arena *arena, double seconds)
{
    long long whole = (long long)MIN(seconds, 1e12);
    if (whole >= 86400)
        return str_format(arena, "%lldd %02lldh", whole / 86400, whole % 86400 / 3600);
    if (whole >= 3600)
        return str_format(arena, "%lldh %02lldm", whole / 3600, whole % 3600 / 60);
    return str_format(arena, "%lldm %02llds", whole / 60, whole % 60);
}

static void add_totals(struct buffer *out, const struct matrix_totals *totals, bool in_columns)
{
    struct arena *arena = out->arena;
    int narrow = in_columns ? 3 : 0;
    int wide = in_columns ? 7 : 0;
    size_t jobs = MAX(totals->jobs, 1);
    buffer_printf(out, "Pass: %*zu%%/%-*zu", narrow, 100 * totals->passed / jobs, narrow,
                  totals->jobs);
    if (totals->seconds >= 1)
        buffer_printf(out, " | Total: %*s | Avg: %*s | Max: %*s", wide,
                      two_units(arena, totals->seconds), wide,
                      two_units(arena, totals->seconds / (double)jobs), wide,
                      two_units(arena, totals->longest));
    if (totals->cache.is_known)
        buffer_printf(out, " | Hits: %*zu%%/%zu", narrow,
                      totals->cache.requests ? 100 * totals->cache.hits / totals->cache.requests
                                             : 0,
                      totals->cache.requests);
    if (totals->incomplete > 0)
        buffer_printf(out, " | Incomplete: %zu", totals->incomplete);
    if (totals->empty > 0)
        buffer_printf(out, " | Empty: %zu", totals->empty);
    if (totals->missing > 0)
        buffer_printf(out, " | Missing: %zu", totals->missing);
    while (out->data[out->length - 1] == ' ')
        buffer_truncate(out, out->length - 1);
}

static bool is_green(const struct matrix_totals *totals)
{
    return totals->passed == totals->jobs;
}

static void add_axis(struct buffer *out, const struct matrix_axis *axis, enum brevity brevity)
{
    struct arena *arena = out->arena;
    const char *name = text_one_line(arena, axis->name, NAME_LIMIT);
    bool is_hopeless = false;
    VEC_EACH (value, &axis->values)
        is_hopeless |= value->name == axis->suspect && value->totals.passed == 0;
    const char *alarm = is_hopeless ? "🚨" : "🔍";
    if (axis->suspect)
        buffer_printf(out, "%s %s: %s %s\n", alarm, name,
                      text_one_line(arena, axis->suspect, NAME_LIMIT), alarm);
    else
        buffer_printf(out, "%s %s\n", rollup_mark(&axis->totals), name);
    VEC_EACH (value, &axis->values) {
        if (brevity >= BREVITY_GREEN_VALUES && is_green(&value->totals))
            continue;
        const char *mark = value->name != axis->suspect ? rollup_mark(&value->totals)
                           : is_hopeless                ? "🔥"
                                                        : "🔍";
        buffer_printf(out, "  %s %-18s ", mark, text_one_line(arena, value->name, NAME_LIMIT));
        add_totals(out, &value->totals, true);
        buffer_add(out, "\n");
    }
}

static void add_project(struct buffer *out, const struct matrix_project *project,
                        enum brevity brevity)
{
    struct buffer axes = buffer_new(out->arena);
    bool has_axes =
        brevity < (is_green(&project->totals) ? BREVITY_GREEN_PROJECTS : BREVITY_ALL_AXES);
    VEC_EACH (axis, &project->axes)
        if (has_axes && (brevity < BREVITY_GREEN_AXES || !is_green(&axis->totals)))
            add_axis(&axes, axis, brevity);
    buffer_printf(out, "<details><summary>%s %s: ", rollup_mark(&project->totals),
                  *project->name ? markdown_text(out->arena, project->name, NAME_LIMIT) : "jobs");
    add_totals(out, &project->totals, false);
    buffer_add(out, "</summary>\n");
    if (axes.length > 0)
        markdown_add_block(out, "", axes.data);
    buffer_add(out, "</details>\n");
}

static bool is_worth_showing(const struct matrix *matrix, const struct matrix_project *project,
                             enum brevity brevity)
{
    bool repeats_heading = matrix->projects.count == 1 && !*project->name && !project->axes.count;
    return !repeats_heading && (brevity < BREVITY_ALL_GREEN || !is_green(&project->totals));
}

static void add_changes(struct buffer *out, const struct report *report)
{
    static const char *const titles[] = {"Modifications in project?",
                                         "Modifications in project or dependencies?"};
    const struct job *job = NULL;
    VEC_EACH (other, &report->jobs)
        job = job || (*other)->header.projects.count == 0 ? job : *other;
    if (!job)
        return;
    buffer_add(out, "<details><summary>👃 Inspect Changes</summary>\n");
    for (size_t table = 0; table < COUNT_OF(titles); table++) {
        buffer_printf(out, "\n**%s**\n\n| | Project |\n|---|---|\n", titles[table]);
        VEC_EACH (project, &job->header.projects)
            buffer_printf(out, "| %s | %s |\n",
                          (table ? project->is_affected : project->is_changed) ? "+/-" : "",
                          markdown_text(out->arena, project->name, NAME_LIMIT));
    }
    buffer_add(out, "\n</details>\n");
}

static void add_runners(struct buffer *out, const struct report *report)
{
    struct tally runners = {.arena = out->arena};
    VEC_EACH (job, &report->jobs)
        if (tags_get(&(*job)->header.tags, "runner"))
            tally_add(&runners, tags_get(&(*job)->header.tags, "runner"), 1, NULL);
    if (runners.rows.count == 0)
        return;
    tally_sort(&runners);
    buffer_printf(out,
                  "<details><summary>🏃 Runner counts (total jobs: %zu)</summary>\n\n| # | Runner "
                  "|\n|--:|---|\n",
                  report->jobs.count);
    VEC_EACH (row, &runners.rows)
        buffer_printf(out, "| %zu | %s |\n", (*row)->count,
                      markdown_text(out->arena, (*row)->key, NAME_LIMIT));
    buffer_add(out, "\n</details>\n");
}

void rollup_write(struct buffer *out, const struct report *report, const struct matrix *matrix,
                  enum brevity brevity)
{
    double seconds = report_seconds(report);
    bool hides_a_fault = is_green(&matrix->totals) && report->summary.verdict != VERDICT_PASSED &&
                         matrix->totals.jobs > 0;
    buffer_printf(out, "<details><summary>%s CI finished in %s: ",
                  hides_a_fault ? "🟨" : rollup_mark(&matrix->totals),
                  seconds > 0 ? two_units(out->arena, seconds) : "[unknown]");
    add_totals(out, &matrix->totals, false);
    buffer_add(out, "</summary>\n\n");
    if (brevity < BREVITY_PROJECTS) {
        VEC_EACH (project, &matrix->projects)
            if (is_worth_showing(matrix, project, brevity))
                add_project(out, project, brevity);
    }
    if (brevity < BREVITY_ALL_GREEN) {
        add_changes(out, report);
        add_runners(out, report);
    }
    buffer_add(out, "\n</details>\n");
}
