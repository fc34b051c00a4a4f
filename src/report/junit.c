#include "report/junit.h"

#include "base/text.h"
#include "format/xml_writer.h"
#include "os/clock.h"
#include "report/trace.h"

enum {
    MEGABYTE = 1000 * 1000,
    GITLAB_LIMIT = 30 * MEGABYTE,
    /* Markup takes the rest, and escaping can grow text sixfold. */
    TEXT_BUDGET = 16 * MEGABYTE,
    SHORT_MESSAGE = 200,
    ESCAPED_SIZE = 6,
};

enum element {
    ELEMENT_NONE,
    ELEMENT_FAILURE,
    ELEMENT_ERROR,
    ELEMENT_SKIPPED,
    ELEMENT_COUNT,
};

struct junit {
    struct arena *arena;
    struct xml_writer *xml;
    struct map classnames;
    size_t budget;
    size_t (*suite_length)(const char *name); /* as in struct report_request */
};

static enum element element_of(const struct result *result)
{
    static const enum element elements[STATUS_COUNT] = {
        [STATUS_FAILED] = ELEMENT_FAILURE,        [STATUS_UNEXPECTED_PASS] = ELEMENT_FAILURE,
        [STATUS_CRASHED] = ELEMENT_ERROR,         [STATUS_TIMEOUT] = ELEMENT_ERROR,
        [STATUS_NOT_RUN] = ELEMENT_ERROR,         [STATUS_SKIPPED] = ELEMENT_SKIPPED,
        [STATUS_KNOWN_FAILURE] = ELEMENT_SKIPPED,
    };
    return result->refused ? ELEMENT_FAILURE : elements[result->status];
}

/* The text if the budget has room for it, else NULL. */
static const char *afford(struct junit *junit, const char *text)
{
    size_t cost = 0;
    for (const char *c = str_or(text, ""); *c; c++)
        cost += strchr("<>&\"\r", *c) ? ESCAPED_SIZE : 1;
    if (cost > junit->budget)
        return NULL;
    junit->budget -= cost;
    return text;
}

static const char *unique(struct arena *arena, struct map *used, const char *name)
{
    name = text_clean(arena, name);
    const char *candidate = name;
    size_t *uses = map_counter(arena, used, name);
    while (*uses > 0 && map_get(used, candidate))
        candidate = str_format(arena, "%s #%zu", name, ++*uses);
    size_t *own = map_counter(arena, used, candidate);
    *own = MAX(*own, 1);
    return candidate;
}

static void start_outcome(struct junit *junit, struct arena *arena, const char *element,
                          enum status status, const char *message)
{
    xml_start(junit->xml, element);
    xml_write_attribute(junit->xml, "type", status_name(status));
    xml_write_attribute(junit->xml, "message",
                        text_one_line(arena, str_or(message, status_name(status)), SHORT_MESSAGE));
}

static void write_attempt(struct junit *junit, struct arena *arena, const char *kind,
                          const struct attempt *attempt, const char *trace)
{
    start_outcome(
        junit, arena,
        str_concat(arena, kind, attempt->status == STATUS_FAILED ? "Failure" : "Error", ""),
        attempt->status, attempt->message);
    xml_write_element(junit->xml, "stackTrace", afford(junit, trace));
    xml_write_element(junit->xml, "system-out", afford(junit, attempt->output));
    xml_end(junit->xml);
}

