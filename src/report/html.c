/* Fills the slots of html/page.html. html/data.js describes the data, and reads it. */
#include "report/html.h"

#include "base/text.h"
#include "model/result_json.h"
#include "report/baseline.h"
#include "report/causes.h"
#include "report/html_stacks.h"
#include "report/nowhere.h"
#include "report/pattern.h"
#include "report/reasons.h"

enum {
    DETAILS_LIMIT = 2000, /* characters of a note */
    /* Bounds the memory that one JSON tree takes. */
    BLOCK_ROWS = 2000
};

/* What the page has been given. A matrix repeats the same names in every job. */
struct dictionary {
    struct arena *arena;
    struct map numbers;
    size_t count;
    struct map signatures;
    struct html_stacks stacks;
};

/* Only "<" can end a script element or open a comment in it, and "##[" is a command to GitHub's
 * runner. JSON has both only in strings. */
static void write_inert(struct writer *out, struct arena *arena, const cJSON *value)
{
    const char *text = json_print(arena, value);
    for (const char *bracket; (bracket = strpbrk(text, "<#")); text = bracket + 1) {
        writer_add_bytes(out, text, (size_t)(bracket - text));
        writer_add(out, *bracket == '<' ? "\\u003c" : "\\u0023");
    }
    writer_add(out, text);
}

static void add_notices(struct arena *arena, cJSON *root, const struct report *report)
{
    cJSON *array = json_add_array(arena, root, "notices");
    notice_list notices = report_notices(arena, report);
    VEC_EACH (notice, &notices) {
        cJSON *item = json_add_object(arena, array, NULL);
        json_add_string(arena, item, "verdict", verdict_name(notice->verdict));
        json_add_flag(arena, item, "warning", notice->warning);
        json_add_string(arena, item, "message",
                        notice->details
                            ? str_concat(arena, notice->message, ". ",
                                         text_one_line(arena, notice->details, DETAILS_LIMIT))
                            : notice->message);
    }
}

static void add_change(struct arena *arena, cJSON *items, const struct report *report,
                       enum change_kind kind, const struct change *change)
{
    cJSON *item = json_add_object(arena, items, NULL);
    json_add_string(arena, item, "text", change_describe(arena, report, kind, change));
    for (size_t job = 0; job < report->jobs.count; job++)
        if (report->jobs.items[job] == change->job)
            json_add_count(arena, item, "job", job);
    if (change->now)
        json_add_count(arena, item, "position", (size_t)(change->now - change->job->results.items));
}

static void add_changes(struct arena *arena, cJSON *root, const struct report *report)
{
    const struct job *shared = report->baseline->shared;
    if (shared)
        json_add_string(arena, root, "shared_baseline", shared->source);
    cJSON *kinds = json_add_array(arena, root, "changes");
    for (enum change_kind kind = CHANGE_NEW_FAILURE; kind < CHANGE_KIND_COUNT; kind++) {
        cJSON *item = json_add_object(arena, kinds, NULL);
        json_add_string(arena, item, "key", change_kind_key(kind));
        json_add_string(arena, item, "title", change_kind_title(kind));
        cJSON *items = json_add_array(arena, item, "items");
        VEC_EACH (change, &report->baseline->changes[kind])
            add_change(arena, items, report, kind, change);
    }
}

/* Cases that the same jobs left out for the same reasons share one item of `parts`. */
static void add_unrun_cases(struct arena *arena, cJSON *parts, const unrun_list *cases)
{
    struct map lists = {0};
    struct buffer key = buffer_new(arena);
    VEC_EACH (unrun, cases) {
        buffer_truncate(&key, 0);
        VEC_EACH (each, &(*unrun)->omissions)
            buffer_printf(&key, "%zu %d %s\n", (size_t)each->job, each->is_excluded, each->reason);
        cJSON *list = map_get(&lists, key.data);
        if (!list) {
            cJSON *part = json_add_object(arena, parts, NULL);
            cJSON *omissions = json_add_array(arena, part, "omissions");
            VEC_EACH (each, &(*unrun)->omissions) {
                cJSON *item = json_add_object(arena, omissions, NULL);
                json_add_count(arena, item, "job", each->job);
                json_add_string(arena, item, "kind", each->is_excluded ? "excluded" : "skipped");
                json_add_string(arena, item, "reason", each->reason);
            }
            list = json_add_array(arena, part, "cases");
            map_put(arena, &lists, str_copy(arena, key.data), list);
        }
        cJSON *row = json_add_array(arena, list, NULL);
        json_add_string(arena, row, NULL, (*unrun)->program);
        json_add_string(arena, row, NULL, (*unrun)->name);
    }
}

