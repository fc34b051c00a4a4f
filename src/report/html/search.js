// All results, narrowed by words, statuses and job.

/** @param {TestReport} report */
function showResults(report) {
    const search = startSearchBox();
    const jobs = fillSelect(byId("job-filter"), ["All jobs", ...report.jobs.map(job => job.label)],
        () => choose("results", {job: report.jobs[jobs.selectedIndex - 1]?.id ?? ""}));
    jobs.hidden = report.jobs.length < 2;
    const statuses = report.statuses.filter(status => status.count > 0);
    /** @type {Status[]} */
    let chosen = [];
    const filters = statuses.map(status => {
        const count = make("span", "quiet");
        const button = makeButton("chip", () => {
            const wanted = statuses.filter(each => chosen.includes(each) !== (each === status));
            choose("results", {status: wanted.map(each => each.name).join(",")});
        }, make("span", `status ${status.name}`, status.word), " ", count);
        byId("status-filters").append(button);
        return {status, button, count};
    });

    const unrun = makeStandIns(report);
    followChoices(["job", "test", "in"], (...chosen) => (byId("absent").textContent = describeAbsent(report, ...chosen)));
    followChoices(["search", "job", "status"], (words, jobId, statusNames) => {
        if (search.value !== words) search.value = words;
        const job = findJob(report, jobId);
        const position = job ? report.jobs.indexOf(job) : -1;
        jobs.selectedIndex = position + 1;
        chosen = statuses.filter(status => statusNames.split(",").includes(status.name));
        const leftOut = words.trim() ? unrun.filter(each => !job || each.omissions?.some(own => own.job === position)) : [];
        const found = findWords((job ?? report).results.concat(leftOut), words);
        const counts = new Map(groupBy(found, each => each.status).map(group => [group[0].status, group.length]));
        for (const {status, button, count} of filters) {
            button.setAttribute("aria-pressed", String(chosen.includes(status)));
            count.textContent = formatCount(counts.get(status) ?? 0);
        }
        showMatches(report, chosen.length > 0 ? found.filter(result => chosen.includes(result.status)) : found, words);
        byId("matches").hidden = job?.verdict === "missing";
    });
}

/**
 * What the address names and the report lacks; "" if nothing.
 * @param {TestReport} report
 * @param {string} [filter]  the id of the job whose results are wanted
 * @param {string} [title]  of the result that should be open
 * @param {string} [jobId]  of that result
 */
function describeAbsent(report, filter = "", title = "", jobId = "") {
    if (title && findTwins(report, title, jobId).length === 0) {
        const others = findTwins(report, title, "").length > 0;
        return (describeAbsence(report, jobId) || `${title} has no result in ${jobId ? `the job ${jobId}` : "this report"}.`) +
            (others ? " Below is what this report has of the test." : "");
    }
    const absence = describeAbsence(report, filter);
    return absence && !findJob(report, filter) ? `${absence} Below are the results of all jobs.` : absence;
}

function startSearchBox() {
    const search = /** @type {HTMLInputElement} */ (byId("search"));
    // Back undoes a whole search, and not one letter.
    let typedAddress = "";
    search.addEventListener("input", () => {
        choose("results", {search: search.value}, location.hash === typedAddress && typedAddress !== "");
        typedAddress = location.hash;
    });
    search.addEventListener("change", () => (typedAddress = ""));
    document.addEventListener("keydown", event => {
        if (event.key !== "/" || event.target === search || event.ctrlKey || event.metaKey) return;
        event.preventDefault();
        search.focus();
        search.select();
    });
    return search;
}

/**
 * What the search names exactly comes first. Among equals, failures come first and victims last.
 * @param {TestReport} report
 * @param {Result[]} matches
 * @param {string} query
 */
function showMatches(report, matches, query) {
    const exactnessOf = readExactly(query);
    /** @type {Result[][]} */
    const ranks = [];
    for (const result of matches) {
        const exactness = exactnessOf(result);
        // That a case ran nowhere says more than each of its skips, but thousands of such must not bury what ran.
        const rank = result.omissions ? (exactness < 2 ? 0 : 4) : isVictim(result) ? 3 : isFailure(result) ? 1 : 2;
        (ranks[5 * exactness + rank] ??= []).push(result);
    }
    const list = makeResultList("results", ranks.reduce((all, some) => all.concat(some), []), 20,
        result => (result.omissions ? makeStandInLine(report, result) : makeResult(report, [result])), Object.is);
    const unrun = matches.filter(result => result.omissions).length;
    byId("match-count").textContent =
        `${formatCount(matches.length - unrun)} of ${formatCount(report.results.length, "result")}` +
        (unrun > 0 ? `, and ${formatCount(unrun, "test")} that ran nowhere` : "");
    byId("matches").replaceChildren(matches.length > 0 ? list : make("p", "card nothing quiet", "No results match."));
}
