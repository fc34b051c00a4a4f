#include "import/transcript.h"

#include "ctest/output.h"

struct transcript transcript_new(struct arena *arena)
{
    return (struct transcript){.arena = arena,
                               .early.arena = arena,
                               .output = excerpt_new(arena, EXCERPT_HEAD, EXCERPT_TAIL)};
}

static const struct observer *latest(const struct transcript *transcript)
{
    return transcript->processes.count > 0 ? (*VEC_LAST(&transcript->processes))->observer : NULL;
}

/* A program that starts inside a case follows a crash, or is the case's child. It was a child if
 * the case closes after that program's end. */
static void return_to_parent(struct transcript *transcript, const char *line)
{
    if (transcript->interrupted == 0 || !latest(transcript)->shows_end)
        return;
    for (size_t i = transcript->processes.count; i-- > 0;) {
        const struct observer *observer = transcript->processes.items[i]->observer;
        if (!observer->open_case)
            continue;
        if (observer->framework->ends_case &&
            observer->framework->ends_case(line, observer->open_case)) {
            transcript->processes.count = i + 1;
            transcript->interrupted--;
        }
        return;
    }
}

static void start_process_if_new(struct transcript *transcript, const char *line)
{
    const struct observer *last = latest(transcript);
    VEC_EACH (framework, &frameworks) {
        if (!(*framework)->starts_process ||
            !(*framework)->starts_process(line, last && !last->shows_end ? last : NULL))
            continue;
        transcript->interrupted += last && last->open_case;
        VEC_PUSH(transcript->arena, &transcript->processes,
                 observation_create(transcript->arena, *framework, OUTPUT_LOG,
                                    transcript->failure_regex));
        return;
    }
}

void transcript_read(struct transcript *transcript, const char *line)
{
    size_t length = strlen(line);
    excerpt_add(&transcript->output, line, length);
    transcript->is_cut |= strstr(line, CTEST_CUT_NOTICE) != NULL;
    return_to_parent(transcript, line);
    start_process_if_new(transcript, line);
    if (transcript->processes.count > 0)
        observation_read(*VEC_LAST(&transcript->processes), line, length);
    else
        sanitizer_read(&transcript->early, line, length, NULL);
}

void transcript_add_early_report(const struct transcript *transcript, sanitizer_reports *reports)
{
    if (transcript->early.reports.count > 0)
        VEC_PUSH(transcript->arena, reports, transcript->early.reports.items[0]);
}

static void report_first(struct transcript *transcript, struct importer *importer, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct evidence evidence = observation_conclude(transcript->processes.items[i], NULL);
        importer_process(importer, &evidence);
    }
}

void transcript_report(struct transcript *transcript, struct importer *importer)
{
    report_first(transcript, importer, transcript->processes.count);
}

/* Discovery puts a case's type and value into its test's name, in the place of their numbers. */
static bool is_named_after(struct arena *arena, const struct framework *framework, const char *test,
                           const char *name)
{
    const struct name_parts parts =
        framework_split_name(framework, &(struct test_case){.name = name});
    size_t start = parts.type_end < parts.parameter ? parts.type_end : 0;
    return strstr(test, str_slice(arena, name + start, parts.parameter - start));
}

/* ctest's verdict is evidence of how the test's last process ended. */
void transcript_report_test(struct transcript *transcript, struct importer *importer,
                            const struct recorded_test *test)
{
    const struct ctest_verdict *verdict = test->verdict;
    size_t failures = importer->failures;
    struct evidence evidence = {0};
    importer_program(importer, test->name);
    /* ctest keeps only the start of a pass's output unless it is told otherwise. */
    bool is_cut_pass = transcript->is_cut && verdict && verdict->status == STATUS_PASSED;
    if (transcript->processes.count > 0 && !is_cut_pass) {
        report_first(transcript, importer, transcript->processes.count - 1);
        evidence = observation_conclude(*VEC_LAST(&transcript->processes), NULL);
        evidence.only_case = evidence.conclusion->only_case;
        evidence.is_one_case_test =
            evidence.only_case &&
            is_named_after(transcript->arena, evidence.framework, test->name, evidence.only_case);
    } else {
        VEC_EACH (process, &transcript->processes)
            VEC_EACH (report, &(*process)->sanitizer.reports)
                VEC_PUSH(transcript->arena, &evidence.sanitizer_reports, *report);
    }
    transcript_add_early_report(transcript, &evidence.sanitizer_reports);
    bool is_explained =
        verdict && verdict->status == STATUS_FAILED && importer->failures > failures;
    if (verdict && !is_explained) {
        evidence.ctest = verdict;
        evidence.end = process_end_by_ctest(verdict);
    }
    evidence.seconds = test->seconds;
    evidence.output = excerpt_text(&transcript->output, transcript->arena);
    evidence.output_is_cut = transcript->is_cut;
    evidence.hides_start = true;
    evidence.failed_before = test->failed_before;
    importer_process(importer, &evidence);
}
