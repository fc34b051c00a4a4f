// The stretches of time in which a job's workers were at work.

/**
 * @typedef {object} Span
 * @property {number} worker
 * @property {number} start
 * @property {number} end
 * @property {string} tone  the class that gives it its colour
 * @property {string} what  such as "passed" or "listing"
 * @property {Result | Process} owner
 */

/**
 * Each worker's spans, in order. Those of cases lie within that of their process.
 * @param {TestReport} report
 * @param {Job} job
 */
function findLanes(report, job) {
    /** @type {Span[]} */
    const spans = [];
    /**
     * @param {Result | Process} owner
     * @param {{worker?: number, started?: number, seconds?: number}} time
     * @param {string} tone
     * @param {string} what
     */
    function add(owner, {worker, started = 0, seconds}, tone, what) {
        if (worker && seconds !== undefined)
            spans.push({worker, start: started, end: started + seconds, tone, what, owner});
    }
    for (const process of job.processes) {
        const kind = process.kind === "tests" ? "process" : process.kind;
        add(process, process, kind, kind);
        if (kind === "process" && process.startUp > 0)
            add(process, {...process, seconds: process.startUp}, "start-up", "start-up");
    }
    for (const result of job.results) {
        result.detail.attempts?.forEach((attempt, index) =>
            add(result, attempt, attempt.status, `attempt ${index + 1} ${wordOf(report, attempt)}`));
        add(result, result, toneOf(result), result.status.word);
    }
    return groupBy(spans.sort((a, b) => a.start - b.start), span => span.worker)
        .sort((a, b) => a[0].worker - b[0].worker);
}

/**
 * The time that any of the spans covers.
 * @param {Span[]} lane
 */
function busySeconds(lane) {
    let busy = 0;
    let covered = 0;
    for (const {start, end} of lane) {
        busy += Math.max(end - Math.max(start, covered), 0);
        covered = Math.max(covered, end);
    }
    return busy;
}

/**
 * The position of the span that a reader means by pointing at a time. A thin bar that did not pass
 * wins if it is within reach, since it lies on top; then any other; and a whole process last.
 * @param {Span[]} lane
 * @param {number} time
 * @param {number} reach  how far the pointer may miss, in seconds
 */
function findSpan(lane, time, reach) {
    let best = {position: 0, rank: Infinity, distance: Infinity};
    lane.forEach(({start, end, tone, owner}, position) => {
        const miss = Math.max(start - time, time - end, 0);
        const standsOut = "status" in owner && tone !== "passed" && tone !== "skipped";
        const isThin = end - start < 2 * reach;
        const rank = miss > reach ? 3 : standsOut && isThin ? 0 : ["process", "recheck"].includes(tone) ? 2 : 1;
        const distance = rank === 0 ? Math.abs((start + end) / 2 - time) : miss;
        // Of two that touch, the later starts at that time.
        if (rank < best.rank || (rank === best.rank && distance <= best.distance)) best = {position, rank, distance};
    });
    return best.position;
}

/** @param {Span} span */
function describeSpan({worker, start, end, what}) {
    return `${what} · ${formatSeconds(end - start)} from ${formatSeconds(start)} on worker ${worker}`;
}
