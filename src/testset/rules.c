#include "testset/rules.h"

#include "base/number.h"
#include "base/text.h"
#include "format/encoding.h"
#include "format/glob.h"
#include "format/pattern_quote.h"
#include "model/case_tags.h"
#include "os/clock.h"
#include "os/fs.h"
#include "os/path.h"

static const char *const element_names[] = {[RULE_EXCLUDE] = "exclude",
                                            [RULE_KNOWN_FAILURE] = "known-failure",
                                            [RULE_LIMITS] = "limits",
                                            [RULE_PROGRAM] = "program",
                                            [RULE_OUT_OF_MEMORY] = "out-of-memory"};

bool rule_is_element(const struct xml_element *element)
{
    return str_find(element_names, COUNT_OF(element_names), element->name) <
           COUNT_OF(element_names);
}

const char *rule_element_name(const struct rule *rule)
{
    return element_names[rule->kind];
}

bool rule_has_patterns(const struct rule *rule)
{
    return rule->kind == RULE_EXCLUDE || rule->kind == RULE_KNOWN_FAILURE ||
           rule->kind == RULE_LIMITS;
}

bool rule_limits_cases(const struct rule *rule)
{
    return rule->limits.given & (LIMIT_CASE_TIMEOUT | LIMIT_RETRIES);
}

static bool read_quoted(struct arena *arena, const char *text, const char **pattern, size_t *length,
                        struct error *err)
{
    *length = pattern_unquote(arena, text, pattern);
    if (*length == 0)
        return FAIL(err, "a quoted pattern lacks its closing quote on this line");
    if (!strchr(WHITE_SPACE ":", text[*length]))
        return FAIL(err, "text follows a closing quote; write a quote inside a pattern as \\\"");
    return **pattern || FAIL(err, "a quoted pattern is empty");
}

static bool add_patterns(struct arena *arena, struct rule *rule, const char *text,
                         struct source_line source, bool has_comments, struct error *err)
{
    while (*text) {
        size_t length = pattern_length(text, has_comments ? WHITE_SPACE ":#" : WHITE_SPACE ":");
        if (length > 0) {
            const char *pattern = str_slice(arena, text, length);
            if (*text == '"' && !read_quoted(arena, text, &pattern, &length, err))
                return FAIL_CONTEXT(err, "%s:%d", source.file, source.line);
            const char *written = str_slice(arena, text, length);
            if (text_clean(arena, written) != written)
                return FAIL(err, "%s:%d: a pattern is not UTF-8 text", source.file, source.line);
            if (*text != '"' && strstr(pattern, "\xc2\xa0"))
                return FAIL(err, "%s:%d: a pattern holds a no-break space", source.file,
                            source.line);
            VEC_PUSH(arena, &rule->patterns, pattern);
            VEC_PUSH(arena, &rule->pattern_sources, source);
        } else if (*text == '#') {
            length = strcspn(text, "\r\n");
        } else {
            length = 1;
            source.line += *text == '\n' || (*text == '\r' && text[1] != '\n');
        }
        text += length;
    }
    return true;
}

const char *rule_file_path(struct arena *arena, const struct testset *testset, const char *name)
{
    return path_join(arena, path_parent(arena, testset->path), name);
}

static bool add_file(struct arena *arena, const struct testset *testset, struct rule *rule,
                     const char *name, struct error *err)
{
    const char *path = rule_file_path(arena, testset, name);
    struct buffer text = buffer_new(arena);
    bool is_utf8;
    if (!fs_read(path, XML_TREE_LIMIT, &text, err))
        return testset_blame(testset, rule->source.line, err);
    if (!encoding_normalise(&text, &is_utf8, err))
        return FAIL_CONTEXT(err, "%s:1", path);
    if (strlen(text.data) != text.length)
        return FAIL(err, "%s:1: not a text file", path);
    return add_patterns(arena, rule, text.data, (struct source_line){path, 1}, true, err);
}

static bool is_date(const char *text)
{
    static const int lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    for (size_t i = 0; i < sizeof "0000-00-00"; i++)
        if (str_is_digit(text[i]) ? "0000-00-00"[i] != '0' : text[i] != "0000-00-00"[i])
            return false;
    int year = number_leading(text);
    int month = number_leading(text + 5);
    int day = number_leading(text + 8);
    bool leap = month == 2 && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return month >= 1 && month <= 12 && day >= 1 && day <= lengths[month - 1] + leap;
}

