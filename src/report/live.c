#include "report/live.h"

#include "base/number.h"
#include "base/text.h"
#include "os/clock.h"
#include "report/causes.h"
#include "report/github.h"
#include "report/trace.h"

/* In a log. Some CI systems end a job that stays silent. */
static const double PROGRESS_SECONDS = 30;
static const double SLOW_CASE_SECONDS = 10;
static const double LONGEST_HEARTBEAT_GAP = 60;

enum {
    BAR_WIDTH = 20,
    NAME_LIMIT = 300,
    MOST_REPEATS = 3,
};

static void banner(struct screen *screen, const char *before, const char *name, const char *after)
{
    struct arena scratch = {0};
    screen_start_line(screen);
    screen_print(screen, COLOUR_BOLD, "***\n*** %s%s%s\n***\n", before,
                 text_one_line(&scratch, name, NAME_LIMIT), after);
    arena_free(&scratch);
}

struct live live_new(struct arena *arena, struct screen *screen, bool is_verbose)
{
    return (struct live){arena, screen, .is_verbose = is_verbose, .last_progress = clock_now()};
}

static void show_title(struct screen *screen, struct arena *arena, const struct result *result)
{
    enum colour colour = result_verdict(result) == VERDICT_FAILED ? COLOUR_RED
                         : result->status == STATUS_PASSED        ? COLOUR_GREEN
                                                                  : COLOUR_YELLOW;
    screen_start_line(screen);
    screen_print(screen, colour, "%s", report_status_word(result->status));
    screen_print(
        screen, COLOUR_NONE, " %s%s\n",
        text_one_line(arena, result_title(arena, result), NAME_LIMIT),
        result->is_untimed
            ? ""
            : str_concat(arena, " (", number_format_duration(arena, result->seconds), ")"));
}

/* A case's output is worth seeing each time, but not that of program after program which cannot
 * even start. */
static void show_failure(struct live *live, struct arena *arena, const struct result *result)
{
    const struct detail *detail = result_detail(result);
    struct screen *screen = live->screen;
    size_t repeats =
        result->is_case && detail->output
            ? 0
            : (*map_counter(live->arena, &live->causes, cause_signature(arena, result)))++;
    if (repeats == MOST_REPEATS)
        screen_print(screen, COLOUR_NONE,
                     "rtest: more tests fail in this way; the summary counts them\n");
    if (repeats >= MOST_REPEATS)
        return;
    show_title(screen, arena, result);
    const char *message = str_or(detail->message, "");
    if (!strstr(str_or(detail->output, ""), str_slice(arena, message, strcspn(message, "\n"))))
        screen_print_indented(screen, "    ", message, SIZE_MAX);
    screen_print_indented(screen, "    ", trace_describe(arena, NULL, result), SIZE_MAX);
    screen_print_indented(screen, "  | ", str_or(detail->output, ""), SIZE_MAX);
}

static void show_result(struct live *live, struct arena *arena, const struct result *result)
{
    live->has_results = true;
    /* The counts of rounds come with results that have been shown. */
    if (result->provisional || result_detail(result)->rounds > 0)
        return;
    bool has_failed = result_verdict(result) == VERDICT_FAILED;
    const struct place place = result->place;
    if (has_failed &&
        (*map_counter(live->arena, &live->failed,
                      str_format(arena, "%u %u %u", place.run, place.program, place.index)))++)
        return;
    if (has_failed && !live->is_passing_on && result->place.program < PLACE_OUTSIDE)
        show_failure(live, arena, result);
    else if (live->is_verbose)
        show_title(live->screen, arena, result);
}

static const char *describe_activity(struct arena *arena, const struct activity *activity)
{
    return text_one_line(arena,
                         activity->name ? str_concat(arena, activity->program, ": ", activity->name)
                                        : activity->program,
                         NAME_LIMIT);
}

static const char *describe_progress(const struct live *live, struct arena *arena,
                                     const struct progress *progress)
{
    struct buffer text = buffer_new(arena);
    if (progress->round > 0)
        buffer_printf(&text, "round %zu, ", progress->round);
    buffer_printf(&text, "%zu/%zu", progress->done, progress->total);
    if (live->failed.count > 0)
        buffer_printf(&text, ", %zu failed", live->failed.count);
    if (progress->seconds_left >= 0)
        buffer_printf(&text, ", %s left",
                      number_format_duration(arena, ceil(MAX(progress->seconds_left, 1))));
    return text.data;
}

static void draw_bar(struct live *live, struct arena *arena, const struct progress *progress)
{
    struct buffer line = buffer_new(arena);
    size_t filled = progress->total ? BAR_WIDTH * progress->done / progress->total : 0;
    for (size_t i = 0; i < BAR_WIDTH; i++)
        buffer_add(&line, i < filled ? "=" : i == filled ? ">" : " ");
    str_list names = {0};
    VEC_EACH (activity, &progress->running)
        VEC_PUSH(arena, &names,
                 activity->name && *activity->name != '(' ? activity->name
                                                          : describe_activity(arena, activity));
    screen_set_status(live->screen, str_format(arena, "[%s] %s: %s", line.data,
                                               describe_progress(live, arena, progress),
                                               str_join(arena, &names, ", ")));
}