static void add_nowhere(struct arena *arena, cJSON *root, const struct report *report)
{
    const struct nowhere nowhere = nowhere_find(arena, report);
    if (nowhere.cases.count == 0)
        return;
    cJSON *object = json_add_object(arena, root, "ran_nowhere");
    json_add_string(arena, object, "caveat", nowhere.caveat);
    cJSON *groups = json_add_array(arena, object, "groups");
    VEC_EACH (group, &nowhere.groups) {
        cJSON *item = json_add_object(arena, groups, NULL);
        json_add_string(arena, item, "reasons", group->reasons);
        add_unrun_cases(arena, json_add_array(arena, item, "parts"), &group->cases);
    }
}

static void add_job(struct arena *arena, cJSON *jobs, const struct job *job)
{
    cJSON *object = json_add_object(arena, jobs, NULL);
    json_add_string(arena, object, "source", job->source);
    json_add_string(arena, object, "verdict",
                    job->is_missing ? "missing" : verdict_name(job_summary(job).verdict));
    json_add_number(arena, object, "started", job->header.started);
    json_add_number(arena, object, "seconds", job->footer.seconds);
    json_add_strings(arena, object, "sets", &job->header.sets);
    tags_to_json(arena, object, "tags", &job->header.tags);
    reasons_add_exclusions(arena, object, job);
}

static void write_overview(struct writer *out, const struct report *report)
{
    struct arena arena = {0};
    cJSON *root = json_add_object(&arena, NULL, NULL);
    json_add_string(&arena, root, "version", RTEST_VERSION);
    json_add_string(&arena, root, "verdict", verdict_name(report->summary.verdict));
    json_add_number(&arena, root, "seconds", report_seconds(report));
    json_add_count(&arena, root, "reused", report->summary.reused);
    cJSON *statuses = json_add_array(&arena, root, "statuses");
    for (enum status status = STATUS_PASSED; status <= STATUS_NOT_RUN; status++) {
        cJSON *item = json_add_object(&arena, statuses, NULL);
        json_add_string(&arena, item, "name", status_name(status));
        json_add_string(&arena, item, "word", report_status_word(status));
        json_add_count(&arena, item, "count", report->summary.counts[status]);
    }
    json_add_string(&arena, root, "pattern", pattern_describe(&arena, report));
    add_notices(&arena, root, report);
    if (report->baseline)
        add_changes(&arena, root, report);
    add_nowhere(&arena, root, report);
    cJSON *jobs = json_add_array(&arena, root, "jobs");
    VEC_EACH (job, &report->jobs)
        add_job(&arena, jobs, *job);
    write_inert(out, &arena, root);
    arena_free(&arena);
}

/* A text is spelled out once, and from then on is its number, counted from 1. 0 is no text. */
static void add_text(struct arena *arena, cJSON *row, struct dictionary *known, const char *text)
{
    size_t *number = text ? map_counter(known->arena, &known->numbers, text) : NULL;
    if (number && *number == 0) {
        *number = ++known->count;
        json_add_string(arena, row, NULL, text);
    } else {
        json_add_count(arena, row, NULL, number ? *number : 0);
    }
}

static void add_detail(struct arena *arena, cJSON *block, cJSON *object, struct dictionary *known,
                       const struct result *result)
{
    struct detail detail = *result_detail(result);
    struct result without_stacks = *result;
    html_stacks_add(&known->stacks, arena, block, object, detail.stacks);
    detail.stacks = NULL;
    without_stacks.detail = &detail;
    result_to_json(arena, object, &without_stacks);
    json_add_string(arena, object, "verdict", verdict_name(result_verdict(result)));
    if (result_verdict(result) == VERDICT_PASSED &&
        (result->status == STATUS_PASSED || result->status == STATUS_SKIPPED))
        return;
    size_t *number = map_counter(known->arena, &known->signatures, cause_signature(arena, result));
    if (*number == 0)
        *number = known->signatures.count;
    json_add_count(arena, object, "signature", *number);
    json_add_flag(arena, object, "is_place", cause_is_a_place(arena, result));
}

