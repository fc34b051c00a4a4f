#include "import/transcript.h"

#include "ctest/output.h"
#include "framework/gtest/gtest.h"
#include "framework/gtest/observer.h"
#include "framework/opencl_cts/console.h"
#include "framework/opencl_cts/opencl_cts.h"

struct logged_process {
    struct arena *arena;
    const struct framework *framework;
    struct observer *observer;
    outcome_list outcomes;
    bool has_ended;
};

struct transcript transcript_new(struct arena *arena)
{
    return (struct transcript){.arena = arena,
                               .output = excerpt_new(arena, EXCERPT_HEAD, EXCERPT_TAIL)};
}

/* Without a report, an observer keeps the strings of its outcomes in its arena. */
static void collect(void *context, const struct outcome *outcome)
{
    struct logged_process *process = context;
    struct outcome *slot = NULL;
    for (size_t i = 0; outcome->round > 0 && i < process->outcomes.count; i++)
        if (str_equal(process->outcomes.items[i].name, outcome->name))
            slot = &process->outcomes.items[i];
    if (!slot) {
        VEC_PUSH(process->arena, &process->outcomes, *outcome);
        slot = VEC_LAST(&process->outcomes);
    }
    *slot = *outcome;
    /* This harness prints no times; the observer has measured how long the reading took. */
    slot->seconds = process->framework == &opencl_cts_framework ? 0 : slot->seconds;
}

static struct logged_process *latest(const struct transcript *transcript)
{
    return transcript->processes.count > 0 ? *VEC_LAST(&transcript->processes) : NULL;
}

static void start_process(struct transcript *transcript, const struct framework *framework)
{
    struct arena *arena = transcript->arena;
    const struct logged_process *before = latest(transcript);
    transcript->interrupted += before && before->observer->open_case;
    struct logged_process *process = ARENA_NEW(arena, struct logged_process);
    *process = (struct logged_process){
        .arena = arena, .framework = framework, .observer = framework->observe(arena)};
    process->observer->tell = collect;
    process->observer->context = process;
    VEC_PUSH(arena, &transcript->processes, process);
}

static bool ends_gtest(const char *line)
{
    return strstr(line, "[==========] ") && strstr(line, " ran.");
}

static bool ends_cts(const char *line)
{
    char text[64];
    line += strspn(line, " \t");
    size_t length = MIN(strcspn(line, "\n"), sizeof text - 1);
    while (length > 0 && str_is_space(line[length - 1]))
        length--;
    memcpy(text, line, length);
    text[length] = '\0';
    return cts_read_summary(text).is_present;
}

/* What follows the marker on a line that closes a GoogleTest case, or NULL. */
static const char *closed_case(const char *line)
{
    static const char *const markers[] = {"[       OK ] ", "[  FAILED  ] ", "[  SKIPPED ] "};
    for (size_t i = 0; i < COUNT_OF(markers); i++) {
        const char *marker = strstr(line, markers[i]);
        if (marker && strstr(marker, " ms)"))
            return marker + strlen(markers[i]);
    }
    return NULL;
}

/* A program that starts inside a case follows a crash, or is the case's child. It was a child if
 * the case closes after that program's end. */
static void return_to_parent(struct transcript *transcript, const char *line)
{
    const char *closed =
        transcript->interrupted > 0 && latest(transcript)->has_ended ? closed_case(line) : NULL;
    for (size_t i = transcript->processes.count; closed && i-- > 0;) {
        const char *open = transcript->processes.items[i]->observer->open_case;
        const char *rest = open ? str_after(closed, open) : NULL;
        if (rest && (*rest == ' ' || *rest == ',')) {
            transcript->processes.count = i + 1;
            transcript->interrupted--;
        }
        if (open)
            return;
    }
}

/* The framework of a process that starts with this line, or whose start the log lacks. */
static const struct framework *newcomer(const struct logged_process *process, const char *line)
{
    if (strstr(line, "[==========] Running "))
        return &gtest_framework;
    bool is_running = process && !process->has_ended;
    /* "Random seed:" could be any program's, so after it the choice of a device tells. */
    if (cts_line_is_opening(line) && strstr(line, "Initializing"))
        return &opencl_cts_framework;
    if ((!is_running || process->framework != &gtest_framework) &&
        (strstr(line, "[ RUN      ] ") || closed_case(line) || ends_gtest(line)))
        return &gtest_framework;
    bool is_fresh = is_running && process->framework == &opencl_cts_framework &&
                    process->observer->started == 0;
    if (!is_fresh && (strstr(line, " for platform index ") ||
                      (!is_running && strstr(line, "Compute Device Name = "))))
        return &opencl_cts_framework;
    return !is_running && ends_cts(line) ? &opencl_cts_framework : NULL;
}

