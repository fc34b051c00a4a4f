#include "run/plain.h"

#include "os/fs.h"
#include "run/foreground.h"
#include "run/results.h"

enum {
    SHELL_CANNOT_EXECUTE = 126,
    SHELL_NOT_FOUND = 127,
};

static const char *describe_missing(const struct turn *turn)
{
    const char *name = turn->command.missing;
    const char *where = strchr(name, '/') ? "" : turn->spec->element ? " or on PATH" : " on PATH";
    if (!turn->spec->element && !strchr(name, '/'))
        return str_format(turn->arena, "the program %s was not found%s", name, where);
    return str_format(turn->arena, "the program %s was not found, or is not executable, in %s%s",
                      name, turn->session->directory, where);
}

static enum status judge(struct turn *turn, const struct foreground *process, const char **message)
{
    const struct ending *ending = &process->ending;
    if (process->stop) {
        *message = turn_stop_reason(turn, turn->arena);
        return process->stop == STOP_TIME_MAX ? STATUS_TIMEOUT : STATUS_NOT_RUN;
    }
    if (ending_is_clean(ending)) {
        *message = turn->regex_fault;
        return *message ? STATUS_FAILED : STATUS_PASSED;
    }
    bool is_missing = turn->command.missing &&
                      (ending->code == SHELL_NOT_FOUND || ending->code == SHELL_CANNOT_EXECUTE);
    *message = is_missing ? describe_missing(turn) : ending_describe(turn->arena, ending);
    if (turn->regex_fault && !is_missing)
        *message = str_concat(turn->arena, *message, "\n", turn->regex_fault);
    return ending->signal ? STATUS_CRASHED : STATUS_FAILED;
}

void plain_run(struct turn *turn)
{
    struct foreground process = {0};
    struct detail detail = {0};
    struct error err;
    enum status status = STATUS_FAILED;
    const struct map survey = results_survey(turn);
    if (!turn->command.launch.path) {
        detail.message =
            turn->command.missing ? describe_missing(turn) : "the command names no program";
    } else if (!foreground_run(&process, turn, turn->command.launch, &err)) {
        detail.message = err.message;
    } else if (results_collect(turn, &survey, &process)) {
        return;
    } else {
        status = judge(turn, &process, &detail.message);
        detail.log = process.capture.log_path;
        detail.output =
            status == STATUS_PASSED ? NULL : excerpt_text(&process.capture.excerpt, turn->arena);
    }
    turn_report_run(turn, status, detail, process.seconds);
}
