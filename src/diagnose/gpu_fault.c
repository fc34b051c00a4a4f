#include "diagnose/gpu_fault.h"

#include "base/text.h"
#include "diagnose/tries.h"
#include "os/tool.h"

#define TOOL "compute-sanitizer"
#define PREFIX "========="

/* The tool slows a kernel down so much that the job's limits mean nothing. */
static const double SLOWDOWN = 50;

enum {
    MOST_LINES = 6
};

/* Up to the host's stack, which says little about a kernel. */
static const char *first_error(struct arena *arena, const char *report)
{
    const str_list lines = str_split(arena, text_clean(arena, report), "\n");
    str_list kept = {0};
    VEC_EACH (line, &lines) {
        const char *text = strstr(*line, PREFIX);
        if (!text || !*str_trim(arena, text += strlen(PREFIX)) || strstr(text, "host backtrace") ||
            kept.count == MOST_LINES)
            break;
        VEC_PUSH(arena, &kept, text + (*text == ' '));
    }
    return kept.count > 0 ? str_join(arena, &kept, "\n") : NULL;
}

/* The tool is NVIDIA's, and can say nothing about a kernel on another GPU. */
static bool suits_tool(const struct outcome *failure)
{
    return gpu_fault_shows(failure) && !gpu_fault_is_amds(failure);
}

const char *gpu_fault_examine(struct subject *subject, const struct trial *failing)
{
    struct program_run *program = subject->target.program;
    struct launch tool;
    struct error ignored;
    if (!program || !suits_tool(failing->own.items[0].outcome) ||
        !tool_find(subject->arena, (const char *const[]){TOOL, NULL}, &tool, &ignored))
        return NULL;
    const struct program *plain = program->roster.program;
    struct program checked = *plain;
    struct launcher launcher = {.kind = LAUNCHER_CHECKER};
    VEC_PUSH(subject->arena, &launcher.words, tool.path);
    checked.launchers.stack.items = NULL;
    checked.launchers.stack.count = checked.launchers.stack.capacity = 0;
    VEC_EACH (outer, &plain->launchers.stack)
        VEC_PUSH(subject->arena, &checked.launchers.stack, *outer);
    checked.timeout *= SLOWDOWN;
    if (!program_is_checked(plain))
        launchers_push(subject->arena, &checked.launchers, &launcher, &checked.launch);
    struct experiment experiment = trial_again(failing, ROLE_PROBE);
    experiment.purpose = "running it under " TOOL;
    subject->sanitizer_report = NULL;
    program->roster.program = &checked;
    subject->run.plan.limiter.factor *= SLOWDOWN;
    tries_run_one(subject, subject->target, experiment);
    subject->run.plan.limiter.factor /= SLOWDOWN;
    program->roster.program = plain;
    return subject->sanitizer_report ? first_error(subject->arena, subject->sanitizer_report)
                                     : NULL;
}
