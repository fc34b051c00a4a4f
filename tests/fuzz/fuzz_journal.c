/* Input: journals. Of several, the last is also the baseline. */
#include "harness.h"

#include "journal/reader.h"
#include "journal/record.h"
#include "report/baseline.h"
#include "shard/merge.h"

enum {
    MOST_JOURNALS = 4
};

/* What was read can be written, and read again. */
static void record(void *context, const struct event *event)
{
    struct job *job = context;
    const char *line = record_encode(job->arena, event, 0);
    REQUIRE(line && !strchr(line, '\n'));
    struct event again;
    cJSON *parsed = json_parse(job->arena, line, strlen(line), NULL);
    REQUIRE(record_decode(job->arena, parsed, &again) == RECORD_EVENT && again.kind == event->kind);
    if (event->kind == EVENT_RESULT)
        REQUIRE(result_verdict(&again.result) == result_verdict(&event->result));
    job_record(job, event);
}

static void add_job(struct arena *arena, struct report *report, const char *path)
{
    struct error err;
    struct job *job = job_create(arena);
    job->source = path;
    if (journal_read(path, &(struct event_sink){record, job}, &err))
        VEC_PUSH(arena, &report->jobs, job);
}

void fuzz_one(struct arena *arena, struct buffer input)
{
    struct report report = {0};
    const char *path = NULL;
    for (size_t i = 0; i < MOST_JOURNALS && input.length > 0; i++) {
        struct buffer journal = fuzz_take(&input);
        if (input.length > 0)
            buffer_add_char(&journal, '\n');
        path = fuzz_file(str_format(arena, "%zu.jsonl", i), journal);
        add_job(arena, &report, path);
    }
    if (report.jobs.count == 0)
        return;
    struct report earlier = {0};
    if (report.jobs.count > 1)
        add_job(arena, &earlier, path);
    report_update(&earlier);

    report_update(&report);
    enum verdict apart = report.summary.verdict;
    shards_merge_all(arena, &report.jobs);
    report_update(&report);
    REQUIRE(apart < VERDICT_INCOMPLETE || report.summary.verdict != VERDICT_PASSED);
    if (earlier.jobs.count > 0)
        report.baseline = baseline_compare(arena, &report, &earlier);
    fuzz_check_reports(arena, &report);
}
