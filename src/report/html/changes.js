// What changed since the baseline.

/** @param {TestReport} report */
function showChanges(report) {
    if (!report.changes) return;
    const kinds = report.changes.filter(kind => kind.items.length > 0);
    const shared = report.jobs.length > 1 && report.shared_baseline;
    showSection("baseline",
        shared && make("p", "quiet", `Every job is compared with the only baseline, ${shared}.`),
        kinds.length === 0
            ? make("p", "quiet", "Nothing changed.")
            : makePagedList(kinds, kinds.length, ({key, title, items}) => makeFold(
                make("summary", "result change",
                    make("span", `status ${key}`,
                        formatCount(items.length, key === "jobs_without_baseline" ? "job" : "case")),
                    make("span", "", title)),
                () => make("div", "body cases", makePagedList(items, 20, change => makeChange(report, change))))));
}

/**
 * @param {TestReport} report
 * @param {Change} change
 */
function makeChange(report, change) {
    const result = resultOfChange(report, change);
    return make("p", "title", result ? makeResultLink(result, change.text) : change.text);
}
