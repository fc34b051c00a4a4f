// What each worker of one job ran, and when.

/** @typedef {{start: number, end: number, tone: string}} Bar */

/**
 * @param {TestReport} report
 * @returns {(job: Job) => void} turns to that job, if it had workers
 */
function showTimeline(report) {
    const jobs = report.jobs.filter(job => job.results.some(result => result.worker > 0));
    if (jobs.length === 0) return () => {};
    const draw = () => drawTimeline(jobs[choice.selectedIndex]);
    const firstFailed = Math.max(jobs.findIndex(job => job.verdict === "failed"), 0);
    const choice = fillSelect(byId("timeline-job"), jobs.map(job => job.name), firstFailed, draw);
    choice.hidden = report.jobs.length < 2;
    draw();
    showSection("timeline");
    return job => {
        if (!jobs.includes(job)) return;
        choice.selectedIndex = jobs.indexOf(job);
        draw();
    };
}

/** @param {Job} job */
function drawTimeline(job) {
    const worked = job.results.filter(result => result.worker > 0).sort((a, b) => a.started - b.started);
    const lanes = groupBy(worked, result => result.worker).sort((a, b) => a[0].worker - b[0].worker);
    const span = worked.reduce((end, each) => Math.max(end, each.started + each.seconds), job.seconds || 0.001);
    const tracks = lanes.map(lane => make("div", "track",
        ...mergeBars(lane, span).map(bar => placeBar(make("span", `bar ${bar.tone}`), bar, span))));
    const rows = lanes.map((lane, index) => {
        const busy = Math.min(lane.reduce((sum, result) => sum + result.seconds, 0) / span, 1);
        return make("div", "lane", make("span", "", `worker ${lane[0].worker}`), tracks[index],
            make("span", "quiet", `${Math.round(100 * busy)}% busy`));
    });
    const ticks = [0, 0.25, 0.5, 0.75, 1].map(part => make("span", "", part ? formatSeconds(part * span) : "0"));
    byId("chart").replaceChildren(...rows, make("div", "lane", make("span", ""), make("div", "ticks quiet", ...ticks)));
    byId("readout").textContent = "Point at a bar, or use the arrow keys in the chart.";
    followCursor(lanes, tracks, span);
}

/**
 * Joins neighbours of one colour that are too thin to see, so that a lane has few elements.
 * @param {Result[]} lane
 * @param {number} span
 */
function mergeBars(lane, span) {
    const thin = span / 400;
    /** @type {Map<string, Bar>} */
    const latest = new Map();
    /** @type {Bar[]} */
    const bars = [];
    for (const result of lane) {
        const bar = barOf(result);
        const last = latest.get(bar.tone);
        if (last && result.seconds < thin && bar.start - last.start < thin) {
            last.end = Math.max(last.end, bar.end);
        } else {
            bars.push(bar);
            latest.set(bar.tone, bar);
        }
    }
    return bars;
}

/**
 * @param {Result} result
 * @returns {Bar}
 */
function barOf(result) {
    return {start: result.started, end: result.started + result.seconds, tone: toneOf(result)};
}

/**
 * @param {HTMLElement} element
 * @param {Bar} bar
 * @param {number} span
 */
function placeBar(element, bar, span) {
    element.style.left = formatPercent(bar.start / span);
    element.style.width = formatPercent((bar.end - bar.start) / span);
    return element;
}

/**
 * Marks and describes the result that the pointer or the arrow keys choose.
 * @param {Result[][]} lanes
 * @param {HTMLElement[]} tracks
 * @param {number} span
 */
function followCursor(lanes, tracks, span) {
    const cursor = make("span", "cursor");
    let lane = 0;
    let position = -1;
    /** @param {number} wanted */
    function moveTo(wanted) {
        position = Math.max(0, Math.min(wanted, lanes[lane].length - 1));
        const result = lanes[lane][position];
        tracks[lane].append(placeBar(cursor, barOf(result), span));
        byId("readout").textContent = `${titleOf(result)} · ${result.status.word} · ` +
            `${formatSeconds(result.seconds)} from ${formatSeconds(result.started)} on worker ${result.worker}`;
    }
    /** @type {(wanted: number, time: number) => void} */
    const moveToLane = (wanted, time) => {
        lane = Math.max(0, Math.min(wanted, lanes.length - 1));
        const later = lanes[lane].findIndex(result => result.started > time);
        moveTo(later < 0 ? Infinity : later - 1);
    };
    tracks.forEach((track, index) => track.addEventListener("pointermove", event => {
        const box = track.getBoundingClientRect();
        moveToLane(index, (span * (event.clientX - box.left)) / box.width);
    }));
    byId("chart").onkeydown = event => {
        if (event.altKey || event.ctrlKey || event.metaKey) return;
        const time = lanes[lane][position]?.started ?? 0;
        switch (event.key) {
        case "ArrowLeft": moveTo(position - 1); break;
        case "ArrowRight": moveTo(position + 1); break;
        case "Home": moveTo(0); break;
        case "End": moveTo(Infinity); break;
        case "ArrowUp": moveToLane(lane - 1, time); break;
        case "ArrowDown": moveToLane(lane + 1, time); break;
        default: return;
        }
        event.preventDefault();
    };
}
