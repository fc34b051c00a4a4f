#include "run/runner.h"

#include "command/call.h"
#include "framework/gtest/gtest.h"
#include "os/clock.h"
#include "os/signals.h"
#include "run/ctest_run.h"
#include "run/inspect.h"
#include "run/plain.h"
#include "run/scheduler.h"
#include "run/sharding.h"

/* A card that is sold as 80 GiB reports a little less. */
static const double VRAM_TOLERANCE = 0.99;

struct selector runner_selector(struct arena *arena, const struct run_options *options,
                                const struct run_spec *run)
{
    return (struct selector){run->name,
                             rules_for_run(arena, &options->rules, run, &options->conditions),
                             options->filter, options->rerun};
}

bool runner_check(const struct run_options *options, const run_list *runs, struct error *err)
{
    struct arena scratch = {0};
    bool ok = true;
    VEC_EACH (run, runs) {
        struct launch launch = call_guess(&scratch, run->command);
        if (!ok || launch.argv.count == 0 || !ctest_is_program(launch.argv.items[0]))
            continue;
        struct ctest_command ctest = ctest_command_read(&scratch, &launch);
        struct selector selector = runner_selector(&scratch, options, run);
        ok = !ctest.unsupported || ctest.runs_no_tests || strchr(ctest.unsupported, '$') ||
             ctest_can_delegate(options, &selector, ctest.unsupported, err);
    }
    arena_free(&scratch);
    return ok;
}

static void say_what_does_not_apply(const struct turn *turn)
{
    const struct run_options *options = turn->options;
    const struct event_sink *sink = &turn->session->sink;
    str_list ignored = {0};
    VEC_EACH (rule, &turn->selector.rules)
        if ((*rule)->kind != RULE_KNOWN_FAILURE || turn->spec->results.count == 0)
            VEC_PUSH(turn->arena, &ignored,
                     str_format(turn->arena, "the <%s> at %s:%d", rule_element_name(*rule),
                                (*rule)->source.file, (*rule)->source.line));
    if (options->filter)
        VEC_PUSH(turn->arena, &ignored, "--filter");
    if (options->retries)
        VEC_PUSH(turn->arena, &ignored, "--retries");
    if (options->case_timeout > 0)
        VEC_PUSH(turn->arena, &ignored, "--case-timeout");
    if (ignored.count > 0 && !turn->command.missing)
        event_warning(sink,
                      "run '%s' is no call of ctest or of a test program, so %s cannot apply to it",
                      turn->spec->name, str_join(turn->arena, &ignored, ", "));
}

static void run_command(struct turn *turn)
{
    const struct run_spec *spec = turn->spec;
    const struct command *command = &turn->command;
    /* Otherwise GoogleTest would split each shard again, and cases would silently never run. */
    if (turn->options->divider)
        gtest_clear_sharding(turn->arena, &turn->command.launch.env);
    if (!spec->failure_regex_is_default || !command->calls_test_tool)
        turn->failure_regex = spec->failure_regex;
    bool case_mode = turn->options->wants_case_mode || turn->selector.rules.count > 0 ||
                     (command->kind == COMMAND_CTEST && command_has_oversized_filter(command));
    if (spec->results.count > 0 && command->kind > COMMAND_PLAIN)
        event_warning(&turn->session->sink,
                      "run '%s' gives its own results, so its results attribute is not read",
                      spec->name);
    if (command->kind == COMMAND_BLANK) {
        turn_report_run(turn, STATUS_SKIPPED,
                        (struct detail){.message = "the command is commented out"}, 0);
    } else if (command->kind == COMMAND_CTEST) {
        (turn->options->inspector ? inspect_ctest : ctest_run)(turn, case_mode);
    } else if (command->kind == COMMAND_PROGRAM) {
        program_list programs = programs_from_command(turn->arena, command);
        sharding_apply(turn, &programs, true);
        scheduler_run(turn, &programs, !case_mode && !turn->options->inspector);
    } else if (sharding_keeps_command(turn)) {
        say_what_does_not_apply(turn);
        if (turn->options->inspector && !command->missing)
            inspect_plain(turn);
        else
            plain_run(turn);
    }
}

static void judge_emptiness(struct turn *turn)
{
    const struct event_sink *sink = &turn->session->sink;
    turn->session->selected += turn->results - turn->fixture_results * (turn->dropped > 0);
    if (turn->results > 0 || turn->dropped > 0 || turn->options->inspector)
        return;
    if (turn->options->allow_empty || turn->spec->allow_empty)
        event_notice(sink, VERDICT_PASSED, "run '%s' selected no tests, which %s accepts",
                     turn->spec->name, turn->spec->allow_empty ? "allow-empty" : "--allow-empty");
    else
        event_notice(sink, VERDICT_EMPTY,
                     "run '%s' selected no tests; if that is intended, pass --allow-empty%s",
                     turn->spec->name,
                     turn->spec->element ? " or put allow-empty=\"true\" on the run" : "");
}

