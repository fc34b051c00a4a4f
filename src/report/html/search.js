// All results, narrowed by words, statuses and job; and the slowest of them all.

/**
 * @param {TestReport} report
 * @returns {(job: Job) => void} shows all of one job's results
 */
function showResults(report) {
    const search = /** @type {HTMLInputElement} */ (byId("search"));
    const jobs = fillSelect(byId("job-filter"), ["All jobs", ...report.jobs.map(job => job.name)], 0, update);
    /** @type {Set<Status>} */
    const chosen = new Set();
    const filters = report.statuses.filter(status => status.count > 0).map(status => {
        const count = make("span", "quiet");
        const button = makeButton("chip", () => {
            if (!chosen.delete(status)) chosen.add(status);
            update();
        }, make("span", `status ${status.name}`, status.word), " ", count);
        byId("status-filters").append(button);
        return {status, button, count};
    });

    function update() {
        const pool = (report.jobs[jobs.selectedIndex - 1] ?? report).results;
        const found = findWords(pool, search.value);
        const counts = new Map(groupBy(found, each => each.status).map(group => [group[0].status, group.length]));
        for (const {status, button, count} of filters) {
            button.setAttribute("aria-pressed", String(chosen.has(status)));
            count.textContent = formatCount(counts.get(status) ?? 0);
        }
        showMatches(report, chosen.size > 0 ? found.filter(result => chosen.has(result.status)) : found);
    }

    jobs.hidden = report.jobs.length < 2;
    search.addEventListener("input", update);
    document.addEventListener("keydown", event => {
        if (event.key !== "/" || event.target === search || event.ctrlKey || event.metaKey) return;
        event.preventDefault();
        search.focus();
        search.select();
    });
    update();
    return job => {
        jobs.selectedIndex = report.jobs.indexOf(job) + 1;
        search.value = "";
        chosen.clear();
        update();
        byId("results").scrollIntoView();
        jobs.focus();
    };
}

/**
 * The results that have every word, in any case. A word is plain text.
 * @param {Result[]} results
 * @param {string} query
 */
function findWords(results, query) {
    let found = results;
    for (const word of query.split(/\s+/).filter(Boolean)) {
        // Unlike toLowerCase, this copies none of the texts.
        const pattern = new RegExp(word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i");
        found = found.filter(result => pattern.test(result.name) || pattern.test(result.program) ||
            pattern.test(result.type) || pattern.test(result.detail.message ?? ""));
    }
    return found;
}

/**
 * @param {TestReport} report
 * @param {Result[]} matches
 */
function showMatches(report, matches) {
    const ordered = matches.filter(isFailure).concat(matches.filter(result => !isFailure(result)));
    byId("match-count").textContent =
        `${formatCount(matches.length)} of ${formatCount(report.results.length, "result")}`;
    byId("matches").replaceChildren(matches.length > 0
        ? makePagedList(ordered, 20, result => makeResult(report, [result]))
        : make("p", "card nothing quiet", "No results match."));
}
