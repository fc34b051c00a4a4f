// Lists of results. Each entry is one result, or one failure that several jobs or tests share: a
// line that unfolds into all that is known.

/** @typedef {HTMLDetailsElement & {show: (result: Result) => void}} Entry */

/**
 * A paged list, in which the address can open a result.
 * @template T
 * @param {string} section
 * @param {T[]} items
 * @param {number} firstCount
 * @param {(item: T) => HTMLElement | Entry} makeItem
 * @param {(item: T, result: Result) => boolean} holds
 */
function makeResultList(section, items, firstCount, makeItem, holds) {
    const list = makePagedList(items, firstCount, makeItem);
    revealers.set(section, result => {
        const index = items.findIndex(item => holds(item, result));
        const entry = index < 0 ? undefined : /** @type {Entry} */ (list.reach(index));
        entry?.show(result);
        if (entry) markChosen(entry);
        return entry;
    });
    return list;
}

/**
 * Marks the one entry that the address names, so that Back can close it.
 * @param {HTMLElement} entry
 */
function markChosen(entry) {
    document.querySelector(".chosen")?.classList.remove("chosen");
    entry.classList.add("chosen");
}

/**
 * @param {TestReport} report
 * @param {Result[]} results  at least one; the first is shown first
 * @param {HTMLElement} summary
 * @param {(result: Result) => Child[]} labelOf  what tells a result from the others
 * @returns {Entry}
 */
function makeEntry(report, results, summary, labelOf) {
    const entry = make("details", "", summary);
    const body = make("div", "body");
    /** @type {ReturnType<typeof makePagedList> | undefined} */
    let chips;
    let shown = results[0];
    /** @param {Result} result */
    function makeChip(result) {
        const chip = makeButton("chip", () => (show(result), record(true)), ...labelOf(result));
        chip.setAttribute("aria-pressed", "false");
        return chip;
    }
    /** @param {Result} result */
    function show(result) {
        if (results.length > 1 && !chips) {
            // Few enough to leave the failure itself in sight. The names of tests are longer than those of jobs.
            const [ofTests, ofJobs] = IS_NARROW ? [3, 6] : [7, 60];
            chips = body.appendChild(makePagedList(results, countTests(results) > 1 ? ofTests : ofJobs, makeChip));
            chips.className = "controls choices";
        }
        chips?.reach(results.indexOf(shown)).setAttribute("aria-pressed", "false");
        chips?.reach(results.indexOf(result)).setAttribute("aria-pressed", "true");
        body.querySelector(":scope > dl")?.remove();
        body.append(makeDetail(report, result));
        shown = result;
        if (!body.parentNode) entry.append(body);
        entry.open = true;
    }
    /** @param {boolean} isOpen */
    function record(isOpen) {
        if (!isOpen && !entry.classList.contains("chosen")) return;
        markChosen(entry);
        choose(entry.closest("section")?.id ?? "", isOpen ? choicesOf(shown) : {});
    }
    // Not "toggle", which also comes when the address opens an entry.
    summary.addEventListener("click", () => record(!entry.open));
    entry.addEventListener("toggle", () => entry.open && !body.parentNode && show(shown));
    return Object.assign(entry, {show});
}

/**
 * @param {TestReport} report
 * @param {Result[]} results  of one test, at least one
 * @param {Child[]} extras
 */
function makeResult(report, results, ...extras) {
    const [result] = results;
    const attempts = (result.detail.attempts?.length ?? 0) + 1;
    const summary = make("summary", "result",
        make("span", `status ${toneOf(result)}`, result.status.word),
        makeTitle(result),
        make("span", "aside", ...extras,
            makeTollBadge(results), makeBaselineBadge(results),
            !!result.detail.failed_rounds && make("span", "badge", describeRounds(result.detail)),
            makeWhere(report, results),
            results.length === 1 && attempts > 1 && make("span", "attempts", formatCount(attempts, "attempt")),
            results.length === 1 && result.seconds !== undefined &&
                make("span", "time", formatSeconds(totalSeconds(result)))),
        make("span", "gist", gistOf(result)));
    const isInOneJob = results.every(each => each.job === result.job);
    return makeEntry(report, results, summary,
        each => [isInOneJob ? each.run : each.job.label, makeBaselineBadge([each])]);
}

