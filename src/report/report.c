#include "report/report.h"

/* A missing job is known only by the tags that were expected of it. */
static bool all_agree(const struct report *report, const struct tag *tag)
{
    VEC_EACH (job, &report->jobs) {
        const char *value = tags_get(&(*job)->header.tags, tag->key);
        if (!str_equal(value, tag->value) && (value || !(*job)->is_missing))
            return false;
    }
    return true;
}

static tag_list find_common_tags(const struct report *report)
{
    tag_list common = {0};
    VEC_EACH (job, &report->jobs)
        VEC_EACH (tag, &(*job)->header.tags)
            if (!tags_get(&common, tag->key) && all_agree(report, tag))
                VEC_PUSH(report->jobs.items[0]->arena, &common, *tag);
    return common;
}

void report_update(struct report *report)
{
    report->common_tags = find_common_tags(report);
    report->summary = (struct summary){0};
    VEC_EACH (job, &report->jobs) {
        job_settle(*job);
        struct summary own = job_summary(*job);
        summary_add(&report->summary, &own);
    }
    VEC_EACH (notice, &report->notices)
        report->summary.verdict = MAX(report->summary.verdict, notice->verdict);
}

double report_seconds(const struct report *report)
{
    double first = 0;
    double last = 0;
    double longest = 0;
    VEC_EACH (entry, &report->jobs) {
        const struct job *job = *entry;
        longest = MAX(longest, job->footer.seconds);
        if (job->header.started <= 0)
            continue;
        first = first > 0 ? MIN(first, job->header.started) : job->header.started;
        last = MAX(last, job->header.started + job->footer.seconds);
    }
    return report->jobs.count == 1 ? longest : MAX(last - first, longest);
}

const char *report_job_name(struct arena *arena, const struct report *report, const struct job *job)
{
    if (report->jobs.count == 1)
        return "";
    tag_list telling = {0};
    VEC_EACH (tag, &job->header.tags)
        if (!str_equal(tags_get(&report->common_tags, tag->key), tag->value))
            VEC_PUSH(arena, &telling, *tag);
    return telling.count > 0 ? tags_format(arena, &telling) : str_or(job->source, "");
}

notice_list report_notices(struct arena *arena, const struct report *report)
{
    notice_list all = {0};
    VEC_EACH (notice, &report->notices)
        VEC_PUSH(arena, &all, *notice);
    VEC_EACH (job, &report->jobs) {
        const char *name = (*job)->notices.count ? report_job_name(arena, report, *job) : "";
        VEC_EACH (notice, &(*job)->notices) {
            VEC_PUSH(arena, &all, *notice);
            if (*name && !str_starts(notice->message, name))
                VEC_LAST(&all)->message = str_concat(arena, name, ": ", notice->message);
        }
    }
    return all;
}

const char *report_status_word(enum status status)
{
    static const char *const words[STATUS_COUNT] = {
        [STATUS_TIMEOUT] = "timed out",
        [STATUS_KNOWN_FAILURE] = "known failure",
        [STATUS_UNEXPECTED_PASS] = "unexpected pass",
        [STATUS_NOT_RUN] = "not run",
    };
    return str_or(words[status], status_name(status));
}

char *report_counts(struct arena *arena, const struct summary *summary)
{
    struct buffer text = buffer_new(arena);
    for (enum status status = STATUS_PASSED; status <= STATUS_NOT_RUN; status++) {
        size_t count = summary->counts[status];
        const char *plural = status == STATUS_KNOWN_FAILURE     ? "s"
                             : status == STATUS_UNEXPECTED_PASS ? "es"
                                                                : "";
        if (count > 0 || status == STATUS_PASSED)
            buffer_printf(&text, "%s%zu %s%s", text.length ? ", " : "", count,
                          report_status_word(status), count == 1 ? "" : plural);
        if (status == STATUS_PASSED && summary->reused > 0)
            buffer_printf(&text, " of which %zu reused", summary->reused);
    }
    return text.data;
}
