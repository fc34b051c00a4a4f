#include "task/dialog_watch.h"

#include "base/text.h"
#include "os/clock.h"
#include "os/host.h"

enum {
    CITED_TEXT_LIMIT = 1000
};

/* Most processes are over before the first look, and so cost nothing. */
double dialog_watch_start(void)
{
    return clock_now() + 2 * DIALOG_INTERVAL;
}

bool dialog_watch_is_due(double *look_at)
{
    if (clock_now() < *look_at)
        return false;
    *look_at = clock_now() + DIALOG_INTERVAL;
    return dialog_any_is_open();
}

/* An rtest inside the test knows which of its cases has opened the box. */
static bool has_inner_rtest(struct arena *arena, const member_list *members)
{
    const char *own = str_or(host_own_program(arena), "");
    VEC_EACH (member, members)
        if (member_runs(member, own))
            return true;
    return false;
}

struct capture *dialog_watch_look(struct dialog_watch *self, struct arena *arena,
                                  struct workspace *workspace, const member_list *members)
{
    struct arena scratch = {0};
    struct capture *started = NULL;
    const char *text = has_inner_rtest(&scratch, members)
                           ? NULL
                           : dialog_find_stuck(&scratch, members, &self->seen);
    if (text && !self->capture && capture_is_wanted(workspace, OCCASION_SAMPLE)) {
        struct capture_request request = {.occasion = OCCASION_SAMPLE};
        VEC_EACH (member, members)
            VEC_PUSH(arena, &request.members, (struct member){.pid = member->pid});
        started = self->capture = capture_start(arena, workspace, request);
    } else if (text && (!self->capture || capture_is_done(self->capture))) {
        const str_list words = str_split(&scratch, text, WHITE_SPACE);
        self->cause =
            str_format(arena, "was ended at the dialog box \"%s\"",
                       text_one_line(&scratch, str_join(&scratch, &words, " "), CITED_TEXT_LIMIT));
        dialog_end(members);
    }
    arena_free(&scratch);
    return started;
}
