#include "run/turn.h"

#include "base/number.h"
#include "base/text.h"
#include "command/reproduce.h"
#include "format/shell.h"
#include "os/clock.h"

enum {
    CITED_LINE_LIMIT = 400
};

enum stop turn_stop(struct turn *turn)
{
    if (turn->timed_out)
        return STOP_TIME_MAX;
    if (session_is_cancelled(turn->session) || (turn->stops_on_failure && turn->failures > 0))
        return STOP_CANCELLED;
    turn->timed_out = clock_now() >= turn->deadline;
    return turn->timed_out ? STOP_TIME_MAX : STOP_NONE;
}

const char *turn_stop_reason(const struct turn *turn, struct arena *arena)
{
    if (turn->timed_out)
        return str_format(arena, "the run reached its time_max of %s",
                          number_format_duration(arena, turn->spec->time_max));
    return session_is_cancelled(turn->session) ? session_cancel_reason(arena)
                                               : "stopped by ctest's --stop-on-failure";
}

double turn_time_left(const struct turn *turn, double limit)
{
    double left = MAX(turn->deadline - clock_now(), 0.001);
    return limit > 0 ? MIN(limit, left) : left;
}

bool turn_is_sharded(const struct turn *turn)
{
    return turn->options->divider && !turn->spec->every_shard;
}

enum split turn_split(const struct turn *turn)
{
    return turn->options->split ? *turn->options->split : turn->spec->split;
}

bool turn_has_rules(const struct turn *turn, enum rule_kind kind)
{
    VEC_EACH (rule, &turn->selector.rules)
        if ((*rule)->kind == kind)
            return true;
    return false;
}

static bool declares(const struct rule *rule, const char *program, const char *name,
                     const char *type_param)
{
    return rule->kind == RULE_KNOWN_FAILURE &&
           rule_match(rule, program, name, type_param) != GLOB_NONE;
}

static bool expects(const struct rule *rule, enum status status, const char *message)
{
    return (rule->statuses & 1U << status) &&
           (!rule->message ||
            regex_search_string(rule->message, str_or(message, "")) == REGEX_MATCH);
}

bool turn_excuses(const struct turn *turn, const char *program, const char *name,
                  const char *type_param, enum status status, const char *message)
{
    VEC_EACH (rule, &turn->selector.rules)
        if (declares(*rule, program, name, type_param) && expects(*rule, status, message))
            return true;
    return false;
}

static void apply_known_failures(const struct turn *turn, struct arena *arena,
                                 struct result *result, struct detail *detail)
{
    const struct rule *declared = NULL;
    VEC_EACH (rule, &turn->selector.rules) {
        if (!declares(*rule, result->program, result->name, result->type_param))
            continue;
        if (expects(*rule, result->status, detail->message)) {
            result->status = STATUS_KNOWN_FAILURE;
            detail->reason = (*rule)->reason;
            return;
        }
        declared = declared ? declared : *rule;
    }
    if (!declared || result->status == STATUS_SKIPPED || result->status == STATUS_NOT_RUN)
        return;
    const char *entry = str_format(arena, "the <known-failure> at %s:%d (%s)",
                                   declared->source.file, declared->source.line, declared->reason);
    detail->reason = declared->reason;
    if (status_is_failure(result->status)) {
        detail->message = str_format(arena, "%s\nThis is not the failure that %s describes.",
                                     str_or(detail->message, ""), entry);
    } else {
        result->status = STATUS_UNEXPECTED_PASS;
        detail->message = str_format(arena, "passed, in spite of %s", entry);
    }
}

static bool is_refused(const struct run_options *options, const struct result *result,
                       const struct detail *detail)
{
    if (result->status == STATUS_FLAKY)
        return options->fail_on_flaky;
    return result->status == STATUS_SKIPPED && options->fail_on_skip &&
           regex_search_string(options->fail_on_skip, str_or(detail->message, "")) !=
               REGEX_NO_MATCH;
}

