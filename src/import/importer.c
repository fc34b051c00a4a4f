#include "import/importer.h"

#include "judge/judge.h"
#include "os/path.h"

struct importer importer_new(struct arena *arena, const char *path, const struct event_sink *sink)
{
    const char *base = path_base(path);
    const char *dot = strrchr(base, '.');
    const char *stem = dot && dot > base ? str_slice(arena, base, (size_t)(dot - base)) : base;
    return (struct importer){
        .arena = arena, .sink = sink, .path = path, .stem = stem, .program = stem};
}

static void start(struct importer *importer)
{
    if (importer->has_started)
        return;
    importer->has_started = true;
    event_emit(importer->sink,
               &(struct event){EVENT_JOB_STARTED, .header.runs = {&importer->stem, 1, 1}});
}

void importer_program(struct importer *importer, const char *name)
{
    name = str_is_empty(name) ? importer->stem : name;
    if (str_equal(name, importer->program))
        return;
    importer->program = str_copy(importer->arena, name);
    importer->place = (struct place){.program = importer->place.program + 1};
}

struct result importer_result(struct importer *importer, struct result result)
{
    start(importer);
    result.place = importer->place;
    result.run = importer->stem;
    result.program = importer->program;
    result.is_case = !str_is_empty(result.name);
    result.name = result.is_case ? result.name : importer->program;
    importer->place.index++;
    selection_count_add(&importer->count, &result);
    importer->failures += result_verdict(&result) == VERDICT_FAILED;
    importer->seconds += result.seconds;
    event_emit(importer->sink, &(struct event){EVENT_RESULT, .result = result});
    return result;
}

void importer_process(struct importer *importer, const struct evidence *evidence)
{
    struct arena scratch = {0};
    const struct judgement judgement = judge(&scratch, evidence);
    VEC_EACH (outcome, &judgement.outcomes) {
        struct detail detail;
        importer_result(importer, outcome_to_result(outcome, NULL, &detail));
    }
    arena_free(&scratch);
}

void importer_notice(struct importer *importer, struct notice notice)
{
    start(importer);
    importer->has_notices = true;
    event_emit(importer->sink, &(struct event){EVENT_NOTICE, .notice = notice});
}

void importer_damage(struct importer *importer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *cause = str_vformat(importer->arena, format, arguments);
    va_end(arguments);
    importer_notice(importer,
                    (struct notice){str_concat(importer->arena, importer->path, ": ", cause),
                                    VERDICT_INCOMPLETE, .is_damage = true});
}

void importer_finish(struct importer *importer)
{
    if (emptiness_of(&importer->count) == NOTHING_SELECTED && !importer->has_notices)
        importer_notice(
            importer,
            (struct notice){str_format(importer->arena, "%s: it holds no tests", importer->path),
                            VERDICT_EMPTY, .is_damage = true});
    event_emit(
        importer->sink,
        &(struct event){EVENT_JOB_FINISHED, .footer = {.seconds = importer->seconds,
                                                       .is_imported = !importer->is_from_rtest}});
}