static bool read_conditions(struct arena *arena, const struct xml_element *element,
                            struct rule *rule, struct error *err)
{
    const char *when = xml_attribute(element, "when");
    str_list terms = str_split(arena, when, WHITE_SPACE);
    if (when && terms.count == 0)
        return FAIL(err, "when is empty; leave it out if the entry always applies");
    VEC_EACH (term, &terms) {
        struct tag tag;
        if (!tag_parse(arena, *term, &tag, err))
            return FAIL_CONTEXT(err, "when");
        if (strpbrk(tag.value, ",|"))
            return FAIL(err,
                        "when: '%s' has a ',' or '|'; separate terms by spaces, and write an "
                        "entry for each alternative",
                        *term);
        VEC_PUSH(arena, &rule->when, tag);
    }
    if (rule->tag && (!*rule->tag || strpbrk(rule->tag, "[]")))
        return FAIL(err, "tag is '%s'; name one tag, without its brackets", rule->tag);
    rule->until = xml_attribute(element, "until");
    return !rule->until || is_date(rule->until) ||
           FAIL(err, "until is '%s', not a date of the form YYYY-MM-DD", rule->until);
}

static bool read_message(struct arena *arena, const struct xml_element *element, struct rule *rule,
                         struct error *err)
{
    const char *message = xml_attribute(element, "message");
    rule->message = message ? regex_compile(arena, message, REGEX_PLAIN, err) : NULL;
    return !message || rule->message || FAIL_CONTEXT(err, "message");
}

static bool read_expected_failure(struct arena *arena, const struct xml_element *element,
                                  struct rule *rule, struct error *err)
{
    rule->statuses = 1U << STATUS_FAILED;
    str_list names = str_split(arena, xml_attribute(element, "status"), WHITE_SPACE ",");
    VEC_EACH (name, &names) {
        enum status status;
        if (!status_parse(*name, &status) || !status_is_failure(status))
            return FAIL(err, "status holds '%s', not failed, crashed or timeout", *name);
        rule->statuses |= 1U << status;
    }
    return switch_parse(element, "intermittent", "true", "false", &rule->is_intermittent, err) &&
           read_message(arena, element, rule, err);
}

static bool read_time_limit(struct arena *arena, const struct xml_element *element,
                            const char *name, double *out, struct error *err)
{
    const char *text = xml_attribute(element, name);
    return !text || number_parse_duration(str_trim(arena, text), out) ||
           FAIL(err, "%s is '%s', not a duration such as 90, 1.5s or 5m", name, text);
}

static bool read_limits(struct arena *arena, const struct xml_element *element, struct rule *rule,
                        struct error *err)
{
    struct limits *limits = &rule->limits;
    const char *retries = xml_attribute(element, "retries");
    limits->given = (xml_attribute(element, "case-timeout") ? LIMIT_CASE_TIMEOUT : 0U) |
                    (xml_attribute(element, "list-timeout") ? LIMIT_LIST_TIMEOUT : 0U) |
                    (retries ? LIMIT_RETRIES : 0U);
    bool chooses_cases = *str_trim(arena, element->text) || xml_attribute(element, "file") ||
                         rule->type || rule->tag;
    if (!limits->given)
        return FAIL(err, "<limits> has none of case-timeout, retries and list-timeout, so it "
                         "changes nothing");
    if ((limits->given & LIMIT_LIST_TIMEOUT) && chooses_cases)
        return FAIL(err, "list-timeout is for whole programs; give it a <limits> of its own, and "
                         "choose them with program=");
    if (retries && (!number_parse_count(str_trim(arena, retries), &limits->retries) ||
                    limits->retries > MOST_RETRIES))
        return FAIL(err, "retries is '%s', not a number from 0 to %d", retries, MOST_RETRIES);
    return read_time_limit(arena, element, "case-timeout", &limits->case_timeout, err) &&
           read_time_limit(arena, element, "list-timeout", &limits->list_timeout, err);
}

/* A rule inside a block belongs to that block's sets, unless it names its own. */
static str_list sets_of_rule(struct arena *arena, const struct xml_element *element)
{
    return testset_sets_of(arena,
                           xml_attribute(element, "sets") ? element : testset_block_of(element));
}

