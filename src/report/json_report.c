#include "report/json_report.h"

#include "model/result_json.h"
#include "report/baseline.h"
#include "report/nowhere.h"
#include "report/pattern.h"
#include "report/reasons.h"

enum {
    REPORT_VERSION = 1
};

static void add_summary(struct arena *arena, cJSON *parent, const struct summary *summary)
{
    cJSON *object = json_add_object(arena, parent, "summary");
    json_add_count(arena, object, "total", summary->total);
    for (enum status status = STATUS_PASSED; status <= STATUS_NOT_RUN; status++)
        json_add_count(arena, object, status_name(status), summary->counts[status]);
    json_add_count(arena, object, "reused", summary->reused);
    if (summary->counts[STATUS_FLAKY] == 0)
        return;
    /* Beside the summary, whose members are all numbers. */
    cJSON *causes = json_add_object(arena, parent, "flaky_causes");
    for (size_t cause = CAUSE_NONE + 1; cause < CAUSE_COUNT; cause++)
        json_add_count(arena, causes, flaky_cause_name((enum flaky_cause)cause),
                       summary->flaky_causes[cause]);
}

static tag_list common_tags(struct arena *arena, const struct report *report)
{
    tag_list common = {0};
    if (report->jobs.count == 0)
        return common;
    VEC_EACH (tag, &report->jobs.items[0]->header.tags) {
        bool is_common = true;
        VEC_EACH (job, &report->jobs)
            is_common =
                is_common && str_equal(tags_get(&(*job)->header.tags, tag->key), tag->value);
        if (is_common)
            VEC_PUSH(arena, &common, *tag);
    }
    return common;
}

static void add_job(struct arena *arena, cJSON *jobs, const struct job *job)
{
    const struct summary summary = job_summary(job);
    cJSON *object = json_add_object(arena, jobs, NULL);
    json_add_string(arena, object, "source", job->source);
    json_add_flag(arena, object, "missing", job->is_missing);
    if (job->header.projects.count > 0)
        project_changes_to_json(arena, object, &job->header.projects);
    json_add_string(arena, object, "verdict", verdict_name(summary.verdict));
    json_add_number(arena, object, "seconds", job->footer.seconds);
    tags_to_json(arena, object, "tags", &job->header.tags);
    json_add_strings(arena, object, "sets", &job->header.sets);
    json_add_string(arena, object, "directory", job->header.directory);
    add_summary(arena, object, &summary);
    reasons_add_exclusions(arena, object, job);
}

static void add_notices(struct arena *arena, cJSON *root, const struct report *report)
{
    cJSON *array = json_add_array(arena, root, "notices");
    notice_list notices = report_notices(arena, report);
    VEC_EACH (notice, &notices) {
        cJSON *item = json_add_object(arena, array, NULL);
        json_add_string(arena, item, "kind", notice_kind(notice));
        json_add_string(arena, item, "message", notice->message);
        json_add_string(arena, item, "details", notice->details);
    }
}

static void add_baseline(struct arena *arena, cJSON *root, const struct report *report)
{
    cJSON *object = json_add_object(arena, root, "baseline");
    for (enum change_kind kind = 0; kind < CHANGE_KIND_COUNT; kind++) {
        cJSON *array = json_add_array(arena, object, change_kind_key(kind));
        VEC_EACH (change, &report->baseline->changes[kind]) {
            const struct result *result = change->now ? change->now : change->before;
            cJSON *item = json_add_object(arena, array, NULL);
            json_add_string(arena, item, "program", result ? result->program : NULL);
            json_add_string(arena, item, "name", result ? result->name : NULL);
            json_add_string(arena, item, "source", result ? NULL : change->job->source);
            tags_to_json(arena, item, "tags", &change->job->header.tags);
            if (change->now && !change->now->is_untimed)
                json_add_number(arena, item, "seconds", change->now->seconds);
            if (change->before && !change->before->is_untimed)
                json_add_number(arena, item, "seconds_before", change->before->seconds);
        }
    }
}

static void add_nowhere(struct arena *arena, cJSON *root, const struct report *report)
{
    const struct nowhere nowhere = nowhere_find(arena, report);
    cJSON *array = json_add_array(arena, root, "ran_nowhere");
    VEC_EACH (entry, &nowhere.cases) {
        const struct unrun_case *unrun = *entry;
        cJSON *item = json_add_object(arena, array, NULL);
        json_add_string(arena, item, "program", unrun->program);
        json_add_string(arena, item, "name", unrun->name);
        json_add_flag(arena, item, "excluded", unrun->excluded.count > 0);
        json_add_flag(arena, item, "skipped", unrun->skipped.count > 0);
        cJSON *reasons = json_add_array(arena, item, "reasons");
        VEC_EACH (reason, &unrun->excluded)
            json_add_string(arena, reasons, NULL, *reason);
        VEC_EACH (reason, &unrun->skipped)
            if (!str_list_has(&unrun->excluded, *reason))
                json_add_string(arena, reasons, NULL, *reason);
    }
}

static cJSON *make_result(const void *context, struct arena *arena, size_t index)
{
    const struct report *report = context;
    size_t job = 0;
    while (index >= report->jobs.items[job]->results.count)
        index -= report->jobs.items[job++]->results.count;
    const struct result *result = &report->jobs.items[job]->results.items[index];
    cJSON *object = json_add_object(arena, NULL, NULL);
    result_to_json(arena, object, result);
    if (!result_detail(result)->message)
        json_add_string(arena, object, "message", "");
    json_add_count(arena, object, "occurrence", result->occurrence);
    if (report->jobs.count > 1)
        json_add_count(arena, object, "job", job);
    return object;
}

void json_report_write(struct writer *out, const struct report *report)
{
    struct arena arena = {0};
    cJSON *root = json_add_object(&arena, NULL, NULL);
    const tag_list tags = common_tags(&arena, report);
    json_add_count(&arena, root, "version", REPORT_VERSION);
    json_add_string(&arena, root, "verdict", verdict_name(report->summary.verdict));
    json_add_number(&arena, root, "seconds", report_seconds(report));
    tags_to_json(&arena, root, "tags", &tags);
    add_summary(&arena, root, &report->summary);
    json_add_string(&arena, root, "explanation", pattern_describe(&arena, report));
    add_notices(&arena, root, report);
    if (report->baseline)
        add_baseline(&arena, root, report);
    if (report->jobs.count > 1)
        add_nowhere(&arena, root, report);
    cJSON *jobs = json_add_array(&arena, root, "jobs");
    VEC_EACH (job, &report->jobs)
        add_job(&arena, jobs, *job);
    json_write_with_array(out, root, "results", report->summary.total, make_result, report);
    arena_free(&arena);
}
