#include "journal/export.h"

#include "base/map.h"
#include "journal/reader.h"
#include "journal/writer.h"

enum {
    CASES_PER_RECORD = 1000
};

struct exported_program {
    const char *name;
    struct map seen;
    str_list cases;
};

struct exporter {
    struct arena arena;
    const struct history *history;
    struct map by_name;
    VEC(struct exported_program *) programs;
};

static void add_case(struct exporter *self, const char *program_name, const char *name)
{
    struct arena *arena = &self->arena;
    struct exported_program *program = map_get(&self->by_name, program_name);
    if (!program) {
        program = ARENA_NEW(arena, struct exported_program);
        program->name = str_copy(arena, program_name);
        map_put(arena, &self->by_name, program->name, program);
        VEC_PUSH(arena, &self->programs, program);
    }
    if (!map_get(&program->seen, name) && history_case(self->history, program_name, name))
        VEC_PUSH(arena, &program->cases, map_intern(arena, &program->seen, name));
}

static void collect(void *context, const struct event *event)
{
    if (event->kind == EVENT_RESULT)
        add_case(context, event->result.program, event->result.name);
    else if (event->kind == EVENT_TIMES)
        VEC_EACH (entry, &event->times.cases)
            add_case(context, event->times.program, entry->name);
}

static void write_program(const struct history *history, struct exported_program *program,
                          struct journal_writer *journal)
{
    struct arena scratch = {0};
    const struct start_cost *cost = history_start_cost(history, program->name);
    if (cost)
        journal_write(journal, &(struct event){EVENT_START_COST, .start_cost = *cost});
    /* Neighbours then share the most of their names. */
    str_list_sort(&program->cases);
    struct event event = {EVENT_TIMES, .times.program = program->name};
    VEC_EACH (name, &program->cases) {
        VEC_PUSH(&scratch, &event.times.cases,
                 (struct named_history){*name, *history_case(history, program->name, *name)});
        if (event.times.cases.count < CASES_PER_RECORD && name != VEC_LAST(&program->cases))
            continue;
        journal_write(journal, &event);
        event.times.cases.count = 0;
    }
    arena_free(&scratch);
}

bool export_history(const struct history *history, const str_list *paths, struct writer *out,
                    struct error *err)
{
    struct exporter self = {.history = history};
    struct error ignored; /* history has then taken no more of that journal either */
    VEC_EACH (path, paths)
        journal_read(*path, &(struct event_sink){collect, &self}, &ignored);
    struct journal_writer *journal = journal_open(out);
    journal_write(journal, &(struct event){EVENT_JOB_STARTED,
                                           .header = {.partial = true, .is_history = true}});
    VEC_EACH (program, &self.programs)
        write_program(history, *program, journal);
    journal_write(journal, &(struct event){.kind = EVENT_JOB_FINISHED});
    arena_free(&self.arena);
    return journal_close(journal, err);
}