/** @param {Result} result */
function makeTitle(result) {
    return make("span", "title",
        result.name !== result.program && make("span", "quiet", `${result.program} `),
        make("span", "name", result.name),
        result.type && make("span", "quiet", ` ${result.type}`),
        result.value && make("span", "quiet value", ` ${cutShort(result.value, 60)}`));
}

/**
 * The tests that crashed or hung at one place, as one entry.
 * @param {TestReport} report
 * @param {Result[]} results
 */
function makeSharedCause(report, results) {
    const [first] = results;
    const summary = make("summary", "result",
        make("span", `status ${toneOf(first)}`, first.status.word),
        make("span", "title", `${formatCount(countTests(results), "test")} in `, make("span", "name", describePlace(first))),
        make("span", "aside", makeTollBadge(results), makeBaselineBadge(results), makeWhere(report, results)),
        make("span", "gist", [cutShort(first.detail.message ?? "", 300), listSome(results.map(each => each.name), 10)]
            .filter(Boolean).join(" · ")));
    const isInOneJob = results.every(each => each.job === first.job);
    const isInOneProgram = results.every(each => each.program === first.program);
    return makeEntry(report, results, summary, each =>
        [isInOneProgram ? each.name : titleOf(each), !isInOneJob && ` (${each.job.label})`, makeBaselineBadge([each])]);
}

/**
 * The cases that one culprit took down, as one entry.
 * @param {TestReport} report
 * @param {Result[]} victims
 */
function makeVictims(report, victims) {
    const [first] = victims;
    const names = [...new Set(victims.map(each => each.name))];
    const summary = make("summary", "result",
        make("span", `status ${toneOf(first)}`, first.status.word),
        make("span", "title victims", `${formatCount(names.length, "victim")} of `,
            make("span", "quiet", `${first.program} `), make("span", "name", first.detail.culprit ?? "an earlier case")),
        make("span", "aside", makeBaselineBadge(victims), makeWhere(report, victims)),
        make("span", "gist", `passed in a fresh process: ${listSome(names, 10)}`));
    const isInOneJob = victims.every(each => each.job === first.job);
    return makeEntry(report, victims, summary, each => [each.name, !isInOneJob && ` (${each.job.label})`]);
}

/**
 * @param {TestReport} report
 * @param {{job: Job}[]} things
 */
function makeWhere(report, things) {
    if (report.jobs.length < 2) return undefined;
    const jobs = new Set(things.map(each => each.job));
    if (jobs.size > 1) return make("span", "where", formatCount(jobs.size, "job"));
    return Object.assign(make("span", "where", things[0].job.label), {title: things[0].job.name});
}

/** @param {Result[]} results */
function makeBaselineBadge(results) {
    const fresh = results.filter(each => each.change === "new_failures");
    /** @param {Result[]} some */
    const countJobs = some => new Set(some.map(each => each.job)).size;
    if (fresh.length > 0)
        return make("span", "badge", countTests(fresh) < countTests(results) ? `${formatCount(countTests(fresh))} new`
            : countJobs(fresh) < countJobs(results) ? `new in ${countJobs(fresh)}` : "new");
    return results.every(each => each.change === "failures_without_baseline") &&
        make("span", "badge quiet", "without a baseline");
}

/** @param {Result[]} results */
function makeTollBadge(results) {
    const followers = results.flatMap(each => each.followers ?? []);
    const victims = countTests(followers.filter(isVictim));
    return followers.length > 0 && make("span", "badge", victims > 0
        ? `took down ${formatCount(victims, "case")}`
        : `${formatCount(countTests(followers))} failed after it`);
}

/**
 * A test counts once, in however many jobs it ran.
 * @param {Result[]} results
 */
function countTests(results) {
    return new Set(results.map(titleOf)).size;
}

/** @param {Result} result */
function gistOf(result) {
    const {status, detail} = result;
    const reason = status.name === "known_failure" && detail.reason;
    return cutShort([reason, result.stacks && describePlace(result), detail.message].filter(Boolean).join(" · "), 300);
}

/** @param {Detail} detail */
function describeRounds({rounds = 0, failed_rounds: failed = 0}) {
    return `${formatCount(failed)} of ${formatCount(rounds, "round")} failed`;
}
