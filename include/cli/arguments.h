/* A parsed command line, and readers for the kinds of value that it holds. */
#ifndef RTEST_CLI_ARGUMENTS_H
#define RTEST_CLI_ARGUMENTS_H

#include "cli/options.h"

struct arguments {
    str_list values[OPTION_COUNT]; /* every value given; "" for an option without one */
    str_list operands;
    str_list words; /* after "--" */
    bool has_words;
    enum command_bit command;
    const char *handover; /* the folder of journal/handover.h, inside another rtest; or NULL */

    /* Set by cli/home.h and cli/kept_call.h. */
    const char *origin; /* where the testset and the tests are sought, and `words` run; absolute */
    const char *default_state;
    str_list inherited; /* the arguments that --rerun-failed took from the last run */
};

/* On failure, the error is the first fault, and *out has all that could be read around it. */
bool arguments_parse(struct arena *arena, enum command_bit command, const str_list *argv,
                     struct arguments *out, struct error *err);

bool argument_given(const struct arguments *arguments, enum option_id id);
/* The last value, or NULL. */
const char *argument_value(const struct arguments *arguments, enum option_id id);

/* These leave *out alone if the option is not given. */
bool argument_count(const struct arguments *arguments, enum option_id id, size_t smallest,
                    size_t largest, size_t *out, struct error *err);
bool argument_duration(const struct arguments *arguments, enum option_id id, double *out,
                       struct error *err);
bool argument_factor(const struct arguments *arguments, enum option_id id, double *out,
                     struct error *err);
bool argument_choice(const struct arguments *arguments, enum option_id id,
                     const char *const *choices, size_t count, size_t *out, struct error *err);

/* Puts the option's name in front of the error, and is false. */
bool argument_blame(enum option_id id, struct error *err);

/* The options, spelled out again as shell words. */
void arguments_repeat(struct arena *arena, const struct arguments *arguments,
                      const enum option_id *ids, size_t count, str_list *words);

#endif