static bool read_patterns(struct arena *arena, const struct testset *testset,
                          const struct xml_element *element, struct rule *rule, struct error *err)
{
    const char *file = xml_attribute(element, "file");
    if (!add_patterns(arena, rule, element->text, rule->source, false, err))
        return false;
    if (file)
        return add_file(arena, testset, rule, file, err);
    if (rule->patterns.count > 0)
        return true;
    if (rule_has_scope(rule) || rule->kind == RULE_LIMITS)
        return add_patterns(arena, rule, "*", rule->source, false, err);
    return FAIL(err, "%s:%d: <%s> has no patterns and no file", testset->path, element->line,
                element->name);
}

static bool read_program(struct arena *arena, const struct xml_element *element, struct rule *rule,
                         struct error *err)
{
    const char *split = xml_attribute(element, "split");
    const char *framework = xml_attribute(element, "framework");
    enum split *chosen = split ? ARENA_NEW(arena, enum split) : NULL;
    rule->program = xml_attribute(element, "name");
    rule->split = chosen;
    rule->results = str_split(arena, xml_attribute(element, "results"), WHITE_SPACE);
    rule->has_framework = framework != NULL;
    rule->has_reuse = xml_attribute(element, "reuse") != NULL;
    if (str_is_empty(rule->program))
        return FAIL(err, "<program> has no name");
    if (!switch_parse(element, "reuse", "false", "true", &rule->forbids_reuse, err))
        return false;
    if (xml_attribute(element, "results") && rule->results.count == 0)
        return FAIL(err, "results is empty");
    if (!split && !framework && !rule->has_reuse && rule->results.count == 0)
        return FAIL(err,
                    "<program> has no framework, split, results or reuse, so it changes nothing");
    return (!split || split_parse(split, chosen, err)) &&
           (!framework || framework_parse(framework, &rule->framework, err));
}

static bool read_out_of_memory(struct arena *arena, const struct xml_element *element,
                               struct rule *rule, struct error *err)
{
    if (str_is_empty(xml_attribute(element, "message")))
        return FAIL(err, "<out-of-memory> has no message");
    return read_message(arena, element, rule, err);
}

struct rule *rule_read(struct arena *arena, const struct testset *testset,
                       const struct xml_element *element, struct error *err)
{
    static bool (*const readers[])(struct arena *, const struct xml_element *, struct rule *,
                                   struct error *) = {[RULE_EXCLUDE] = read_expected_failure,
                                                      [RULE_KNOWN_FAILURE] = read_expected_failure,
                                                      [RULE_LIMITS] = read_limits,
                                                      [RULE_PROGRAM] = read_program,
                                                      [RULE_OUT_OF_MEMORY] = read_out_of_memory};
    const char *reason = xml_attribute(element, "reason");
    struct rule *rule = ARENA_NEW(arena, struct rule);
    *rule = (struct rule){
        .kind = (enum rule_kind)str_find(element_names, COUNT_OF(element_names), element->name),
        .element = element,
        .source = {testset->path, element->line},
        .reason = str_is_empty(reason) ? str_format(arena, "no reason given (%s:%d)",
                                                    path_base(testset->path), element->line)
                                       : reason,
        .sets = sets_of_rule(arena, element),
        .program = xml_attribute(element, "program"),
        .type = xml_attribute(element, "type"),
        .tag = xml_attribute(element, "tag"),
    };
    if (!read_conditions(arena, element, rule, err) ||
        !readers[rule->kind](arena, element, rule, err)) {
        testset_blame(testset, element->line, err);
        return NULL;
    }
    if (rule_has_patterns(rule) && !read_patterns(arena, testset, element, rule, err))
        return NULL;
    rule->matcher = glob_set_compile(arena, &rule->patterns);
    return rule;
}

static size_t count_common(const str_list *a, const str_list *b)
{
    size_t count = 0;
    VEC_EACH (item, a)
        count += str_list_has(b, *item);
    return count;
}

bool rules_choose(struct arena *arena, const struct testset *testset, const str_list *sets,
                  rule_list *out, struct error *err)
{
    *out = (rule_list){0};
    VEC_EACH (element, &testset->elements) {
        if (!rule_is_element(*element))
            continue;
        str_list own = sets_of_rule(arena, *element);
        if (own.count > 0 && count_common(&own, sets) == 0)
            continue;
        const struct rule *rule = rule_read(arena, testset, *element, err);
        if (!rule)
            return false;
        VEC_PUSH(arena, out, rule);
    }
    return true;
}

