#include "import/intake.h"

#include "base/path.h"

struct intake intake_new(struct arena *arena, const char *path, const struct event_sink *sink)
{
    const char *base = path_base(path);
    const char *dot = strrchr(base, '.');
    const char *stem = dot && dot > base ? str_slice(arena, base, (size_t)(dot - base)) : base;
    return (struct intake){
        .arena = arena, .sink = sink, .path = path, .stem = stem, .program = stem};
}

static void start(struct intake *intake)
{
    if (intake->has_started)
        return;
    intake->has_started = true;
    event_emit(intake->sink,
               &(struct event){EVENT_JOB_STARTED, .header.runs = {&intake->stem, 1, 1}});
}

void intake_program(struct intake *intake, const char *name)
{
    name = str_is_empty(name) ? intake->stem : name;
    if (str_equal(name, intake->program))
        return;
    intake->program = str_copy(intake->arena, name);
    intake->place = (struct place){.program = intake->place.program + 1};
}

void intake_result(struct intake *intake, struct result result)
{
    start(intake);
    result.place = intake->place;
    result.run = intake->stem;
    result.program = intake->program;
    result.name = str_is_empty(result.name) ? intake->program : result.name;
    intake->place.index++;
    intake->results++;
    intake->failures += result_verdict(&result) == VERDICT_FAILED;
    intake->seconds += result.seconds;
    event_emit(intake->sink, &(struct event){EVENT_RESULT, .result = result});
}

void intake_outcome(struct intake *intake, const struct outcome *outcome)
{
    bool is_bad = outcome->status != STATUS_PASSED && outcome->status != STATUS_SKIPPED;
    const char *fallback = is_bad ? "failed without a message" : "skipped without a reason";
    struct detail detail = {
        .message = str_or(outcome->message, fallback),
        .file = outcome->file,
        .line = outcome->line,
        .output = is_bad && !str_is_empty(outcome->output) ? outcome->output : NULL,
    };
    intake_result(intake, (struct result){
                              .name = outcome->name,
                              .type_param = outcome->type_param,
                              .status = (uint8_t)outcome->status,
                              .seconds = outcome->seconds,
                              .detail = outcome->status == STATUS_PASSED ? NULL : &detail,
                          });
}

void intake_notice(struct intake *intake, enum verdict verdict, const char *message)
{
    start(intake);
    intake->has_notices = true;
    event_notice(intake->sink, verdict, "%s", message);
}

void intake_damage(struct intake *intake, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *cause = str_vformat(intake->arena, format, arguments);
    va_end(arguments);
    intake_notice(intake, VERDICT_INCOMPLETE, str_concat(intake->arena, intake->path, ": ", cause));
}

void intake_finish(struct intake *intake)
{
    if (intake->results == 0 && !intake->has_notices)
        intake_notice(intake, VERDICT_EMPTY,
                      str_format(intake->arena, "%s: it holds no tests", intake->path));
    event_emit(intake->sink,
               &(struct event){EVENT_JOB_FINISHED, .footer.seconds = intake->seconds});
}
