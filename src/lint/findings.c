#include "lint/findings.h"

#include "base/text.h"

enum {
    SHOWN_OF_A_KIND = 3,
    MESSAGE_LIMIT = 500,
};

static const char *const severity_names[] = {"warning", "error"};

void findings_add(struct findings *findings, enum severity severity, const char *code,
                  struct source_line source, const char *format, ...)
{
    struct arena *arena = findings->arena;
    va_list arguments;
    va_start(arguments, format);
    const char *message =
        text_one_line(arena, str_vformat(arena, format, arguments), MESSAGE_LIMIT);
    va_end(arguments);
    if ((*map_counter(arena, &findings->seen,
                      str_format(arena, "%s:%d:%s", source.file, source.line, message)))++ > 0)
        return;
    size_t order = findings->all.count;
    VEC_PUSH(arena, &findings->all, (struct finding){code, severity, source, message, order});
    findings->counts[severity]++;
}

static int compare_findings(const void *left, const void *right)
{
    const struct finding *a = left;
    const struct finding *b = right;
    int order = strcmp(a->source.file, b->source.file);
    order = order ? order : COMPARE(a->source.line, b->source.line);
    order = order ? order : strcmp(a->code, b->code);
    return order ? order : COMPARE(a->order, b->order);
}

void findings_sort(struct findings *findings)
{
    VEC_SORT(&findings->all, compare_findings);
}

static void write_line(struct writer *out, struct arena *arena, const struct finding *finding,
                       const char *message)
{
    writer_printf(out, "%s:%d: %s: %s [%s]\n", text_one_line(arena, finding->source.file, SIZE_MAX),
                  finding->source.line, severity_names[finding->severity], message, finding->code);
}

void findings_write_text(struct writer *out, const struct findings *findings)
{
    struct arena *arena = findings->arena;
    struct map totals = {0};
    struct map shown = {0};
    VEC_EACH (finding, &findings->all)
        ++*map_counter(arena, &totals, finding->code);
    VEC_EACH (finding, &findings->all) {
        size_t total = *map_counter(arena, &totals, finding->code);
        size_t number = ++*map_counter(arena, &shown, finding->code);
        if (number <= SHOWN_OF_A_KIND || total <= 2 * (size_t)SHOWN_OF_A_KIND)
            write_line(out, arena, finding, finding->message);
        else if (number == SHOWN_OF_A_KIND + 1)
            write_line(out, arena, finding,
                       str_format(arena, "%zu more of this kind, %zu in all; --json has each",
                                  total - SHOWN_OF_A_KIND, total));
    }
    VEC_EACH (size, &findings->filters)
        if (size->minimal < size->patterns)
            writer_printf(out,
                          "%s:%d: note: set %s, run %s: %zu patterns, %zu distinct, %zu minimal; "
                          "`rtest tidy` prints those [filter-size]\n",
                          text_one_line(arena, size->source.file, SIZE_MAX), size->source.line,
                          text_one_line(arena, size->set, MESSAGE_LIMIT),
                          text_one_line(arena, size->run, MESSAGE_LIMIT), size->patterns,
                          size->distinct, size->minimal);
}

void findings_write_json(struct writer *out, const struct findings *findings)
{
    struct arena *arena = findings->arena;
    cJSON *root = json_add_object(arena, NULL, NULL);
    cJSON *all = json_add_array(arena, root, "findings");
    cJSON *filters = json_add_array(arena, root, "filters");
    VEC_EACH (finding, &findings->all) {
        cJSON *item = json_add_object(arena, all, NULL);
        json_add_string(arena, item, "code", finding->code);
        json_add_string(arena, item, "severity", severity_names[finding->severity]);
        json_add_string(arena, item, "file", finding->source.file);
        json_add_number(arena, item, "line", finding->source.line);
        json_add_string(arena, item, "message", finding->message);
    }
    VEC_EACH (size, &findings->filters) {
        cJSON *item = json_add_object(arena, filters, NULL);
        json_add_string(arena, item, "set", size->set);
        json_add_string(arena, item, "run", size->run);
        json_add_count(arena, item, "patterns", size->patterns);
        json_add_count(arena, item, "distinct", size->distinct);
        json_add_count(arena, item, "minimal", size->minimal);
    }
    json_write(out, arena, root);
}
