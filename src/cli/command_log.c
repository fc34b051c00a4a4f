#include "cli/command.h"

#include "cli/outputs.h"
#include "cli/past_job.h"
#include "diagnose/case_output.h"

static int handle(struct arena *arena, const struct arguments *arguments, struct error *err)
{
    struct screen *screen = outputs_screen(arena, arguments);
    struct screen *remarks = outputs_error_screen(arena, arguments);
    struct found_cases found;
    if (!past_job_find(arena, arguments, &found, err))
        return EXIT_USAGE;
    bool is_whole = true;
    struct map inner_jobs = {0};
    VEC_EACH (result, &found.results) {
        struct arena scratch = {0};
        struct case_output output = {0};
        struct located_result located = {found.job, *result};
        struct error lack;
        bool ok = lookup_inner(arena, &inner_jobs, &located, &lack) &&
                  case_output_read(&scratch, located.job, located.result, &output, &lack);
        const char *remark = !ok ? lack.message
                             : output.text.length == 0 && found.results.count == 1
                                 ? "it printed nothing"
                                 : output.remark;
        if (found.results.count > 1) {
            screen_start_line(screen);
            screen_print(screen, COLOUR_BOLD, "==> %s (%s) <==\n", result_title(&scratch, *result),
                         report_status_word((*result)->status));
        }
        screen_pass_on(screen, output.text.data, output.text.length);
        screen_flush(screen);
        if (remark)
            screen_print(remarks, COLOUR_NONE, "rtest: %s\n", remark);
        screen_flush(remarks);
        is_whole &= ok;
        arena_free(&scratch);
    }
    return is_whole && writer_is_whole(screen->out, err) ? EXIT_PASSED : EXIT_INCOMPLETE;
}

const struct cli_command command_log = {
    .name = "log",
    .bit = FOR_LOG,
    .usage = "[OPTION...] CASE...",
    .summary = "Prints what a case of an earlier run printed, also if it passed",
    .example = "rtest log 'Scan.InPlace'",
    .takes_operands = true,
    .handle = handle,
};