static const char *reproduce(const struct turn *turn, struct arena *arena,
                             const struct program *program, const struct result *result)
{
    const char *name = result_is_case(result) ? result->name : NULL;
    const char *command = program
                              ? reproduce_program(arena, turn->spec, &turn->command, program, name)
                              : reproduce_run(arena, turn->spec, &turn->command);
    if (command || !turn->spec->element)
        return command;
    return str_format(arena, "(%s --name %s)", turn->options->replay,
                      shell_quote(arena, turn->spec->name));
}

static void count(struct turn *turn, const struct result *result, enum verdict verdict)
{
    struct session *session = turn->session;
    turn->results++;
    turn->failures += verdict == VERDICT_FAILED;
    if (result->status != STATUS_SKIPPED || result->refused)
        session->executed++;
    else if (!result->planned && !turn->spec->allow_empty)
        session->self_skips++;
    session->failing_fast |= verdict == VERDICT_FAILED && turn->options->fail_fast;
}

enum verdict turn_report(struct turn *turn, const struct program *program, struct result result)
{
    struct arena scratch = {0};
    struct detail detail = *result_detail(&result);
    result.run = turn->spec->name;
    result.place.run = turn->position;
    if (program) {
        result.place.program = program->position;
        result.program = program->name;
        result.name = str_or(result.name, program->name);
        if (result_is_case(&result) || !program->framework)
            apply_known_failures(turn, &scratch, &result, &detail);
    }
    result.refused = is_refused(turn->options, &result, &detail);
    enum verdict verdict = result_verdict(&result);
    if ((verdict == VERDICT_FAILED || result.status == STATUS_FLAKY) &&
        turn->command.launch.directory)
        detail.reproduce = reproduce(turn, &scratch, program, &result);
    result.detail = detail.message || detail.reason ? &detail : NULL;
    if (!result.provisional)
        count(turn, &result, verdict);
    event_emit(&turn->session->sink, &(struct event){EVENT_RESULT, .result = result});
    arena_free(&scratch);
    return verdict;
}

void turn_report_run(struct turn *turn, enum status status, struct detail detail, double seconds)
{
    const char *name = turn->command.kind == COMMAND_CTEST ? NULL : turn->command.name;
    name = str_or(name, turn->spec->name);
    turn_report(turn, NULL,
                (struct result){
                    .place = {.program = PLACE_OUTSIDE, .index = (uint32_t)turn->outside++},
                    .program = name,
                    .name = name,
                    .status = (uint8_t)status,
                    .planned = status == STATUS_SKIPPED,
                    .seconds = seconds,
                    .started = (float)(clock_now() - seconds - turn->session->started),
                    .worker = seconds > 0,
                    .detail = &detail,
                });
}

const char *turn_describe_match(const struct turn *turn, struct arena *arena,
                                struct line_match match)
{
    struct buffer line = buffer_new(arena);
    text_add_clean(&line, match.line, MIN(match.length, 4 * (size_t)CITED_LINE_LIMIT));
    bool is_default = turn->spec->failure_regex_is_default;
    return str_format(
        arena, "%s '%s' %s this line: %s%s",
        is_default ? "the default failure-regex" : "failure-regex",
        line_regex_pattern(turn->failure_regex),
        match.answer == REGEX_MATCH ? "matched" : "ran past its match limit on",
        text_one_line(arena, line.data, CITED_LINE_LIMIT),
        is_default
            ? "\nTo turn that check off, put failure-regex=\"\" on the <run> or the <testset>."
            : "");
}

void turn_note_leftovers(struct turn *turn, const char *program, const struct ending *ending)
{
    if (ending->leftovers)
        event_warning(
            &turn->session->sink,
            "%s exited, but a leftover child process still held its output open; ended %s", program,
            ending->leftovers);
}

void turn_count_dropped(struct turn *turn, const struct decision *decisions, size_t count)
{
    for (size_t i = 0; i < count; i++)
        turn->dropped += step_is_deliberate(decisions[i].step);
    VEC_EACH (rule, &turn->selector.rules) {
        struct exclusion_count excluded = {(*rule)->reason, 0};
        for (size_t i = 0; i < count; i++)
            excluded.cases += decisions[i].rule == *rule;
        if (excluded.cases > 0)
            event_emit(&turn->session->sink, &(struct event){EVENT_EXCLUDED, .excluded = excluded});
    }
}