static void log_progress(struct live *live, struct arena *arena, const struct progress *progress)
{
    double now = clock_now();
    double slowest = 0;
    VEC_EACH (activity, &progress->running)
        slowest = MAX(slowest, activity->seconds);
    if (slowest >= SLOW_CASE_SECONDS &&
        now - live->last_heartbeat >= MIN(slowest / 2, LONGEST_HEARTBEAT_GAP)) {
        live->last_heartbeat = now;
        VEC_EACH (activity, &progress->running)
            if (activity->seconds >= SLOW_CASE_SECONDS)
                screen_print(live->screen, COLOUR_NONE, "rtest: still running after %s: %s\n",
                             number_format_duration(arena, floor(activity->seconds)),
                             describe_activity(arena, activity));
    }
    if (now - live->last_progress >= PROGRESS_SECONDS) {
        live->last_progress = now;
        screen_print(live->screen, COLOUR_NONE, "rtest: %s\n",
                     describe_progress(live, arena, progress));
    }
}

/* Those that bear on the verdict wait for the summary. So does a warning, unless it comes early
 * enough to stop the run for. Each rerun needs its own line only where its output follows. */
static void show_notice(struct live *live, const struct notice *notice)
{
    struct screen *screen = live->screen;
    bool is_brief = notice->is_rerun && !live->is_verbose && !live->is_passing_on;
    if (notice->verdict != VERDICT_PASSED || notice->in_summary ||
        (notice->warning && live->has_results) || (is_brief && live->has_told_of_reruns))
        return;
    live->has_told_of_reruns |= is_brief;
    screen_start_line(screen);
    screen_print(screen, COLOUR_NONE, "rtest: ");
    screen_print(screen, COLOUR_YELLOW, "%s", notice->warning ? "warning: " : "");
    screen_print(screen, COLOUR_NONE, "%s\n",
                 is_brief ? "running some cases again, to examine a failure" : notice->message);
    if (notice->warning && live->arena)
        VEC_PUSH(live->arena, &live->warnings,
                 (struct shown_warning){str_copy(live->arena, notice->message), screen->lines});
}

str_list live_warnings_in_sight(const struct live *live)
{
    str_list messages = {0};
    VEC_EACH (warning, &live->warnings)
        if (screen_still_shows(live->screen, warning->line))
            VEC_PUSH(live->arena, &messages, warning->message);
    return messages;
}

static void show_run_start(struct live *live, struct arena *arena, const struct run_event *run)
{
    const struct live before = *live;
    const char *command = str_or(run->command, "");
    struct screen *screen = live->screen;
    *live = live_new(live->arena, screen, live->is_verbose);
    live->has_banners = before.has_banners;
    live->has_testset = before.has_testset;
    live->warnings = before.warnings;
    if (!run->overlaps)
        github_start_group(screen, run->name);
    if (live->has_banners) {
        banner(screen, "Running: ", run->name, "");
        screen_print(screen, COLOUR_NONE, "%s\n", command);
        return;
    }
    screen_start_line(screen);
    screen_print(screen, COLOUR_BOLD, "Running ");
    if (live->has_testset)
        screen_print(screen, COLOUR_BOLD, "%s: ", text_one_line(arena, run->name, NAME_LIMIT));
    screen_print(screen, COLOUR_NONE, "%s\n",
                 live->is_verbose ? command : text_one_line(arena, command, NAME_LIMIT));
}

static void show_run_end(struct live *live, const struct run_event *run)
{
    bool lacked_vram = str_equal(run->ending, RUN_LACKED_VRAM);
    if (live->has_banners && str_equal(run->ending, RUN_TIMED_OUT))
        banner(live->screen, "Timed out when running: ", run->name, "");
    if (live->has_banners && lacked_vram)
        banner(live->screen, "Skipped: ", run->name, " due to VRAM req.");
    if (!run->overlaps && !lacked_vram)
        github_end_group(live->screen);
    screen_start_line(live->screen);
}

void live_show(struct live *live, const struct event *event)
{
    struct arena scratch = {0};
    struct screen *screen = live->screen;
    switch (event->kind) {
    case EVENT_JOB_STARTED:
        live->has_testset = event->header.testset != NULL;
        if (event->header.testset && event->header.directory)
            screen_print(screen, COLOUR_NONE, "rtest: the test directory is %s\n",
                         event->header.directory);
        break;
    case EVENT_RUN_STARTED:
        show_run_start(live, &scratch, &event->run);
        break;
    case EVENT_RUN_FINISHED:
        show_run_end(live, &event->run);
        break;
    case EVENT_OUTPUT:
        live->is_passing_on = true;
        screen_pass_on(screen, event->output.bytes, event->output.length);
        break;
    case EVENT_RESULT:
        show_result(live, &scratch, &event->result);
        break;
    case EVENT_NOTICE:
    case EVENT_STATUS:
        show_notice(live, &event->notice);
        break;
    case EVENT_PROGRESS:
        (screen->columns ? draw_bar : log_progress)(live, &scratch, &event->progress);
        break;
    case EVENT_IDLE:
        screen_flush(screen);
        break;
    default:
        break;
    }
    arena_free(&scratch);
}
