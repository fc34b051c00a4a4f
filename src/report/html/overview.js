// The top of the page: the verdict, and what decided it.

/** @param {TestReport} report */
function showVerdict(report) {
    const word = report.verdict[0].toUpperCase() + report.verdict.slice(1);
    const sets = [...new Set(report.jobs.flatMap(job => job.sets))].join(", ");
    document.title = [word, sets, "rtest"].filter(Boolean).join(" · ");
    byId("verdict").append(make("span", `status ${report.verdict}`, word));
    byId("facts").textContent = [sets, ...describeScope(report)].filter(Boolean).join(" · ");
    const victims = report.results.filter(isVictim).length;
    for (const status of report.statuses.filter(each => each.count > 0)) {
        const part = make("span", status.name);
        part.style.flexGrow = String(status.count);
        const link = makeLink("results", () => ({search: "", job: "", status: status.name}),
            make("b", "", formatCount(status.count)), ` ${status.word}`);
        part.addEventListener("click", () => link.click());
        byId("proportions").append(part);
        byId("counts").append(make("li", `status ${status.name}`, link,
            status.name === "passed" && report.reused > 0 && make("span", "quiet", ` (${formatCount(report.reused)} reused)`),
            status.name === "flaky" && victims > 0 && make("span", "quiet", ` (${formatCount(victims, "victim")})`)));
    }
    byId("pattern").className = `banner ${report.verdict}`;
    byId("pattern").textContent = report.pattern ? `${report.pattern}.` : "";
    byId("credit").textContent = `rtest ${report.version}`;
}

/** @param {TestReport} report */
function describeScope(report) {
    const {jobs} = report;
    const unwell = groupBy(jobs.filter(job => job.verdict !== "passed"), job => job.verdict)
        .map(group => `${group.length} ${group[0].verdict}`).join(", ");
    const uncompared = jobs.filter(job => job.lacksBaseline).length;
    const started = Math.min(...jobs.map(job => job.started || Infinity));
    const date = new Date(started * 1000).toJSON();
    const present = jobs.find(job => job.verdict !== "missing");
    const shared = Object.keys(present?.tags ?? {}).filter(key => !report.axes.includes(key));
    return [
        jobs.length > 1 && formatCount(jobs.length, "job") + (unwell && ` (${unwell})`),
        uncompared > 0 && `${jobs.length > 1 ? `${uncompared} ` : ""}without a baseline`,
        formatCount(report.results.length, "result"),
        jobs.length === 1 ? describeDuration(jobs[0]) : report.seconds > 0 && formatSeconds(report.seconds),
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
