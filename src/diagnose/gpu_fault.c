#include "diagnose/gpu_fault.h"

#include "base/text.h"
#include "os/tool.h"

#define TOOL "compute-sanitizer"
#define PREFIX "========="

/* The tool slows a kernel down so much that the job's limits mean nothing. */
static const double SLOWDOWN = 50;

enum {
    MOST_LINES = 6
};

static bool shows_fault(const char *text)
{
    static const char *const signs[] = {"illegal memory access",
                                        "illegal instruction",
                                        "misaligned address",
                                        "unspecified launch failure",
                                        "invalid program counter",
                                        "hardware stack error",
                                        "device-side assert",
                                        "cudaErrorIllegal",
                                        "cudaErrorMisalignedAddress",
                                        "cudaErrorLaunchFailure",
                                        "cudaErrorAssert",
                                        "CUDA_ERROR_ILLEGAL",
                                        "CUDA_ERROR_MISALIGNED_ADDRESS",
                                        "CUDA_ERROR_LAUNCH_FAILED",
                                        "hipErrorIllegalAddress"};
    for (size_t i = 0; text && i < COUNT_OF(signs); i++)
        if (strstr(text, signs[i]))
            return true;
    return false;
}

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

const char *gpu_fault_examine(struct examination *examination)
{
    struct subject *subject = examination->subject;
    struct trial trial = examination->failing;
    struct program_run *program = trial.target.program;
    struct launch tool;
    struct error ignored;
    if (!program || !(shows_fault(trial.failure.message) || shows_fault(trial.failure.output)) ||
        !tool_find(subject->arena, (const char *const[]){TOOL, NULL}, &tool, &ignored))
        return NULL;
    const struct program *plain = program->program;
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
    examination_tell(examination, "running it under " TOOL);
    program->program = &checked;
    subject->options.case_timeout *= SLOWDOWN;
    trials_run(subject, &trial, 1);
    subject->options.case_timeout /= SLOWDOWN;
    program->program = plain;
    return trial.sanitizer_report ? first_error(subject->arena, trial.sanitizer_report) : NULL;
}