rule_list rules_of_kind(struct arena *arena, const rule_list *rules, enum rule_kind kind)
{
    rule_list found = {0};
    VEC_EACH (rule, rules)
        if ((*rule)->kind == kind)
            VEC_PUSH(arena, &found, *rule);
    return found;
}

bool rule_names_program(const struct rule *rule, const char *test, const char *path)
{
    struct arena scratch = {0};
    bool names = rule->kind == RULE_PROGRAM &&
                 ((test && glob_match(rule->program, test)) ||
                  (path && glob_match(rule->program, path_program_name(&scratch, path))));
    arena_free(&scratch);
    return names;
}

const struct rule *rules_find_framework(const rule_list *rules, const char *test, const char *path)
{
    const struct rule *found = NULL;
    VEC_EACH (rule, rules)
        if ((*rule)->has_framework && rule_names_program(*rule, test, path))
            found = *rule;
    return found;
}

const struct rule *rules_find_split(const rule_list *rules, const char *test, const char *path)
{
    const struct rule *found = NULL;
    VEC_EACH (rule, rules)
        if ((*rule)->split && rule_names_program(*rule, test, path))
            found = *rule;
    return found;
}

const struct rule *rules_find_results(const rule_list *rules, const char *test, const char *path)
{
    const struct rule *found = NULL;
    VEC_EACH (rule, rules)
        if ((*rule)->results.count > 0 && rule_names_program(*rule, test, path))
            found = *rule;
    return found;
}

bool rules_forbid_reuse(const rule_list *rules, const char *test, const char *path)
{
    bool forbids = false;
    VEC_EACH (rule, rules)
        if ((*rule)->has_reuse && rule_names_program(*rule, test, path))
            forbids = (*rule)->forbids_reuse;
    return forbids;
}

bool rule_term_holds(const struct tag *term, const struct conditions *conditions)
{
    VEC_EACH (label, &conditions->labels)
        if (str_equal(term->key, "label") && glob_match(term->value, *label))
            return true;
    const char *value = tags_get(&conditions->tags, term->key);
    return value && glob_match(term->value, value);
}

rule_list rules_for_run(struct arena *arena, const rule_list *rules, const struct run_spec *run,
                        const struct conditions *conditions)
{
    rule_list holding = {0};
    VEC_EACH (entry, rules) {
        const struct rule *rule = *entry;
        /* A run that several chosen sets share runs every case that any of them wants. */
        size_t needed = rule->kind == RULE_EXCLUDE ? run->sets.count : 1;
        bool holds = rule->sets.count == 0 || count_common(&run->sets, &rule->sets) >= needed;
        VEC_EACH (term, &rule->when)
            holds = holds && (!conditions || rule_term_holds(term, conditions));
        if (holds)
            VEC_PUSH(arena, &holding, rule);
    }
    return holding;
}

bool rule_has_scope(const struct rule *rule)
{
    return rule->program || rule->type || rule->tag;
}

bool rule_has_expired(const struct rule *rule)
{
    struct arena scratch = {0};
    bool expired = rule->until && strncmp(clock_format(&scratch, clock_wall()), rule->until,
                                          strlen(rule->until)) > 0;
    arena_free(&scratch);
    return expired;
}

size_t case_names_match_test(const struct case_names *names, const struct glob_set *patterns)
{
    return names->test ? glob_set_find(patterns, names->test) : GLOB_NONE;
}

bool rule_reaches(const struct rule *rule, const struct case_names *names)
{
    return (!rule->program || glob_match(rule->program, names->program) ||
            (names->test && glob_match(rule->program, names->test))) &&
           (!rule->type || (names->type_param && glob_match(rule->type, names->type_param))) &&
           (!rule->tag || case_tags_match(names->tags, rule->tag));
}

size_t rule_match_own_name(const struct rule *rule, const struct case_names *names)
{
    return names->name && rule_reaches(rule, names) ? glob_set_first(rule->matcher, names->name)
                                                    : GLOB_NONE;
}

size_t rule_match(const struct rule *rule, const struct case_names *names)
{
    size_t position = rule_match_own_name(rule, names);
    return position == GLOB_NONE && rule_reaches(rule, names)
               ? case_names_match_test(names, rule->matcher)
               : position;
}

size_t rule_find_test_glob(const struct rule *rule, const struct case_names *names)
{
    bool is_in_doubt = names->test && !rule_has_scope(rule) && rule_match(rule, names) == GLOB_NONE;
    return is_in_doubt ? glob_set_first(rule->matcher, names->test) : GLOB_NONE;
}
