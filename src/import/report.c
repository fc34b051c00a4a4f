#include "import/readers.h"

#include "judge/observation.h"

static void ignore(void *context, const struct event *event)
{
    (void)context, (void)event;
}

/* Scripts add to XML reports what the framework never writes, such as an <error> for a crash. */
static bool passes_as_junit(const struct importer *importer, const struct framework *framework,
                            const char *path, struct error *err)
{
    const struct event_sink nowhere = {.handle = ignore};
    struct importer second = importer_new(importer->arena, importer->path, &nowhere);
    return import_junit(&second, path, err) &&
           (second.failures == 0 || FAIL(err, "%s: it holds a failure in a form that is not %s's",
                                         importer->path, framework->name));
}

bool import_report(struct importer *importer, const struct framework *framework, const char *path,
                   const char *head, struct error *err)
{
    struct observation *observation =
        observation_create(importer->arena, framework, OUTPUT_RECORDED, (struct failure_regex){0});
    struct conclusion conclusion;
    bool ok = framework->conclude_report(observation->observer, path, head, &conclusion, err);
    const struct evidence evidence = observation_evidence(observation, &conclusion);
    importer_process(importer, &evidence);
    return ok && (*head != '<' || importer->failures > 0 ||
                  passes_as_junit(importer, framework, path, err));
}
