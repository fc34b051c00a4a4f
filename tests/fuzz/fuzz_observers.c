/* Input: what a test program says, and its report file. A line that starts with a digit and '>'
 * arrives on that connection of the result stream; any other on the console. Whatever the framework
 * makes of it goes to the judge, with each way that a process can end. */
#include "harness.h"

#include "framework/ranks.h"
#include "judge/judge.h"
#include "judge/observation.h"

/* Copies the strings, so that the sanitizer sees one that dangles. */
static bool touch(void *arena, const struct outcome *outcome)
{
    REQUIRE(outcome->seconds >= 0);
    outcome_copy(arena, outcome);
    return false;
}

static void deliver(void *context, const char *line, size_t length)
{
    struct observation *observation = context;
    struct observer *observer = observation->observer;
    const struct framework *framework = observer->framework;
    line = arena_copy(observation->arena, line, length); /* nothing may read past its end */
    if (framework->read_port && length > 2 && str_is_digit(line[0]) && line[1] == '>') {
        framework->read_port(observer, (size_t)(line[0] - '0'), line + 2, length - 2);
        framework->catch_up(observer);
    } else {
        observation_read(observation, line, length);
    }
    str_copy(observation->arena, observer->open_case);
    str_copy(observation->arena, observer->printing_case);
}

static void judge_every_end(struct arena *arena, struct evidence evidence)
{
    for (enum end_kind kind = END_UNKNOWN; kind <= END_NOT_STARTED; kind++) {
        evidence.end = (struct process_end){kind, kind == END_FAILURE, "ended"};
        const struct judgement judgement = judge(arena, &evidence);
        bool has_failure = false;
        VEC_EACH (outcome, &judgement.outcomes) {
            touch(arena, outcome);
            has_failure |= status_is_failure(outcome->status);
        }
        REQUIRE(has_failure || kind == END_UNKNOWN || kind == END_SUCCESS || kind == END_CANCELLED);
    }
}

static void follow(struct arena *arena, const struct framework *framework, struct buffer output,
                   const char *report)
{
    struct observation *observation =
        observation_create(arena, framework, OUTPUT_LIVE, (struct failure_regex){0});
    observation->report_early = touch;
    observation->context = arena;
    struct lines lines = lines_new(arena, deliver, observation);
    lines_feed(&lines, output.data, output.length);
    lines_finish(&lines);
    judge_every_end(arena, observation_conclude(observation, report));
}

void fuzz_one(struct arena *arena, struct buffer input)
{
    const struct buffer output = fuzz_take(&input);
    const char *report = input.length > 0 ? fuzz_file("report", input) : NULL;
    VEC_EACH (framework, &frameworks) {
        follow(arena, *framework, output, report);
        follow(arena, ranks_framework(arena, *framework), output, report);
    }
}