static void add_result(struct arena *arena, cJSON *block, cJSON *row, struct dictionary *known,
                       const struct result *result)
{
    add_text(arena, row, known, result->program);
    add_text(arena, row, known, result->name);
    add_text(arena, row, known, result->type_param);
    add_text(arena, row, known, result->value_param);
    add_text(arena, row, known, result->tags);
    add_text(arena, row, known, result->device);
    json_add_count(arena, row, NULL, result->status);
    if (result->is_untimed)
        json_add_null(arena, row, NULL);
    else
        json_add_number(arena, row, NULL, result->seconds);
    json_add_count(arena, row, NULL, result->worker);
    json_add_number(arena, row, NULL, result->started);
    if (result->detail || result->reused > 0 || result_verdict(result) != VERDICT_PASSED)
        add_detail(arena, block, json_add_object(arena, row, NULL), known, result);
}

/* Results of one run, from `*next`, which moves past them. */
static cJSON *make_result_block(struct arena *arena, struct dictionary *known,
                                const struct job *job, size_t *next)
{
    const struct result *results = job->results.items;
    const char *run = results[*next].run;
    const size_t end = MIN(job->results.count, *next + BLOCK_ROWS);
    cJSON *block = json_add_object(arena, NULL, NULL);
    json_add_string(arena, block, "run", run);
    cJSON *rows = json_add_array(arena, block, "rows");
    for (; *next < end && str_equal(results[*next].run, run); ++*next)
        add_result(arena, block, json_add_array(arena, rows, NULL), known, &results[*next]);
    return block;
}

static cJSON *make_process_block(struct arena *arena, struct dictionary *known,
                                 const struct job *job, size_t *next)
{
    const size_t end = MIN(job->processes.count, *next + BLOCK_ROWS);
    cJSON *block = json_add_object(arena, NULL, NULL);
    cJSON *rows = json_add_array(arena, block, "processes");
    for (; *next < end; ++*next) {
        const struct process_record *process = &job->processes.items[*next];
        cJSON *row = json_add_array(arena, rows, NULL);
        add_text(arena, row, known, process->program);
        json_add_count(arena, row, NULL, process->kind);
        json_add_count(arena, row, NULL, process->worker);
        json_add_number(arena, row, NULL, process->started);
        json_add_number(arena, row, NULL, process->seconds);
        json_add_number(arena, row, NULL, process->start_up);
        json_add_number(arena, row, NULL, process->case_seconds);
        json_add_count(arena, row, NULL, process->is_recheck);
    }
    return block;
}

static void write_results(struct writer *out, const struct report *report)
{
    struct arena arena = {0};
    struct arena scratch = {0};
    struct dictionary known = {.arena = &arena, .stacks.arena = &arena};
    const char *separator = "";
    writer_add(out, "[");
    for (size_t index = 0; index < report->jobs.count; index++) {
        const struct job *job = report->jobs.items[index];
        size_t result = 0;
        size_t process = 0;
        while (result < job->results.count || process < job->processes.count) {
            arena_reset(&scratch);
            cJSON *block = result < job->results.count
                               ? make_result_block(&scratch, &known, job, &result)
                               : make_process_block(&scratch, &known, job, &process);
            json_add_count(&scratch, block, "job", index);
            writer_add(out, separator);
            write_inert(out, &scratch, block);
            separator = ",\n";
        }
    }
    writer_add(out, "]");
    arena_free(&scratch);
    arena_free(&arena);
}

/* Writes the page up to a slot, and returns what follows the slot. */
static const char *write_until(struct writer *out, const char *page, const char *slot)
{
    const char *found = strstr(page, slot);
    writer_add_bytes(out, page, found ? (size_t)(found - page) : 0);
    return found ? found + strlen(slot) : page;
}

void html_write(struct writer *out, const struct report *report)
{
    const char *rest = write_until(out, (const char *)html_page, "/* style */");
    writer_add(out, (const char *)html_style);
    rest = write_until(out, rest, "/* script */");
    writer_add(out, (const char *)html_script);
    rest = write_until(out, rest, "/* overview */");
    write_overview(out, report);
    rest = write_until(out, rest, "/* results */");
    write_results(out, report);
    writer_add(out, rest);
}