static void write_outcome(struct junit *junit, struct arena *arena, const struct result *result)
{
    static const char *const names[] = {NULL, "failure", "error", "skipped"};
    const struct detail *detail = result_detail(result);
    enum element element = element_of(result);
    const char *message = detail->message;
    if (result->status == STATUS_KNOWN_FAILURE)
        message = str_format(arena, "known failure (%s): %s", str_or(detail->reason, ""),
                             str_or(message, ""));
    if (element != ELEMENT_NONE) {
        start_outcome(junit, arena, names[element], result->status, message);
        if (element != ELEMENT_SKIPPED && detail->file)
            message =
                str_format(arena, "%s:%d\n%s", detail->file, detail->line, str_or(message, ""));
        if (element != ELEMENT_SKIPPED)
            xml_write_text(junit->xml, afford(junit, trace_append(arena, NULL, result, message)));
        xml_end(junit->xml);
    }
    bool is_flaky = result->status == STATUS_FLAKY;
    VEC_EACH (attempt, &detail->attempts) {
        bool has_stacks = is_flaky && attempt == VEC_LAST(&detail->attempts);
        write_attempt(junit, arena, is_flaky ? "flaky" : "rerun", attempt,
                      has_stacks ? trace_append(arena, NULL, result, attempt->message)
                                 : attempt->message);
    }
    xml_write_element(junit->xml, "system-out", afford(junit, detail->output));
}

static void write_properties(struct junit *junit, const tag_list *properties)
{
    if (properties->count == 0)
        return;
    xml_start(junit->xml, "properties");
    VEC_EACH (property, properties) {
        xml_start(junit->xml, "property");
        xml_write_attribute(junit->xml, "name", property->key);
        xml_write_attribute(junit->xml, "value", str_or(afford(junit, property->value), ""));
        xml_end(junit->xml);
    }
    xml_end(junit->xml);
}

/* A reused result has no properties of its own. */
static tag_list properties_of(struct arena *arena, const struct result *result)
{
    tag_list properties = result->reused > 0 ? (tag_list){0} : result_detail(result)->properties;
    if (result->reused > 0)
        tags_set(arena, &properties, "reused",
                 str_concat(arena, clock_format(arena, result->reused), "Z", ""));
    return properties;
}

/* How much of a result's name is the name of its class, with the separator. */
static size_t class_length(const struct junit *junit, const struct result *result)
{
    return junit->suite_length && result->is_case ? junit->suite_length(result->name) : 0;
}

static bool share_a_class(const struct junit *junit, const struct result *a, const struct result *b)
{
    size_t length = class_length(junit, a);
    return a->place.run == b->place.run && str_equal(a->program, b->program) &&
           length == class_length(junit, b) && strncmp(a->name, b->name, length) == 0;
}

static void write_counts(struct junit *junit, const size_t *counts, size_t total, double seconds)
{
    xml_write_number(junit->xml, "tests", (double)total, 0);
    xml_write_number(junit->xml, "failures", (double)counts[ELEMENT_FAILURE], 0);
    xml_write_number(junit->xml, "errors", (double)counts[ELEMENT_ERROR], 0);
    xml_write_number(junit->xml, "time", seconds, 3);
}

static void write_suite(struct junit *junit, const char *name, const struct result *results,
                        size_t count)
{
    struct arena scratch = {0};
    struct map names = {0};
    size_t counts[ELEMENT_COUNT] = {0};
    double seconds = 0;
    for (size_t i = 0; i < count; i++) {
        counts[element_of(&results[i])]++;
        seconds += results[i].seconds;
    }
    size_t skipped = class_length(junit, results);
    const char *classname = skipped > 0 ? str_slice(&scratch, results->name, skipped - 1)
                                        : unique(junit->arena, &junit->classnames, name);
    xml_start(junit->xml, "testsuite");
    xml_write_attribute(junit->xml, "name", classname);
    write_counts(junit, counts, count, seconds);
    xml_write_number(junit->xml, "skipped", (double)counts[ELEMENT_SKIPPED], 0);
    for (size_t i = 0; i < count; i++) {
        xml_start(junit->xml, "testcase");
        xml_write_attribute(junit->xml, "classname", classname);
        xml_write_attribute(junit->xml, "name",
                            unique(&scratch, &names, results[i].name + skipped));
        xml_write_attribute(junit->xml, "type_param", skipped > 0 ? results[i].type_param : NULL);
        if (!results[i].is_untimed)
            xml_write_number(junit->xml, "time", results[i].seconds, 3);
        const tag_list properties = properties_of(&scratch, &results[i]);
        write_properties(junit, &properties);
        write_outcome(junit, &scratch, &results[i]);
        xml_end(junit->xml);
    }
    xml_end(junit->xml);
    arena_free(&scratch);
}

