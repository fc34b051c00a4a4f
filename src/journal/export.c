#include "journal/export.h"

#include "journal/writer.h"

enum {
    CASES_PER_RECORD = 1000
};

static void write_program(const struct history *history, const char *program,
                          struct journal_writer *journal)
{
    struct arena scratch = {0};
    const struct start_cost *cost = history_start_cost(history, program);
    if (cost)
        journal_write(journal, &(struct event){EVENT_START_COST, .start_cost = *cost});
    const str_list known = history_names(history, program);
    str_list names = {0};
    str_list_append(&scratch, &names, &known);
    /* Neighbours then share the most of their names. */
    str_list_sort(&names);
    struct event event = {EVENT_TIMES, .times.program = program};
    VEC_EACH (name, &names) {
        VEC_PUSH(&scratch, &event.times.cases,
                 (struct named_history){*name, *history_case(history, program, *name)});
        if (event.times.cases.count < CASES_PER_RECORD && name != VEC_LAST(&names))
            continue;
        journal_write(journal, &event);
        event.times.cases.count = 0;
    }
    arena_free(&scratch);
}

bool export_history(const struct history *history, struct writer *out, struct error *err)
{
    const str_list programs = history_programs(history);
    struct journal_writer *journal = journal_open(out);
    journal_write(journal, &(struct event){EVENT_JOB_STARTED,
                                           .header = {.partial = true, .is_history = true}});
    VEC_EACH (program, &programs)
        write_program(history, *program, journal);
    journal_write(journal, &(struct event){.kind = EVENT_JOB_FINISHED});
    return journal_close(journal, err);
}
