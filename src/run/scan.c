#include "run/scan.h"

enum {
    MOST_MATCHES = 100000
};

void scan_line(struct scan *scan, const char *printing_case, const char *line, size_t length)
{
    bool has_matched = scan->matches.count > 0 &&
                       str_equal(VEC_LAST(&scan->matches)->printing_case, printing_case);
    if (length == 0 || has_matched || scan->turn->regex_fault ||
        scan->matches.count == MOST_MATCHES)
        return;
    struct line_match match = line_regex_search(scan->turn->failure_regex, line, length);
    if (match.answer != REGEX_NO_MATCH)
        VEC_PUSH(scan->arena, &scan->matches,
                 (struct scan_match){str_copy(scan->arena, printing_case),
                                     turn_describe_match(scan->turn, scan->arena, match)});
}

void scan_note_failure(struct scan *scan, const char *name)
{
    map_intern(scan->arena, &scan->failed, name);
}

void scan_conclude(struct scan *scan, bool shows_cases, const char *log)
{
    struct turn *turn = scan->turn;
    VEC_EACH (match, &scan->matches) {
        bool is_excused = match->printing_case
                              ? map_get(&scan->failed, match->printing_case) != NULL
                              : !shows_cases && scan->failed.count > 0;
        if (is_excused || turn->regex_fault)
            continue;
        turn->regex_fault = match->printing_case
                                ? str_format(turn->arena, "%s\nIt was printed by %s.", match->fault,
                                             match->printing_case)
                                : str_copy(turn->arena, match->fault);
        turn->regex_log = str_copy(turn->arena, log);
        turn->regex_fault_is_apart = true;
    }
}
