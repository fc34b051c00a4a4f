// The top of the page: the verdict, and what decided it.

/** @param {TestReport} report */
function showVerdict(report) {
    const word = report.verdict[0].toUpperCase() + report.verdict.slice(1);
    const sets = [...new Set(report.jobs.flatMap(job => job.sets))].join(", ");
    document.title = [word, sets, "rtest"].filter(Boolean).join(" · ");
    byId("verdict").append(make("span", `status ${report.verdict}`, word));
    byId("facts").textContent = [sets, ...describeScope(report)].filter(Boolean).join(" · ");
    for (const status of report.statuses.filter(each => each.count > 0)) {
        const part = make("span", status.name);
        part.style.flexGrow = String(status.count);
        byId("proportions").append(part);
        byId("counts").append(make("li", `status ${status.name}`,
            make("b", "", formatCount(status.count)), ` ${status.word}`));
    }
    byId("pattern").textContent = report.pattern ? `${report.pattern}.` : "";
    byId("credit").textContent = `rtest ${report.version}`;
}

/** @param {TestReport} report */
function describeScope(report) {
    const {jobs} = report;
    const unwell = groupBy(jobs.filter(job => job.verdict !== "passed"), job => job.verdict)
        .map(group => `${group.length} ${group[0].verdict}`).join(", ");
    const started = Math.min(...jobs.map(job => job.started || Infinity));
    const date = new Date(started * 1000).toJSON();
    const present = jobs.find(job => job.verdict !== "missing");
    const shared = Object.keys(present?.tags ?? {}).filter(key => !report.axes.includes(key));
    return [
        jobs.length > 1 && formatCount(jobs.length, "job") + (unwell && ` (${unwell})`),
        formatCount(report.results.length, "result"),
        report.seconds > 0 && formatSeconds(report.seconds),
        date && `${date.slice(0, 16).replace("T", " ")} UTC`,
        present && describeTags(present, shared),
    ];
}

/**
 * Those that decide the verdict show at once; warnings, notes and exclusions are folded.
 * @param {TestReport} report
 */
function showNotices(report) {
    const deciding = report.notices.filter(notice => notice.verdict !== "passed");
    if (deciding.length > 0)
        byId("notices").append(makePagedList(deciding, 5, notice => makeLine(notice.verdict, notice.message)));

    const others = report.notices.filter(notice => notice.verdict === "passed");
    const warnings = others.filter(notice => notice.warning);
    const notes = others.filter(notice => !notice.warning);
    const exclusions = groupBy(report.jobs.flatMap(job => job.excluded), each => each.reason)
        .map(group => ({reason: group[0].reason, cases: group.reduce((sum, each) => sum + each.cases, 0)}));
    const excluded = exclusions.reduce((sum, each) => sum + each.cases, 0);
    const lines = [
        ...warnings.map(notice => ["warning", notice.message]),
        ...notes.map(notice => ["note", notice.message]),
        ...exclusions.map(each => ["excluded", `${formatCount(each.cases, "case")}: ${each.reason}`]),
    ];
    if (lines.length === 0) return;
    const summary = make("summary", "quiet", [
        warnings.length && formatCount(warnings.length, "warning"),
        notes.length && formatCount(notes.length, "note"),
        excluded && formatCount(excluded, "excluded case"),
    ].filter(Boolean).join(", "));
    byId("notices").append(
        makeFold(summary, () => makePagedList(lines, 20, ([kind, text]) => makeLine(kind, text))));
}

/**
 * @param {string} kind
 * @param {string} text
 */
function makeLine(kind, text) {
    return make("p", "line", make("span", `status ${kind}`, kind), make("span", "", text));
}

/** @param {TestReport} report */
function describeCauses(report) {
    /** @type {Map<string, number>} */
    const counts = new Map();
    for (const {detail: {cause}} of report.results)
        if (cause) counts.set(cause, (counts.get(cause) ?? 0) + 1);
    const parts = [...counts].map(([cause, count]) => `${cause} ${count}`);
    return parts.length > 0 && make("p", "quiet", `Flaky, by cause: ${parts.join(", ")}.`);
}

/** @param {TestReport} report */
function showFailures(report) {
    const failures = groupByTest(report.results.filter(isFailure));
    // What never ran comes last: it is usually the consequence of another failure.
    /** @param {Result[]} group */
    const rank = group => (group.some(each => each.isNew) ? 0 : group[0].detail.verdict === "failed" ? 1 : 2);
    failures.sort((a, b) => rank(a) - rank(b) || b.length - a.length);
    if (failures.length > 0)
        showSection("failures", makePagedList(failures, 10,
            (group, index) => makeResult(report, group, {isOpen: index === 0})));

    const excused = groupByTest(report.results.filter(
        result => !isFailure(result) && ["flaky", "known_failure"].includes(result.status.name)));
    if (excused.length > 0)
        showSection("excused", make("div", "", describeCauses(report),
            makePagedList(excused, 5, group => makeResult(report, group))));
}

/** @param {TestReport} report */
function showChanges(report) {
    if (!report.changes) return;
    const kinds = report.changes.filter(kind => kind.cases.length > 0);
    showSection("baseline", kinds.length === 0
        ? make("p", "quiet", "Nothing changed.")
        : makePagedList(kinds, kinds.length, ({key, title, cases}) => makeFold(
            make("summary", "result change",
                make("span", `status ${key}`, formatCount(cases.length, "case")), make("span", "", title)),
            () => make("div", "body cases", makePagedList(cases, 20, text => make("p", "title", text))))));
}

/** @param {Result[]} results */
function groupByTest(results) {
    return groupBy(results, result => `${toneOf(result)} ${result.status.name} ${titleOf(result)}`);
}
