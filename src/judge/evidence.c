#include "judge/evidence.h"

const struct conclusion CONCLUSION_OF_A_TOOL = {.began = true, .completed = true, .itemised = true};

struct process_end process_end_of(struct arena *arena, const struct ending *ending)
{
    enum end_kind kind = ending->signal ? END_CRASH : ending->code ? END_FAILURE : END_SUCCESS;
    return (struct process_end){kind, ending->code, ending_describe(arena, ending)};
}

struct process_end process_end_by_ctest(const struct ctest_verdict *verdict)
{
    if (verdict->cause == CTEST_NOT_STARTED)
        return (struct process_end){END_NOT_STARTED, 0, verdict->message};
    switch (verdict->status) {
    case STATUS_CRASHED:
        return (struct process_end){END_CRASH, 0, verdict->message};
    case STATUS_TIMEOUT:
        return (struct process_end){END_TIMEOUT, 0, verdict->message};
    case STATUS_FAILED:
        return (struct process_end){END_FAILURE, 0, "exited with a failure status"};
    default:
        return (struct process_end){END_SUCCESS, 0, "exited early"};
    }
}
