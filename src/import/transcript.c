#include "import/transcript.h"

#include "framework/ctest_output.h"
#include "framework/gtest.h"
#include "framework/gtest_observer.h"
#include "framework/opencl_cts.h"
#include "framework/opencl_cts_console.h"

struct passage {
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
    struct passage *passage = context;
    struct outcome *slot = NULL;
    for (size_t i = 0; outcome->round > 0 && i < passage->outcomes.count; i++)
        if (str_equal(passage->outcomes.items[i].name, outcome->name))
            slot = &passage->outcomes.items[i];
    if (!slot) {
        VEC_PUSH(passage->arena, &passage->outcomes, *outcome);
        slot = VEC_LAST(&passage->outcomes);
    }
    *slot = *outcome;
    /* This harness prints no times; the observer has measured how long the reading took. */
    slot->seconds = passage->framework == &opencl_cts_framework ? 0 : slot->seconds;
}

static struct passage *latest(const struct transcript *transcript)
{
    return transcript->passages.count > 0 ? *VEC_LAST(&transcript->passages) : NULL;
}

static void start_passage(struct transcript *transcript, const struct framework *framework)
{
    struct arena *arena = transcript->arena;
    const struct passage *before = latest(transcript);
    transcript->interrupted += before && before->observer->open_case;
    struct passage *passage = ARENA_NEW(arena, struct passage);
    *passage = (struct passage){
        .arena = arena, .framework = framework, .observer = framework->observe(arena)};
    passage->observer->tell = collect;
    passage->observer->context = passage;
    VEC_PUSH(arena, &transcript->passages, passage);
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
    for (size_t i = transcript->passages.count; closed && i-- > 0;) {
        const char *open = transcript->passages.items[i]->observer->open_case;
        const char *rest = open ? str_after(closed, open) : NULL;
        if (rest && (*rest == ' ' || *rest == ',')) {
            transcript->passages.count = i + 1;
            transcript->interrupted--;
        }
        if (open)
            return;
    }
}

/* The framework of a process that starts with this line, or whose start the log lacks. */
static const struct framework *newcomer(const struct passage *passage, const char *line)
{
    if (strstr(line, "[==========] Running "))
        return &gtest_framework;
    bool is_running = passage && !passage->has_ended;
    /* "Random seed:" could be any program's, so after it the choice of a device tells. */
    if (cts_line_is_opening(line) && strstr(line, "Initializing"))
        return &opencl_cts_framework;
    if ((!is_running || passage->framework != &gtest_framework) &&
        (strstr(line, "[ RUN      ] ") || closed_case(line) || ends_gtest(line)))
        return &gtest_framework;
    bool is_fresh = is_running && passage->framework == &opencl_cts_framework &&
                    passage->observer->started == 0;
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
        start_passage(transcript, framework);
    struct passage *passage = latest(transcript);
    bool is_gtest = passage && passage->framework == &gtest_framework;
    /* GoogleTest has more to say after its closing banner. */
    if (!passage || (passage->has_ended && !is_gtest))
        return;
    passage->framework->read_line(passage->observer, line, length);
    passage->has_ended = is_gtest ? gtest_console_of(passage->observer)->finished : ends_cts(line);
}

/* `death` says what became of a case that never ended. Returns whether there was one. */
static bool report_passage(struct passage *passage, struct intake *intake, struct outcome death)
{
    struct conclusion conclusion = passage->framework->conclude(passage->observer, NULL);
    VEC_EACH (outcome, &passage->outcomes)
        intake_outcome(intake, outcome);
    VEC_EACH (outcome, &conclusion.outside)
        intake_outcome(intake, outcome);
    struct outcome rest = {.status = STATUS_NOT_RUN, .output = death.output};
    if (conclusion.open.name) {
        rest = conclusion.open;
        rest.status = death.status;
        rest.message =
            str_format(passage->arena, "%s in the middle of this case%s%s", death.message,
                       rest.message ? "\n" : "", str_or(rest.message, ""));
    } else if (!conclusion.completed) {
        rest.message = "its output stops before its last case, or lacks some";
    } else if (conclusion.skip_reason) {
        rest = (struct outcome){.status = STATUS_SKIPPED, .message = conclusion.skip_reason};
    } else if (!conclusion.has_unseen_cases) {
        return false;
    } else if (passage->framework == &gtest_framework && passage->observer->started == 0) {
        rest.status = STATUS_PASSED; /* stands for the cases that --gtest_brief hides */
    } else {
        rest.message = "its summary counts more cases than its output shows";
    }
    intake_outcome(intake, &rest);
    return conclusion.open.name != NULL;
}

void transcript_report(struct transcript *transcript, struct intake *intake)
{
    VEC_EACH (passage, &transcript->passages)
        report_passage(*passage, intake,
                       (struct outcome){.status = STATUS_CRASHED, .message = "the output stops"});
}

void transcript_report_test(struct transcript *transcript, struct intake *intake,
                            struct ctest_verdict verdict, double seconds)
{
    bool is_failure = status_is_failure(verdict.status);
    bool died = is_failure && verdict.status != STATUS_FAILED;
    struct outcome whole = {
        .status = verdict.status,
        .seconds = seconds,
        .message = str_or(verdict.message, is_failure ? "exited with a failure status" : NULL),
        .output = excerpt_text(&transcript->output, transcript->arena)};
    if (transcript->passages.count == 0 || transcript->is_cut) {
        /* A skip regex also matches the cases that a failed set-up cost. */
        if (verdict.status == STATUS_SKIPPED && strstr(whole.output, ": Failure\n"))
            whole = (struct outcome){.status = STATUS_FAILED,
                                     .message = "ctest skipped it, but an assertion failed",
                                     .output = whole.output};
        intake_outcome(intake, &whole);
        return;
    }
    const struct outcome death = {.status = died ? verdict.status : STATUS_CRASHED,
                                  .message = died ? whole.message : "exited early",
                                  .output = whole.output};
    size_t failures = intake->failures;
    size_t results = intake->results;
    bool has_victim = false;
    VEC_EACH (passage, &transcript->passages)
        has_victim |= report_passage(*passage, intake, death);
    bool is_explained = died ? has_victim : intake->failures > failures;
    whole.seconds = intake->results > results ? 0 : seconds;
    if (is_failure ? !is_explained : verdict.status != STATUS_PASSED && intake->results == results)
        intake_outcome(intake, &whole);
}
