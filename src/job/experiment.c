#include "job/experiment.h"

#include "execute/group.h"
#include "plan/batch_request.h"

bool experiment_admit(struct program_run *program, struct batch batch, struct batch_sink sink)
{
    struct roster *roster = &program->roster;
    const char *purpose = batch.asked.purpose;
    size_t count = roster->selection->listing.is_stand_in ? 0 : batch.asked.cases.count;
    if (!batch_request_fits(roster, &batch.asked)) {
        batch_run_refuse(&program->workload, batch, sink, "its cases do not fit into one filter");
        return false;
    }
    if (!inquiry_admit(program->inquiry, batch.trial)) {
        program->experiments--;
        return false;
    }
    if (purpose && (*map_counter(&roster->arena, &program->announced, purpose))++ == 0)
        event_rerun(
            program->ledger.run->sink, "running %s%s again %s",
            count > 0 ? str_format(&roster->arena, "%zu case%s of ", count, str_plural(count)) : "",
            roster->program->name, purpose);
    return true;
}

static void keep_trial(struct batch_run *run, const struct evidence *evidence,
                       const struct judgement *judgement)
{
    (void)evidence, (void)judgement;
    *(struct trial *)run->sink.context = trial_copy(&run->roster->arena, &run->trial);
}

/* The trial is only observed when the neighbours have ended too, since their time counts. */
static void run_beside_neighbours(struct program_run *program, struct batch batch,
                                  struct batch_sink sink, const struct task_source *outer)
{
    struct arena scratch = {0};
    struct workload *workload = &program->workload;
    const neighbour_list neighbours =
        neighbourhood_find(&scratch, sink.neighbourhood, workload, batch.asked.moment);
    struct trial seen = {.is_refused = true, .reach = REACH_STOPPED};
    VEC_EACH (neighbour, &neighbours)
        program->clashes_with_itself |= neighbour->program == workload;
    double seconds =
        neighbours.count == 0
            ? 0
            : group_run_beside(
                  (struct entrant){workload, batch, {.take = keep_trial, .context = &seen}},
                  &neighbours, outer);
    seen.seconds += seconds;
    program->experiments--;
    inquiry_observe(program->inquiry, batch.trial, &seen);
    arena_free(&scratch);
}

void experiment_run_alone(struct program_run *program, struct batch batch, struct batch_sink sink,
                          const struct task_source *outer)
{
    if (batch.asked.company == COMPANY_NEIGHBOURS)
        run_beside_neighbours(program, batch, sink, outer);
    else
        group_run(&(entrant_list){&(struct entrant){&program->workload, batch, sink}, 1, 1}, 1,
                  outer);
}