static void write_job(struct junit *junit, const struct report *report, const struct job *job)
{
    struct arena *arena = junit->arena;
    const char *job_name = report_job_name(arena, report, job);
    const struct result *results = job->results.items;
    for (size_t first = 0, end; first < job->results.count; first = end) {
        for (end = first + 1; end < job->results.count; end++)
            if (!share_a_class(junit, &results[first], &results[end]))
                break;
        const char *name = results[first].program;
        if (job->header.runs.count > 1 && !str_equal(results[first].run, name))
            name = str_concat(arena, results[first].run, ".", name);
        write_suite(junit, *job_name ? str_format(arena, "[%s] %s", job_name, name) : name,
                    results + first, end - first);
    }
}

static void write_report(struct writer *out, const struct report *report,
                         size_t (*suite_length)(const char *name))
{
    struct arena arena = {0};
    struct junit junit = {.arena = &arena,
                          .xml = xml_writer_open(out),
                          .budget = TEXT_BUDGET,
                          .suite_length = suite_length};
    VEC(struct result) faults = {0};
    notice_list notices = report_notices(&arena, report);
    VEC_EACH (notice, &notices) {
        const struct detail detail = {.message = notice->message};
        if (notice->verdict != VERDICT_PASSED)
            VEC_PUSH(&arena, &faults,
                     (struct result){.name = verdict_name(notice->verdict),
                                     .is_untimed = true,
                                     .status = notice->verdict == VERDICT_FAILED ? STATUS_FAILED
                                                                                 : STATUS_NOT_RUN,
                                     .detail = detail_copy(&arena, &detail)});
    }
    size_t counts[ELEMENT_COUNT] = {0};
    VEC_EACH (fault, &faults)
        counts[element_of(fault)]++;
    VEC_EACH (job, &report->jobs)
        VEC_EACH (result, &(*job)->results)
            counts[element_of(result)]++;

    xml_start(junit.xml, "testsuites");
    xml_write_attribute(junit.xml, "name", "rtest");
    write_counts(&junit, counts, report->summary.total + faults.count, report_seconds(report));
    VEC_EACH (job, &report->jobs)
        write_job(&junit, report, *job);
    if (faults.count > 0)
        write_suite(&junit, "rtest", faults.items, faults.count);
    xml_writer_close(junit.xml);
    arena_free(&arena);
}

void junit_write(struct writer *out, const struct report *report)
{
    write_report(out, report, NULL);
}

const char *junit_size_warning(struct arena *arena, size_t bytes)
{
    if (bytes < GITLAB_LIMIT)
        return NULL;
    return str_format(arena,
                      "the JUnit report has %.1f MB, and GitLab refuses one of %d MB or more; let "
                      "each job write its own, and divide a large job with --shard",
                      (double)bytes / MEGABYTE, GITLAB_LIMIT / MEGABYTE);
}

static bool is_requested(const struct report_request *request, const struct place *place)
{
    bool has_program = request->programs.count == 0;
    VEC_EACH (program, &request->programs)
        has_program = has_program || *program == place->program;
    return place->run == request->run && has_program;
}

void junit_write_part(struct writer *out, struct job *job, const struct report_request *request)
{
    struct arena arena = {0};
    struct job *part = job_create(&arena);
    job_settle(job);
    VEC_EACH (result, &job->results) {
        if (is_requested(request, &result->place) && !result->provisional) {
            VEC_PUSH(&arena, &part->results, *result);
            part->footer.seconds += result->seconds;
        }
    }
    struct report report = {0};
    VEC_PUSH(&arena, &report.jobs, part);
    report_update(&report);
    write_report(out, &report, request->suite_length);
    arena_free(&arena);
}
