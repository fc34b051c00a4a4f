// What took the most time, and the most GPU memory.

const RANKED = 10;

/**
 * Time that a program spent on no result, summed over `count` processes.
 * @typedef {{job: Job, program: string, name: string, seconds: number, count: number, longest: number}} Overhead
 */

/** @type {Record<string, string>} */
const OVERHEAD_HINTS = {
    "outside cases": " (starting, setting up or exiting)",
    "recheck": " (running cases again, to check an excuse)",
};

/** @param {TestReport} report */
function showRankings(report) {
    showRanking(report, "slowest", [...report.jobs.flatMap(job => findOverheads(report, job)), ...findTop(report.results, totalSeconds)],
        item => ("status" in item ? totalSeconds(item) : item.seconds));
    showRanking(report, "hungriest", report.results, result => result.detail.gpu_memory ?? 0, formatMemory);
}

/**
 * Each program's listings, start-ups and so on, where a reader would notice their sum.
 * @param {TestReport} report
 * @param {Job} job
 * @returns {Overhead[]}
 */
function findOverheads(report, job) {
    const NOTICEABLE = 0.1;
    const rechecks = measureRechecks(report, job);
    /** @type {Record<string, (process: Process) => number>} */
    const kinds = {
        "listing": each => (each.kind === "listing" ? each.seconds : 0),
        "start-up": each => (each.kind === "tests" ? each.startUp : 0),
        "outside cases": each => (each.kind === "tests" ? each.seconds - each.startUp - each.caseSeconds : 0),
        "recheck": each => rechecks.get(each) ?? 0,
        "experiment": each => (each.kind === "experiment" ? each.seconds : 0),
    };
    return Object.entries(kinds).flatMap(([name, secondsOf]) =>
        groupBy(job.processes.filter(each => secondsOf(each) > 0), each => each.program).map(group => ({
            job,
            program: group[0].program,
            name,
            longest: group.reduce((most, each) => Math.max(most, secondsOf(each)), 0),
            count: group.length,
            seconds: group.reduce((sum, each) => sum + secondsOf(each), 0),
        }))).filter(overhead => overhead.seconds >= NOTICEABLE);
}

/**
 * The time of each recheck, less that of the attempts in it, which count for their own results.
 * @param {TestReport} report
 * @param {Job} job
 */
function measureRechecks(report, job) {
    const processes = job.processes.filter(each => each.kind === "recheck");
    const seconds = new Map(processes.map(each => [each, each.seconds]));
    for (const lane of processes.length > 0 ? findLanes(report, {...job, processes}) : []) {
        /** @type {Process | undefined} */
        let latest;
        for (const {owner, start, end} of lane) {
            if (!("status" in owner)) latest = owner;
            else if (latest && (start + end) / 2 < latest.started + latest.seconds)
                seconds.set(latest, (seconds.get(latest) ?? 0) - (end - start));
        }
    }
    return seconds;
}

/**
 * @template {Result | Overhead} T
 * @param {T[]} items
 * @param {(item: T) => number} amountOf
 */
function findTop(items, amountOf) {
    /** @type {T[]} */
    let top = [];
    for (const item of items) {
        if (amountOf(item) <= (top.length < RANKED ? 0 : amountOf(top[RANKED - 1]))) continue;
        // A test counts once, where it took most; else one test of a matrix would fill the list.
        const twin = top.find(each => each.name === item.name && each.program === item.program);
        if (twin && amountOf(twin) >= amountOf(item)) continue;
        top = [...top.filter(each => each !== twin), item].sort((a, b) => amountOf(b) - amountOf(a)).slice(0, RANKED);
    }
    return top;
}

/**
 * @template {Result | Overhead} T
 * @param {TestReport} report
 * @param {string} section
 * @param {T[]} items
 * @param {(item: T) => number} amountOf
 * @param {(amount: number) => string} [format]  for an amount that a result's line does not show
 */
function showRanking(report, section, items, amountOf, format) {
    const top = findTop(items, amountOf);
    if (top.length === 0) return;
    showSection(section, makeResultList(section, top, RANKED, item => {
        const bar = make("span", "");
        bar.style.width = formatPercent(amountOf(item) / amountOf(top[0]));
        const gauge = make("span", "gauge", bar);
        return "status" in item
            ? makeResult(report, [item], gauge, format && make("span", "amount", format(amountOf(item))))
            : makeOverhead(report, item, gauge);
    }, Object.is));
}

/**
 * @param {TestReport} report
 * @param {Overhead} overhead
 * @param {HTMLElement} gauge
 */
function makeOverhead(report, overhead, gauge) {
    const {program, name, seconds, count, longest} = overhead;
    return make("div", "result",
        make("span", "status process", name),
        make("span", "title", make("span", "name", program),
            name in OVERHEAD_HINTS && make("span", "quiet", OVERHEAD_HINTS[name]),
            count > 1 && make("span", "quiet", ` ${formatCount(count)} times, up to ${formatSeconds(longest)} each`)),
        make("span", "aside", gauge, makeWhere(report, [overhead]), make("span", "time", formatSeconds(seconds))));
}
