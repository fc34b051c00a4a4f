// The tests that no job ran.

/** @param {TestReport} report */
function showNowhere(report) {
    const nowhere = report.ran_nowhere;
    if (!nowhere) return;
    const count = nowhere.groups.flatMap(group => group.parts).reduce((sum, part) => sum + part.cases.length, 0);
    byId("counts").append(make("li", "status nowhere",
        makeLink("nowhere", () => ({}), make("b", "", formatCount(count)), " ran nowhere")));
    showSection("nowhere",
        make("p", "quiet", `Every job that knows these tests skipped or excluded them. ${nowhere.caveat ?? ""}`),
        makePagedList(nowhere.groups, 10, ({reasons, parts}) => {
            const titles = parts.flatMap(titlesOf);
            return makeFold(
                make("summary", "result change",
                    make("span", "status nowhere", formatCount(titles.length, "test")),
                    make("span", "", reasons),
                    make("span", "gist name", listSome(titles, 5))),
                () => make("div", "body cases", Object.assign(
                    makePagedList(parts, 5, part => makeUnrunCases(report, part)), {className: "parts"})));
        }));
}

/** @param {UnrunCases} part */
function titlesOf({cases}) {
    return cases.map(([program, name]) => titleOf({program, name}));
}

/**
 * @param {TestReport} report
 * @param {UnrunCases} part
 */
function makeUnrunCases(report, part) {
    return make("div", "", makeOmissions(report, part.omissions), makePagedList(titlesOf(part), 20,
        title => make("p", "title", makeLink("results", () => ({search: title, job: "", status: ""}), title))));
}

/**
 * Each reason, with the jobs that gave it.
 * @param {TestReport} report
 * @param {Omission[]} omissions
 */
function makeOmissions(report, omissions) {
    return make("div", "omissions", ...groupBy(omissions, each => `${each.kind} ${each.reason}`).map(group => {
        const jobs = [...new Set(group.map(each => report.jobs[each.job]))];
        const where = jobs.length === report.jobs.length ? `all ${jobs.length} jobs` : jobs.map(job => job.label).join(", ");
        return make("div", "", make("span", "quiet", `${group[0].kind} in ${where}: `), group[0].reason);
    }));
}

/**
 * An excluded case has no result, so the search gets something to find in its place.
 * @param {TestReport} report
 * @returns {Result[]}
 */
function makeStandIns(report) {
    const job = {...report.jobs[0], tags: {}};
    const status = {name: "nowhere", word: "ran nowhere", count: 0};
    return (report.ran_nowhere?.groups ?? []).flatMap(group => group.parts).flatMap(({omissions, cases}) => {
        const detail = {...NO_DETAIL, reason: [...new Set(omissions.map(each => each.reason))].join("\n")};
        return cases.map(([program, name]) => ({job, run: "", program, name, type: "", value: "", tags: "", device: "",
            status, worker: 0, started: 0, detail, omissions}));
    });
}

/**
 * @param {TestReport} report
 * @param {Result} standIn
 */
function makeStandInLine(report, standIn) {
    return make("div", "result", make("span", "status nowhere", standIn.status.word), makeTitle(standIn),
        makeOmissions(report, standIn.omissions ?? []));
}