void transcript_read(struct transcript *transcript, const char *line)
{
    size_t length = strlen(line);
    excerpt_add(&transcript->output, line, length);
    transcript->is_cut |= strstr(line, CTEST_CUT_NOTICE) != NULL;
    return_to_parent(transcript, line);
    const struct framework *framework = newcomer(latest(transcript), line);
    if (framework)
        start_process(transcript, framework);
    struct logged_process *process = latest(transcript);
    bool is_gtest = process && process->framework == &gtest_framework;
    /* GoogleTest has more to say after its closing banner. */
    if (!process || (process->has_ended && !is_gtest))
        return;
    process->framework->read_line(process->observer, line, length);
    process->has_ended = is_gtest ? gtest_console_of(process->observer)->finished : ends_cts(line);
}

/* `death` says what became of a case that never ended. Returns whether there was one. */
static bool report_process(struct logged_process *process, struct importer *importer,
                           struct outcome death)
{
    struct conclusion conclusion = process->framework->conclude(process->observer, NULL);
    VEC_EACH (outcome, &process->outcomes)
        importer_outcome(importer, outcome);
    VEC_EACH (outcome, &conclusion.outside)
        importer_outcome(importer, outcome);
    struct outcome rest = {.status = STATUS_NOT_RUN, .output = death.output};
    if (conclusion.open.name) {
        rest = conclusion.open;
        rest.status = death.status;
        rest.message =
            str_format(process->arena, "%s in the middle of this case%s%s", death.message,
                       rest.message ? "\n" : "", str_or(rest.message, ""));
    } else if (!conclusion.completed) {
        rest.message = "its output stops before its last case, or lacks some";
    } else if (conclusion.skip_reason) {
        rest = (struct outcome){.status = STATUS_SKIPPED, .message = conclusion.skip_reason};
    } else if (!conclusion.has_unseen_cases) {
        return false;
    } else if (process->framework == &gtest_framework && process->observer->started == 0) {
        rest.status = STATUS_PASSED; /* stands for the cases that --gtest_brief hides */
    } else {
        rest.message = "its summary counts more cases than its output shows";
    }
    importer_outcome(importer, &rest);
    return conclusion.open.name != NULL;
}

void transcript_report(struct transcript *transcript, struct importer *importer)
{
    VEC_EACH (process, &transcript->processes)
        report_process(*process, importer,
                       (struct outcome){.status = STATUS_CRASHED, .message = "the output stops"});
}

void transcript_report_test(struct transcript *transcript, struct importer *importer,
                            struct ctest_verdict verdict, double seconds)
{
    bool is_failure = status_is_failure(verdict.status);
    bool died = is_failure && verdict.status != STATUS_FAILED;
    struct outcome whole = {
        .status = verdict.status,
        .seconds = seconds,
        .message = str_or(verdict.message, is_failure ? "exited with a failure status" : NULL),
        .output = excerpt_text(&transcript->output, transcript->arena)};
    if (transcript->processes.count == 0 || transcript->is_cut) {
        /* A skip regex also matches the cases that a failed set-up cost. */
        if (verdict.status == STATUS_SKIPPED && strstr(whole.output, ": Failure\n"))
            whole = (struct outcome){.status = STATUS_FAILED,
                                     .message = "ctest skipped it, but an assertion failed",
                                     .output = whole.output};
        importer_outcome(importer, &whole);
        return;
    }
    const struct outcome death = {.status = died ? verdict.status : STATUS_CRASHED,
                                  .message = died ? whole.message : "exited early",
                                  .output = whole.output};
    size_t failures = importer->failures;
    size_t results = importer->results;
    bool has_victim = false;
    VEC_EACH (process, &transcript->processes)
        has_victim |= report_process(*process, importer, death);
    bool is_explained = died ? has_victim : importer->failures > failures;
    whole.seconds = importer->results > results ? 0 : seconds;
    if (is_failure ? !is_explained
                   : verdict.status != STATUS_PASSED && importer->results == results)
        importer_outcome(importer, &whole);
}