static void conclude(struct turn *turn)
{
    struct arena *arena = turn->arena;
    if (turn->is_cut_short && turn->failures == 0 && (turn->timed_out || turn->results == 0))
        turn_report_run(turn, turn->timed_out ? STATUS_TIMEOUT : STATUS_NOT_RUN,
                        (struct detail){.message = turn_stop_reason(turn, arena)}, 0);
    /* Where tests failed, the match is nearly always ctest's or GoogleTest's word for that. */
    if (turn->regex_fault && (turn->failures == 0 || turn->regex_fault_is_apart))
        turn_report_run(turn, STATUS_FAILED,
                        (struct detail){.message = turn->regex_fault, .log = turn->regex_log}, 0);
    str_list missing =
        turn->selector.rerun && !turn->is_cut_short && turn->failures == 0 &&
                turn->command.kind != COMMAND_PLAIN
            ? rerun_missing(arena, turn->selector.rerun, turn->spec->name, turn->position)
            : (str_list){0};
    if (missing.count > 0)
        event_notice(&turn->session->sink, VERDICT_INCOMPLETE,
                     "%zu of the cases to rerun no longer exist, such as %s", missing.count,
                     missing.items[0]);
    judge_emptiness(turn);
    sharding_conclude(turn);
}

static void take_turn(struct turn *turn)
{
    struct session *session = turn->session;
    const struct run_spec *spec = turn->spec;
    struct run_event event = {.position = turn->position, .name = spec->name};
    double vram = turn->options->vram;
    if (vram > 0 && vram < spec->vram_min * VRAM_TOLERANCE) {
        const char *reason = str_format(turn->arena, "vram_min is %g GiB, and the GPU has %.3g GiB",
                                        spec->vram_min, vram);
        turn_report_run(turn, STATUS_SKIPPED, (struct detail){.message = reason}, 0);
        event.ending = RUN_LACKED_VRAM;
    } else {
        event.command = spec->command;
        event_emit(&session->sink, &(struct event){EVENT_RUN_STARTED, .run = event});
        struct command_site site = {session->supervisor, session->directory,
                                    session_scratch(session, turn->arena)};
        struct error err;
        turn->deadline = clock_deadline(clock_now(), turn->options->inspector ? 0 : spec->time_max);
        if (command_recognise(turn->arena, spec, &site, &turn->command, &err))
            run_command(turn);
        else
            turn_report_run(turn, STATUS_FAILED, (struct detail){.message = err.message}, 0);
        event.ending = turn->timed_out && turn->is_cut_short ? RUN_TIMED_OUT : NULL;
    }
    conclude(turn);
    event_emit(&session->sink, &(struct event){EVENT_RUN_FINISHED, .run = event});
}

static void judge_whole_set(struct session *session, const run_list *runs)
{
    const struct run_options *options = session->options;
    const char *fault = NULL;
    if (options->unaffected_runs > 0 && runs->count == 0)
        return;
    if (runs->count == 0)
        fault = "the set has no runs";
    else if (session->selected == 0 && options->rerun)
        fault = "nothing failed last time, so --rerun-failed selects no tests";
    else if (session->selected == 0 && options->filter)
        fault = "--filter leaves no tests";
    else if (session->executed == 0 && session->self_skips > 0 &&
             !(options->divider && options->divider->shard.count > 1))
        fault = "every test skipped itself";
    if (!fault || options->inspector || session_is_cancelled(session))
        return;
    event_notice(&session->sink, options->allow_empty ? VERDICT_PASSED : VERDICT_EMPTY, "%s%s",
                 fault,
                 options->allow_empty ? ", which --allow-empty accepts"
                                      : "; if that is intended, pass --allow-empty");
}

void runner_run(struct session *session, const run_list *runs)
{
    const struct run_options *options = session->options;
    for (size_t i = 0; i < runs->count; i++) {
        struct arena arena = {0};
        const struct run_spec *spec = &runs->items[i];
        struct turn turn = {.arena = &arena,
                            .session = session,
                            .options = options,
                            .spec = spec,
                            .position = (uint32_t)i,
                            .selector = runner_selector(&arena, options, spec)};
        if (session_is_cancelled(session) || !session->directory)
            turn_report_run(&turn, STATUS_NOT_RUN,
                            (struct detail){.message = session->directory
                                                           ? session_cancel_reason(&arena)
                                                           : "there is no test directory"},
                            0);
        else if (!options->rerun || spec->every_shard ||
                 rerun_wants(options->rerun, spec->name, NULL, NULL))
            take_turn(&turn);
        arena_free(&arena);
    }
    judge_whole_set(session, runs);
}
