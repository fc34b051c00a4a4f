// All results, narrowed by words, statuses and job.

/** @param {TestReport} report */
function showResults(report) {
    const search = startSearchBox();
    const jobs = fillSelect(byId("job-filter"), ["All jobs", ...report.jobs.map(job => job.label)],
        () => choose("results", {job: report.jobs[jobs.selectedIndex - 1]?.name ?? ""}));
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

    followChoices(["search", "job", "status"], (words, jobName, statusNames) => {
        if (search.value !== words) search.value = words;
        jobs.selectedIndex = report.jobs.findIndex(job => job.name === jobName) + 1;
        chosen = statuses.filter(status => statusNames.split(",").includes(status.name));
        const found = findWords((report.jobs[jobs.selectedIndex - 1] ?? report).results, words);
        const counts = new Map(groupBy(found, each => each.status).map(group => [group[0].status, group.length]));
        for (const {status, button, count} of filters) {
            button.setAttribute("aria-pressed", String(chosen.includes(status)));
            count.textContent = formatCount(counts.get(status) ?? 0);
        }
        showMatches(report, chosen.length > 0 ? found.filter(result => chosen.includes(result.status)) : found);
    });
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
 * Failures come first, and victims last.
 * @param {TestReport} report
 * @param {Result[]} matches
 */
function showMatches(report, matches) {
    /** @type {Result[][]} */
    const ranks = [[], [], []];
    for (const result of matches) ranks[isVictim(result) ? 2 : isFailure(result) ? 0 : 1].push(result);
    const list = makeResultList("results", ranks[0].concat(ranks[1], ranks[2]), 20,
        result => makeResult(report, [result]), Object.is);
    byId("match-count").textContent =
        `${formatCount(matches.length)} of ${formatCount(report.results.length, "result")}`;
    byId("matches").replaceChildren(matches.length > 0 ? list : make("p", "card nothing quiet", "No results match."));
}
